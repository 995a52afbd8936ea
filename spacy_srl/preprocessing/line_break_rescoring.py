"""Rescore ambiguous line breaks with a parser.

The words on each side of a break are parsed separately, and then as one sentence. The scores are
on the scale of `line_break_scoring`, and are added to its scores.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from math import exp

from spacy_srl.core.batch import Parse, Words
from spacy_srl.core.trees import is_clause
from spacy_srl.preprocessing.sentence_segmentation import BreakContext

_BREAKS_PER_BATCH = 16
"""The number of line breaks in one call of the parser, which bounds its memory use."""


def _compute_uncertainty(parse: Parse) -> float:
    """Return the approximate number of brackets in `parse` that the parser expects to be wrong."""
    margins = parse.chart.margins if parse.chart else ()
    return sum(1 / (1 + exp(min(abs(margin), 30))) for margin in margins)


def _is_complete_clause(parse: Parse) -> bool:
    """Return whether the root of `parse` is a clause that is more than a verb phrase."""
    word_count = len(parse.tree.words)
    return any(
        is_clause(label) and not label.endswith("VP")
        for start, end, label in parse.tree.constituents
        if start == 0 and end == word_count
    )


def _score_parses(left: Parse, right: Parse, joined: Parse) -> float:
    """Score a break from the parses of its `left` side, its `right` side and both sides `joined`.

    *Floods close road* and *Police find boy* are easier to parse separately, so they score high.
    """
    break_index, left_tags = len(left.tree.words), left.tree.tags
    constituents = joined.tree.constituents
    crossing_count = sum(start < break_index < end for start, end, _ in constituents)
    uncertainty_increase = (
        _compute_uncertainty(joined) - _compute_uncertainty(left) - _compute_uncertainty(right)
    )
    ends_constituent = any(end == break_index for _, end, _ in constituents)
    left_has_verb = any(tag.startswith("VB") for tag in left_tags)
    # Headlines are in the present tense.
    left_has_present_tense = "VBZ" in left_tags or "VBP" in left_tags
    return (
        1.25 * max(-2, min(uncertainty_increase, 2))
        - min(crossing_count, 4)
        + 1.75 * ends_constituent
        + 1.25 * _is_complete_clause(right)
        + 1.25 * left_has_verb
        + 1.75 * left_has_present_tense
        - 2.75
    )


def rescore_line_breaks(
    parse_sentences: Callable[[Words], Sequence[Parse]], contexts: Sequence[BreakContext]
) -> Iterator[float]:
    """Yield an additional score for each of the `contexts`, using the parser `parse_sentences`."""
    for batch in batched(contexts, _BREAKS_PER_BATCH, strict=False):
        sentences = [words for left, right in batch for words in (left, right, [*left, *right])]
        parses = parse_sentences(Words(sentences))
        yield from map(_score_parses, parses[::3], parses[1::3], parses[2::3], strict=True)
