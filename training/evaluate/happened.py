"""The agreement of `happened` with human ratings, overall and by syntactic construction."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spacy_srl.core.propositions import Proposition
from spacy_srl.core.trees import Tree
from spacy_srl.engine.labeler import Labeler
from spacy_srl.learning.data.factuality import (
    label_events,
    pair_factuality_scores,
    read_factuality_sentences,
)


def classify_construction(
    event: Proposition, propositions: Sequence[Proposition], tree: Tree
) -> str:
    """Return the first construction that applies to `event`, by the predicted frames and tags."""
    word_index, roles = event.predicate_index, {argument.role for argument in event.arguments}
    preceding_tags = tree.tags[max(word_index - 2, 0) : word_index]
    constructions = {
        "negated": "ARGM-NEG" in roles,
        "with a modal": "ARGM-MOD" in roles,
        "infinitive": "TO" in preceding_tags and tree.tags[word_index] == "VB",
        "in a question": tree.words[-1].endswith("?"),
        "inside another's argument": any(
            argument.start <= word_index < argument.end
            for proposition in propositions
            for argument in proposition.arguments
        ),
        "main clause": True,
    }
    return next(name for name, applies in constructions.items() if applies)


def _compute_agreement(pairs: Sequence[tuple[float, float]]) -> dict[str, float]:
    """Compute correlation and classification metrics from `pairs` of predicted and gold scores."""
    predicted, gold = np.array(pairs).T
    predicted_positive, gold_positive = predicted > 0.5, gold > 0.5
    true_positive_count = int((predicted_positive & gold_positive).sum())
    return {
        "events": len(pairs),
        "share that happened": round(100 * float(gold_positive.mean()), 1),
        "r": round(float(np.corrcoef(predicted, gold)[0, 1]), 3),
        "accuracy": round(100 * float((predicted_positive == gold_positive).mean()), 1),
        "precision": round(100 * true_positive_count / max(int(predicted_positive.sum()), 1), 1),
        "recall": round(100 * true_positive_count / max(int(gold_positive.sum()), 1), 1),
    }


def compute_factuality_metrics(labeler: Labeler, path: Path) -> dict[str, dict[str, float]]:
    """Return the metrics of `labeler` on the ratings at `path`, overall and by construction."""
    sentences = read_factuality_sentences(path)
    batch = label_events(labeler, sentences)
    pairs = pair_factuality_scores(batch, sentences)
    constructions = (
        classify_construction(event, events, parse.tree)
        for events, parse in zip(batch.propositions, batch.parses, strict=True)
        for event in events
    )
    pairs_by_construction = defaultdict(list)
    for construction, pair in zip(constructions, pairs, strict=True):
        pairs_by_construction[construction].append(pair)
    subsets = {"all": pairs, **pairs_by_construction}
    return {name: _compute_agreement(subset) for name, subset in subsets.items()}
