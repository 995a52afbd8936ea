"""Group a Doc's frame records by the sentences that contain them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spacy.tokens import Doc

from spacy_srl.storage import user_data
from spacy_srl.storage.frames import FrameRecord, iter_frame_records
from spacy_srl.storage.lists import get_char_length, get_list_part, matches_sentence
from spacy_srl.storage.sentence_alignment import get_covering_span, get_token_sentence
from spacy_srl.storage.user_data import SENTENCE_PREFIX, Record
from spacy_srl.storage.windows import merge_window_records


@dataclass(slots=True)
class SentenceRange:
    """The character range of a sentence, with its records."""

    start_char: int
    end_char: int
    tree_record: Record | None
    frame_records: list[FrameRecord]
    governor_records: Sequence[FrameRecord] = ()
    """Predicted frames that govern the first of `frame_records`, and are not events themselves."""


def expand_to_sentences(doc: Doc, start_char: int, end_char: int) -> tuple[int, int]:
    """Expand the range [`start_char`, `end_char`) of `doc` to whole sentences."""
    span = get_covering_span(doc, start_char, end_char)
    first_sentence, last_sentence = get_token_sentence(span[0]), get_token_sentence(span[-1])
    return (
        min(first_sentence.start_char, span.start_char),
        max(last_sentence.end_char, span.end_char),
    )


def iter_record_ranges(records: Iterable[tuple[int, Record]]) -> Iterator[SentenceRange]:
    """Yield a range for each of the sentence `records`, with the windows of a sentence merged."""
    for char_offset, record in merge_window_records(records):
        yield SentenceRange(char_offset, char_offset + get_char_length(record), record, [])


def find_parsed_ranges(doc: Doc, text: str, text_offset: int) -> list[SentenceRange]:
    """Return the sentences with a tree in `text`, which starts at `text_offset` in `doc`."""
    records = user_data.iter_records_between(
        doc, SENTENCE_PREFIX, text_offset, text_offset + len(text)
    )
    return list(
        iter_record_ranges(
            (char_offset, record)
            for char_offset, record in records
            if matches_sentence(text, char_offset - text_offset, record)
        )
    )


def get_list_range(sentence_range: SentenceRange) -> tuple[int, int] | None:
    """Return the character range of the list that contains `sentence_range`, if there is one."""
    list_part = sentence_range.tree_record and get_list_part(sentence_range.tree_record)
    if not list_part:
        return None
    char_offset = sentence_range.start_char
    return char_offset + list_part.list_start, char_offset + list_part.list_end


def _contains_frame(
    sentence_range: SentenceRange, predicate_offset: int, start_char: int, end_char: int
) -> bool:
    """Return whether `sentence_range` contains a frame that covers [`start_char`, `end_char`).

    `predicate_offset` must be in the sentence. The arguments may be anywhere in its list.
    """
    sentence_start, sentence_end = sentence_range.start_char, sentence_range.end_char
    if not sentence_start <= predicate_offset < sentence_end:
        return False
    if sentence_start <= start_char and end_char <= sentence_end:
        return True
    list_range = get_list_range(sentence_range)
    return list_range is not None and list_range[0] <= start_char and end_char <= list_range[1]


def find_labeled_ranges(doc: Doc, text: str, text_offset: int) -> list[SentenceRange]:
    """Return the sentences in `text` that have a verb frame or a frame with arguments.

    `text` starts at `text_offset` in `doc`. Sentences that one frame crosses, which a user can
    write, are merged.
    """
    parsed_ranges = find_parsed_ranges(doc, text, text_offset)
    parsed_starts = [parsed_range.start_char for parsed_range in parsed_ranges]
    ranges: list[SentenceRange] = []
    for record in iter_frame_records(doc, text_offset, text_offset + len(text)):
        if not (record.may_be_event and record.matches_text(text, text_offset)):
            continue
        offset, (start_char, end_char) = record.char_offset, record.get_char_range()
        if not ranges or not _contains_frame(ranges[-1], offset, start_char, end_char):
            index = bisect_right(parsed_starts, offset) - 1
            if index >= 0 and _contains_frame(parsed_ranges[index], offset, start_char, end_char):
                current = parsed_ranges[index]
            else:
                current = SentenceRange(*expand_to_sentences(doc, start_char, end_char), None, [])
            while ranges and ranges[-1].end_char > current.start_char:
                previous = ranges.pop()
                current = SentenceRange(
                    min(previous.start_char, current.start_char),
                    max(previous.end_char, current.end_char),
                    None,
                    previous.frame_records + current.frame_records,
                )
            ranges.append(current)
        ranges[-1].frame_records.append(record)
    return ranges
