"""The indices of words, spans and predicates in the network's flat arrays.

A row is a position in the array of word vectors. A cell is a position in the chart, which lists
every span of every sentence. The exported graphs and the PyTorch network share these indices.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from spacy_srl.core.ragged import IntArray, compute_offsets
from spacy_srl.propbank.lexicon import Sense


@lru_cache(maxsize=256)
def enumerate_spans(length: int) -> IntArray:
    """Return the start and end of every span of `length` words, with shape [2, cell_count].

    The spans of a shorter sentence are a prefix of the result.
    """
    last_indices, starts = np.tril_indices(length)
    return np.stack([starts, last_indices + 1])


def compute_cell_index(start: Any, end: Any) -> Any:
    """Return the index of the span from `start` to `end` in the result of `enumerate_spans`."""
    return end * (end - 1) // 2 + start


def compute_span_logits(
    boundary_logits: Any, priors: Any, cell_offsets: Any, predicate_index: Any, start: Any, end: Any
) -> Any:
    """Return the identifier's logit for each span, as an array or a tensor.

    It is the sum of two terms. `boundary_logits` [predicate_count, length, length] scores the
    span's first and last word for its predicate, and `priors` [cell_count] scores the span as an
    argument of any predicate. `cell_offsets` [predicate_count] is the first cell of each
    predicate's sentence. `predicate_index`, `start` and `end` broadcast to the result's shape.
    """
    cells = cell_offsets[predicate_index] + compute_cell_index(start, end)
    return boundary_logits[predicate_index, start, end - 1] + priors[cells]


class IdentifierInputs(NamedTuple):
    """The identifier's input sequence for each predicate: its sentence, padded to the longest."""

    word_rows: IntArray
    """Shape [step_count, predicate_count]."""
    predicate_rows: IntArray
    """Shape [predicate_count]."""
    distances: IntArray
    """Shape [step_count, predicate_count]: the signed distance from the predicate."""
    reversal_indices: IntArray
    """Shape [step_count, predicate_count]: flat indices that reverse each unpadded sequence."""

    def to_onnx_inputs(self) -> dict[str, IntArray]:
        """Return the fields under the input names stored in identifier.onnx."""
        return {
            "words": self.word_rows,
            "predicates": self.predicate_rows,
            "distances": self.distances,
            "flip": self.reversal_indices,
        }


class RolesetInputs(NamedTuple):
    """The candidate rolesets of each predicate, as a ragged array of senses."""

    roleset_ids: IntArray
    """Shape [sense_count]: the lexicon's roleset ID plus 1, or 0 if it is not in the lexicon."""
    match_flags: IntArray
    """Shape [sense_count]: see `Sense.match_type`."""
    predicate_indices: IntArray
    """Shape [sense_count]."""
    option_indices: IntArray
    """Shape [predicate_count, max_sense_count]: sense indices, padded by repeating the last."""

    @classmethod
    def from_senses(cls, senses_per_predicate: Sequence[Sequence[Sense]]) -> RolesetInputs:
        """Flatten `senses_per_predicate`. A predicate without senses gets one with ID 0."""
        rows = [
            (sense.roleset_id + 1, sense.match_type, predicate_index)
            for predicate_index, senses in enumerate(senses_per_predicate)
            for sense in senses or [Sense(-1, 0, ())]
        ]
        sense_counts = [len(senses) or 1 for senses in senses_per_predicate]
        offsets = compute_offsets(sense_counts)[:, None]
        option_indices = np.minimum(offsets[:-1] + np.arange(max(sense_counts)), offsets[1:] - 1)
        roleset_ids, match_flags, predicate_indices = np.array(rows).T.copy()
        return cls(roleset_ids, match_flags, predicate_indices, option_indices)

    def to_onnx_inputs(self) -> dict[str, IntArray]:
        """Return the fields under the input names stored in classifier.onnx."""
        return {
            "senses": self.roleset_ids,
            "matches": self.match_flags,
            "sense_owners": self.predicate_indices,
            "options": self.option_indices,
        }


class BatchIndices:
    """The rows and cells of a batch of sentences that have `lengths` words.

    A sentence has a row for its start token, one for each word, and one for its stop token.
    `row_offsets` and `cell_offsets` have shape [sentence_count + 1]. `lengths` and
    `first_word_rows` have shape [sentence_count].
    """

    def __init__(self, lengths: Sequence[int]) -> None:
        self.lengths = np.array(lengths)
        self.row_offsets = compute_offsets([length + 2 for length in lengths])
        self.cell_offsets = compute_offsets([length * (length + 1) // 2 for length in lengths])
        self.first_word_rows = self.row_offsets[:-1] + 1

    def compute_word_rows(self) -> IntArray:
        """Return the row of every word, with shape [word_count]."""
        shifts = np.arange(1, 2 * len(self.lengths), 2).repeat(self.lengths)
        return np.arange(len(shifts)) + shifts

    def compute_fenceposts(self) -> IntArray:
        """Return the row before each span and the row of its last word: shape [2, cell_count]."""
        spans = np.concatenate([enumerate_spans(length) for length in self.lengths.tolist()], 1)
        cell_counts = self.cell_offsets[1:] - self.cell_offsets[:-1]
        fenceposts: IntArray = spans + self.row_offsets[:-1].repeat(cell_counts)
        return fenceposts

    def build_identifier_inputs(
        self, sentence_indices: IntArray, word_indices: IntArray, base_row: int = 0
    ) -> IdentifierInputs:
        """Build the inputs for the predicates at `word_indices` in `sentence_indices`.

        Both have shape [predicate_count]. The rows in the result are relative to `base_row`.
        """
        predicate_count = len(word_indices)
        last_indices = self.lengths[sentence_indices] - 1
        first_rows = self.first_word_rows[sentence_indices] - base_row
        steps = np.arange(last_indices.max() + 1)[:, None]
        reversed_steps = (last_indices - steps) % len(steps)
        return IdentifierInputs(
            word_rows=first_rows + np.minimum(steps, last_indices),
            predicate_rows=first_rows + word_indices,
            distances=steps - word_indices,
            reversal_indices=reversed_steps * predicate_count + np.arange(predicate_count),
        )

    def compute_endpoint_rows(self, sentence_indices: Any, starts: Any, ends: Any) -> IntArray:
        """Return the rows of each span's first and last word, with shape [span_count, 2]."""
        first_rows = self.first_word_rows[sentence_indices]
        return np.array([first_rows + starts, first_rows + ends - 1]).T.copy()
