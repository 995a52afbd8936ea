"""Input records: a text with its other columns and its location, or else an error."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc

from spacy_srl.core.errors import FormatError
from spacy_srl.formats.json_text import replace_surrogates
from spacy_srl.storage.clusters import has_clusters
from spacy_srl.storage.frames import is_labeled

MAX_TEXT_LENGTH = 1_000_000
"""The maximum number of characters in the text of a record."""
FRAME_KEYS = frozenset({"predicate", "roleset", "arguments"})
"""The keys that every stored frame has."""
ENCODING_ERROR = "the text cannot be decoded; pass the file's encoding, such as --encoding cp1252"
# Undecodable bytes are read as surrogates. In UTF-16 decoded as UTF-8, every other byte is zero.
_DECODING_ARTIFACT = re.compile("[\ud800-\udfff]|(?:\0[^\0]){4}")


@dataclass(slots=True)
class Record:
    """One unit of input. If `error` is not empty, the record is reported and not labeled."""

    location: str
    """The file name with a line number or a row number."""
    text: str | Doc = ""
    fields: dict[str, Any] = field(default_factory=dict)
    """The id and the other columns."""
    error: str = ""
    annotations: dict[str, Any] | None = None
    """The output of an earlier job for `text`: a record of `to_json` without its text."""

    @property
    def is_paragraph(self) -> bool:
        """Whether `text` is from a plain text file, where it starts at `line` and `offset`."""
        fields = self.fields
        return "file" in fields and type(fields.get("line")) is type(fields.get("offset")) is int

    @property
    def is_labeled(self) -> bool:
        """Whether the record has stored frames."""
        if isinstance(self.text, Doc):
            return is_labeled(self.text)
        return self.annotations is not None

    @property
    def has_clusters(self) -> bool:
        """Whether the record has stored coreference clusters."""
        if isinstance(self.text, Doc):
            return has_clusters(self.text)
        return (self.annotations or {}).get("clusters") is not None

    @property
    def plain_text(self) -> str:
        """`text` as a string, even if it is a Doc."""
        return self.text.text if isinstance(self.text, Doc) else self.text

    @property
    def error_message(self) -> str:
        """`error`, prefixed with `location`."""
        return f"{self.location}: {self.error}" if self.location else self.error


def matches_column_name(name: object, requested_name: str) -> bool:
    """Return whether `name` equals `requested_name`, ignoring case and spacing."""
    return str(name).lower().split() == requested_name.lower().split()


def find_column(names: Iterable[object], requested_name: str) -> str:
    """Return the item of `names` that equals `requested_name`, or else matches it.

    Raise `FormatError` unless there is exactly one.
    """
    column_names = [str(name) for name in names]
    matches = [name for name in column_names if name == requested_name] or [
        name for name in column_names if matches_column_name(name, requested_name)
    ]
    if len(matches) == 1:
        return matches[0]
    problem = "more than one column" if matches else "no column"
    available_names = ", ".join(repr(name[:40]) for name in column_names[:20]) or "none"
    raise FormatError(
        f"{problem} named {requested_name!r} among {available_names}; see --text-column"
    )


def select_text_column(
    names: Collection[str], requested_name: str, annotated_name: str | None
) -> str:
    """Return the item of `names` that matches `requested_name`.

    If none does, return `annotated_name`, the column that an earlier job labeled.
    """
    if annotated_name in names and not any(matches_column_name(n, requested_name) for n in names):
        return str(annotated_name)
    return find_column(names, requested_name)


def deduplicate_names(names: Sequence[str]) -> list[str]:
    """Return `names`, with the column number appended to each empty or repeated name."""
    unique_names: dict[str, None] = {}
    reserved_names = set(names)
    for column_number, name in enumerate(names, 1):
        candidate = name
        while (
            not candidate
            or candidate in unique_names
            or (candidate != name and candidate in reserved_names)
        ):
            candidate = f"{candidate or 'column'}_{column_number}"
        unique_names[candidate] = None
    return list(unique_names)


def build_text_record(location: str, text: object, fields: dict[str, Any]) -> Record:
    """Return a record, with an error if `text` cannot be labeled. None and NaN are empty texts."""
    if isinstance(text, bytes):
        text = text.decode(errors="surrogateescape")
    if text is None or text != text:
        text = ""
    if not isinstance(text, str):
        error = f"the text column holds {type(text).__name__}, not text"
        return Record(location, "", fields, error)
    if len(text) > MAX_TEXT_LENGTH:
        error = f"the text has {len(text):,} characters, and the limit is {MAX_TEXT_LENGTH:,}"
        return Record(location, "", replace_surrogates(fields), error)
    if _DECODING_ARTIFACT.search(text + json.dumps(fields, ensure_ascii=False, default=str)):
        return Record(
            location, replace_surrogates(text), replace_surrogates(fields), ENCODING_ERROR
        )
    return Record(location, text, fields)


def build_row_record(location: str, row: dict[str, Any], text_column: str) -> Record:
    """Remove `text_column` from `row`, and return a record whose fields are the rest of `row`."""
    try:
        text = row.pop(find_column(row, text_column))
    except FormatError as error:
        return Record(location, "", replace_surrogates(row), str(error))
    return build_text_record(location, text, row)
