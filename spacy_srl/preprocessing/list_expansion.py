"""Expand lists into the segments that the models label, by repeating the stem before each item.

*The Tenant shall not: (a) paint the walls; (b) keep a dog* becomes *The Tenant shall not paint the
walls;* and *The Tenant shall not keep a dog*.
"""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from spacy_srl.preprocessing.list_detection import ListItem
from spacy_srl.preprocessing.list_stems import (
    STEM_TERMINATORS,
    count_placeholder_words,
    is_sentence,
    is_stem_completion,
    is_stem_continuation,
)
from spacy_srl.preprocessing.long_sentences import MAX_MERGED_WORDS
from spacy_srl.preprocessing.segments import Segment, abridge_words
from spacy_srl.preprocessing.word_alignment import Word
from spacy_srl.syntax.function_words import CONJUNCTIONS

_MAX_STEM_WORDS = 90
"""The items after the first inherit an abridgment of a longer stem."""
_MAX_INTERRUPTION_WORDS = 200
"""The greatest length of a page footer, and any rest of an item, that a list may continue after."""
_MAX_LIST_DEPTH = 16


@dataclass(slots=True, eq=False)
class _OpenList:
    """A list to which further items may belong."""

    style: str
    outer_lists: Sequence[_OpenList]
    """The lists in whose current items this list is nested, outermost first."""
    first_segment: Segment | None = None
    """The segment of the stem and the first item, or None if the items are not joined to a stem."""
    stem_indices: Sequence[int] = ()
    list_index: int = 0
    """The index of this list in `first_segment.opened_lists`."""
    item_start: int = 0
    """The first word, after the marker, of the current item."""
    item_segments: list[tuple[Segment, int]] = field(default_factory=list)
    """The segments of the items so far, each with its `item_start`."""
    is_disjunction: bool = False

    def add_segment(self, segment: Segment) -> None:
        """Record that `segment` belongs to the current item."""
        self.item_segments.append((segment, self.item_start))
        if self.first_segment:
            opened_lists = self.first_segment.opened_lists
            opened_lists[self.list_index] = opened_lists[self.list_index][0], segment.end


def _get_body_indices(words: Sequence[Word], item: ListItem, end: int) -> range:
    """Return the word indices of `item` up to `end`, without its marker or final conjunction."""
    has_final_conjunction = (
        end - item.body_start > 1 and words[end - 1].text.lower() in CONJUNCTIONS
    )
    return range(item.body_start, end - has_final_conjunction)


def _find_stem_indices(
    words: Sequence[Word], previous_indices: list[int], item: ListItem, body_indices: range
) -> list[int]:
    """Return those of `previous_indices` that form the stem for `item`, or [].

    `previous_indices` are the words of the previous segment, and `body_indices` those of `item`.
    """
    trimmed_indices = list(previous_indices)
    while trimmed_indices and words[trimmed_indices[-1]].text in STEM_TERMINATORS:
        trimmed_indices.pop()
    if not trimmed_indices or words[trimmed_indices[-1]].text in ".!?;":
        return []
    stem = [words[index].text.lower() for index in trimmed_indices[-_MAX_STEM_WORDS:]]
    body = [words[index].text for index in body_indices]
    placeholder_length = count_placeholder_words(stem)
    if is_stem_completion(stem[: len(stem) - placeholder_length] or stem, body):
        return trimmed_indices[: len(trimmed_indices) - placeholder_length]
    has_terminator = trimmed_indices != previous_indices
    is_continuation = has_terminator and is_stem_continuation(stem, body)
    is_inside_sentence = item.is_inline and not (has_terminator and is_sentence(body))
    return previous_indices if is_continuation or is_inside_sentence else []


class _SegmentBuilder:
    """Build `segments` from consecutive sentences, and track the open lists, outermost first."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.segments: list[Segment] = []
        self._lists: list[_OpenList] = []
        self._open_lists: list[_OpenList] = []
        self._enclosing_lists: list[_OpenList] = []
        """The lists in whose items the last segment lies."""
        self._marker_indices = range(0)

    def add_sentence(self, start: int, end: int, *, closes_lists: bool) -> None:
        """Add the words from `start` to `end` as a sentence that is not a list item."""
        if closes_lists:
            self._open_lists.clear()
        self._enclosing_lists = []
        self.segments.append(Segment(start, end, range(start, end)))

    def close_lists_unless_continued(self, item: ListItem) -> None:
        """Close all lists unless one has the style of `item`, which may be a numbered heading."""
        if all(open_list.style != item.style for open_list in self._open_lists):
            self._open_lists.clear()
            self._enclosing_lists = []

    def add_item(self, item: ListItem, end: int, *, may_join_stem: bool) -> None:
        """Add the words from `item.start` to `end`, after a stem only if `may_join_stem`."""
        styles = [open_list.style for open_list in self._open_lists]
        body_indices = _get_body_indices(self.words, item, end)
        level = styles.index(item.style) if item.style in styles else len(styles)
        previous_word = self.words[item.start - 1].text.lower()
        # An item in the style of an open list still starts a new list if a stem precedes it.
        starts_list = level == len(styles) or (
            not item.is_successor
            and previous_word in STEM_TERMINATORS
            and (level < len(styles) - 1 or previous_word == ":")
        )
        del self._open_lists[level if starts_list else level + 1 :]
        if starts_list or not may_join_stem:
            self._start_list(item, body_indices, end, may_join_stem=may_join_stem)
        elif first_segment := self._open_lists[-1].first_segment:
            stem_indices = self._open_lists[-1].stem_indices
            segment = Segment(item.start, end, [*stem_indices, *body_indices], len(stem_indices))
            segment.is_truncated = first_segment.is_truncated
            self.segments.append(segment)
            self._open_lists[-1].is_disjunction |= previous_word in ("or", "and/or")
        else:
            self.segments.append(Segment(item.start, end, range(item.start, end)))
        innermost_list = self._open_lists[-1]
        innermost_list.item_start = item.body_start
        self._enclosing_lists = [*innermost_list.outer_lists, innermost_list]
        for open_list in self._enclosing_lists:
            open_list.add_segment(self.segments[-1])
        self._marker_indices = range(item.start, item.body_start)

    def _start_list(
        self, item: ListItem, body_indices: range, end: int, *, may_join_stem: bool
    ) -> None:
        """Open a list with `item`, and append the item to the previous segment if it is a stem."""
        stem_indices = []
        if may_join_stem and self.segments and len(self._enclosing_lists) < _MAX_LIST_DEPTH:
            previous_indices = [
                index
                for index in self.segments[-1].word_indices
                if index not in self._marker_indices
            ]
            stem_indices = _find_stem_indices(self.words, previous_indices, item, body_indices)
        self._open_lists = [
            open_list for open_list in self._open_lists if open_list.style != item.style
        ][-_MAX_LIST_DEPTH:]
        # A list that is joined to a segment must end within the lists of that segment.
        outer_lists = [
            open_list
            for open_list in self._enclosing_lists
            if stem_indices
            or (open_list in self._open_lists and self.words[item.start - 1].text != ".")
        ]
        new_list = _OpenList(item.style, outer_lists)
        self._open_lists.append(new_list)
        if not stem_indices:
            self.segments.append(Segment(item.start, end, range(item.start, end)))
            return
        self._lists.append(new_list)
        segment = new_list.first_segment = self.segments[-1]
        is_long = len(stem_indices) > _MAX_STEM_WORDS
        new_list.stem_indices = abridge_words(self.words, stem_indices) if is_long else stem_indices
        new_list.list_index = len(segment.opened_lists)
        segment.word_indices, segment.end = [*stem_indices, *body_indices], end
        segment.is_truncated |= len(stem_indices) > MAX_MERGED_WORDS
        segment.opened_lists.append((len(stem_indices), end))

    def mark_alternatives(self) -> None:
        """Set `alternative_start` in the items of each list that *or* coordinates."""
        for joined_list in reversed(self._lists):
            if joined_list.is_disjunction:
                for segment, item_start in joined_list.item_segments:
                    segment.alternative_start = item_start


def _is_interruption(words: Sequence[Word], start: int, items: Sequence[ListItem]) -> bool:
    """Return whether the paragraph at `start`, such as a page footer, lies inside a list.

    It does if the next of the sorted `items` follows soon, and the previous one is unfinished.
    """
    index = bisect_right(items, start, key=lambda item: item.start)
    if not 0 < index < len(items) or not items[index].is_successor:
        return False
    previous_item, next_item = items[index - 1 : index + 1]
    if next_item.start - previous_item.start > _MAX_INTERRUPTION_WORDS:
        return False
    item_words = [word.text for word in words[previous_item.body_start : next_item.start]]
    return ";" in item_words or "." not in item_words


def expand_lists(
    words: Sequence[Word],
    sentence_spans: Sequence[tuple[int, int]],
    item_by_start: Mapping[int, ListItem],
    paragraph_starts: Collection[int],
    forced_starts: Collection[int],
) -> list[Segment]:
    """Convert `sentence_spans` over `words` to segments, joining list items to their stems.

    The keys of `item_by_start`, `paragraph_starts` and `forced_starts` are word indices. An item
    that starts at one of `forced_starts` is never joined to a stem.
    """
    if not item_by_start:
        return [Segment(start, end, range(start, end)) for start, end in sentence_spans]
    builder, items = _SegmentBuilder(words), sorted(item_by_start.values())
    for start, end in sentence_spans:
        if (item := item_by_start.get(start)) and item.body_start < end:
            if start in paragraph_starts and words[start - 1].text == ".":
                builder.close_lists_unless_continued(item)
            builder.add_item(item, end, may_join_stem=start not in forced_starts)
        else:
            closes_lists = start in forced_starts or (
                start in paragraph_starts and not _is_interruption(words, start, items)
            )
            builder.add_sentence(start, end, closes_lists=closes_lists)
    builder.mark_alternatives()
    return builder.segments
