"""Joining of the paragraphs of a plain text file, so that coreference can cross them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy_srl.readers.records import Record

PARAGRAPHS_KEY = "paragraphs"
"""The only key in the annotations of joined paragraphs: the length and annotations of each."""
_MAX_JOINED_LENGTH = 100_000
"""The limit in characters, which lets a job stream a large file and divide it among workers."""
_MAX_SEPARATOR_LENGTH = 1000


def _is_joinable(record: Record) -> bool:
    """Return whether `record` is a valid paragraph in which coreference is not yet resolved."""
    is_text = isinstance(record.text, str)
    return is_text and record.is_paragraph and not record.error and not record.has_clusters


def _build_separator(previous: Record, record: Record) -> str | None:
    """Return the blank lines between two paragraphs, or None if they cannot be joined.

    The result has the length and the number of line breaks of the original, so that offsets and
    line numbers remain correct.
    """
    if not (_is_joinable(previous) and _is_joinable(record)):
        return None
    position = {name: record.fields[name] for name in ("line", "offset")}
    if previous.fields | position != record.fields or previous.is_labeled != record.is_labeled:
        return None
    text = previous.plain_text
    length: int = position["offset"] - previous.fields["offset"] - len(text)
    newline_count: int = position["line"] - previous.fields["line"] - text.count("\n")
    if not 2 <= newline_count <= length <= _MAX_SEPARATOR_LENGTH:
        return None
    return "\n" + " " * (length - newline_count) + "\n" * (newline_count - 1)


def _build_joined_record(records: list[Record], separators: list[str]) -> Record:
    """Return one record for `records`, each of which is followed by its item of `separators`."""
    if len(records) == 1:
        return records[0]
    texts = [r.plain_text + separator for r, separator in zip(records, separators, strict=True)]
    paragraphs = [(len(text), r.annotations) for text, r in zip(texts, records, strict=True)]
    annotations = {PARAGRAPHS_KEY: paragraphs} if records[0].is_labeled else None
    return replace(records[0], text="".join(texts), annotations=annotations)


def join_paragraphs(records: Iterable[Record]) -> Iterator[Record]:
    """Yield `records`, with consecutive paragraphs of one file joined into one record."""
    paragraphs: list[Record] = []
    separators: list[str] = []
    for record in records:
        if paragraphs:
            separator = _build_separator(paragraphs[-1], record)
            if separator and (
                record.fields["offset"] + len(record.text) - paragraphs[0].fields["offset"]
                <= _MAX_JOINED_LENGTH
            ):
                separators.append(separator)
            else:
                yield _build_joined_record(paragraphs, [*separators, ""])
                paragraphs, separators = [], []
        paragraphs.append(record)
    if paragraphs:
        yield _build_joined_record(paragraphs, [*separators, ""])
