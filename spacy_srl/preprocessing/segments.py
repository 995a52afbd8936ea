"""The segments that the models label: sentences, list items and windows of long sentences."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from spacy_srl.preprocessing.long_sentences import (
    MAX_MERGED_WORDS,
    MAX_SENTENCE_WORDS,
    find_window_length,
    select_context,
)
from spacy_srl.preprocessing.word_alignment import Word


@dataclass(slots=True, eq=False)
class Segment:
    """A sentence as the models receive it. All indices refer to the words of the whole text."""

    start: int
    end: int
    """`range(start, end)` is the part of the text that the segment covers, with any markers."""
    word_indices: Sequence[int]
    """The indices of the words that the models receive."""
    inherited_word_count: int = 0
    """The number of leading `word_indices` that repeat words which an earlier segment covers."""
    opened_lists: list[tuple[int, int]] = field(default_factory=list)
    """For each list whose stem and first item this segment covers: the number of `word_indices`
    before that item, and the index after the last word of the list."""
    alternative_start: int | None = None
    """The first word of the outermost item, in `word_indices`, of a list that *or* coordinates."""
    sentence_end: int = 0
    """If `word_indices` is only part of a sentence: the index after the sentence's last word."""
    is_continuation: bool = False
    """Whether this is a window whose results are merged with those of the previous segment."""
    is_truncated: bool = False
    """Whether the sentence has more than `MAX_MERGED_WORDS` words."""


def _get_lowercase_texts(words: Sequence[Word], indices: Sequence[int]) -> list[str]:
    """Return the lowercase text of the `words` at `indices`."""
    return [words[index].text.lower() for index in indices]


def abridge_words(words: Sequence[Word], indices: Sequence[int]) -> list[int]:
    """Return those of `indices` whose `words` matter most to the rest of their sentence."""
    return [indices[i] for i in select_context(_get_lowercase_texts(words, indices))]


def remove_words(segment: Segment, removed_indices: Collection[int]) -> Segment:
    """Return `segment` without the words at `removed_indices`, unless it has no others."""
    is_selected = [index not in removed_indices for index in segment.word_indices]
    if all(is_selected) or not any(is_selected[segment.inherited_word_count :]):
        return segment
    return replace(
        segment,
        word_indices=list(compress(segment.word_indices, is_selected)),
        inherited_word_count=sum(is_selected[: segment.inherited_word_count]),
        opened_lists=[(sum(is_selected[:count]), end) for count, end in segment.opened_lists],
        sentence_end=segment.end,
    )


def iter_windows(words: Sequence[Word], segment: Segment) -> Iterator[Segment]:
    """Yield `segment` or, if it has more than `MAX_SENTENCE_WORDS` words, its windows.

    Consecutive windows are merged in groups of at most `MAX_MERGED_WORDS` words.
    """
    indices, position = segment.word_indices, segment.inherited_word_count
    if len(indices) <= MAX_SENTENCE_WORDS:
        yield segment
        return
    is_truncated = segment.is_truncated or len(indices) > MAX_MERGED_WORDS
    merged_indices = list(indices[:position])
    context, is_continuation = merged_indices.copy(), False
    while position < len(indices):
        is_first = position == segment.inherited_word_count
        remaining = indices[position : position + MAX_SENTENCE_WORDS + 2]
        length = find_window_length(_get_lowercase_texts(words, remaining), len(context))
        if len(merged_indices) + length > MAX_MERGED_WORDS:
            merged_indices, is_continuation = context.copy(), False
        position += length
        yield replace(
            segment,
            start=segment.start if is_first else remaining[0],
            end=indices[position] if position < len(indices) else segment.end,
            word_indices=[*context, *remaining[:length]],
            inherited_word_count=len(context),
            opened_lists=segment.opened_lists if is_first else [],
            sentence_end=segment.end,
            is_continuation=is_continuation,
            is_truncated=is_truncated,
        )
        merged_indices += remaining[:length]
        context, is_continuation = abridge_words(words, merged_indices), True
