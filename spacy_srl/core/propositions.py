"""Labeled sentences as plain data indexed by word, shared by the stages, corpora and metrics."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from spacy_srl.core.trees import Tree, compute_boundary_map

UNKNOWN_SENSE = "XX"
"""The sense suffix of a roleset whose sense is not annotated, as in `run.XX`."""


class LabeledSpan(NamedTuple):
    """The words from `start` to the exclusive `end`, with their role."""

    start: int
    end: int
    role: str
    score: float = 1.0


@dataclass(slots=True)
class Proposition:
    """One predicate and its arguments, which are in text order."""

    predicate_index: int
    """The word index of the predicate."""
    roleset: str
    kind: str
    arguments: list[LabeledSpan]
    particles: list[int] = field(default_factory=list)
    """The word indices of a phrasal predicate's particles."""
    score: float = 1.0
    happened: float | None = None
    """The probability that the event happened, or None if it is unknown."""

    @property
    def has_sense(self) -> bool:
        """Whether the sense of the roleset is known."""
        return not self.roleset.endswith(f".{UNKNOWN_SENSE}")

    def remap_indices(self, boundary_map: list[int]) -> Proposition:
        """Return a copy with word boundary `i` at `boundary_map[i]`, without empty arguments."""
        return replace(
            self,
            predicate_index=boundary_map[self.predicate_index],
            particles=[boundary_map[i] for i in self.particles],
            arguments=[
                LabeledSpan(boundary_map[start], boundary_map[end], role, score)
                for start, end, role, score in self.arguments
                if boundary_map[start] < boundary_map[end]
            ],
        )


@dataclass(slots=True)
class LabeledSentence:
    """A sentence with its propositions, its optional tree and the name of its document."""

    words: list[str]
    propositions: list[Proposition]
    tree: Tree | None = None
    document: str = "-"
    is_partial: bool = False
    """Whether the sentence may have further predicates that are not annotated."""

    def remove_words(self, removed_indices: Collection[int]) -> LabeledSentence:
        """Return a copy without the words at `removed_indices`, or the propositions they head."""
        boundary_map = compute_boundary_map(len(self.words), removed_indices)
        return LabeledSentence(
            [word for i, word in enumerate(self.words) if i not in removed_indices],
            [
                proposition.remap_indices(boundary_map)
                for proposition in self.propositions
                if proposition.predicate_index not in removed_indices
            ],
            self.tree.remove_words(removed_indices) if self.tree else None,
            self.document,
            self.is_partial,
        )
