"""Segment a Doc into the sentences that the stages process, and align their words with its text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Self
from weakref import WeakKeyDictionary

from spacy.attrs import SENT_START
from spacy.tokens import Doc, Span, Token

from spacy_srl.core.batch import Parse, SentenceCache
from spacy_srl.core.errors import SrlError
from spacy_srl.core.propositions import Proposition
from spacy_srl.preprocessing.normalization import normalize_characters
from spacy_srl.preprocessing.segments import Segment
from spacy_srl.preprocessing.sentence_segmentation import BoundaryScorer, split_sentences
from spacy_srl.preprocessing.word_alignment import Word
from spacy_srl.propbank.lexicon import Lexicon
from spacy_srl.storage import user_data
from spacy_srl.storage.lists import ListPart, get_char_length, get_list_part, iter_list_parts
from spacy_srl.storage.user_data import SENTENCE_PREFIX, Record, is_whitespace
from spacy_srl.storage.words import extract_words

GIVEN_PREDICATES_KEY = "srl_predicates"
"""The key in `Doc.spans` of the predicates that the user specifies."""

_RECORD_SEARCH_CHARS = 3000
"""How far before a token to search for its sentence's record before segmenting the Doc again."""
_NO_WORDS_MESSAGE = "contains no word that the model reads (whitespace and emoji are skipped)"
_MAX_UNCACHED_TOKEN_COUNT = 200

type _TokenRanges = list[tuple[int, int]]

_sentence_cache: WeakKeyDictionary[Doc, tuple[tuple[int, int], _TokenRanges, list[bool | None]]]
_sentence_cache = WeakKeyDictionary()
"""For each long Doc: a cache key, its sentences, and the `is_sent_start` of each token."""


@dataclass(slots=True, eq=False)
class AlignedSentence:
    """A sentence of a Doc, with its inputs to a batch and its results from that batch."""

    words: Sequence[str]
    starts: Sequence[int]
    ends: Sequence[int]
    """The offsets in the Doc's text at which each word starts and ends."""
    parse: Parse | None = None
    given_predicates: list[int] | None = None
    candidate_record: Record = field(default_factory=dict)
    """The record of the sentence's predicates and candidates."""
    propositions: Sequence[Proposition] = ()
    cache: SentenceCache | None = None
    list_context: tuple[int, ListPart] | None = None
    """For a sentence in a list: its `start_char`, and the `ListPart` that is relative to it."""

    @property
    def start_char(self) -> int:
        """The offset at which the sentence starts, excluding an inherited list stem."""
        return self.list_context[0] if self.list_context else self.starts[0]

    @property
    def end_char(self) -> int:
        """The offset at which the sentence ends."""
        if self.list_context:
            return self.list_context[0] + self.list_context[1].char_length
        return self.ends[-1]

    @property
    def inherited_word_count(self) -> int:
        """The number of leading words whose predicates belong to an earlier sentence."""
        return self.list_context[1].stem_word_count if self.list_context else 0

    @property
    def is_continuation(self) -> bool:
        """Whether this is a window of a long sentence that is merged with the previous window."""
        return bool(self.list_context and self.list_context[1].is_continuation)

    @classmethod
    def from_words(cls, words: Sequence[Word]) -> Self:
        """Create an unparsed sentence from `words`."""
        texts, starts, ends = zip(*words, strict=True)
        return cls(texts, starts, ends)

    def get_span(self, doc: Doc, start: int = 0, end: int = 0) -> Span:
        """Return the tokens of `doc` that cover the words [`start`, `end`), by default all."""
        span = doc.char_span(self.starts[start], self.ends[end - 1], alignment_mode="expand")
        assert span is not None
        return span

    def get_word_range(self, span: Span, description: str) -> tuple[int, int]:
        """Return the range of this sentence's words that `span` covers.

        Raise `SrlError`, starting with `description`, if `span` extends beyond the sentence or
        covers no word.
        """
        start = bisect_right(self.ends, span.start_char)
        end = bisect_left(self.starts, span.end_char)
        sentence_span = self.get_span(span.doc)
        if any(
            not is_whitespace(token) and not sentence_span.start <= token.i < sentence_span.end
            for token in span
        ):
            raise SrlError(
                f"{description} ({span.text!r}) is not inside the sentence {sentence_span.text!r}."
            )
        if start >= end:
            raise SrlError(f"{description} ({span.text!r}) {_NO_WORDS_MESSAGE}.")
        return start, end


def get_preset_boundaries(
    doc: Doc, token_starts: Sequence[int], words: Sequence[Word]
) -> tuple[set[int], set[int]]:
    """Return the indices of the `words` at which `doc` forces and forbids a sentence start."""
    flags = doc.to_array(SENT_START).astype("int64").tolist()
    if not any(flags[1:]):
        return set(), set()
    word_starts = [word.start for word in words]
    forced_starts = {
        bisect_left(word_starts, token_start)
        for token_start, flag in zip(token_starts, flags, strict=True)
        if flag == 1
    }
    word_flags = (flags[bisect_right(token_starts, word_start) - 1] for word_start in word_starts)
    forbidden_starts = {
        index for index, flag in enumerate(word_flags) if flag and index not in forced_starts
    }
    return forced_starts, forbidden_starts


def align_segments(
    text: str, words: Sequence[Word], segments: Sequence[Segment]
) -> list[AlignedSentence]:
    """Convert `segments`, which index the `words` of `text`, to unparsed sentences."""
    sentences = []
    for segment, list_part in zip(segments, iter_list_parts(text, words, segments), strict=True):
        sentence = AlignedSentence.from_words([words[index] for index in segment.word_indices])
        sentence.list_context = list_part and (words[segment.start].start, list_part)
        sentences.append(sentence)
    return sentences


def segment_sentences(
    doc: Doc,
    text: str,
    fixed_sentences: Sequence[AlignedSentence] = (),
    boundary_scorer: BoundaryScorer | None = None,
) -> list[AlignedSentence]:
    """Return `fixed_sentences` and the sentences in the rest of `doc`, in text order.

    `text` is `doc.text`. `boundary_scorer` scores the line breaks that the rules leave undecided.
    """
    token_starts, token_ends = user_data.get_token_offsets(doc)
    words = extract_words(text, token_starts, token_ends)
    fixed_starts = set()
    if fixed_sentences:
        offsets = [
            offset
            for sentence in fixed_sentences
            for offset in (sentence.start_char, sentence.end_char)
        ]
        words = [word for word in words if bisect_right(offsets, word.start) % 2 == 0]
        fixed_starts = {
            bisect_left(words, offset, key=lambda word: word.start) for offset in offsets
        }
    forced_starts, forbidden_starts = get_preset_boundaries(doc, token_starts, words)
    segments = split_sentences(
        text, words, forced_starts | fixed_starts, forbidden_starts - fixed_starts, boundary_scorer
    )
    sentences = align_segments(text, words, segments)
    if fixed_sentences:
        return sorted([*fixed_sentences, *sentences], key=lambda sentence: sentence.start_char)
    return sentences


def find_aligned_sentence(
    sentences: Sequence[AlignedSentence], span: Span, description: str
) -> AlignedSentence:
    """Return the one of `sentences` that contains the first word of `span`.

    Raise `SrlError`, starting with `description`, if there is none.
    """
    index = bisect_right(sentences, span.start_char, key=lambda sentence: sentence.ends[-1])
    if index == len(sentences) or sentences[index].starts[0] >= span.end_char:
        raise SrlError(f"{description} ({span.text!r}) {_NO_WORDS_MESSAGE}.")
    return sentences[index]


def mark_given_predicates(doc: Doc, sentences: Sequence[AlignedSentence], lexicon: Lexicon) -> None:
    """Set `given_predicates` on `sentences` from the spans that the user put in `doc.spans`.

    In a span of several words, the predicate is the first word that has a roleset in `lexicon`.
    """
    if GIVEN_PREDICATES_KEY not in doc.spans:
        return
    predicate_offsets = set()
    description = f"A span of doc.spans[{GIVEN_PREDICATES_KEY!r}]"
    for span in doc.spans[GIVEN_PREDICATES_KEY]:
        sentence = find_aligned_sentence(sentences, span, description)
        clipped_span = span[: sentence.get_span(doc).end - span.start]
        start, end = sentence.get_word_range(clipped_span, description)
        matches = (
            index for index in range(start, end) if lexicon.find_senses(sentence.words, index)
        )
        predicate_offsets.add(sentence.starts[next(matches, start)])
    for sentence in sentences:
        sentence.given_predicates = [
            index for index, offset in enumerate(sentence.starts) if offset in predicate_offsets
        ]


def covers_all_words(doc: Doc, text: str, char_ranges: Iterable[tuple[int, int]]) -> bool:
    """Return whether the sorted `char_ranges` contain every word of `doc`, whose text is `text`."""
    offsets = [0, *chain.from_iterable(char_ranges), len(text)]
    gaps = (text[start:end] for start, end in zip(offsets[::2], offsets[1::2], strict=True))
    if not any(gap.strip() and normalize_characters(gap) for gap in gaps):
        return True
    words = extract_words(text, *user_data.get_token_offsets(doc))
    return all(bisect_right(offsets, word.start) % 2 == 0 for word in words)


def _locate_sentence(doc: Doc, char_offset: int, record: Record) -> Span | None:
    """Return the tokens of the sentence `record` at `char_offset`, or None if it is stale."""
    end_char = char_offset + get_char_length(record)
    return user_data.locate_span(doc, "", char_offset, end_char, record["check"])


def _expand_to_list(span: Span, char_offset: int, list_part: ListPart | None) -> Span:
    """Return the sentence `span` or, if it has a `list_part`, its list clipped to the Doc."""
    if list_part is None:
        return span
    return get_covering_span(
        span.doc, char_offset + list_part.list_start, char_offset + list_part.list_end
    )


def get_covering_span(doc: Doc, start_char: int, end_char: int) -> Span:
    """Return the tokens of `doc` that overlap the range [`start_char`, `end_char`)."""
    span = doc.char_span(
        max(start_char, 0), min(end_char, doc[:].end_char), alignment_mode="expand"
    )
    return doc[:0] if span is None else span


def get_sentence_spans(doc: Doc) -> list[Span]:
    """Return `doc.sents` if they are set, or else the stored or newly segmented sentences.

    A list and the stem that its items complete are one sentence.
    """
    if len(doc) and doc.has_annotation(SENT_START, require_complete=True):
        return [span for span in doc.sents if not all(map(is_whitespace, span))]
    text = doc.text
    locations = [
        (span, char_offset, get_list_part(record))
        for char_offset, record in user_data.iter_records(doc, SENTENCE_PREFIX)
        if (span := _locate_sentence(doc, char_offset, record))
    ]
    if not covers_all_words(
        doc, text, [(span.start_char, span.end_char) for span, *_ in locations]
    ):
        locations = [
            (
                sentence.get_span(doc),
                sentence.start_char,
                sentence.list_context[1] if sentence.list_context else None,
            )
            for sentence in segment_sentences(doc, text)
        ]
    spans: list[Span] = []
    for sentence_span, char_offset, list_part in locations:
        if not (list_part and spans and sentence_span.start < spans[-1].end):
            spans.append(_expand_to_list(sentence_span, char_offset, list_part))
    return spans


def get_token_sentence(token: Token) -> Span:
    """Return the sentence that contains `token`, even if the Doc has no sentence boundaries."""
    doc, end_char = token.doc, token.idx + len(token)
    records = user_data.iter_records_between(
        doc, SENTENCE_PREFIX, end_char - _RECORD_SEARCH_CHARS, end_char
    )
    for char_offset, record in reversed(list(records)):
        if (span := _locate_sentence(doc, char_offset, record)) is not None:
            span = _expand_to_list(span, char_offset, get_list_part(record))
            if token.i < span.end:
                return span
            break
    return _find_unrecorded_sentence(token)


def _find_unrecorded_sentence(token: Token) -> Span:
    """Return the sentence of a `token` that no nearby record covers.

    A long Doc's sentences stay cached while its length, its record count and the boundaries near
    `token` are unchanged, so that calling this for every token takes linear time in total.
    """
    doc = token.doc

    def find_span(token_ranges: _TokenRanges) -> Span:
        index = bisect_right(token_ranges, token.i, key=lambda token_range: token_range[1])
        return doc[slice(*token_ranges[index])] if index < len(token_ranges) else doc[token.i :]

    cache_key = len(doc), len(doc.user_data)
    if (cache_entry := _sentence_cache.get(doc)) and cache_entry[0] == cache_key:
        span, flags = find_span(cache_entry[1]), cache_entry[2]
        if all(other.is_sent_start == flags[other.i] for other in doc[span.start : span.end + 1]):
            return span
    token_ranges = [(span.start, span.end) for span in get_sentence_spans(doc)]
    if len(doc) > _MAX_UNCACHED_TOKEN_COUNT:
        _sentence_cache[doc] = cache_key, token_ranges, [other.is_sent_start for other in doc]
    return find_span(token_ranges)


def get_overlapping_sentences(span: Span) -> list[Span]:
    """Return the sentences that contain a word of `span`."""
    sentences: list[Span] = []
    for token in span:
        if normalize_characters(token.text) and not (sentences and token.i < sentences[-1].end):
            sentences.append(get_token_sentence(token))
    return [sentence for sentence in sentences if sentence.start < span.end]
