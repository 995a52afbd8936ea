"""Training examples: the gold labels or the teacher's soft labels of one sentence."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.core.ragged import FloatArray
from spacy_srl.core.trees import CHAIN_SEPARATOR, Tree
from spacy_srl.learning.config import PredicateCoverage
from spacy_srl.preprocessing.normalization import normalize_word
from spacy_srl.propbank.lexicon import Lexicon
from spacy_srl.propbank.roles import PREDICATE_KINDS

_MIN_CHAIN_COUNT = 8
_MIN_ROLE_COUNT = 4
UNKNOWN_TAG_ID = -100
"""The index that PyTorch's cross-entropy ignores."""

StructuredArray = NDArray[Any]
_SPAN_FIELDS = [("start", "i2"), ("end", "i2"), ("label_id", "i2"), ("probability", "f4")]
CONSTITUENT_DTYPE = np.dtype(_SPAN_FIELDS)
ARGUMENT_DTYPE = np.dtype([("predicate_index", "i2"), *_SPAN_FIELDS])
"""`predicate_index` is a row of the example's `predicates`. With soft labels, a span has one row
for each of its roles."""
PREDICATE_DTYPE = np.dtype(
    [
        ("word_index", "i2"),
        ("roleset_id", "i4"),
        ("alternative_roleset_id", "i4"),
        ("probability", "f4"),
        ("is_frame_example", "?"),
    ]
)
"""Roleset ids start at 1, and 0 is an unknown roleset. The alternative roleset has a probability
of `1 - probability`. `is_frame_example` marks the examples in the frame files, whose spans and
modifier labels are less consistent than those of the corpora."""


class TrainingExample(NamedTuple):
    """A sentence and its labels, any of which may be unknown."""

    words: Sequence[str]
    kind_probabilities: FloatArray
    """[word_count, 1 + kind_count]. Column 0 means no predicate. An unknown row is all zeros."""
    factuality: FloatArray
    """[word_count]: from 0 (certainly did not happen) to 1 (certainly did), or NaN if unknown."""
    tag_ids: NDArray[np.int16]
    """[word_count]. Without a tree, every value is `UNKNOWN_TAG_ID`."""
    constituents: StructuredArray
    """Rows of `CONSTITUENT_DTYPE`."""
    predicates: StructuredArray
    """Rows of `PREDICATE_DTYPE`."""
    arguments: StructuredArray
    """Rows of `ARGUMENT_DTYPE`."""
    teacher_vectors: NDArray[np.float16]
    """[word_count + 2, word_width], with the start and stop tokens. Empty without a teacher."""

    @classmethod
    def from_words(cls, words: Sequence[str]) -> TrainingExample:
        """Create an example of `words` in which every label is unknown."""
        return cls(
            words,
            np.zeros((len(words), 1 + len(PREDICATE_KINDS)), np.float32),
            np.full(len(words), np.nan, np.float32),
            np.full(len(words), UNKNOWN_TAG_ID, np.int16),
            *_EMPTY_ARRAYS,
        )

    @property
    def has_tree(self) -> bool:
        return bool(self.tag_ids.max() != UNKNOWN_TAG_ID)


_EMPTY_ARRAYS: tuple[NDArray[Any], ...] = (
    *(np.zeros(0, dtype) for dtype in (CONSTITUENT_DTYPE, PREDICATE_DTYPE, ARGUMENT_DTYPE)),
    np.zeros((0, 0), np.float16),
)


@dataclass(frozen=True)
class LabelVocabulary:
    """The network's output labels. The first constituent label is empty: no constituent.

    The field names are also keys of `model.json` and `network.json`.
    """

    tags: list[str]
    constituents: list[str]
    roles: list[str]

    @classmethod
    def from_sentences(cls, sentences: Iterable[LabeledSentence]) -> LabelVocabulary:
        """Collect the labels of `sentences`, omitting rare roles and rare unary chains."""
        tags: set[str] = set()
        chain_counts: Counter[str] = Counter()
        role_counts: Counter[str] = Counter()
        for sentence in sentences:
            for proposition in sentence.propositions:
                role_counts.update(argument.role for argument in proposition.arguments)
            if sentence.tree:
                tags.update(sentence.tree.tags)
                chain_counts.update(label for _, _, label in sentence.tree.constituents)
        constituents = {
            chain if count >= _MIN_CHAIN_COUNT else chain.split(CHAIN_SEPARATOR)[0]
            for chain, count in chain_counts.items()
        }
        roles = [role for role, count in role_counts.items() if count >= _MIN_ROLE_COUNT]
        return cls(sorted(tags), ["", *sorted(constituents)], sorted(roles))

    @cached_property
    def tag_ids(self) -> dict[str, int]:
        return {tag: index for index, tag in enumerate(self.tags)}

    @cached_property
    def constituent_ids(self) -> dict[str, int]:
        return {label: index for index, label in enumerate(self.constituents)}

    @cached_property
    def role_ids(self) -> dict[str, int]:
        return {role: index for index, role in enumerate(self.roles)}


def normalize_sentence(sentence: LabeledSentence) -> LabeledSentence:
    """Normalize the words of `sentence` as at inference, and remove those that become empty."""
    words = [normalize_word(word) for word in sentence.words]
    tree = replace(sentence.tree, words=words) if sentence.tree else None
    sentence = replace(sentence, words=words, tree=tree)
    empty_indices = {index for index, word in enumerate(words) if not word}
    return sentence.remove_words(empty_indices) if empty_indices else sentence


def _add_tree(example: TrainingExample, tree: Tree, labels: LabelVocabulary) -> TrainingExample:
    """Add `tree` to `example`. A unary chain that is not in `labels` gets its outermost label."""
    label_ids = labels.constituent_ids
    constituents = [
        (start, end, label_id, 1)
        for start, end, chain in tree.constituents
        if (label_id := label_ids.get(chain) or label_ids.get(chain.split(CHAIN_SEPARATOR)[0]))
    ]
    example.tag_ids[:] = [labels.tag_ids.get(tag, UNKNOWN_TAG_ID) for tag in tree.tags]
    return example._replace(constituents=np.array(constituents, CONSTITUENT_DTYPE))


def _set_word_labels(
    example: TrainingExample, sentence: LabeledSentence, coverage: PredicateCoverage
) -> None:
    """Set the predicate kinds and the factuality of `example` in place, from `sentence`."""
    probabilities = example.kind_probabilities
    # Corpus readers assign the kind "verb" to every predicate that has no part-of-speech tag.
    has_kinds = coverage == "all" or (coverage == "verbs" and sentence.tree is not None)
    if coverage == "all":
        probabilities[:, 0] = 1
    elif coverage == "verbs" and sentence.tree:
        # These corpora also omit light verbs, so an unannotated verb is not a negative example.
        probabilities[:, 0] = [tag[:2] not in ("NN", "JJ", "VB") for tag in sentence.tree.tags]
    for proposition in sentence.propositions:
        word_index = proposition.predicate_index
        probabilities[word_index] = 0
        probabilities[word_index, 1 + PREDICATE_KINDS.index(proposition.kind)] = has_kinds
        if proposition.happened is not None:
            example.factuality[word_index] = proposition.happened


def build_gold_example(
    sentence: LabeledSentence,
    coverage: PredicateCoverage,
    labels: LabelVocabulary,
    lexicon: Lexicon,
) -> TrainingExample:
    """Build the example of a normalized `sentence`. Labels outside `coverage` stay unknown."""
    example, role_ids = TrainingExample.from_words(sentence.words), labels.role_ids
    _set_word_labels(example, sentence, coverage)
    predicates = [
        (
            proposition.predicate_index,
            1 + lexicon.roleset_ids.get(proposition.roleset, -1),
            0,
            1,
            coverage == "examples",
        )
        for proposition in sentence.propositions
    ]
    arguments = [
        (predicate_index, start, end, role_ids[role], 1)
        for predicate_index, proposition in enumerate(sentence.propositions)
        for start, end, role, _ in proposition.arguments
        if role in role_ids
    ]
    example = example._replace(
        predicates=np.array(predicates, PREDICATE_DTYPE),
        arguments=np.array(arguments, ARGUMENT_DTYPE),
    )
    return _add_tree(example, sentence.tree, labels) if sentence.tree else example
