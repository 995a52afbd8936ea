"""Score each mention's candidate antecedents, in time that is linear in the document's length."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from spacy_srl.core.ragged import FloatArray, IntArray
from spacy_srl.coreference.features import FEATURE_COUNT, compute_pair_features
from spacy_srl.coreference.model import Mentions

PAIR_BIAS = -3.0
MIN_LOG_PRIOR = -8.0
_BLOCK_SIZE = 96
_RECENT_COUNT = 320
"""A mention's candidates include at least this many before it: about a thousand words."""
_MIN_PROBABILITY = 0.005

type Antecedents = list[tuple[int, float]]
"""Mention indices with their probabilities. The remainder is that of having no antecedent."""


def compute_pair_logits(mentions: Mentions, anaphors: IntArray, candidates: IntArray) -> FloatArray:
    """Return the logits [anaphors, candidates], against 0 for no antecedent."""
    queries, keys = mentions.vectors[anaphors, 0], mentions.vectors[candidates, 1]
    logits: FloatArray = queries[:, FEATURE_COUNT:] @ keys[:, FEATURE_COUNT:].T
    logits *= (queries.shape[1] - FEATURE_COUNT) ** -0.5
    # Each mention has its own weight for each feature.
    row_offsets = np.arange(0, queries.size, queries.shape[1])[:, None]
    column_offsets = np.arange(0, keys.size, keys.shape[1])
    for feature_ids in compute_pair_features(
        mentions.keys.select(anaphors), mentions.keys.select(candidates)
    ):
        logits += queries.take(row_offsets + feature_ids) + keys.take(column_offsets + feature_ids)

    def compute_priors(indices: IntArray) -> FloatArray:
        priors: FloatArray = -np.logaddexp(0, -mentions.logits[indices])
        return priors.clip(min=MIN_LOG_PRIOR) / 2

    logits += compute_priors(anaphors)[:, None] + compute_priors(candidates) + PAIR_BIAS
    logits[anaphors[:, None] <= candidates] = -np.inf
    return logits


def iter_antecedents(mentions: Mentions) -> Iterator[Antecedents]:
    """Yield the likely antecedents of each of `mentions`.

    The candidates are the recent mentions and, from the text before those, the last mention that
    has the same words and the last that has the same head.
    """
    mention_count, distant_end = len(mentions.logits), 0
    hash_pairs = np.stack([mentions.keys.text_hashes, -mentions.keys.head_hashes], 1).tolist()
    is_likely = (mentions.logits > 0).tolist()
    distant_by_hash: dict[int, int] = {}
    for start in range(0, mention_count, _BLOCK_SIZE):
        end, recent_start = min(start + _BLOCK_SIZE, mention_count), max(start - _RECENT_COUNT, 0)
        for index in range(distant_end, recent_start):
            if is_likely[index]:
                distant_by_hash.update(dict.fromkeys(hash_pairs[index], index))
        distant_end = recent_start
        distant = {
            distant_by_hash[key]
            for pair in hash_pairs[start:end]
            for key in pair
            if key in distant_by_hash
        }
        candidates = np.array([*sorted(distant), *range(recent_start, end)])
        logits = compute_pair_logits(mentions, np.arange(start, end), candidates)
        peaks = logits.max(1, keepdims=True).clip(min=0)
        weights = np.exp(logits - peaks)
        probabilities = weights / (weights.sum(1, keepdims=True) + np.exp(-peaks))
        rows, columns = np.nonzero(probabilities >= _MIN_PROBABILITY)
        entries = list(
            zip(candidates[columns].tolist(), probabilities[rows, columns].tolist(), strict=True)
        )
        for first, last in pairwise(rows.searchsorted(np.arange(end - start + 1)).tolist()):
            yield entries[first:last]
