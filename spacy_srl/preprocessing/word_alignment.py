"""Align the words that the models receive with the caller's tokens.

Most tokens are one word. Whitespace, emoji, invisible characters and markup yield no word. A merged
token, or a token that another tokenizer left attached to its punctuation, yields several.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from spacy.lang.en import English

from spacy_srl.preprocessing.abbreviations import is_abbreviation
from spacy_srl.preprocessing.dehyphenation import IsWord, dehyphenate_text
from spacy_srl.preprocessing.markup_masking import (
    decode_entities,
    mask_box_borders,
    mask_code_blocks,
    mask_inline_markup,
)
from spacy_srl.preprocessing.normalization import normalize_characters, normalize_word
from spacy_srl.preprocessing.tokenization import MAX_RUN_LENGTH, tokenize_english

_CLITIC = r"(?:n't|'(?:s|m|d|re|ve|ll))"
_ATTACHED_AFFIX = re.compile(rf"""\w(?:[.,;:!?"')\]%]+|{_CLITIC})$|^["'(\[$]+\w""", re.IGNORECASE)
"""Punctuation or a clitic that is attached to a word."""
_TRAILING_DASH = re.compile(r"(?<=[a-z]{2})(?<!-[LR][RSC]B)(:?)-+$", re.IGNORECASE)
"""A dash that spaCy leaves attached to its word, as in *shall not--* before a list."""
_INDIVISIBLE_TOKEN = re.compile(rf"{_CLITIC}|'(?:em|\d+s?)|(?:[a-z]\.)+", re.IGNORECASE)
_UPPERCASE_CLITIC = re.compile(r"N'|'[A-Z]")
_UPPERCASE_CONTRACTION = re.compile(
    r"CANNOT|GONNA|GOTTA|(?:DO|DOES|DID|IS|ARE|WAS|WERE|HAS|HAVE|HAD|CA|WO|AI|COULD|WOULD|SHOULD)NT"
)
"""A contraction without an apostrophe, which spaCy splits only in lowercase."""
_ZERO_WIDTH_CHARACTERS = frozenset("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")
_RUN = re.compile(r"\S+")
_GRAPHEME = re.compile(".[\u0300-\u036f]*")
"""A character and any combining accents after it."""
_Token = tuple[str | None, int, int]
"""The result of `_normalize_simple_token` for a token, and its start and end character offset."""


class Word(NamedTuple):
    """A word that the models receive, and its character offsets in the original text."""

    text: str
    """The result of `normalize_word`."""
    start: int
    end: int


def _iter_token_offsets(text: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of spaCy's tokens in `text`, with any trailing dash as a separate token."""
    for start, end in tokenize_english(text):
        dash = _TRAILING_DASH.search(text, start, end)
        yield from pairwise(sorted({start, end, *(dash.span(1) if dash else ())}))


@lru_cache(maxsize=1 << 14)
def _retokenize_run(run: str) -> tuple[Word, ...]:
    """Return the words that spaCy finds in the normalized `run`, with their offsets in `run`."""
    graphemes = list(_GRAPHEME.finditer(run))
    replacements = [
        normalize_characters(grapheme[0]) or ("" if grapheme[0] in _ZERO_WIDTH_CHARACTERS else " ")
        for grapheme in graphemes
    ]
    grapheme_by_offset = [
        grapheme
        for grapheme, replacement in zip(graphemes, replacements, strict=True)
        for _ in replacement
    ]
    text = "".join(replacements)
    # spaCy splits "don't" but not "DON'T".
    if text.isascii() and (text.isupper() or _UPPERCASE_CLITIC.search(text)):
        text = text.lower()
    words: list[Word] = []
    for token_start, token_end in _iter_token_offsets(text):
        start = grapheme_by_offset[token_start].start()
        end = grapheme_by_offset[token_end - 1].end()
        overlaps_previous_word = words and start < words[-1].end
        if not overlaps_previous_word and (word := normalize_word(run[start:end])):
            words.append(Word(word, start, end))
    return tuple(words)


def _retokenize_text(text: str, char_offset: int) -> Iterator[Word]:
    """Yield the words in `text`, with `char_offset` added to their offsets."""
    for run in _RUN.finditer(text):
        run_start = char_offset + run.start()
        if len(run[0]) <= MAX_RUN_LENGTH:
            yield from (
                Word(word, run_start + start, run_start + end)
                for word, start, end in _retokenize_run(run[0])
            )
        elif word := normalize_word(run[0]):
            yield Word(word, run_start, char_offset + run.end())


@lru_cache(maxsize=1 << 16)
def _normalize_simple_token(token: str) -> str | None:
    """Return the normalized `token`, or None if it must be retokenized.

    That is the case if it may contain several words (*DON'T*, *sold,*) or has special characters.
    """
    if token.isspace():
        return ""
    if _UPPERCASE_CONTRACTION.fullmatch(token) or _TRAILING_DASH.search(token):
        return None
    is_backtick_quote = not token.strip("`")
    if normalize_characters(token) != token and not is_backtick_quote:
        return None
    has_attached_affix = (
        _ATTACHED_AFFIX.search(token)
        and not _INDIVISIBLE_TOKEN.fullmatch(token)
        and token not in English.Defaults.tokenizer_exceptions
        and not is_abbreviation(token.removesuffix("."))
    )
    return None if has_attached_affix else normalize_word(token)


def align_words(
    text: str, token_starts: Sequence[int], token_ends: Sequence[int], is_word: IsWord
) -> list[Word]:
    """Return the words in the tokens of `text`.

    `token_starts` and `token_ends` are the character offsets of the tokens. `is_word` decides
    whether a word that is hyphenated across a line break keeps its hyphen.
    """
    text = mask_inline_markup(mask_box_borders(mask_code_blocks(text)))
    text = dehyphenate_text(decode_entities(text), is_word)
    normalized_tokens = [
        _normalize_simple_token(text[start:end]) if end - start <= MAX_RUN_LENGTH else None
        for start, end in zip(token_starts, token_ends, strict=True)
    ]
    tokens = list(zip(normalized_tokens, token_starts, token_ends, strict=True))

    def follows_whitespace(token_index: int) -> bool:
        """Return whether whitespace separates the token `token_index` from the previous one."""
        boundary_text = text[token_ends[token_index - 1] - 1 : token_starts[token_index] + 1]
        return any(map(str.isspace, boundary_text))

    words: list[Word] = []
    processed_count = 0
    for index in [i for i, word in enumerate(normalized_tokens) if word is None]:
        if index >= processed_count:
            run_start = next(
                filter(follows_whitespace, range(index, processed_count, -1)), processed_count
            )
            run_end = next(filter(follows_whitespace, range(index + 1, len(tokens))), len(tokens))
            words += _convert_simple_tokens(tokens[processed_count:run_start])
            words += _iter_run_words(text, tokens[run_start:run_end])
            processed_count = run_end
    return _merge_abbreviations(words + _convert_simple_tokens(tokens[processed_count:]))


def _convert_simple_tokens(tokens: Sequence[_Token]) -> list[Word]:
    """Return a word for each of `tokens` whose normalized text is not empty."""
    return [Word(word, start, end) for word, start, end in tokens if word]


def _iter_run_words(text: str, tokens: Sequence[_Token]) -> Iterator[Word]:
    """Yield the words in `tokens`, which are adjacent in `text` and are not all simple."""
    run_start, run_end = tokens[0][1], tokens[-1][2]
    # One special character changes how spaCy splits its neighbors, so the whole run is retokenized.
    if run_end - run_start <= MAX_RUN_LENGTH:
        yield from _retokenize_text(text[run_start:run_end], run_start)
        return
    for word, start, end in tokens:
        if word is None:
            yield from _retokenize_text(text[start:end], start)
        elif word:
            yield Word(word, start, end)


def _is_split_abbreviation(left: str, right: str) -> bool:
    """Return whether the adjacent words `left` and `right` are parts of one abbreviation."""
    # spaCy splits "Wed" in the same way as "we'd".
    return is_abbreviation(left) if right == "." else (left + right).lower() in ("wed", "wed.")


def _merge_abbreviations(words: list[Word]) -> list[Word]:
    """Reattach the period to each abbreviation in `words` that spaCy splits, such as *MR.*

    The last word is never merged, so a final period still ends the text.
    """
    merged_words = words[:1]
    for word in words[1:-1]:
        previous = merged_words[-1]
        if previous.end == word.start and _is_split_abbreviation(previous.text, word.text):
            merged_words[-1] = Word(
                normalize_word(previous.text + word.text), previous.start, word.end
            )
        else:
            merged_words.append(word)
    return merged_words + words[1:][-1:]
