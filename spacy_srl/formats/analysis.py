"""The `analysis` of a JSON record: the stored data that events need and that `frames` omits.

Events are derived from each sentence's parse, and from frames over the model's words. `frames` has
neither the parses, nor the hidden noun of a light verb, nor the parts of a frame that lie inside a
token, such as the negation in *WASN'T*.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from spacy.tokens import Doc, Span

from spacy_srl.annotations.frame_serialization import read_frames
from spacy_srl.annotations.frames import Frame
from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.storage import user_data
from spacy_srl.storage.frames import FrameRecord, decode_frame_record, restore_frame_record
from spacy_srl.storage.lists import matches_sentence
from spacy_srl.storage.sentence_alignment import get_covering_span
from spacy_srl.storage.trees import restore_sentence_record
from spacy_srl.storage.user_data import FRAME_PREFIX, SENTENCE_PREFIX, Record


def _convert_tuples(value: Any) -> Any:
    """Return a copy of the record field `value` in which each tuple is a list, as in JSON."""
    if type(value) not in (tuple, list):
        return value
    return [_convert_tuples(item) if type(item) in (tuple, list) else item for item in value]


def _compute_frames_checksum(frames: Iterable[Frame], origin: int) -> int:
    """Return a checksum of the rolesets and arguments of `frames`, with offsets from `origin`."""
    parts: list[object] = []
    for frame in frames:
        parts += frame.roleset, frame.kind, frame.predicate.idx - origin
        for argument in frame.arguments:
            span = argument.span
            parts += argument.role, span.start_char - origin, span.end_char - origin
    return user_data.compute_checksum(repr(parts))


def _is_token_aligned(record: FrameRecord, end_by_start: Mapping[int, int], ends: set[int]) -> bool:
    """Return whether the entry of `record` in `frames` restores all of it.

    `end_by_start` maps the start offset of each token to its end offset, and `ends` has its values.
    """
    offset = record.char_offset
    return (
        not record.is_hidden
        and record.has_agent in (None, load_default_lexicon().has_agent(record.roleset))
        and all(end_by_start.get(offset + start) == offset + end for start, end, _ in record.words)
        and all(
            offset + start in end_by_start and offset + end in ends
            for start, end, *_ in record.arguments
        )
    )


def _find_unaligned_records(doclike: Doc | Span, span: Span) -> list[tuple[int, Record]]:
    """Return the frame records of `doclike` that `frames` cannot restore. `span` contains them."""
    end_by_start = {token.idx: token.idx + len(token) for token in span}
    ends = set(end_by_start.values())
    records = list(user_data.iter_records(doclike, FRAME_PREFIX))
    offsets = {
        char_offset
        for char_offset, record in records
        if not _is_token_aligned(decode_frame_record(char_offset, record), end_by_start, ends)
    }
    return [(char_offset, record) for char_offset, record in records if char_offset in offsets]


def serialize_analysis(doclike: Doc | Span, context: Span | None = None) -> dict[str, Any]:
    """Return the analysis of `doclike` as JSON data.

    `context` is the whole sentences around a span. Offsets count from its start.
    """
    span = doclike[:] if context is None else context
    text, origin = doclike.text if context is None else context.text, span.start_char

    def encode_record(char_offset: int, record: Record) -> dict[str, Any]:
        fields = {key: _convert_tuples(value) for key, value in record.items()}
        return {**fields, "start": char_offset - origin, "version": user_data.FORMAT_VERSION}

    analysis: dict[str, Any] = {
        "sentences": [
            encode_record(char_offset, record)
            for char_offset, record in user_data.iter_records(span, SENTENCE_PREFIX)
            if matches_sentence(text, char_offset - origin, record)
        ]
    }
    if frame_records := [
        encode_record(char_offset, record)
        for char_offset, record in _find_unaligned_records(doclike, span)
        if decode_frame_record(char_offset, record).matches_text(text, origin)
    ]:
        analysis["frames"] = frame_records
        analysis["frames_checksum"] = _compute_frames_checksum(read_frames(doclike), origin)
    return analysis


def restore_analysis(doc: Doc, text: str, analysis: Mapping[str, Any]) -> None:
    """Store `analysis` in `doc`, which has the record's `text` and `frames`.

    Edits take precedence: a parse is ignored if its sentence was edited, and the frames of
    `analysis` are ignored if the record's `frames` were edited.
    """
    for record in analysis["sentences"]:
        restore_sentence_record(doc, text, record["start"], record)
    records = analysis.get("frames")
    if records and analysis["frames_checksum"] == _compute_frames_checksum(read_frames(doc), 0):
        spans = [get_covering_span(doc, record["start"], record["start"] + 1) for record in records]
        user_data.delete_records(doc, FRAME_PREFIX, map(user_data.get_char_range, spans))
        for record in records:
            restore_frame_record(doc, record["start"], record)
