"""Calibration of a model's argument and factuality probabilities by Platt scaling."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from spacy_srl.core.probabilities import compute_log_odds
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.engine.labeler import STAGES, Labeler
from spacy_srl.learning.config import ArchitectureConfig
from spacy_srl.learning.data.factuality import (
    FactualitySentence,
    label_events,
    pair_factuality_scores,
)
from spacy_srl.learning.evaluation import build_input_batch, create_labeler, score_batch
from spacy_srl.ml.model_archive import ModelArchive

_MIN_SAMPLES_PER_CLASS = 30
_FREQUENT_ROLE_COUNT = 20


def fit_platt_scaling(predictions: Sequence[tuple[float, bool]]) -> list[float] | None:
    """Fit a slope and an intercept on the log-odds of `predictions`, (probability, label) pairs.

    Return None if either label has too few samples.
    """
    labels = [label for _, label in predictions]
    if min(sum(labels), len(labels) - sum(labels)) < _MIN_SAMPLES_PER_CLASS:
        return None
    log_odds = np.array([[compute_log_odds(probability)] for probability, _ in predictions])
    regression = LogisticRegression(C=100).fit(log_odds, labels)
    return [round(float(regression.coef_[0, 0]), 4), round(float(regression.intercept_[0]), 4)]


def fit_calibration(labeler: Labeler, dev: Sequence[LabeledSentence]) -> list[float] | None:
    """Fit the Platt scaling of `labeler`'s argument scores on `dev`.

    Gold predicates are used, because `Frame.score` separately covers predicate detection.
    """
    batch = labeler(build_input_batch(dev), STAGES[:3])
    batch = batch.replace_candidates(replace(batch.candidates, calibration=()))
    return fit_platt_scaling(score_batch(dev, labeler(batch, STAGES[3:])).scored_predictions)


def compute_role_frequencies(sentences: Iterable[LabeledSentence]) -> dict[str, float]:
    """Compute the role prior of joint inference's phantom candidates from `sentences`."""
    counts = Counter(
        argument.role
        for sentence in sentences
        for proposition in sentence.propositions
        for argument in proposition.arguments
    )
    return {
        role: round(count / counts.total(), 4)
        for role, count in counts.most_common(_FREQUENT_ROLE_COUNT)
    }


def calibrate_model(
    archive: ModelArchive,
    train: Sequence[LabeledSentence],
    dev: Sequence[LabeledSentence],
    parser: str | None = None,
    factuality_sentences: Sequence[FactualitySentence] = (),
) -> ModelArchive:
    """Return `archive` with role frequencies from `train` and an argument calibration from `dev`.

    If there are `factuality_sentences`, `happened` is calibrated on them.
    """
    if factuality_sentences:
        uncalibrated_manifest = archive.manifest | {"happened_calibration": None}
        archive = ModelArchive.create(uncalibrated_manifest, archive.contents)
    labeler = create_labeler(archive, parser)
    manifest_updates: dict[str, object] = {
        "role_frequencies": compute_role_frequencies(train),
        "calibration": fit_calibration(labeler, dev),
    }
    if (
        factuality_sentences
        and ArchitectureConfig.from_stored(archive.manifest["shape"]).factuality_width
    ):
        batch = label_events(labeler, factuality_sentences)
        score_pairs = pair_factuality_scores(batch, factuality_sentences)
        manifest_updates["happened_calibration"] = fit_platt_scaling(
            [(predicted, gold > 0.5) for predicted, gold in score_pairs]
        )
    return ModelArchive.create(archive.manifest | manifest_updates, archive.contents)
