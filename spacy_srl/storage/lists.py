"""Locate the sentences that consist of a list's stem and one of its items in a Doc's text.

The stem is the text that introduces a list, such as "The tenant must:". The windows of a long
sentence are stored in the same way: the stem of a window abridges the words before it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy_srl.preprocessing.segments import Segment
from spacy_srl.preprocessing.word_alignment import Word
from spacy_srl.storage.user_data import Record, compute_checksum
from spacy_srl.syntax.function_words import CONJUNCTIONS


class ListPart(NamedTuple):
    """The position of a sentence in a list. Records store the fields in this order.

    Like all offsets in a record, these are relative to `AlignedSentence.start_char`.
    """

    char_length: int
    """The length of the text that the sentence covers, including any list markers."""
    list_start: int
    list_end: int
    """The range of the outermost stem and all its items, which users see as one sentence."""
    stem_word_count: int
    """The number of leading words that are inherited from a stem before the sentence."""
    stem_checksum: int
    opened_lists: Sequence[Sequence[int]]
    """For each stem in the sentence: the number of words before the first item, and the offset at
    which the words of the last item end."""
    alternative_start: int | None = None
    """The offset of the item, if *or* coordinates the items of its list."""
    is_continuation: bool = False
    """Whether the sentence is a window that is merged with the previous sentence."""
    is_truncated: bool = False
    """Whether the sentence is part of one that is too long to be merged entirely."""


def get_list_part(record: Record) -> ListPart | None:
    """Return the `ListPart` of a sentence `record`, or None if the sentence is not in a list."""
    return ListPart(*record["list"]) if "list" in record else None


def get_char_length(record: Record) -> int:
    """Return the length of the text that a sentence `record` and its checksum cover."""
    char_length: int = record["list"][0] if "list" in record else record["ends"][-1]
    return char_length


def _compute_stem_checksum(text: str, starts: Sequence[int], ends: Sequence[int]) -> int:
    """Return the checksum of the words that lie at `starts` and `ends` in `text`."""
    words = [text[max(start, 0) : max(end, 0)] for start, end in zip(starts, ends, strict=True)]
    return compute_checksum(" ".join(words))


def matches_sentence(text: str, char_offset: int, record: Record) -> bool:
    """Return whether `text` has the sentence of `record` at `char_offset`, after any stem."""
    sentence_text = text[char_offset : char_offset + get_char_length(record)]
    if compute_checksum(sentence_text) != record["check"]:
        return False
    if (list_part := get_list_part(record)) is None:
        return True
    starts, ends = (
        [char_offset + offset for offset in record[key][: list_part.stem_word_count]]
        for key in ("starts", "ends")
    )
    return _compute_stem_checksum(text, starts, ends) == list_part.stem_checksum


def _get_end_char(words: Sequence[Word], end: int) -> int:
    """Return the offset at which `words[:end]` ends, without final punctuation and conjunction."""
    end -= words[end - 1].text.lower() in CONJUNCTIONS
    return words[end - 1 - (words[end - 1].text in ".;,!?")].end


def iter_list_parts(
    text: str, words: Sequence[Word], segments: Sequence[Segment]
) -> Iterator[ListPart | None]:
    """Yield a `ListPart` for each of `segments`, or None for a segment that is not in a list."""
    list_start = list_end = 0
    for segment in segments:
        if segment.start >= list_end:
            list_start = segment.start
            list_end = max([segment.sentence_end, *(end for _, end in segment.opened_lists)])
        if segment.start >= list_end:
            yield None
            continue
        char_offset, alternative_start = words[segment.start].start, segment.alternative_start
        stem = [words[index] for index in segment.word_indices[: segment.inherited_word_count]]
        stem_starts, stem_ends = [word.start for word in stem], [word.end for word in stem]
        yield ListPart(
            words[segment.end - 1].end - char_offset,
            words[list_start].start - char_offset,
            words[list_end - 1].end - char_offset,
            segment.inherited_word_count,
            _compute_stem_checksum(text, stem_starts, stem_ends),
            tuple(
                (word_count, _get_end_char(words, end) - char_offset)
                for word_count, end in segment.opened_lists
            ),
            None if alternative_start is None else words[alternative_start].start - char_offset,
            segment.is_continuation,
            segment.is_truncated,
        )
