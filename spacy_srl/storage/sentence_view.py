"""Present a Doc's records as sentences of strings and word indices, for fast rule matching.

The words are the model's words, so "DON'T" is two words however the Doc is tokenized.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import groupby, pairwise, starmap
from operator import attrgetter
from zlib import crc32

from spacy.tokens import Doc, Span

from spacy_srl.preprocessing.dehyphenation import LINE_END_HYPHEN
from spacy_srl.preprocessing.markup_masking import unescape_entities
from spacy_srl.preprocessing.normalization import normalize_word
from spacy_srl.storage import user_data
from spacy_srl.storage.frames import FrameRecord
from spacy_srl.storage.lists import ListPart
from spacy_srl.storage.reanalysis import reanalyze_ranges
from spacy_srl.storage.sentence_alignment import get_covering_span
from spacy_srl.storage.sentence_ranges import (
    SentenceRange,
    expand_to_sentences,
    find_labeled_ranges,
    find_parsed_ranges,
    get_list_range,
)
from spacy_srl.storage.user_data import Record
from spacy_srl.syntax import pos
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan
from spacy_srl.syntax.pos_tagging import encode_tags

_LATER_ITEMS_WORD = "[items]"
"""The placeholder word that represents the items after the first item of a list."""
_NON_WHITESPACE = re.compile(r"\S")


@dataclass(slots=True, eq=False)
class ArgumentSpan:
    """An argument that covers the words [`start`, `end`) of its sentence."""

    start: int
    end: int
    role: str
    name: str
    score: float
    continuations: Sequence[WordSpan] = ()
    """The spans of its `C-` arguments."""
    reference_index: int = -1
    """The index of the first word of its `R-` argument, or -1."""

    @property
    def is_modifier(self) -> bool:
        """Whether the role is an ARGM role."""
        return self.role.startswith("ARGM")


@dataclass(slots=True, eq=False)
class StoredFrame:
    """A frame whose predicate, particles and arguments are word indices in its sentence."""

    predicate_index: int
    roleset: str
    kind: str
    particles: Sequence[int]
    arguments: list[ArgumentSpan]
    record: FrameRecord


@dataclass(slots=True, eq=False)
class SentenceView:
    """A sentence with its words, syntax and frames."""

    char_offset: int
    """The offset in the Doc's text at which `source_text` starts."""
    source_text: str
    starts: Sequence[int]
    ends: Sequence[int]
    """The offsets in `source_text` at which each word starts and ends."""
    syntax: ParsedSentence
    frames: list[StoredFrame]
    text: str
    """The sentence's text. For a list item: the stem and that item, without the other items."""
    stem_word_count: int = 0
    """The number of inherited stem words, whose events belong to an earlier sentence."""
    gap_indices: Sequence[int] = ()
    """The indices of the words that follow an omitted list marker or omitted items."""
    is_truncated: bool = False
    """Whether this is only a part of a sentence that exceeds the length limit. An omitted word may
    deny an event, so none of its events is a fact."""
    alternative_start: int | None = None
    """For an item of a list that *or* coordinates: the index of the item's first word."""
    whole_list_spans: Collection[WordSpan] = ()
    """In a list's last item: the arguments that contain the entire list, and precede their
    predicate. An example is the condition in *If he (a) dies, or (b) leaves, the lease ends*."""

    def __post_init__(self) -> None:
        self.text = unescape_entities(self.text)

    def get_text(self, start: int, end: int) -> str:
        """Return the surface text of the words [`start`, `end`), on one line, without entities."""
        if self.gap_indices and not (
            self.includes_later_items(end) or (start, end) in self.whole_list_spans
        ):
            indices = [start, *(index for index in self.gap_indices if start < index < end), end]
            return " ".join(starmap(self._get_contiguous_text, pairwise(indices)))
        return self._get_contiguous_text(start, end)

    def includes_later_items(self, end: int) -> bool:
        """Return whether a span that ends at word `end` includes the later items of a list."""
        return self.syntax.words[end - 1] == _LATER_ITEMS_WORD

    def _get_contiguous_text(self, start: int, end: int) -> str:
        """Return the source text of the words [`start`, `end`), with whitespace collapsed."""
        text = self.source_text[self.starts[start] : self.ends[end - 1]]
        if text.isprintable() and "  " not in text and "&" not in text:
            return text
        replace_hyphen = partial(self._get_hyphen_replacement, self.starts[start])
        return " ".join(unescape_entities(LINE_END_HYPHEN.sub(replace_hyphen, text)).split())

    def _get_hyphen_replacement(self, text_offset: int, match: re.Match[str]) -> str:
        """Return "" for a line-end hyphen inside a word, and "-" for one between words.

        The offsets of `match` are relative to `text_offset` in `source_text`.
        """
        offset = text_offset + match.start()
        return "" if self.starts[bisect_right(self.ends, offset)] < offset else "-"

    def get_char_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the range of the words [`start`, `end`) in the Doc's text."""
        return self.char_offset + self.starts[start], self.char_offset + self.ends[end - 1]

    def get_word_range(self, start_char: int, end_char: int) -> WordSpan:
        """Return the range of the words that overlap [`start_char`, `end_char`) in the Doc."""
        return (
            bisect_right(self.ends, start_char - self.char_offset),
            bisect_left(self.starts, end_char - self.char_offset),
        )

    def locate_words(self, start_char: int, end_char: int, checksum: int) -> WordSpan | None:
        """Return the words in a range of the Doc's text, or None if it lacks `checksum`."""
        start_char -= self.char_offset
        end_char -= self.char_offset
        start, end = bisect_right(self.ends, start_char), bisect_left(self.starts, end_char)
        if start >= end or start_char < 0:
            return None
        # `compute_checksum` is inlined, because this runs for every argument.
        is_match = crc32(self.source_text[start_char:end_char].encode()) == checksum
        return (start, end) if is_match else None


@lru_cache(maxsize=1 << 16)
def _normalize_to_lowercase(word: str) -> str:
    """Return the normalized lowercase form of `word`."""
    return normalize_word(word).lower()


def _build_arguments(sentence: SentenceView, record: FrameRecord) -> list[ArgumentSpan]:
    """Return the arguments of `record`, with each `C-` and `R-` argument attached to its base."""
    arguments: list[ArgumentSpan] = []
    for (start, end), _, role, score, name in record.locate_arguments(sentence.locate_words):
        if role[0] == "A":
            arguments.append(ArgumentSpan(start, end, role, name, score))
        elif bases := [argument for argument in arguments if argument.role == role[2:]]:
            if role[0] == "C":
                bases[-1].continuations = (*bases[-1].continuations, (start, end))
            else:
                bases[-1].reference_index = start
    return arguments


def _build_frames(sentence: SentenceView, records: Sequence[FrameRecord]) -> list[StoredFrame]:
    """Align `records` with the words of `sentence`."""
    frames: list[StoredFrame] = []
    ends = sentence.ends
    for record in records:
        offset = record.char_offset - sentence.char_offset
        predicate_index, particles = bisect_right(ends, offset), []
        if predicate_index == len(ends):
            continue
        for start, _, _ in record.words[1:]:
            if predicate_index != (word_index := bisect_right(ends, offset + start)) < len(ends):
                particles.append(word_index)
        arguments = _build_arguments(sentence, record)
        frame = StoredFrame(
            predicate_index, record.roleset, record.kind, particles, arguments, record
        )
        if not frames or frames[-1].record.char_offset != record.char_offset:
            frames.append(frame)
        elif len(arguments) > len(frames[-1].arguments):
            # Of two records at one offset, the stale one matches less of the text.
            frames[-1] = frame
    return frames


def _build_syntax(words: Sequence[str], record: Record) -> ParsedSentence:
    """Return the analysis of `words` in the tree `record`.

    The models may tag an abbreviation that ends a sentence, such as *U.N.*, as a period.
    """
    pos_codes = encode_tags(record["tags"])
    if pos_codes[-1] == pos.PERIOD and words[-1][:1].isalpha():
        pos_codes = pos_codes[:-1] + pos.PROPER_NOUN
    return ParsedSentence(words, pos_codes, () if record["shallow"] else record["constituents"])


def _build_parsed_view(sentence_range: SentenceRange, record: Record, text: str) -> SentenceView:
    """Build the view of a sentence from its `text` and its tree `record`."""
    starts, ends = record["starts"], record["ends"]
    offsets = zip(starts, ends, strict=True)
    if text.isascii() and "&" not in text and not LINE_END_HYPHEN.search(text):
        lowercase_text = text.lower()
        words = [lowercase_text[start:end] for start, end in offsets]
    else:
        words = [_normalize_to_lowercase(text[start:end]) for start, end in offsets]
    syntax = _build_syntax(words, record)
    sentence = SentenceView(sentence_range.start_char, text, starts, ends, syntax, [], text)
    frame_records = sentence_range.frame_records
    if governor_records := sentence_range.governor_records:
        frame_records = [*governor_records, *frame_records]
        last_offset = governor_records[-1].char_offset - sentence.char_offset
        sentence.stem_word_count = bisect_right(starts, last_offset)
    sentence.frames = _build_frames(sentence, frame_records)
    return sentence


def _append_later_items(sentence: SentenceView, frame_records: Sequence[FrameRecord]) -> None:
    """Append a placeholder word to `sentence` for each argument that ends in a later list item."""
    syntax = sentence.syntax
    argument_ends = {record.get_char_range()[1] - sentence.char_offset for record in frame_records}
    for end in sorted(argument_ends):
        if sentence.ends[-1] < end <= len(sentence.source_text):
            sentence.starts, sentence.ends = (
                [*sentence.starts, sentence.ends[-1]],
                [*sentence.ends, end],
            )
            syntax.words, syntax.pos_codes = (
                [*syntax.words, _LATER_ITEMS_WORD],
                syntax.pos_codes + pos.OTHER,
            )


def _build_list_item_view(
    sentence_range: SentenceRange,
    record: Record,
    list_text: str,
    frame_records_by_offset: Mapping[int, list[FrameRecord]],
) -> SentenceView:
    """Build the view of a list item from its tree `record`. `list_text` is the entire list."""
    list_part = ListPart(*record["list"])
    item_start, stem_word_count = -list_part.list_start, list_part.stem_word_count
    item_end = item_start + list_part.char_length
    starts, ends = ([offset + item_start for offset in record[key]] for key in ("starts", "ends"))
    words = [
        _normalize_to_lowercase(list_text[start:end])
        for start, end in zip(starts, ends, strict=True)
    ]
    gap_indices = [
        index
        for index in range(1, len(starts))
        if _NON_WHITESPACE.search(list_text, ends[index - 1], starts[index])
    ]
    stem_boundaries = [
        0,
        *(index for index in gap_indices if index < stem_word_count),
        stem_word_count,
    ]
    stem_parts = [
        list_text[starts[start] : ends[end - 1]] for start, end in pairwise(stem_boundaries) if end
    ]
    char_offset = sentence_range.start_char - item_start
    sentence = SentenceView(
        char_offset,
        list_text,
        starts,
        ends,
        _build_syntax(words, record),
        [],
        " ".join([*stem_parts, list_text[item_start:item_end]]),
        stem_word_count,
        gap_indices,
        list_part.is_truncated,
    )
    if list_part.alternative_start is not None:
        sentence.alternative_start = bisect_left(starts, item_start + list_part.alternative_start)
    if list_part.opened_lists:
        _append_later_items(sentence, sentence_range.frame_records)
    stem_records = [
        frame_record
        for start in starts[:stem_word_count]
        for frame_record in frame_records_by_offset.get(char_offset + start, ())
    ]
    sentence.frames = _build_frames(sentence, stem_records + sentence_range.frame_records)
    if item_end >= len(list_text):
        sentence.whole_list_spans = {
            (argument.start, argument.end)
            for frame in sentence.frames
            for argument in frame.arguments
            if argument.start < stem_word_count < argument.end <= frame.predicate_index
        }
    return sentence


class _ViewBuilder:
    """Builds the views of the sentences in `doclike`, which consists of whole sentences."""

    def __init__(self, doclike: Doc | Span) -> None:
        doc, self.text, self.text_offset = doclike.doc, doclike.text, doclike[0].idx
        ranges = find_labeled_ranges(doc, self.text, self.text_offset)
        self.labeled_ranges = reanalyze_ranges(doc, self.text, self.text_offset, ranges)
        # All the items of a list share one copy of its text.
        self._list_entry = (0, 0), ""

    def find_overlapping_ranges(self, span: Span) -> list[SentenceRange]:
        """Return those of `labeled_ranges` that overlap `span`."""
        start = bisect_right(self.labeled_ranges, span.start_char, key=attrgetter("end_char"))
        end = bisect_left(self.labeled_ranges, span.end_char, key=attrgetter("start_char"))
        return self.labeled_ranges[start:end]

    @cached_property
    def _frame_records_by_offset(self) -> dict[int, list[FrameRecord]]:
        records = (record for labeled in self.labeled_ranges for record in labeled.frame_records)
        groups = groupby(records, attrgetter("char_offset"))
        return {char_offset: list(group) for char_offset, group in groups}

    def _get_text(self, start_char: int, end_char: int) -> str:
        """Return the Doc's text in [`start_char`, `end_char`).

        A Doc that was sliced from another may lack the start of a list. Spaces replace that part.
        """
        padding = max(self.text_offset - start_char, 0)
        start, end = start_char + padding - self.text_offset, end_char - self.text_offset
        return " " * padding + self.text[start:end]

    def build_view(self, sentence_range: SentenceRange) -> SentenceView:
        """Build the view of the sentence in `sentence_range`."""
        start_char, end_char = sentence_range.start_char, sentence_range.end_char
        if (record := sentence_range.tree_record) is None:
            return SentenceView(start_char, "", [], [], ParsedSentence([], "", ()), [], "")
        if (list_range := get_list_range(sentence_range)) is None:
            return _build_parsed_view(sentence_range, record, self._get_text(start_char, end_char))
        if (list_entry := self._list_entry)[0] != list_range:
            list_entry = self._list_entry = list_range, self._get_text(*list_range)
        return _build_list_item_view(
            sentence_range, record, list_entry[1], self._frame_records_by_offset
        )


def _get_span_builder(span: Span) -> _ViewBuilder:
    """Return a builder for the sentences that overlap `span`.

    The latest one is cached, so that visiting each item of a list takes linear time in total.
    """
    char_range = expand_to_sentences(span.doc, span.start_char, span.end_char)
    cache = user_data.get_derived_cache(span.doc)
    cache_entry: tuple[tuple[int, int], _ViewBuilder] | None = cache.get(_ViewBuilder)
    if cache_entry is None or cache_entry[0] != char_range:
        builder = _ViewBuilder(get_covering_span(span.doc, *char_range))
        cache_entry = cache[_ViewBuilder] = char_range, builder
    return cache_entry[1]


def iter_sentence_views(doclike: Doc | Span) -> Iterator[SentenceView]:
    """Yield a view of each sentence that has frames and overlaps `doclike`."""
    doc = doclike.doc
    if not len(doclike) or not doc.user_data:
        return
    if isinstance(doclike, Span):
        builder = _get_span_builder(doclike)
        yield from map(builder.build_view, builder.find_overlapping_ranges(doclike))
    else:
        builder = _ViewBuilder(doclike)
        yield from map(builder.build_view, builder.labeled_ranges)


def get_sentence_view(span: Span) -> SentenceView:
    """Return a view of the sentence that contains `span`, whether or not it has frames.

    For a span over several items of a list, that is the first item. For a span over several
    sentences, it is the sentence that has the most of it.
    """
    doc, start_char, end_char = span.doc, span.start_char, span.end_char
    builder = _get_span_builder(span)
    text, text_offset = builder.text, builder.text_offset

    def compute_overlap(candidate: SentenceRange) -> int:
        list_range = (
            get_list_range(candidate)
            if candidate.start_char <= start_char < candidate.end_char
            else None
        )
        range_end = list_range[1] if list_range else candidate.end_char
        return min(range_end, end_char) - max(candidate.start_char, start_char)

    ranges = builder.find_overlapping_ranges(span)
    if not any(compute_overlap(candidate) == end_char - start_char for candidate in ranges):
        ranges += find_parsed_ranges(doc, text, text_offset)
    full_range = SentenceRange(text_offset, text_offset + len(text), None, [])
    ranges = ranges or reanalyze_ranges(doc, text, text_offset, [full_range])
    return builder.build_view(max(ranges, key=compute_overlap, default=full_range))
