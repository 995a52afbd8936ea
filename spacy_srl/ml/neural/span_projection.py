"""Projection of the identifier's scores onto a tree that the neural model did not produce."""

import numpy as np

from spacy_srl.core.batch import Spans
from spacy_srl.core.ragged import FloatArray, IntArray
from spacy_srl.ml.neural.batch_indices import enumerate_spans


def enumerate_argument_spans(predicate_index: int, word_indices: IntArray, length: int) -> Spans:
    """Return every span of a sentence of `length` words that excludes one predicate.

    `word_indices` [predicate_count] has the position of each predicate.
    """
    starts, ends = enumerate_spans(length)
    spans = Spans(np.full_like(starts, predicate_index), starts, ends)
    return spans.select_rows(spans.excludes_predicate(word_indices))


def project_logits(
    logits: FloatArray, spans: Spans, source_logits: FloatArray, source_spans: Spans
) -> None:
    """Raise `logits` in place, giving each positive source logit to the most similar of `spans`.

    `logits` has an entry for each of `spans`, and `source_logits` for each of `source_spans`.
    The identifier is confident of the boundaries in its own parse. Where another tree attaches a
    phrase differently, the argument would be dropped unless it is projected.
    """
    is_likely = source_logits > 0
    for predicate_index, start, end, logit in zip(
        *source_spans.select_rows(is_likely), source_logits[is_likely], strict=True
    ):
        rows = (spans.predicate_indices == predicate_index).nonzero()[0]
        _, starts, ends = spans.select_rows(rows)
        intersection = ends.clip(max=end) - starts.clip(min=start)
        jaccard = intersection / (ends.clip(min=end) - starts.clip(max=start))
        if jaccard.max(initial=0) > 0:
            # Attachment changes where a span ends, so a span with the same start is preferred.
            best_row = rows[(jaccard + (starts == start)).argmax()]
            logits[best_row] = max(logits[best_row], logit)
