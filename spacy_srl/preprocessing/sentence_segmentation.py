"""Find sentence boundaries from punctuation and layout.

A boundary is the index, in the `words` of the text, of the word that starts a sentence.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from spacy_srl.preprocessing.abbreviations import (
    ABBREVIATIONS_BEFORE_NUMBERS,
    LETTERED_NOUNS,
    SENTENCE_STARTERS,
    TITLES,
)
from spacy_srl.preprocessing.inline_lists import add_inline_items
from spacy_srl.preprocessing.line_break_scoring import score_line_breaks
from spacy_srl.preprocessing.line_layout import has_sentence_final_punctuation, iter_paragraphs
from spacy_srl.preprocessing.list_detection import ListItem, iter_list_items
from spacy_srl.preprocessing.list_expansion import expand_lists
from spacy_srl.preprocessing.long_sentences import MAX_SENTENCE_WORDS
from spacy_srl.preprocessing.markup_masking import mask_box_borders
from spacy_srl.preprocessing.segments import Segment, iter_windows, remove_words
from spacy_srl.preprocessing.word_alignment import Word

_MIN_AMBIGUOUS_SCORE = -2
"""A line break with a lower score is a wrapped line."""
_LIKELY_BOUNDARY_SCORE = 1.2
"""Without a `BoundaryScorer`, a line break with a higher score is a boundary."""
_CERTAIN_BOUNDARY_SCORE = 3
"""A line break with at least this score is a boundary, and is not rescored."""
_MAX_CONTEXT_WORDS = 40
"""The greatest number of words on each side of a `BreakContext`."""

BreakContext = tuple[Sequence[str], Sequence[str]]
"""The words before a line break, and the words after it."""
BoundaryScorer = Callable[[Sequence[BreakContext]], Iterable[float]]
"""A function that returns an additional score for each ambiguous line break."""

_TERMINATOR = re.compile(r"[.!?]+")
_NUMBERED_HEADING = re.compile(
    r"(?<!\S)\d{1,3}\.\d{1,3}\.? {1,3}"
    r"(?:[A-Z][\w-]{1,30}[,;]? (?:(?:and|of|or|to|&) )?){1,8} {2,9}(?=[A-Z])"
)
"""A heading that only spaces set off from its section: *2.9 Packaging   The Buyer shall …*."""
_EMOTICON = re.compile(r"[:;=]-?[()DPp]+")
_LATIN_OR_NON_ALPHABETIC = re.compile(r"[a-zA-Z]|^[\W\d_]+$")


def _skip_closing_punctuation(words: Sequence[Word], index: int, sentence_start: int) -> int:
    """Return the first index from `index` onward that is not part of the sentence just ended.

    Closing quotes, closing brackets, further terminators and emoticons belong to the sentence that
    starts at `sentence_start`: *"Go home!" :)*
    """
    while index < len(words):
        word = words[index].text
        is_attached = words[index - 1].end == words[index].start
        if word == '"' and not is_attached:
            precedes_space = index + 1 == len(words) or words[index].end < words[index + 1].start
            sentence_words = words[max(sentence_start, index - MAX_SENTENCE_WORDS) : index]
            is_closing = (
                precedes_space and sum(other.text == '"' for other in sentence_words) % 2 == 1
            )
        else:
            is_closing = word in (")", "]") or (is_attached and word in ('"', "'"))
        if not (is_closing or _TERMINATOR.fullmatch(word) or _EMOTICON.fullmatch(word)):
            break
        index += 1
    return index


def _is_label_before_sentence(words: Sequence[Word], index: int, next_word: str) -> bool:
    """Return whether the letter at `index` is a label that ends a sentence, and not an initial.

    It is in *… paid by Party A. Party B shall …*. `next_word` is the word after the period.
    """
    return index > 0 and words[index - 1].text.lower() in LETTERED_NOUNS and next_word.istitle()


def _is_sentence_end(
    words: Sequence[Word], index: int, next_index: int, sentence_start: int
) -> bool:
    """Return whether the word `index`, which ends in `.`, `!` or `?`, ends a sentence.

    The sentence starts at `sentence_start`, and `next_index` is the first word after any closing
    punctuation. No sentence ends inside *Dr. Lee*, *1. Open it* or *"Why?" she asked*.
    """
    word, next_word = words[index].text, words[next_index].text
    if next_word in (",", ";", ":"):
        return False
    if not _TERMINATOR.fullmatch(word):
        is_initial = len(word) == 2 and word.isupper() and word != "I."
        if is_initial:
            return _is_label_before_sentence(words, index, next_word)
        return next_word in SENTENCE_STARTERS and word[:-1].lower() not in TITLES
    follows_item_number = index - sentence_start < 2 and not any(
        character.isalpha() for other in words[sentence_start:index] for character in other.text
    )
    if follows_item_number:
        return False
    if word.startswith(".."):
        return next_word[0].isupper() and not next_word.isupper()
    if word == ".":
        previous_word = words[index - 1].text.lower()
        is_initial = len(previous_word) == 1 and previous_word.isalpha() and previous_word != "i"
        if is_initial and _is_label_before_sentence(words, index - 1, next_word):
            return True
        if is_initial or (previous_word in ABBREVIATIONS_BEFORE_NUMBERS and next_word[0].isdigit()):
            return next_word in SENTENCE_STARTERS
        return True
    is_quoted = any(other.text in "\"')]" for other in words[index + 1 : next_index])
    return not (is_quoted and next_word[0].islower())


def _iter_punctuation_boundaries(words: Sequence[Word], start: int, end: int) -> Iterator[int]:
    """Yield the boundaries that punctuation marks between the word indices `start` and `end`."""
    block = words[start:end]
    sentence_start = next_index = 0
    for index in [i for i, word in enumerate(block[:-1]) if word.text[-1] in ".!?"]:
        if index >= next_index:
            next_index = _skip_closing_punctuation(block, index + 1, sentence_start)
            if next_index < len(block) and _is_sentence_end(
                block, index, next_index, sentence_start
            ):
                sentence_start = next_index
                yield start + next_index


def _iter_script_boundaries(words: Sequence[Word]) -> Iterator[int]:
    """Yield each index where an English sentence follows unpunctuated text in another script."""
    non_latin_length = 0
    for index, word in enumerate(words):
        if not _LATIN_OR_NON_ALPHABETIC.search(word.text):
            non_latin_length += len(word.text)
        elif word.text[0].isalpha():
            if non_latin_length and (
                word.text in SENTENCE_STARTERS or (non_latin_length > 12 and word.text[0].isupper())
            ):
                yield index
            non_latin_length = 0


@dataclass
class _Layout:
    """The paragraphs, list items and lines of a text, each keyed by its first word index."""

    paragraph_starts: set[int] = field(default_factory=set)
    item_by_start: dict[int, ListItem] = field(default_factory=dict)
    marker_indices: set[int] = field(default_factory=set)
    """The words of the markers in lists that stay in one segment. The models skip them."""
    line_scores: dict[int, float] = field(default_factory=dict)
    """The score of the line break before each line."""


def _analyze_layout(text: str, words: Sequence[Word]) -> _Layout:
    """Find the paragraphs and list items of `text`, and score its line breaks."""
    if text.isprintable():
        return _Layout(set(), *add_inline_items(text, words, ()))
    paragraphs = list(iter_paragraphs(mask_box_borders(text), words))
    list_layout = add_inline_items(text, words, list(iter_list_items(words, paragraphs)))
    layout = _Layout({lines[0].start for lines in paragraphs}, *list_layout)
    for lines in paragraphs:
        if len(lines) > 1:
            scored_breaks = zip(pairwise(lines), score_line_breaks(words, lines), strict=True)
            # After sentence-final punctuation, the punctuation rules decide.
            layout.line_scores |= {
                next_line.start: score
                for (line, next_line), score in scored_breaks
                if not has_sentence_final_punctuation(words, line)
            }
    return layout


def _resolve_ambiguous_breaks(
    words: Sequence[Word],
    boundaries: set[int],
    ambiguous_scores: dict[int, float],
    boundary_scorer: BoundaryScorer | None,
) -> set[int]:
    """Return the keys of `ambiguous_scores` that are sentence boundaries.

    The context that `boundary_scorer` receives for a break does not cross the known `boundaries`
    or any other likely boundary.
    """
    likely_boundaries = {
        index for index, score in ambiguous_scores.items() if score > _LIKELY_BOUNDARY_SCORE
    }
    if not (boundary_scorer and ambiguous_scores):
        return likely_boundaries
    limits, contexts = sorted(boundaries | likely_boundaries), []
    for index in ambiguous_scores:
        start = max(limits[bisect_left(limits, index) - 1], index - _MAX_CONTEXT_WORDS)
        end = min(limits[bisect_right(limits, index)], index + _MAX_CONTEXT_WORDS)
        left = [word.text for word in words[start:index]]
        right = [word.text for word in words[index:end]]
        contexts.append((left, right))
    rescored_breaks = zip(ambiguous_scores.items(), boundary_scorer(contexts), strict=True)
    return {index for (index, score), added_score in rescored_breaks if score + added_score > 0}


def _detect_boundaries(
    text: str,
    words: Sequence[Word],
    layout: _Layout,
    known_boundaries: set[int],
    boundary_scorer: BoundaryScorer | None,
) -> set[int]:
    """Return `known_boundaries` and the boundaries that `layout` and punctuation imply."""
    boundaries = known_boundaries.union(layout.paragraph_starts, layout.item_by_start)
    boundaries.update(
        index for index, score in layout.line_scores.items() if score >= _CERTAIN_BOUNDARY_SCORE
    )
    if "   " in text:
        boundaries.update(
            bisect_left(words, heading.end(), key=lambda word: word.start)
            for heading in _NUMBERED_HEADING.finditer(text)
        )
    if not text.isascii():
        boundaries.update(_iter_script_boundaries(words))
    for start, end in pairwise(sorted(boundaries)):
        item = layout.item_by_start.get(start)
        body_start = item.body_start if item else start
        boundaries.update(_iter_punctuation_boundaries(words, body_start, end))
    ambiguous_scores = {
        index: score
        for index, score in layout.line_scores.items()
        if score >= _MIN_AMBIGUOUS_SCORE and index not in boundaries
    }
    return boundaries | _resolve_ambiguous_breaks(
        words, boundaries, ambiguous_scores, boundary_scorer
    )


def _is_joined_item_start(list_segments: Sequence[Segment], word_index: int) -> bool:
    """Return whether `word_index` is in one of `list_segments`, and does not start its stem."""
    segment_index = bisect_left(list_segments, word_index + 1, key=lambda segment: segment.end)
    if segment_index == len(list_segments):
        return False
    segment = list_segments[segment_index]
    starts_with_stem = not segment.inherited_word_count
    return segment.start + starts_with_stem <= word_index


def split_sentences(
    text: str,
    words: Sequence[Word],
    forced_starts: Collection[int] = (),
    forbidden_starts: Collection[int] = (),
    boundary_scorer: BoundaryScorer | None = None,
) -> list[Segment]:
    """Split `text`, whose aligned words are `words`, into the segments that the models label.

    A segment starts at each word index in `forced_starts`. None starts at an index in
    `forbidden_starts`, unless the sentence is too long or is a list that is expanded item by item.
    `boundary_scorer` rescores the line breaks that the layout leaves ambiguous.
    """
    if not words:
        return []
    boundaries, layout = {0, *forced_starts, len(words)}, _analyze_layout(text, words)
    has_undecided_words = len(boundaries) + len(forbidden_starts) <= len(words)
    if has_undecided_words:
        detected = _detect_boundaries(text, words, layout, boundaries, boundary_scorer)
        boundaries |= detected.difference(forbidden_starts)

    def build_segments(split_indices: set[int]) -> list[Segment]:
        spans = list(pairwise(sorted(split_indices)))
        return expand_lists(
            words, spans, layout.item_by_start, layout.paragraph_starts, forced_starts
        )

    segments = build_segments(boundaries.union(layout.item_by_start))
    if not boundaries.issuperset(layout.item_by_start):
        # Inside one of the caller's sentences, only items that are joined to a stem are split off.
        list_segments = [
            segment for segment in segments if segment.opened_lists or segment.inherited_word_count
        ]
        item_starts = {
            start for start in layout.item_by_start if _is_joined_item_start(list_segments, start)
        }
        segments = build_segments(boundaries | item_starts)
    if layout.marker_indices:
        segments = [remove_words(segment, layout.marker_indices) for segment in segments]
    return [window for segment in segments for window in iter_windows(words, segment)]
