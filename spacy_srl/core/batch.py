"""The columnar batch that the stages exchange. Word indices are relative to their sentence.

The parts of a batch are never mutated. Replacing a part discards the parts that derive from it, and
whatever a model caches for a part has the lifetime of that part, so no cache can be stale.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from spacy_srl.core.chart_decoding import Chart
from spacy_srl.core.propositions import Proposition
from spacy_srl.core.ragged import (
    BoolArray,
    DoubleArray,
    IntArray,
    compute_offsets,
    find_segment_offsets,
    iter_segment_slices,
)
from spacy_srl.core.trees import Tree

MIN_ROLE_PROBABILITY = 0.001
"""A role probability below this value is treated as 0."""

SentenceCache = dict[tuple[str, str], Any]
"""What models computed from one sentence's words, keyed by model checksum and result name."""
Calibration = tuple[float, ...]
"""The slope and intercept that map a selected role's log-odds to the log-odds that it is correct.
An empty tuple leaves the scores unchanged."""
CandidateRow = tuple[int, int, float, dict[str, float]]
"""A candidate's start, end, identifier score and non-zero role probabilities."""


class Words:
    """The words of each sentence of a batch.

    Attributes:
        sentences: The words of each sentence.
        caches: Empty, or one cache per sentence, in which results outlive the batch.
        offsets: The flat index of each sentence's first word, of shape [sentence_count + 1].
    """

    def __init__(
        self, sentences: Sequence[Sequence[str]], caches: Sequence[SentenceCache] = ()
    ) -> None:
        self.sentences = sentences
        self.caches = caches
        self.offsets = compute_offsets(map(len, sentences))


@dataclass(eq=False)
class Parse:
    """The syntactic analysis of one sentence."""

    tree: Tree
    clauses: Sequence[tuple[int, int]]
    """The start and end of each clause that the clause constraints apply to."""
    chart: Chart | None = None
    is_supplied: bool = False
    """Whether the caller supplied the tree, in which case no parser replaces it."""
    is_shallow: bool = False
    """Whether the tree has only chunks and clauses."""

    @classmethod
    def from_tree(cls, tree: Tree, *, is_supplied: bool = False) -> Parse:
        """Build a parse that has no chart and all the clauses of `tree`."""
        return cls(tree, tree.find_clauses(), is_supplied=is_supplied)

    def matches_parse(self, parser_output: Parse) -> bool:
        """Return whether this is `parser_output`, or a copy of it that was stored and read back."""
        return self is parser_output or (
            not self.is_supplied
            and list(self.tree.constituents) == list(parser_output.tree.constituents)
        )


class Predicates(NamedTuple):
    """The predicates of a batch, sorted by sentence and word, as columns of [predicate_count]."""

    sentence_indices: IntArray
    word_indices: IntArray
    kinds: Sequence[str]
    scores: Sequence[float]
    rolesets: Sequence[str]
    """An entry is the empty string until the classifier or the user selects a roleset."""
    happened: Sequence[float | None]
    """The probability that the event happened, or None if the model does not predict it."""

    @classmethod
    def from_rows(
        cls, rows: Sequence[tuple[int, int, str, float, str, float | None]]
    ) -> Predicates:
        """Transpose `rows`, each of which holds one predicate's fields in order."""
        columns = list(zip(*rows, strict=True)) or [()] * len(cls._fields)
        sentence_indices, word_indices, *other_columns = columns
        return cls(
            np.array(sentence_indices, np.int64), np.array(word_indices, np.int64), *other_columns
        )


class Spans(NamedTuple):
    """Word spans, sorted by predicate, start and exclusive end, as columns of [span_count]."""

    predicate_indices: IntArray
    starts: IntArray
    ends: IntArray

    @classmethod
    def from_lists(cls, spans_per_predicate: Iterable[Iterable[Sequence[int]]]) -> Spans:
        """Flatten `spans_per_predicate`, in which each span begins with its start and end."""
        rows = [
            (predicate_index, span[0], span[1])
            for predicate_index, spans in enumerate(spans_per_predicate)
            for span in spans
        ]
        return cls(*np.array(rows, np.int64).reshape(-1, 3).T)

    def select_rows(self, rows: IntArray | BoolArray | slice) -> Spans:
        """Index every column with `rows`."""
        return Spans(self.predicate_indices[rows], self.starts[rows], self.ends[rows])

    def excludes_predicate(self, predicate_word_indices: IntArray) -> BoolArray:
        """Return a mask, of shape [span_count], of the spans that do not contain their predicate.

        `predicate_word_indices` has shape [predicate_count].
        """
        word_indices = predicate_word_indices[self.predicate_indices]
        return (self.ends <= word_indices) | (self.starts > word_indices)

    def get_predicate_slices(self, predicate_count: int) -> list[slice]:
        """Return the row range of each of the `predicate_count` predicates."""
        offsets = find_segment_offsets(self.predicate_indices, predicate_count)
        return list(iter_segment_slices(offsets))

    def to_keys(self) -> IntArray:
        """Pack the spans into unique integers, of shape [span_count], that sort as the spans do."""
        return self.predicate_indices << 32 | self.starts << 16 | self.ends

    @classmethod
    def from_keys(cls, keys: IntArray) -> Spans:
        """Unpack `keys`, of shape [span_count], in the format of `to_keys`."""
        return cls(keys >> 32, keys >> 16 & 0xFFFF, keys & 0xFFFF)


@dataclass(eq=False)
class Candidates:
    """The candidate argument spans of a batch, with their scores."""

    spans: Spans
    scores: DoubleArray
    """The identifier's probability that each span is an argument, of shape [span_count]."""
    roles: tuple[str, ...] = ()
    probabilities: DoubleArray = field(default_factory=lambda: np.zeros((0, 0)))
    """The classifier's output, of shape [span_count, role_count]. The probability of no role is 1
    minus the sum of the row."""
    calibration: Calibration | None = None
    """The classifier's calibration, or None if the classifier is unknown."""
    member_candidates: Sequence[Candidates] = ()
    """For a joint model, the candidates of each member."""

    def __post_init__(self) -> None:
        if not self.roles:
            self.probabilities = np.zeros((len(self.scores), 0))

    def to_rows(self, rows: slice = slice(None)) -> list[CandidateRow]:
        """Convert the candidates in the range `rows` to Python tuples."""
        probabilities, spans = self.probabilities[rows], self.spans.select_rows(rows)
        role_probabilities: list[dict[str, float]] = [{} for _ in range(len(probabilities))]
        nonzero_indices = probabilities.nonzero()
        entries = (array.tolist() for array in (*nonzero_indices, probabilities[nonzero_indices]))
        for row_index, role_id, probability in zip(*entries, strict=True):
            role_probabilities[row_index][self.roles[role_id]] = probability
        columns = spans.starts.tolist(), spans.ends.tolist(), self.scores[rows].tolist()
        return list(zip(*columns, role_probabilities, strict=True))

    @classmethod
    def from_rows(cls, rows_per_predicate: Sequence[Sequence[CandidateRow]]) -> Candidates:
        """Build the columns from `rows_per_predicate`, in the format of `to_rows`."""
        all_rows = [row for rows in rows_per_predicate for row in rows]
        roles = tuple(sorted({role for row in all_rows for role in row[3]}))
        role_ids = {role: role_id for role_id, role in enumerate(roles)}
        probabilities = np.zeros((len(all_rows), len(roles)))
        for row_index, (_, _, _, role_probabilities) in enumerate(all_rows):
            for role, probability in role_probabilities.items():
                probabilities[row_index, role_ids[role]] = probability
        spans = Spans.from_lists([row[:2] for row in rows] for rows in rows_per_predicate)
        scores = np.array([score for _, _, score, _ in all_rows], np.float64)
        return cls(spans, scores, roles, probabilities)


class Batch(NamedTuple):
    """Sentences, and the output of each stage that has run on them."""

    words: Words
    given_predicates: Sequence[Sequence[int] | None] = ()
    """For each sentence, the word indices of the caller's predicates, or None to detect them."""
    parses: Sequence[Parse] = ()
    predicates: Predicates = Predicates.from_rows([])
    candidates: Candidates = Candidates.from_rows([])
    propositions: Sequence[Sequence[Proposition]] = ()
    """The propositions of each sentence."""

    def replace_parses(self, parses: Sequence[Parse]) -> Batch:
        """Return a batch with `parses`, and without predicates, candidates or propositions."""
        return Batch(self.words, self.given_predicates, parses)

    def replace_predicates(self, predicates: Predicates) -> Batch:
        """Return a batch with `predicates`, and without candidates or propositions."""
        return Batch(self.words, self.given_predicates, self.parses, predicates)

    def replace_candidates(self, candidates: Candidates) -> Batch:
        """Return a batch with `candidates`, and without propositions."""
        return Batch(self.words, self.given_predicates, self.parses, self.predicates, candidates)

    def get_predicate_positions(self) -> list[tuple[int, int]]:
        """Return the sentence index and word index of each predicate."""
        sentence_indices, word_indices = self.predicates[:2]
        return list(zip(sentence_indices.tolist(), word_indices.tolist(), strict=True))
