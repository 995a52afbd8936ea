"""Detect the items of lists that run on within a sentence: *shall not: (a) paint; (b) sublet*.

An inline marker looks like a cross-reference, so it counts only as part of a sequence of counters.
The sequences also show whether *(i)* is a letter or a Roman numeral.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from spacy_srl.preprocessing.list_detection import (
    BULLETS,
    COUNTER,
    REFERENCE_NOUN,
    ListItem,
    get_counter_style,
)
from spacy_srl.preprocessing.list_stems import (
    BASE_VERB_GOVERNORS,
    STEM_TERMINATORS,
    find_governing_word,
    is_clausal_completion,
)
from spacy_srl.preprocessing.word_alignment import Word
from spacy_srl.syntax import function_words
from spacy_srl.syntax.function_words import CONJUNCTIONS, build_word_set

_INLINE_MARKER = re.compile(
    rf"(?<=[\s:;\u2014])(?:[{BULLETS}]|(?:\( ?)?(?P<counter>{COUNTER})(?: ?\)|\.)(?=\s))"
)
_REFERENCE_NOUN = re.compile(rf"(?:sub)?{REFERENCE_NOUN}s?", re.IGNORECASE)
_WORDS_AFTER_REFERENCE = build_word_set(
    "above below hereof herein thereof of through and or , ; . )"
)
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN_TENS = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc")
_ROMAN_NUMERALS = [
    "c" * hundreds + tens + units
    for hundreds in range(4)
    for tens in _ROMAN_TENS
    for units in _ROMAN_UNITS
]
_NEXT_ROMAN_NUMERAL = dict(pairwise(_ROMAN_NUMERALS))
_FIRST_COUNTERS = ("a", "i", "1", "x", "")
"""Contracts also number short lists *(x)*, *(y)* and *(z)*. A bullet has no counter."""
_MAX_OPEN_SEQUENCES = 12
_STEM_CONTEXT_WORDS = 40
_MAX_SHORT_ITEM_WORDS = 20
"""Without semicolons, two items stay in one segment unless the first has more words. They often
share an object or a condition: *shall (a) return or (b) destroy the files*."""
_CLAUSE_STARTERS = (
    function_words.DETERMINERS
    | function_words.PRONOUNS
    | build_word_set("provided however except but if unless otherwise")
)


@dataclass(slots=True)
class _Sequence:
    """The items whose counters follow each other."""

    items: list[ListItem]
    style: str

    def is_followed_by(self, item: ListItem) -> bool:
        """Return whether `item` has the next counter, with the same case and punctuation."""
        last_item = self.items[-1]
        previous, counter = last_item.counter.lower(), item.counter.lower()
        if not (previous and counter):
            return item.style == self.style
        if re.sub(r"\w", "", item.style) != re.sub(r"\w", "", self.style) or (
            item.counter.isupper() != last_item.counter.isupper()
        ):
            return False
        if previous.isdigit():
            return counter == str(int(previous) + 1)
        if "i" in self.style.lower():
            return counter == _NEXT_ROMAN_NUMERAL.get(previous)
        if previous[-1] == "z":
            return counter == (chr(ord(previous[0]) + 1) if previous[1:] else "a") + "a" or (
                counter == "a" * (len(previous) + 1)
            )
        # Both *(aa)*, *(bb)* and *(aa)*, *(ab)* follow *(z)*.
        next_letter = chr(ord(previous[-1]) + 1)
        return counter in (next_letter * len(previous), previous[:-1] + next_letter)


def _get_separator(words: Sequence[Word], item: ListItem) -> str:
    """Return the punctuation before `item`, or else its conjunction, or else ""."""
    previous_word = words[item.start - 1].text.lower()
    has_conjunction = previous_word in CONJUNCTIONS
    punctuation = words[max(item.start - 1 - has_conjunction, 0)].text
    return punctuation if punctuation in (";", ",", ".") else previous_word * has_conjunction


def _iter_inline_markers(text: str, words: Sequence[Word]) -> Iterator[ListItem]:
    """Yield a candidate item for each marker in `text` that is not evidently a cross-reference."""
    for marker in _INLINE_MARKER.finditer(text):
        start, body_start = (
            bisect_left(words, offset, key=attrgetter("start")) for offset in marker.span()
        )
        if not 0 < start <= body_start < len(words) or words[start - 1].end > marker.start():
            continue
        counter, previous_word = marker["counter"] or "", words[start - 1].text
        style = get_counter_style(marker[0].replace(" ", ""), counter) if counter else marker[0]
        item = ListItem(start, body_start, style, counter, is_inline=True)
        is_set_off = previous_word in STEM_TERMINATORS or _get_separator(words, item) == ";"
        is_reference = (
            _REFERENCE_NOUN.fullmatch(previous_word)
            or words[body_start].text in _WORDS_AFTER_REFERENCE
            # Without brackets, a counter may be an initial or the number that ends a sentence.
            or (counter and marker[0][0] != "(")
        )
        if is_set_off or not is_reference:
            yield item


def _get_stem(words: Sequence[Word], end: int) -> list[str]:
    """Return the last lowercase words of the sentence before `end`, without a final colon."""
    stem = [word.text.lower() for word in words[max(end - _STEM_CONTEXT_WORDS, 0) : end]]
    start = max((index + 1 for index, word in enumerate(stem) if word == "."), default=0)
    return stem[start : len(stem) - (stem[-1] in STEM_TERMINATORS)]


def _may_continue(text: str, words: Sequence[Word], sequence: _Sequence, item: ListItem) -> bool:
    """Return whether the text before `item` allows it to be the next item of `sequence`."""
    if not (item.is_inline or sequence.items[0].is_inline):
        return True
    separator = _get_separator(words, item)
    if separator == ";":
        return True
    starts_line = "\n" in text[words[item.start - 1].end : words[item.start].start]
    if starts_line or separator == "." or not item.counter:
        # The item before may be one whole sentence, but no more.
        return not _has_terminator(words, sequence.items[-1].body_start, item.start - 1)
    is_separated = separator == "," or (separator and sequence.items[0].is_inline)
    return bool(is_separated) and not _has_terminator(
        words, sequence.items[-1].body_start, item.start
    )


def _has_terminator(words: Sequence[Word], start: int, end: int) -> bool:
    """Return whether a period is among the words from `start` to `end`."""
    return any(words[index].text == "." for index in reversed(range(start, end)))


def _is_expandable(words: Sequence[Word], items: Sequence[ListItem]) -> bool:
    """Return whether the sequence `items`, which starts inline, is labeled item by item.

    Noun phrases that only commas separate stay in their sentence: *pay (a) rent, (b) tax*.
    """
    first_item, second_item = items[:2]
    if words[first_item.start - 1].text in STEM_TERMINATORS or any(
        not item.is_inline or _get_separator(words, item) == ";" for item in items[1:]
    ):
        return True
    body = [word.text for word in words[first_item.body_start : second_item.start]]
    is_long = len(items) > 2 or len(body) > _MAX_SHORT_ITEM_WORDS
    return is_long and is_clausal_completion(_get_stem(words, first_item.start), body)


def _group_sequences(
    text: str, words: Sequence[Word], candidates: Sequence[ListItem]
) -> list[_Sequence]:
    """Group `candidates`, which are in text order, and omit inline ones that fit no sequence."""
    sequences: list[_Sequence] = []
    open_sequences: list[_Sequence] = []
    for index, item in enumerate(candidates):
        next_counter = candidates[index + 1].counter if index + 1 < len(candidates) else ""
        starts_roman = (item.counter.lower(), next_counter.lower()) == ("i", "ii")
        levels = (
            level
            for level, sequence in reversed(list(enumerate(open_sequences)))
            if sequence.is_followed_by(item) and _may_continue(text, words, sequence, item)
        )
        if not starts_roman and (level := next(levels, None)) is not None:
            del open_sequences[level + 1 :]
            open_sequences[level].items.append(item)
        elif not item.is_inline or (
            item.counter.lower() in _FIRST_COUNTERS and _get_stem(words, item.start)
        ):
            is_letter_x = item.is_inline and item.counter == "x"
            sequences.append(_Sequence([item], "(a)" if is_letter_x else item.style))
            open_sequences = [*open_sequences[-_MAX_OPEN_SEQUENCES:], sequences[-1]]
    return sequences


def _iter_unmarked_items(words: Sequence[Word], marked_starts: set[int]) -> Iterator[ListItem]:
    """Yield the verb phrases that semicolons separate after a stem: *shall not: paint; sublet*."""
    starts: list[int] = []
    for index, word in enumerate([*(word.text for word in words[:-2]), "."]):
        if word not in (":", ";", ".") and index not in marked_starts:
            continue
        start = index + 1 + (index + 1 < len(words) and words[index + 1].text in CONJUNCTIONS)
        may_start_item = (
            word in (":", ";")
            and words[start].text.islower()
            and words[start].text not in _CLAUSE_STARTERS
            and start not in marked_starts
        )
        if starts and word == ";" and may_start_item:
            starts.append(start)
            continue
        if len(starts) > 1:
            yield from (ListItem(i, i, f":{starts[0]}", is_inline=True) for i in starts)
        stem = _get_stem(words, index + 1) if word == ":" and may_start_item else []
        starts = [start] if stem and find_governing_word(stem) in BASE_VERB_GOVERNORS else []


def add_inline_items(
    text: str, words: Sequence[Word], line_items: Sequence[ListItem]
) -> tuple[dict[int, ListItem], set[int]]:
    """Return `line_items`, which start lines, and the inline items of `text`, keyed by `start`.

    All the items of a sequence get one style. That of an inline list is unique in the text. The
    second result has the word indices of the markers of the lists that are not expanded.
    """
    marker_indices: set[int] = set()
    item_by_start = {item.start: item for item in line_items}
    candidates = {item.start: item for item in _iter_inline_markers(text, words)}
    for item in line_items:
        candidates.pop(item.start, None)
        if item.counter:
            candidates[item.start] = item
    for sequence in _group_sequences(text, words, sorted(candidates.values())):
        first_item, style = sequence.items[0], sequence.style
        if first_item.is_inline:
            if len(sequence.items) < 2:
                continue
            if not _is_expandable(words, sequence.items):
                marker_indices.update(
                    *(range(item.start, item.body_start) for item in sequence.items)
                )
                continue
            style = f"{style}{first_item.start}"
        for item in sequence.items:
            is_successor = item is not first_item
            item_by_start[item.start] = item._replace(style=style, is_successor=is_successor)
    if ":" in text and ";" in text:
        unmarked_items = list(_iter_unmarked_items(words, set(item_by_start)))
        item_by_start |= {item.start: item for item in unmarked_items}
    return item_by_start, marker_indices
