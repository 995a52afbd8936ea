"""Collation of training examples into a batch of input and target tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

from spacy_srl.core.ragged import IntArray, compute_offsets
from spacy_srl.learning.data.examples import StructuredArray, TrainingExample
from spacy_srl.learning.data.network_inputs import (
    EncoderInputs,
    PredicateInputs,
    WordInputs,
    convert_to_tensors,
)
from spacy_srl.ml.neural.batch_indices import BatchIndices, compute_cell_index
from spacy_srl.ml.neural.subwords import SubwordTokenizer
from spacy_srl.propbank.lexicon import Lexicon


class WordTargets(NamedTuple):
    """The targets of the per-word heads. The first three are as in `TrainingExample`."""

    kind_probabilities: Tensor
    factuality: Tensor
    tag_ids: Tensor
    has_tree: Tensor
    """[word_count]: whether the word's sentence has a tree."""
    boundary_probabilities: Tensor
    """[word_count, 2]: a multi-word phrase starts at the word, and one ends at it."""


class ChartTargets(NamedTuple):
    """The targets of the chart. Except for `has_tree`, they have shape [constituent_count]."""

    has_tree: Tensor
    """[cell_count]: whether the cell's sentence has a tree."""
    cell_indices: Tensor
    label_ids: Tensor
    probabilities: Tensor


class RoleTargets(NamedTuple):
    """The predicates of a batch, with their roleset and argument targets."""

    predicate_inputs: PredicateInputs
    # These have shape [predicate_count].
    roleset_ids: Tensor
    alternative_roleset_ids: Tensor
    roleset_probabilities: Tensor
    # These have shape [argument_count]. Cell indices are relative to the sentence.
    predicate_indices: Tensor
    cell_indices: Tensor
    role_ids: Tensor
    role_probabilities: Tensor


class TrainingBatch(NamedTuple):
    """The inputs and targets of one training step."""

    encoder_inputs: EncoderInputs
    word_inputs: WordInputs
    word_targets: WordTargets
    chart_targets: ChartTargets
    role_targets: RoleTargets | None
    """None if the batch has no predicates."""
    teacher_vectors: Tensor | None
    """[row_count, word_width]"""


def _concatenate_rows(arrays: Sequence[StructuredArray]) -> tuple[StructuredArray, IntArray]:
    """Concatenate `arrays`, one per sentence. Return the rows and each row's sentence index."""
    sentence_indices = np.arange(len(arrays)).repeat(list(map(len, arrays)))
    rows = np.frombuffer(b"".join([array.tobytes() for array in arrays]), arrays[0].dtype)
    return rows, sentence_indices


def _compute_cell_indices(spans: StructuredArray) -> IntArray:
    """Return the index of each of `spans` among the cells of its sentence."""
    starts, ends = spans["start"].astype(np.int64), spans["end"].astype(np.int64)
    cell_indices: IntArray = compute_cell_index(starts, ends)
    return cell_indices


def _collate_syntax_targets(
    examples: Sequence[TrainingExample], indices: BatchIndices
) -> tuple[WordTargets, ChartTargets]:
    has_tree = np.array([example.has_tree for example in examples])
    spans, sentence_indices = _concatenate_rows([example.constituents for example in examples])
    word_offsets = compute_offsets(indices.lengths)
    span_offsets = word_offsets[sentence_indices]
    boundaries = np.zeros((word_offsets[-1], 2), np.float32)
    multiword_probabilities = spans["probability"] * (spans["end"] - spans["start"] > 1)
    np.add.at(boundaries[:, 0], span_offsets + spans["start"], multiword_probabilities)
    np.add.at(boundaries[:, 1], span_offsets + spans["end"] - 1, multiword_probabilities)
    word_tensors = convert_to_tensors(
        np.concatenate([example.kind_probabilities for example in examples]),
        np.concatenate([example.factuality for example in examples]),
        np.concatenate([example.tag_ids for example in examples]),
        has_tree.repeat(indices.lengths),
        boundaries.clip(max=1),
    )
    chart_tensors = convert_to_tensors(
        has_tree.repeat(np.diff(indices.cell_offsets)),
        indices.cell_offsets[sentence_indices] + _compute_cell_indices(spans),
        spans["label_id"],
        spans["probability"].copy(),
    )
    return WordTargets(*word_tensors), ChartTargets(*chart_tensors)


def _collate_role_targets(
    examples: Sequence[TrainingExample], indices: BatchIndices, lexicon: Lexicon
) -> RoleTargets | None:
    predicates, sentence_indices = _concatenate_rows([example.predicates for example in examples])
    if not len(predicates):
        return None
    predicate_inputs = PredicateInputs.from_sentences(
        [example.words for example in examples],
        indices,
        lexicon,
        (sentence_indices, predicates["word_index"]),
        predicates["is_frame_example"].copy(),
    )
    arguments, argument_sentences = _concatenate_rows([example.arguments for example in examples])
    tensors = convert_to_tensors(
        predicates["roleset_id"],
        predicates["alternative_roleset_id"],
        predicates["probability"].copy(),
        sentence_indices.searchsorted(argument_sentences) + arguments["predicate_index"],
        _compute_cell_indices(arguments),
        arguments["label_id"],
        arguments["probability"].copy(),
    )
    return RoleTargets(predicate_inputs, *tensors)


def collate_batch(
    examples: Sequence[TrainingExample],
    tokenizer: SubwordTokenizer,
    lexicon: Lexicon,
    *,
    use_teacher_vectors: bool = False,
) -> TrainingBatch:
    """Collate `examples`. `use_teacher_vectors` applies only if every example has them."""
    sentences = [example.words for example in examples]
    indices = BatchIndices(list(map(len, sentences)))
    vectors = [example.teacher_vectors for example in examples]
    has_vectors = use_teacher_vectors and all(map(len, vectors))
    return TrainingBatch(
        EncoderInputs.from_sentences(sentences, tokenizer),
        WordInputs.from_sentences(sentences, indices, lexicon),
        *_collate_syntax_targets(examples, indices),
        _collate_role_targets(examples, indices, lexicon),
        convert_to_tensors(np.concatenate(vectors))[0] if has_vectors else None,
    )
