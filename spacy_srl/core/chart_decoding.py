"""Decoding of a parser's chart into the trees with the highest total constituent score."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest

from spacy_srl.core.trees import Constituent

MIN_SPAN_PROBABILITY = 0.02
"""A chart contains the spans that are constituents with at least this probability."""
MIN_CLAUSE_PROBABILITY = 0.98
"""With a chart, the clause constraints apply only to clauses with at least this probability."""

_Forest = tuple[float, tuple[int, ...]]
"""The total margin of a set of non-crossing spans, and their indices in the chart."""
_EMPTY_FOREST_ONLY: list[_Forest] = [(0.0, ())]


@dataclass(slots=True)
class Chart:
    """The plausible constituents of a sentence, in preorder, each with its best label."""

    spans: Sequence[Constituent]
    margins: Sequence[float]
    """Each label's score minus the score of no constituent, which is what benepar's CKY sums."""

    def decode_trees(self, k: int = 1) -> list[list[Constituent]]:
        """Return the constituents of the `k` best trees, best first."""
        spans = self.spans
        eligible_indices = [i for i, margin in enumerate(self.margins) if margin > 0 or k > 1]
        # A span that has a positive margin and crosses no other span is always in the best tree.
        ambiguous_indices = (
            eligible_indices if k > 1 else _find_crossing_spans(spans, eligible_indices)
        )
        if not ambiguous_indices:
            return [[spans[i] for i in eligible_indices]]
        fixed_indices = set(eligible_indices).difference(ambiguous_indices)
        return [
            [spans[i] for i in sorted(fixed_indices.union(selected_indices))]
            for _, selected_indices in self._find_best_forests(ambiguous_indices, k)
        ]

    def _find_best_forests(self, span_indices: list[int], k: int) -> list[_Forest]:
        """Return the `k` best forests over the spans at `span_indices`, by sparse CKY.

        Each set of non-crossing spans has exactly one derivation, so no forest is repeated.
        """
        spans = [self.spans[i] for i in span_indices]
        next_disjoint_indices = [
            next((j for j in range(i + 1, len(spans)) if spans[j][0] >= end), len(spans))
            for i, (_, end, _) in enumerate(spans)
        ]

        table: dict[tuple[int, int], list[_Forest]] = {}

        def get_forests(start_index: int, max_end: int) -> list[_Forest]:
            """Return the best forests over those of `spans[start_index:]` that end by `max_end`."""
            return table.get((start_index, max_end), _EMPTY_FOREST_ONLY)

        # Filling the table by increasing `max_end`, and from right to left, avoids recursion.
        for max_end in sorted({span[1] for span in spans}):
            for i in reversed(range(len(spans))):
                start, end, _ = spans[i]
                if start >= max_end:
                    continue
                forests = get_forests(i + 1, max_end)
                if end <= max_end:
                    margin = self.margins[span_indices[i]]
                    forests_with_span = [
                        (margin + inner_margin + right_margin, (span_indices[i], *inner, *right))
                        for inner_margin, inner in get_forests(i + 1, end)
                        for right_margin, right in get_forests(next_disjoint_indices[i], max_end)
                    ]
                    forests = nlargest(k, forests + forests_with_span)
                table[i, max_end] = forests
        return get_forests(0, max((span[1] for span in spans), default=0))


def _find_crossing_spans(spans: Sequence[Constituent], span_indices: list[int]) -> list[int]:
    """Return those of `span_indices` whose span crosses the span of another of them."""
    crossing_indices: set[int] = set()
    open_indices: list[int] = []
    for i in span_indices:
        start, end, _ = spans[i]
        open_indices = [j for j in open_indices if spans[j][1] > start]
        for j in open_indices:
            if spans[j][1] < end:
                crossing_indices.update((i, j))
        open_indices.append(i)
    return sorted(crossing_indices)
