"""Split a text into paragraphs of lines, and measure how full each line is."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spacy_srl.preprocessing.word_alignment import Word

CONTEXT_LINE_COUNT = 6
"""The number of lines on each side of a line from which its paragraph's layout is estimated."""
FINAL_TERMINATOR = re.compile(r"""[.!?\u2026]["'\u201d\u2019)\]*_]*$""")
"""Sentence-final punctuation, with any closing quotes, brackets or emphasis, at the end."""
_LINE = re.compile(r"[^\r\n\x0b\f\x85\u2028\u2029]*(?:\r\n|.|\Z)", re.DOTALL)
_PARAGRAPH_SEPARATORS = ("\f", "\u2029")
_HORIZONTAL_RULE = re.compile(r"[-=_*~#+|: ]{3,}")
_HEADING_OR_TABLE_ROW = re.compile(r"#{1,6} |\|.*\|$")
_MAX_WRAP_WIDTH = 140
"""Few texts are wrapped at a greater width."""
_SHORT_LINE_SLACK = 0.12
"""A line is short if its slack (see `compute_slack`) exceeds this fraction."""


@dataclass(slots=True)
class Line:
    """One line of a text."""

    text: str
    """The original characters, without leading and trailing whitespace."""
    indent: int
    start: int
    end: int
    """`range(start, end)` has the indices of the words that start in this line."""
    is_short: bool = False
    """Whether the first word of the next line would easily have fitted on this line."""

    @property
    def width(self) -> int:
        """The number of columns, including the indent."""
        return self.indent + len(self.text)

    @property
    def has_final_terminator(self) -> bool:
        """Whether the line ends in a period, even an abbreviation's, or in `!`, `?` or `…`."""
        return bool(FINAL_TERMINATOR.search(self.text[-8:]))


def has_sentence_final_punctuation(words: Sequence[Word], line: Line) -> bool:
    """Return whether `line` ends in a terminator that is not part of an abbreviation."""
    return line.has_final_terminator and not words[line.end - 1].text[0].isalnum()


def estimate_wrap_width(lines: Sequence[Line], line_index: int) -> int:
    """Return the greatest width of the `lines` near `line_index`.

    One outlier is ignored, because it may have been too long to wrap.
    """
    context = lines[max(line_index - CONTEXT_LINE_COUNT, 0) : line_index + CONTEXT_LINE_COUNT + 1]
    widths = sorted(line.width for line in context)
    has_outlier = len(widths) > 3 and widths[-1] > 1.25 * widths[-2]
    return widths[-2 if has_outlier else -1]


def compute_width_with_next_word(lines: Sequence[Line], line_index: int) -> int:
    """Return the width of the line `line_index` with the next line's first word appended."""
    return lines[line_index].width + 1 + len(lines[line_index + 1].text.split(maxsplit=1)[0])


def compute_slack(lines: Sequence[Line], line_index: int) -> float:
    """Return the fraction of the wrap width left if the next word joined the line `line_index`.

    The result is negative if that word would not fit, and 1 if the line is too long to be wrapped.
    """
    wrap_width = estimate_wrap_width(lines, line_index)
    if lines[line_index].width > min(wrap_width, _MAX_WRAP_WIDTH):
        return 1
    return 1 - compute_width_with_next_word(lines, line_index) / wrap_width


def _iter_line_blocks(text: str, words: Sequence[Word]) -> Iterator[list[Line]]:
    """Yield the lines of each paragraph of `text`. Some of the lists are empty."""
    word_offsets = [word.start for word in words]
    lines: list[Line] = []
    for match in _LINE.finditer(text):
        line_text = match[0].strip()
        indent = len(match[0][: match[0].find(line_text)].expandtabs())
        start, end = (bisect_left(word_offsets, char_offset) for char_offset in match.span())
        line = Line(line_text, indent, start, end)
        continues_hyphenated_word = start and words[start - 1].end > match.start()
        is_blank = start == end and not continues_hyphenated_word
        if (
            is_blank
            or _HORIZONTAL_RULE.fullmatch(line_text)
            or _HEADING_OR_TABLE_ROW.match(line_text)
        ):
            yield from (lines, [] if is_blank else [line])
            lines = []
        else:
            lines.append(line)
        if match[0].endswith(_PARAGRAPH_SEPARATORS):
            yield lines
            lines = []
    yield lines


def iter_paragraphs(text: str, words: Sequence[Word]) -> Iterator[list[Line]]:
    """Yield the lines of each paragraph of `text`, whose aligned words are `words`.

    A heading, a horizontal rule and a table row each form a paragraph.
    """
    for lines in filter(None, _iter_line_blocks(text, words)):
        for line_index, line in enumerate(lines[:-1]):
            line.is_short = compute_slack(lines, line_index) > _SHORT_LINE_SLACK
        yield lines
