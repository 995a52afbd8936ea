"""Find the quotations in a text."""

import re
from typing import NamedTuple

_MARKS = re.compile(r"""["“”«»'\u2018\u2019]|\n\s*""")
_DOUBLE_MARKS = '"“”«»'
_OPENING_MARKS = "“«\u2018"
_CLOSING_MARKS = "”»\u2019"
_BEFORE_OPENING_MARK = "([—\u2013:"
_SENTENCE_ENDS = ".!?"
_MAX_LOOKAHEAD_CHARS = 500
_ELISION = re.compile(r"\d\d|(?:em|n|til|tis|twas|cause|s)\b")
"""The text after an apostrophe that starts a word: *'90s*, *rock 'n' roll*."""


class Quotation(NamedTuple):
    """The text [`start`, `end`), including its quotation marks. It may have several paragraphs."""

    start: int
    end: int


def _can_open(text: str, offset: int) -> bool:
    """Return whether the mark at `offset` is positioned like an opening quotation mark."""
    mark, previous, following = (
        text[offset],
        text[offset - 1 : offset],
        text[offset + 1 : offset + 2],
    )
    if mark in _CLOSING_MARKS or not following:
        return False
    if mark in _OPENING_MARKS:
        return not previous.isalnum()
    is_after_boundary = not previous or previous.isspace() or previous in _BEFORE_OPENING_MARK
    is_elision = mark == "'" and bool(_ELISION.match(text, offset + 1))
    return is_after_boundary and not following.isspace() and not is_elision


def _can_close(text: str, offset: int, start: int) -> bool:
    """Return whether the mark at `offset` closes the quotation that opens at `start`.

    The apostrophe of *don't* or *the farmers' union* does not.
    """
    mark, previous, following = text[offset], text[offset - 1], text[offset + 1 : offset + 2]
    if mark in _OPENING_MARKS or (mark in _DOUBLE_MARKS) != (text[start] in _DOUBLE_MARKS):
        return False
    if mark in _DOUBLE_MARKS:
        return mark in _CLOSING_MARKS or not (previous.isspace() and _can_open(text, offset))
    is_plural_possessive = previous == "s" and following == " " and text[start + 1].isupper()
    return not (previous.isspace() or following.isalnum() or is_plural_possessive)


def find_quotations(text: str) -> list[Quotation]:
    """Return the outermost quotations of `text`, in order.

    A quotation continues into a paragraph that starts with a quotation mark. Otherwise it ends
    with its paragraph, and an unclosed single mark, which may be an apostrophe, is ignored.
    """
    quotations: list[Quotation] = []
    start = continuation_offset = -1
    for match in _MARKS.finditer(text):
        offset, mark = match.start(), match[0]
        if mark[0] == "\n":
            last_character = text[max(offset - 3, 0) : offset].rstrip()[-1:]
            is_paragraph_end = mark.count("\n") > 1
            if start < 0 or not (is_paragraph_end or last_character in _SENTENCE_ENDS):
                continue
            if text.startswith(text[start], match.end()):
                continuation_offset = match.end()
            elif is_paragraph_end or not _has_closing_mark(text, match.end(), start):
                if text[start] in _DOUBLE_MARKS:
                    quotations.append(Quotation(start, offset))
                start = -1
        elif start < 0:
            start = offset if _can_open(text, offset) else -1
        elif offset == continuation_offset:
            continue
        elif _can_close(text, offset, start):
            quotations.append(Quotation(start, offset + 1))
            start = -1
        elif mark in _DOUBLE_MARKS and _can_open(text, offset):
            # A second opening mark shows that the first was never closed.
            start = offset
    if start >= 0 and text[start] in _DOUBLE_MARKS:
        quotations.append(Quotation(start, len(text)))
    return quotations


def _has_closing_mark(text: str, offset: int, start: int) -> bool:
    """Return whether the first double mark soon after `offset` closes the quotation at `start`."""
    for match in _MARKS.finditer(text, offset, offset + _MAX_LOOKAHEAD_CHARS):
        if match[0] in _DOUBLE_MARKS:
            return _can_close(text, match.start(), start)
    return False
