"""Normalize the typographic variants of a word to the one form that the models receive."""

import re
import unicodedata
from functools import lru_cache

from spacy_srl.preprocessing.dehyphenation import LINE_END_HYPHEN
from spacy_srl.preprocessing.markup_masking import unescape_entities

MAX_WORD_LENGTH = 24
CASE_COUNT = 4
"""The number of distinct values that `get_case_id` returns."""
_TREEBANK_ESCAPES = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
    "``": '"', "''": '"', "\\/": "/", "\\*": "*",
}  # fmt: skip
_TREEBANK_ESCAPE = re.compile("|".join(map(re.escape, _TREEBANK_ESCAPES)), re.IGNORECASE)
_TO_ASCII_PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2039\u203a\u02bc\u00b4\u2032`", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb\u2033", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u2014\u2015", "--")
    | dict.fromkeys("\u2022\u2023\u2043\u25cf\u25e6\u25aa\u25a0", "*")
    | dict.fromkeys("\u3002\u0964\u06d4", ".")
    | {"\u061f": "?"}
)
_IGNORED_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Co", "Cn", "So", "Sk", "Me", "Zs", "Zl", "Zp"})
"""The Unicode categories of control and format characters, surrogates, private-use and unassigned
code points, pictographs and separators."""
_IGNORED_MARKS = re.compile("[\ufe00-\ufe0f\u034f]")
"""The variation selectors and the padding character."""
_PRESERVED_SYMBOLS = frozenset("^°")
_URL = re.compile(r"(?:https?://|ftp://|www\.).", re.IGNORECASE)
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+\.\w")
_REPEATED_PUNCTUATION = re.compile(r"([\W_])\1{3,}")


def normalize_characters(text: str) -> str:
    """Convert quotes and dashes in `text` to ASCII, and remove spaces, invisibles and emoji."""
    if text.isascii() and text.isalnum():
        return text
    text = _IGNORED_MARKS.sub("", text.translate(_TO_ASCII_PUNCTUATION))
    text = unicodedata.normalize("NFKC", _remove_ignored_characters(text))
    return _remove_ignored_characters(text)


def _remove_ignored_characters(text: str) -> str:
    """Remove the characters of `text` that are in `_IGNORED_CATEGORIES`."""
    return "".join(
        character
        for character in text
        if unicodedata.category(character) not in _IGNORED_CATEGORIES
        or character in _PRESERVED_SYMBOLS
    )


def get_case_id(word: str) -> int:
    """Return 0 if `word` is lowercase, 1 if capitalized, 2 if uppercase and 3 if mixed."""
    if word[1:] == word[1:].lower():
        return int(word[:1].isupper())
    return 2 if word.isupper() else 3


def normalize_word(word: str) -> str:
    """Return `word` as the models receive it, or "" if they skip it."""
    # Truncating first bounds the size of the cache keys.
    return _normalize_truncated_word(word[: 8 * MAX_WORD_LENGTH])


@lru_cache(maxsize=1 << 16)
def _normalize_truncated_word(word: str) -> str:
    """Decode the escapes in `word`, and replace a URL or an email address with a placeholder."""
    word = normalize_characters(LINE_END_HYPHEN.sub("", unescape_entities(word)))
    word = _TREEBANK_ESCAPE.sub(lambda match: _TREEBANK_ESCAPES[match[0].upper()], word)
    if _URL.match(word):
        return "URL"
    if _EMAIL.match(word):
        return "name@mail"
    return _REPEATED_PUNCTUATION.sub(r"\1\1\1", word)[:MAX_WORD_LENGTH]
