"""The base class of the models that are loaded from a `ModelArchive`."""

from collections.abc import Sequence

import numpy as np

from spacy_srl.core.batch import (
    MIN_ROLE_PROBABILITY,
    Batch,
    Calibration,
    Candidates,
    Parse,
    Predicates,
    Spans,
    Words,
)
from spacy_srl.core.probabilities import round_probabilities
from spacy_srl.core.ragged import BoolArray, FloatArray
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.stages.system import RoleScorer


def compute_eligible_mask(spans: Spans, predicates: Predicates) -> BoolArray:
    """Return which `spans` can be arguments, with shape [span_count].

    A span cannot be an argument if it contains its predicate, or its predicate is an auxiliary.
    """
    takes_arguments = np.array([kind != "auxiliary" for kind in predicates.kinds], bool)
    is_eligible: BoolArray = (
        spans.excludes_predicate(predicates.word_indices) & takes_arguments[spans.predicate_indices]
    )
    return is_eligible


class BaseModel(RoleScorer):
    """A `RoleScorer` that is also a `Parser` if `has_parser` is true."""

    has_parser = False
    makes_charts = False
    uses_full_trees = True
    default_pruning = "xue-palmer"

    def __init__(self, archive: ModelArchive) -> None:
        self.archive = archive
        self.lexicon = archive.lexicon
        self.roles: tuple[str, ...] = tuple(archive.manifest["roles"])
        self.calibration: Calibration = tuple(archive.manifest.get("calibration") or ())

    def get_input_size(self, words: Sequence[str]) -> int:
        return len(words)

    def parse(self, words: Words) -> Sequence[Parse]:
        raise TypeError(f"{type(self).__name__} has no parser.")

    def _add_classification(
        self, batch: Batch, predicted_rolesets: Sequence[str], probabilities: FloatArray
    ) -> Batch:
        """Return `batch` with the classifier's rolesets and role probabilities.

        `predicted_rolesets` has an entry for each predicate, which is empty for a word that is not
        in the lexicon. `probabilities` has shape [candidate_count, 1 + role_count], and column 0
        is the probability of no role.
        """
        predicates, sentences = batch.predicates, batch.words.sentences
        rolesets = [
            preset or predicted or self.lexicon.guess_roleset(sentences[sentence][word], kind)
            for preset, predicted, (sentence, word), kind in zip(
                predicates.rolesets,
                predicted_rolesets,
                batch.get_predicate_positions(),
                predicates.kinds,
                strict=True,
            )
        ]
        role_probabilities = probabilities[:, 1:]
        candidates = Candidates(
            batch.candidates.spans,
            batch.candidates.scores,
            self.roles,
            round_probabilities(role_probabilities * (role_probabilities >= MIN_ROLE_PROBABILITY)),
            self.calibration,
        )
        batch = batch.replace_predicates(predicates._replace(rolesets=rolesets))
        return batch.replace_candidates(candidates)
