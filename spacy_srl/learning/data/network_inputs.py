"""Conversion of sentences and predicates to the network's input tensors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils._pytree import tree_map

from spacy_srl.core.ragged import BoolArray, IntArray
from spacy_srl.ml.neural.batch_indices import BatchIndices, RolesetInputs, enumerate_spans
from spacy_srl.ml.neural.subwords import SubwordTokenizer
from spacy_srl.propbank.lexicon import Lexicon


def convert_to_tensors(*arrays: Any) -> list[Tensor]:
    """Convert `arrays` to tensors. Signed integers become int64, so that they can be indices."""
    return [
        torch.from_numpy(array.astype(np.int64, copy=False) if array.dtype.kind == "i" else array)
        for array in map(np.ascontiguousarray, arrays)
    ]


def move_to_device[Nested](tensors: Nested, device: torch.device) -> Nested:
    """Move `tensors`, a tensor or nested tuples of tensors and None, to `device`."""
    result: Nested = tree_map(
        lambda tensor: None if tensor is None else tensor.to(device, non_blocking=True), tensors
    )
    return result


class EncoderInputs(NamedTuple):
    """The inputs of the pretrained encoder."""

    subword_ids: Tensor
    """[sentence_count, max_subword_count]"""
    case_ids: Tensor
    """[sentence_count, max_subword_count]"""
    row_positions: Tensor
    """[row_count]: the position of each row of `BatchIndices` in the flattened subwords."""
    attention_mask: Tensor
    """[sentence_count, max_subword_count]: false for padding."""

    @classmethod
    def from_sentences(
        cls, sentences: Sequence[Sequence[str]], tokenizer: SubwordTokenizer
    ) -> EncoderInputs:
        """Split `sentences` into subwords with `tokenizer`, and pad them to one length."""
        sequences = list(map(tokenizer.encode_sentence, sentences))
        lengths = np.array([len(sequence.codes) for sequence in sequences])
        attention_mask = np.arange(lengths.max()) < lengths[:, None]
        arrays = tokenizer.build_encoder_inputs(sequences, int(lengths.max()))
        return cls(*convert_to_tensors(*arrays.values(), attention_mask))


class WordInputs(NamedTuple):
    """The inputs of the per-word heads and of the chart."""

    word_rows: Tensor
    """[word_count]: the rows that are words, rather than start or stop tokens."""
    pos_bits: Tensor
    """[word_count]: the parts of speech with which the lexicon lists each word."""
    fencepost_indices: Tensor
    """[2, cell_count]: the left and right fencepost of each cell."""

    @classmethod
    def from_sentences(
        cls, sentences: Sequence[Sequence[str]], indices: BatchIndices, lexicon: Lexicon
    ) -> WordInputs:
        """Build the inputs of `sentences`, whose rows and cells `indices` describes."""
        pos_bits = [lexicon.get_pos_bits(word) for words in sentences for word in words]
        word_rows, fencepost_indices = indices.compute_word_rows(), indices.compute_fenceposts()
        return cls(*convert_to_tensors(word_rows, pos_bits, fencepost_indices))


class PredicateInputs(NamedTuple):
    """The inputs of the argument identifier and of the roleset and role classifiers.

    The first four fields are those of `IdentifierInputs`, and the next four of `RolesetInputs`.
    """

    word_rows: Tensor
    """[max_length, predicate_count]"""
    predicate_rows: Tensor
    """[predicate_count]"""
    distances: Tensor
    """[max_length, predicate_count]"""
    reversal_indices: Tensor
    """[max_length, predicate_count]"""
    sense_roleset_ids: Tensor
    """[sense_count]: the candidate rolesets of all predicates."""
    sense_match_types: Tensor
    """[sense_count]"""
    sense_predicate_indices: Tensor
    """[sense_count]"""
    option_indices: Tensor
    """[predicate_count, max_option_count]: indices of senses, padded by repeating the last."""
    sentence_indices: Tensor
    """[predicate_count]"""
    word_indices: Tensor
    """[predicate_count]: the index of each predicate in its sentence."""
    is_frame_example: Tensor
    """[predicate_count]"""
    sentence_lengths: Tensor
    """[predicate_count]"""
    first_word_rows: Tensor
    """[predicate_count]: the row of the first word of each predicate's sentence."""
    cell_offsets: Tensor
    """[predicate_count]: the index of the first cell of each predicate's sentence."""
    spans: Tensor
    """[2, max_cell_count]: the start and end of each cell of the longest sentence."""

    @classmethod
    def from_sentences(
        cls,
        sentences: Sequence[Sequence[str]],
        indices: BatchIndices,
        lexicon: Lexicon,
        positions: tuple[IntArray, IntArray],
        is_frame_example: BoolArray,
    ) -> PredicateInputs:
        """Build the inputs of the predicates at `positions`: sentence indices and word indices."""
        sentence_indices, word_indices = (np.asarray(column, np.int64) for column in positions)
        pairs = zip(sentence_indices.tolist(), word_indices.tolist(), strict=True)
        senses = [
            lexicon.find_senses(sentences[sentence_index], word_index)
            for sentence_index, word_index in pairs
        ]
        sentence_lengths = indices.lengths[sentence_indices]
        tensors = convert_to_tensors(
            *indices.build_identifier_inputs(sentence_indices, word_indices),
            *RolesetInputs.from_senses(senses),
            sentence_indices,
            word_indices,
            is_frame_example,
            sentence_lengths,
            indices.first_word_rows[sentence_indices],
            indices.cell_offsets[sentence_indices],
            enumerate_spans(int(sentence_lengths.max())),
        )
        return cls(*tensors)

    def get_roleset_options(self) -> tuple[Tensor, Tensor]:
        """Return each predicate's candidate roleset ids, and a mask that is false for padding.

        Both have shape [predicate_count, max_option_count].
        """
        options = self.option_indices
        return self.sense_roleset_ids[options], options.diff(dim=1, prepend=options[:, :1] - 1) > 0
