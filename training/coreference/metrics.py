"""The CoNLL-2012 coreference metrics (Pradhan et al. 2014), and GAP's F1 (Webster et al. 2018)."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

type Partition = Sequence[set[Hashable]]
type Clusters = Sequence[Sequence[Sequence[int]]]
"""For each cluster, the [start, end) word offsets of its mentions."""

_MAX_BOUNDARY_ERROR = 3


def compute_muc_recall(keys: Partition, responses: Partition) -> tuple[float, float]:
    """Return the numerator and denominator: the links of `keys` that `responses` preserve."""
    preserved_count = 0
    for key in keys:
        preserved_count += sum(max(len(key & response) - 1, 0) for response in responses)
    return preserved_count, sum(len(key) - 1 for key in keys)


def compute_b_cubed_recall(keys: Partition, responses: Partition) -> tuple[float, float]:
    """Return the numerator and denominator: how much of its cluster each key mention retains."""
    overlaps = (len(key & response) ** 2 / len(key) for key in keys for response in responses)
    return sum(overlaps), sum(map(len, keys))


def compute_ceaf_recall(keys: Partition, responses: Partition) -> tuple[float, float]:
    """Return the numerator and denominator: the Dice scores of the best one-to-one alignment."""
    similarities = np.zeros((len(keys), len(responses)))
    for row, key in enumerate(keys):
        for column, response in enumerate(responses):
            similarities[row, column] = 2 * len(key & response) / (len(key) + len(response))
    return similarities[linear_sum_assignment(similarities, maximize=True)].sum(), len(keys)


_METRICS: dict[str, Callable[[Partition, Partition], tuple[float, float]]] = {
    "MUC": compute_muc_recall,
    "B-cubed": compute_b_cubed_recall,
    "CEAF-e": compute_ceaf_recall,
}


def compute_conll_scores(documents: Iterable[tuple[Clusters, Clusters]]) -> dict[str, float]:
    """Return each metric's F1 and their mean, "CoNLL", for pairs of gold and predicted clusters.

    Spans must match exactly. Singletons are ignored, and counts are summed over `documents`.
    """
    counts = np.zeros((len(_METRICS), 2, 2))
    for document in documents:
        gold, predicted = (
            [set[Hashable](map(tuple, cluster)) for cluster in clusters if len(cluster) > 1]
            for clusters in document
        )
        # Precision is recall with the two sides exchanged.
        counts += [[count(gold, predicted), count(predicted, gold)] for count in _METRICS.values()]
    recall, precision = (counts[..., 0] / counts[..., 1].clip(min=1)).T
    scores = 200 * recall * precision / (recall + precision).clip(min=1e-12)
    return dict(zip(_METRICS, scores.tolist(), strict=True)) | {"CoNLL": float(scores.mean())}


def compute_gap_f1(documents: Iterable[tuple[Mapping[str, Any], Clusters]]) -> float:
    """Return the F1 over the pronoun-name pairs, for pairs of a GAP record and predicted clusters.

    A name is predicted if a mention in the pronoun's cluster overlaps it, and their boundaries
    differ by at most three words in total.
    """
    correct_count = predicted_count = gold_count = 0
    for record, clusters in documents:
        pronoun = tuple(record["pronoun"])
        mentions = next((cluster for cluster in clusters if pronoun in map(tuple, cluster)), ())
        for name_start, name_end, is_gold in record["names"]:
            is_predicted = any(
                max(start, name_start) < min(end, name_end)
                and abs(start - name_start) + abs(end - name_end) <= _MAX_BOUNDARY_ERROR
                for start, end in mentions
            )
            correct_count += is_gold and is_predicted
            predicted_count += is_predicted
            gold_count += is_gold
    return 200 * correct_count / max(predicted_count + gold_count, 1)
