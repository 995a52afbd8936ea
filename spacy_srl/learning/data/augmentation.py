"""Data augmentation: missing final punctuation, missed sentence boundaries and case changes."""

import random
from collections.abc import Sequence

import numpy as np

from spacy_srl.core.trees import CHAIN_SEPARATOR
from spacy_srl.learning.data.examples import LabelVocabulary, StructuredArray, TrainingExample

_PUNCTUATION_DROP_PROBABILITY = 0.12
_INNER_PUNCTUATION_DROP_PROBABILITY = 0.6
"""For the first of two concatenated sentences. Most missed boundaries have no punctuation."""
_CASE_CHANGE_PROBABILITY = 0.08


def _truncate_spans(spans: StructuredArray, word_count: int) -> StructuredArray:
    """Return a copy of `spans` that is limited to the first `word_count` words."""
    truncated: StructuredArray = spans[spans["start"] < word_count]
    truncated["end"] = np.minimum(truncated["end"], word_count)
    return truncated


def _truncate_constituents(
    constituents: StructuredArray, word_count: int, labels: LabelVocabulary
) -> StructuredArray:
    """Limit `constituents` to `word_count` words, and merge equal spans into unary chains."""
    constituents = constituents.copy()
    starts, ends, label_ids = (constituents[field] for field in ("start", "end", "label_id"))
    is_likely = constituents["probability"] > 0.5
    is_merged = np.zeros(len(constituents), bool)
    for outer_index in (is_likely & (ends > word_count)).nonzero()[0]:
        has_same_span = (ends == word_count) & (starts == starts[outer_index])
        is_merged |= has_same_span
        for inner_index in (has_same_span & is_likely).nonzero()[0]:
            chain = CHAIN_SEPARATOR.join(
                labels.constituents[label_ids[index]] for index in (outer_index, inner_index)
            )
            label_ids[outer_index] = labels.constituent_ids.get(chain, label_ids[outer_index])
    return _truncate_spans(constituents[~is_merged], word_count)


def remove_final_punctuation(example: TrainingExample, labels: LabelVocabulary) -> TrainingExample:
    """Remove a final ".", "!" or "?" from `example`, unless it is a predicate or the only word."""
    last_index = len(example.words) - 1
    if (
        not last_index
        or example.words[last_index] not in (".", "!", "?")
        or last_index in example.predicates["word_index"]
    ):
        return example
    vectors = example.teacher_vectors
    return TrainingExample(
        example.words[:last_index],
        example.kind_probabilities[:last_index],
        example.factuality[:last_index],
        example.tag_ids[:last_index],
        _truncate_constituents(example.constituents, last_index, labels),
        example.predicates,
        _truncate_spans(example.arguments, last_index),
        np.delete(vectors, -2, axis=0) if len(vectors) else vectors,
    )


def _concatenate_with_offsets(
    first: StructuredArray, second: StructuredArray, **field_offsets: int
) -> StructuredArray:
    """Concatenate two arrays, and add `field_offsets` to the rows that come from `second`."""
    rows = np.concatenate([first, second])
    for field, offset in field_offsets.items():
        rows[field][len(first) :] += offset
    return rows


def concatenate_examples(first: TrainingExample, second: TrainingExample) -> TrainingExample:
    """Concatenate two examples of one dataset, to simulate a missed sentence boundary."""
    word_offset = len(first.words)
    span_offsets = {"start": word_offset, "end": word_offset}
    return TrainingExample(
        [*first.words, *second.words],
        np.concatenate([first.kind_probabilities, second.kind_probabilities]),
        np.concatenate([first.factuality, second.factuality]),
        np.concatenate([first.tag_ids, second.tag_ids]),
        _concatenate_with_offsets(first.constituents, second.constituents, **span_offsets),
        _concatenate_with_offsets(first.predicates, second.predicates, word_index=word_offset),
        _concatenate_with_offsets(
            first.arguments, second.arguments, predicate_index=len(first.predicates), **span_offsets
        ),
        np.concatenate([first.teacher_vectors[:-1], second.teacher_vectors[1:]]),
    )


def augment_example(
    examples: Sequence[TrainingExample], labels: LabelVocabulary, rng: random.Random
) -> TrainingExample:
    """Concatenate `examples` (one or two), and randomly change punctuation and case."""
    example = examples[0]
    if len(examples) > 1:
        if rng.random() < _INNER_PUNCTUATION_DROP_PROBABILITY:
            example = remove_final_punctuation(example, labels)
        example = concatenate_examples(example, examples[1])
    if rng.random() < _PUNCTUATION_DROP_PROBABILITY:
        example = remove_final_punctuation(example, labels)
    if rng.random() < _CASE_CHANGE_PROBABILITY:
        change_case = rng.choice([str.lower, str.lower, str.upper, str.capitalize])
        example = example._replace(words=[change_case(word) for word in example.words])
    return example
