"""Rejoin words that are hyphenated across a line break."""

import re
from collections.abc import Callable

from spacy_srl.preprocessing.markup_masking import PADDING_CHARACTER
from spacy_srl.syntax.function_words import build_word_set

IsWord = Callable[[str], bool]
"""A function that returns whether a lowercase string is a common English word."""

LINE_END_HYPHEN = re.compile(r"(?<=\w)[-\u2010\xad][ \t]*(?:\r\n?|\n)[ \t]*(?=\w)")
_LEFT_CONTEXT = re.compile(r"[\w-]*\Z")
_RIGHT_CONTEXT = re.compile(r"\w+-?")
_MAX_CONTEXT_LENGTH = 30
_SOFT_HYPHEN = "\xad"
_SUFFIXES = build_word_set(
    "able age al ally an ance ant ary ate ated ation ed en ence ent er ers es est ful ian ible ic "
    "ing ings ion ions ise ism ist ists ity ive ize less ly ment ness or ous ship sion ted ter "
    "ties ting tion tor ture"
)
_AFTER_SUSPENDED_HYPHEN = build_word_set("and or nor to")
"""The words that may follow a suspended hyphen: *pre- and post-war*."""


def _is_one_word(left: str, right: str, is_word: IsWord) -> bool:
    """Return whether the fragments `left` and `right` form a word that has no hyphen.

    *Re* and *jected* do. *Long* and *term* do not, because each is a word and *longterm* is not.
    """
    starts_name = right[0].isupper() and not left.isupper()
    if not (left + right).isalpha() or starts_name:
        return False
    left, right = left.lower(), right.lower()
    if is_word(left + right) or right in _SUFFIXES:
        return True
    return min(len(left), len(right)) > 1 and not (is_word(left) and is_word(right))


def dehyphenate_text(text: str, is_word: IsWord) -> str:
    """Replace each line break inside a word of `text` with padding, preserving all offsets.

    The hyphen is replaced too, unless the word is a hyphenated compound according to `is_word`.
    """

    def replace_line_break(match: re.Match[str]) -> str:
        start, end = match.span()
        left_context = _LEFT_CONTEXT.search(text[max(start - _MAX_CONTEXT_LENGTH, 0) : start])
        right_context = _RIGHT_CONTEXT.match(text, end, end + _MAX_CONTEXT_LENGTH)
        assert left_context and right_context
        left, right = left_context[0].rpartition("-")[2], right_context[0].rstrip("-")
        is_one_word = match[0][0] == _SOFT_HYPHEN or _is_one_word(left, right, is_word)
        is_suspended = right_context[0] in _AFTER_SUSPENDED_HYPHEN and "-" not in left_context[0]
        if is_suspended and not is_one_word:
            return match[0]
        return ("" if is_one_word else "-").ljust(len(match[0]), PADDING_CHARACTER)

    return LINE_END_HYPHEN.sub(replace_line_break, text)
