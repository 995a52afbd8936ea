"""Encode and decode frame records. No other module depends on their keys.

A labeled Doc has one record for each predicate, or one marker record if it has no predicates.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap

from spacy.tokens import Doc

from spacy_srl.core.errors import SrlError
from spacy_srl.core.propositions import Proposition
from spacy_srl.storage import user_data
from spacy_srl.storage.sentence_alignment import covers_all_words
from spacy_srl.storage.user_data import (
    FRAME_PREFIX,
    NO_FRAMES_PREFIX,
    SENTENCE_PREFIX,
    Record,
    compute_checksum,
)

type Locator[Location] = Callable[[int, int, int], Location | None]
"""Maps a start offset in the Doc's text, an end offset and a checksum to tokens or words. Returns
None if the text in that range does not have the checksum."""


@dataclass(slots=True, eq=False)
class FrameRecord:
    """A decoded frame record. The offsets in `words` and `arguments` count from `char_offset`."""

    char_offset: int
    """The offset in the Doc's text at which the predicate starts."""
    words: Sequence[tuple[int, int, int]]
    """The start, end and checksum of the predicate, and then of each particle."""
    arguments: Sequence[tuple[int, int, int, str, float, str]]
    """The start, end, checksum, role, score and role name of each argument, in text order."""
    roleset: str
    kind: str
    score: float
    happened: float | None
    has_agent: bool | None
    is_hidden: bool = False

    @property
    def may_be_event(self) -> bool:
        """Whether the frame is a verb's or has arguments. The event rules ignore any other."""
        return self.kind == "verb" or bool(self.arguments)

    def matches_text(self, text: str, text_offset: int) -> bool:
        """Return whether the predicate is in `text`, which starts at `text_offset` in the Doc."""
        _, length, checksum = self.words[0]
        start = self.char_offset - text_offset
        return compute_checksum(text[start : start + length]) == checksum

    def get_char_range(self) -> tuple[int, int]:
        """Return the range of the Doc's text that contains the predicate and its arguments."""
        words, arguments = self.words, self.arguments or self.words
        return (
            self.char_offset + min(0, words[-1][0], arguments[0][0]),
            self.char_offset + max(words[-1][1], arguments[-1][1]),
        )

    def has_argument_outside(self, text_length: int) -> bool:
        """Return whether an argument extends beyond a Doc of `text_length` characters."""
        return any(
            self.char_offset + start < 0 or self.char_offset + end > text_length
            for start, end, *_ in self.arguments
        )

    def locate_words[Location](self, locate: Locator[Location]) -> list[Location | None]:
        """Return the result of `locate` for the predicate and for each particle."""
        offset = self.char_offset
        return [
            locate(offset + start, offset + end, checksum) for start, end, checksum in self.words
        ]

    def locate_arguments[Location](
        self, locate: Locator[Location]
    ) -> list[tuple[Location, int, str, float, str]]:
        """Decode the arguments that `locate` finds in the text, and omit the others.

        Return the location, character length, role, score and role name of each.
        """
        offset = self.char_offset
        return [
            (location, end - start, role, score, name)
            for start, end, checksum, role, score, name in self.arguments
            if (location := locate(offset + start, offset + end, checksum)) is not None
        ]


def decode_frame_record(char_offset: int, record: Record) -> FrameRecord:
    """Decode the frame `record` that is stored at `char_offset`."""
    return FrameRecord(
        char_offset,
        record["words"],
        record["arguments"],
        record["roleset"],
        record["kind"],
        record["score"],
        record["happened"],
        record["has_agent"],
        "hidden" in record,
    )


def iter_frame_records(doc: Doc, start_char: int, end_char: int) -> Iterator[FrameRecord]:
    """Yield the frame records whose predicates start in [`start_char`, `end_char`), in order."""
    records = user_data.iter_records_between(doc, FRAME_PREFIX, start_char, end_char)
    return starmap(decode_frame_record, records)


def _put_frame_record(doc: Doc, frame: FrameRecord) -> None:
    """Encode `frame` and store it in `doc`."""
    record = {
        "words": tuple(frame.words),
        "roleset": frame.roleset,
        "kind": frame.kind,
        "score": frame.score,
        "happened": frame.happened,
        "has_agent": frame.has_agent,
        "arguments": tuple(frame.arguments),
    }
    if frame.is_hidden:
        record["hidden"] = True
    checksum = sum([word[0] + word[2] for word in frame.words])
    checksum += sum([argument[0] + argument[2] for argument in frame.arguments])
    user_data.put_record(doc, FRAME_PREFIX, frame.char_offset, checksum, record)


def restore_frame_record(doc: Doc, char_offset: int, record: Record) -> None:
    """Store a frame `record` that was read from JSON at `char_offset`.

    Raise `TypeError` or `ValueError` if it is malformed.
    """
    frame = decode_frame_record(char_offset, user_data.migrate_record(FRAME_PREFIX, record))
    frame.words = [(int(start), int(end), int(checksum)) for start, end, checksum in frame.words]
    frame.arguments = [
        (int(start), int(end), int(checksum), str(role), float(score), str(name))
        for start, end, checksum, role, score, name in frame.arguments
    ]
    if not frame.words:
        raise ValueError(f"the frame at {char_offset} in `analysis` has no predicate")
    _put_frame_record(doc, frame)


def encode_proposition(
    text: str,
    offsets: tuple[Sequence[int], Sequence[int]],
    proposition: Proposition,
    role_names: Sequence[str],
    has_agent: bool | None,
) -> FrameRecord:
    """Return the record of `proposition`, whose words start and end at `offsets` in `text`.

    `role_names` has one name for each argument.
    """
    starts, ends = offsets
    char_offset = starts[proposition.predicate_index]
    words = [
        (
            starts[index] - char_offset,
            ends[index] - char_offset,
            compute_checksum(text[starts[index] : ends[index]]),
        )
        for index in (proposition.predicate_index, *proposition.particles)
    ]
    arguments: list[tuple[int, int, int, str, float, str]] = []
    for (start, end, role, score), name in zip(proposition.arguments, role_names, strict=True):
        start_char, end_char = starts[start], ends[end - 1]
        checksum = compute_checksum(text[start_char:end_char])
        arguments.append(
            (start_char - char_offset, end_char - char_offset, checksum, role, score, name)
        )
    roleset, kind, score = proposition.roleset, proposition.kind, proposition.score
    return FrameRecord(
        char_offset, words, arguments, roleset, kind, score, proposition.happened, has_agent
    )


def write_proposition(
    doc: Doc,
    text: str,
    offsets: tuple[Sequence[int], Sequence[int]],
    proposition: Proposition,
    role_names: Sequence[str],
    has_agent: bool | None,
    is_hidden: bool = False,
) -> None:
    """Store the result of `encode_proposition` in `doc`, whose text is `text`.

    `is_hidden` marks a frame that only events use: the noun of a light verb construction, when the
    `predicates` option excludes nouns.
    """
    frame = encode_proposition(text, offsets, proposition, role_names, has_agent)
    frame.is_hidden = is_hidden
    _put_frame_record(doc, frame)


def mark_no_frames(doc: Doc) -> None:
    """Record that `doc` was labeled and has no frames."""
    user_data.put_record(doc, NO_FRAMES_PREFIX, 0, 0, {})


def is_labeled(doc: Doc) -> bool:
    """Return whether `doc` was labeled. A Doc without words counts as labeled.

    Format version 1 has no marker record, so a tree of that version counts as the marker.
    """
    return (
        user_data.has_records(doc, FRAME_PREFIX)
        or user_data.has_records(doc, NO_FRAMES_PREFIX)
        or any(record["version"] == 1 for _, record in user_data.iter_records(doc, SENTENCE_PREFIX))
        or covers_all_words(doc, doc.text, ())
    )


def validate_labeled(doc: Doc) -> None:
    """Raise `SrlError` if `doc` was not labeled."""
    if not is_labeled(doc):
        raise SrlError(
            "This Doc was never labelled, or has lost its frames. Run it through a pipeline that "
            'has `srl` (or `srl_inference`): nlp.add_pipe("srl"). To keep the frames, save with '
            "DocBin(store_user_data=True), and copy with span.as_doc(copy_user_data=True)."
        )
