"""Detect the items of bulleted, numbered and unmarked lists that each start a line.

The stem of a list is the text that introduces it: *The Tenant shall not:*.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spacy_srl.preprocessing.line_layout import Line
from spacy_srl.preprocessing.list_stems import BASE_VERB_GOVERNORS, is_possible_list_stem
from spacy_srl.preprocessing.word_alignment import Word

BULLETS = "\u2022\u2023\u2043\u25cf\u25e6\u25aa\u25a0\u25cb\u25ba\u27a2\uf0b7"
COUNTER = r"\d{1,3}|[a-z]{1,2}(?=\))|[A-Za-z]|[ivxlc]{1,8}|[IVX]{1,6}"
LIST_MARKER = re.compile(
    rf"(?P<bullet>[{BULLETS}])|(?:[-*+\u00b7\u2013\u2014](?: \[[ xX]\])?"
    rf"|\d{{1,3}}(?:\.\d{{1,3}})+\.?|\(?(?P<counter>{COUNTER})[.)])(?=[ \t\xa0])"
)
"""A bullet, a dash with an optional checkbox, a section number (*4.1*) or a counter (*(a)*)."""
REFERENCE_NOUN = "(?:section|paragraph|clause|column|article|item|rule)"
_BEFORE_CROSS_REFERENCE = re.compile(rf"(?:{REFERENCE_NOUN}|\) and|\) or)s?$", re.IGNORECASE)
_ITEM_END = re.compile(r"(?:[.:;!?\u2013\u2014]|[;,] (?:and|or)|^(?:and|or)| -|--)[*_\"\u201d)]*$")
_MAX_SHORT_LIST_WORDS = 40
"""An unmarked list with fewer words needs neither an indent nor a short stem line."""

_Marker = re.Match[str]


class ListItem(NamedTuple):
    """The start of a list item."""

    start: int
    """The index of the first word, which may be part of the marker."""
    body_start: int
    """The index of the first word after the marker."""
    style: str
    """A key that is equal for all the items of one list."""
    counter: str = ""
    """The letter or number in the marker: "b" for *(b)*."""
    is_inline: bool = False
    """Whether the item is not set off by the layout."""
    is_successor: bool = False
    """Whether `counter` follows that of an earlier item with the same style."""


def get_counter_style(marker: str, counter: str) -> str:
    """Return `marker` with the first counter of its kind in place of `counter`: "(a)" for *(b)*."""
    is_roman = counter not in "lc" and not counter.lower().strip("ivxlc")
    first_counter = "1" if counter.isdigit() else "i" if is_roman else "a"
    return marker.replace(counter, first_counter.upper() if counter.isupper() else first_counter)


def _get_marker_style(marker: _Marker, indent: int = 0) -> str:
    """Return the style of `marker`: "1.1" for *4.2*. That of a bullet depends on its `indent`."""
    if counter := marker["counter"]:
        return get_counter_style(marker[0], counter)
    return re.sub(r"\d+", "1", marker[0]) if marker[0][0].isdigit() else f"-{indent // 2}"


def _is_item_marker(marker: _Marker, previous_line: Line, continues_list: bool) -> bool:
    """Return whether `marker`, at the start of the line after `previous_line`, starts an item.

    A wrapped line may start with a dash or a number by chance (*see paragraph* / *(b) above*).
    `continues_list` is whether the previous item has the same style.
    """
    if marker["bullet"]:
        return True
    if marker["counter"] and _BEFORE_CROSS_REFERENCE.search(previous_line.text[-16:]):
        return False
    return (
        previous_line.is_short
        or continues_list
        or is_possible_list_stem(previous_line.text)
        or bool(_ITEM_END.search(previous_line.text[-8:]))
    )


def _iter_item_markers(lines: Sequence[Line]) -> Iterator[tuple[Line, _Marker]]:
    """Yield each marker that starts a line and an item in the paragraph `lines`, with its line."""
    markers = [
        (line_index, marker)
        for line_index, line in enumerate(lines)
        if (marker := LIST_MARKER.match(line.text))
    ]
    previous_style = ""
    for line_index, marker in markers:
        previous_line, style = lines[line_index - 1], _get_marker_style(marker)
        is_list_likely = len(markers) > 1 or marker["bullet"] or previous_line.text.endswith(":")
        if line_index == 0 or (
            is_list_likely and _is_item_marker(marker, previous_line, style == previous_style)
        ):
            previous_style = style
            yield lines[line_index], marker


def _iter_unmarked_items(words: Sequence[Word], lines: Sequence[Line]) -> Iterator[ListItem]:
    """Yield the `lines` that are items without markers, under a stem such as *shall not:*."""
    is_in_list = False
    for previous_line, line in pairwise(lines):
        last_words = [
            word.text.lower() for word in words[max(previous_line.end - 2, 0) : previous_line.end]
        ]
        if last_words[-1] == ":":
            is_set_off = previous_line.is_short or line.indent > previous_line.indent
            is_short_list = lines[-1].end - line.start < _MAX_SHORT_LIST_WORDS
            is_in_list = last_words[0] in BASE_VERB_GOVERNORS and (is_set_off or is_short_list)
            starts_item = is_in_list
        else:
            is_in_list &= not previous_line.has_final_terminator
            starts_item = is_in_list and (
                previous_line.is_short or bool(_ITEM_END.search(previous_line.text[-8:]))
            )
        if starts_item and line.start < line.end and not LIST_MARKER.match(line.text):
            yield ListItem(line.start, line.start, "")


def _find_word_at_column(words: Sequence[Word], line: Line, column: int) -> int:
    """Return the index of the first word of `line` at or after `column`, or else `line.end`."""
    return next(
        (
            index
            for index in range(line.start, line.end)
            if words[index].start - words[line.start].start >= column
        ),
        line.end,
    )


def iter_list_items(
    words: Sequence[Word], paragraphs: Sequence[Sequence[Line]]
) -> Iterator[ListItem]:
    """Yield the list items in the `paragraphs` of the text whose words are `words`."""
    for lines in paragraphs:
        markers = list(_iter_item_markers(lines))
        for line, marker in markers:
            start, body_start = (
                _find_word_at_column(words, line, column) for column in marker.span()
            )
            if body_start < line.end:
                style = _get_marker_style(marker, line.indent)
                yield ListItem(start, body_start, style, marker["counter"] or "")
        if not markers:
            yield from _iter_unmarked_items(words, lines)
