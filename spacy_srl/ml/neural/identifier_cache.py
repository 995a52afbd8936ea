"""The identifier's output for a batch's candidates, and its reuse by a later component."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy_srl.core.batch import Batch, SentenceCache
from spacy_srl.core.ragged import (
    FloatArray,
    concatenate_columns,
    find_segment_offsets,
    iter_segment_slices,
)

_RESULT_NAME = "identifier"


class IdentifierOutput(NamedTuple):
    """The part of the identifier's output that the classifier needs."""

    logits: FloatArray
    """Shape [span_count]."""
    endpoint_states: FloatArray
    """Shape [span_count, 2, state_width]: the states of each span's first and last word."""
    predicate_states: FloatArray
    """Shape [predicate_count, state_width]."""


def _iter_sentence_entries(
    batch: Batch,
) -> Iterator[tuple[SentenceCache, tuple[bytes, bytes], slice, slice]]:
    """Yield each sentence's cache, its signature, and its ranges of predicates and of candidates.

    The signature identifies the sentence's predicates and candidates, independently of `batch`.
    """
    sentence_indices, word_indices = batch.predicates[:2]
    spans, caches = batch.candidates.spans, batch.words.caches
    predicate_offsets = find_segment_offsets(sentence_indices, len(caches))
    span_offsets = spans.predicate_indices.searchsorted(predicate_offsets)
    span_keys = spans._replace(predicate_indices=word_indices[spans.predicate_indices]).to_keys()
    for cache, predicates, rows in zip(
        caches, *map(iter_segment_slices, (predicate_offsets, span_offsets)), strict=True
    ):
        signature = word_indices[predicates].tobytes(), span_keys[rows].tobytes()
        yield cache, signature, predicates, rows


def write_identifier_output(batch: Batch, checksum: str, output: IdentifierOutput) -> None:
    """Store `output`, which the model with `checksum` computed for `batch`, in its caches."""
    logits, endpoint_states, predicate_states = output
    for cache, signature, predicates, rows in _iter_sentence_entries(batch):
        part = IdentifierOutput(logits[rows], endpoint_states[rows], predicate_states[predicates])
        cache[checksum, _RESULT_NAME] = signature, part


def read_identifier_output(batch: Batch, checksum: str) -> IdentifierOutput | None:
    """Return the cached output of the model with `checksum` for the candidates of `batch`.

    Return None if any sentence lacks an entry for exactly its present predicates and candidates.
    """
    parts: list[IdentifierOutput] = []
    for cache, signature, predicates, _ in _iter_sentence_entries(batch):
        if predicates.start < predicates.stop:
            cached_signature, part = cache.get((checksum, _RESULT_NAME), (None, None))
            if cached_signature != signature:
                return None
            parts.append(part)
    return concatenate_columns(parts)
