"""Store records in `Doc.user_data` so that they survive spaCy's operations on a Doc.

A record is plain data under a key that has the form of a Token extension's key, so spaCy moves it
with the character at which its first word starts. Its offsets are relative to that character, and
each range of text that it refers to has a checksum. Records use tuples rather than lists, because
the garbage collector soon stops tracking tuples.

`Span.as_doc` copies records that lie outside the span. They are deleted when the new Doc is first
read, but before that `Doc.from_docs` can place these stale records over other text. The checksums
distinguish them from valid records, and a checksum in each key's name prevents them from
overwriting valid records.
"""

import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc, Span, Token

from spacy_srl.core.errors import FormatError, SrlError

FORMAT_VERSION = 3
FRAME_PREFIX = "srl_frame:"
SENTENCE_PREFIX = "srl_sentence:"
CANDIDATES_PREFIX = "srl_candidates:"
NO_FRAMES_PREFIX = "srl_no_frames:"
"""Distinguishes a labeled Doc that has no frames from a Doc that was never labeled."""

type Record = Mapping[str, Any]
type _KeyIndex = list[tuple[int, str]]
"""The character offset and key name of each record with one prefix, in sorted order."""

_MAX_UNCACHED_KEY_COUNT = 64
_key_index_cache: WeakKeyDictionary[
    Doc, tuple[tuple[int, int], dict[str, _KeyIndex], dict[Hashable, Any]]
]
_key_index_cache = WeakKeyDictionary()
"""The key indices of long Docs, so that reading every sentence in turn takes linear time."""


def compute_checksum(text: str) -> int:
    """Return the CRC-32 of the UTF-8 encoding of `text`."""
    return zlib.crc32(text.encode())


def _get_user_data(doc: Doc) -> dict[Any, Any]:
    """Return `doc.user_data`. spaCy types its keys as `str`, although extensions use tuples."""
    return doc.user_data


def _build_key_indices(doc: Doc) -> dict[str, _KeyIndex]:
    """Return the sorted keys of the records in `doc` for each prefix.

    Records that lie outside the text are deleted. They describe the rest of the Doc from which
    `Span.as_doc` made this one, and spaCy has no hook that could prevent their copying.
    """
    user_data = _get_user_data(doc)
    end_char = max(get_char_range(doc)[1], 1)
    key_indices: dict[str, _KeyIndex] = defaultdict(list)
    was_labeled = False
    for key in [key for key in user_data if type(key) is tuple and len(key) == 4]:
        _, name, char_offset, _ = key
        prefix = str(name)[: str(name).find(":") + 1]
        if prefix.startswith("srl_"):
            if 0 <= char_offset < end_char:
                key_indices[prefix].append((char_offset, name))
            else:
                was_labeled |= prefix in (FRAME_PREFIX, NO_FRAMES_PREFIX)
                user_data.pop(key, None)
    if was_labeled and not (key_indices[FRAME_PREFIX] or key_indices[NO_FRAMES_PREFIX]):
        key_indices[NO_FRAMES_PREFIX].append((0, put_record(doc, NO_FRAMES_PREFIX, 0, 0, {})))
    return {prefix: sorted(keys) for prefix, keys in key_indices.items()}


def _get_key_index(doc: Doc, prefix: str) -> _KeyIndex:
    """Return the sorted keys of the records in `doc` whose names start with `prefix`."""
    user_data = _get_user_data(doc)
    if not user_data:
        return []
    cache_entry = _key_index_cache.get(doc)
    if cache_entry and cache_entry[0] == (id(user_data), len(user_data)):
        return cache_entry[1].get(prefix, [])
    key_indices = _build_key_indices(doc)
    if len(user_data) > _MAX_UNCACHED_KEY_COUNT:
        _key_index_cache[doc] = (id(user_data), len(user_data)), key_indices, {}
    return key_indices.get(prefix, [])


def get_derived_cache(doc: Doc) -> dict[Hashable, Any]:
    """Return a cache for data derived from the records of `doc`, which lasts until they change.

    Its values must not refer to `doc`. A short Doc's cache is not kept at all.
    """
    _get_key_index(doc, FRAME_PREFIX)
    cache_entry = _key_index_cache.get(doc)
    return cache_entry[2] if cache_entry and len(doc.user_data) > _MAX_UNCACHED_KEY_COUNT else {}


def put_record(
    doc: Doc, prefix: str, char_offset: int, checksum: int, record: dict[str, Any]
) -> str:
    """Store `record` at `char_offset`, and return the name in its key.

    `checksum` identifies the text that the record describes.
    """
    name, record["version"] = f"{prefix}{checksum:x}", FORMAT_VERSION
    _get_user_data(doc)["._.", name, char_offset, None] = record
    return name


def clear_records(doc: Doc, *prefixes: str, except_offsets: Collection[int] = ()) -> None:
    """Delete the records with any of `prefixes`, except those at `except_offsets`."""
    if doc.user_data:
        keys = [key for prefix in prefixes for key in _get_key_index(doc, prefix)]
        for char_offset, name in keys:
            if char_offset not in except_offsets:
                del _get_user_data(doc)["._.", name, char_offset, None]
        _key_index_cache.pop(doc, None)


def delete_records(doc: Doc, prefix: str, char_ranges: Iterable[tuple[int, int]]) -> None:
    """Delete the records with `prefix` whose offsets lie in any of `char_ranges`."""
    keys, user_data = _get_key_index(doc, prefix), _get_user_data(doc)
    for start_char, end_char in char_ranges:
        start, end = bisect_left(keys, (start_char,)), bisect_left(keys, (end_char,))
        for char_offset, name in keys[start:end]:
            user_data.pop(("._.", name, char_offset, None), None)
    _key_index_cache.pop(doc, None)


def has_records(doc: Doc, prefix: str) -> bool:
    """Return whether `doc` has a record with `prefix`."""
    return bool(_get_key_index(doc, prefix))


def iter_records_between(
    doc: Doc, prefix: str, start_char: int, end_char: int
) -> Iterator[tuple[int, Record]]:
    """Yield the offset and record of each key with `prefix` in [`start_char`, `end_char`)."""
    keys, user_data = _get_key_index(doc, prefix), _get_user_data(doc)
    start, end = bisect_left(keys, (start_char,)), bisect_left(keys, (end_char,))
    for char_offset, name in keys[start:end]:
        record = user_data["._.", name, char_offset, None]
        yield char_offset, migrate_record(prefix, record)


def migrate_record(prefix: str, record: Record) -> Record:
    """Return `record` in the current format. Raise `FormatError` for an unknown version.

    Version 3 only appends fields to `ListPart`, whose defaults describe a version 2 record.
    """
    if record.get("version") in (FORMAT_VERSION, 2):
        return record
    if record.get("version") != 1:
        raise FormatError(
            f"This Doc's roles are stored in format version {record.get('version')}, and "
            f"this spacy-srl reads versions up to {FORMAT_VERSION}. Upgrade spacy-srl."
        )
    if prefix == SENTENCE_PREFIX:
        return {**record, "shallow": not (record["supplied"] or record["charted_by"])}
    return {**record, "happened": None if prefix == FRAME_PREFIX else (), "has_agent": None}


def get_char_range(doclike: Doc | Span) -> tuple[int, int]:
    """Return the character range of `doclike`, which is empty if it has no tokens."""
    span = doclike[:]
    return span.start_char, span.end_char if len(span) else 0


def iter_records(doclike: Doc | Span, prefix: str) -> Iterator[tuple[int, Record]]:
    """Yield the offset and record of each key with `prefix` in `doclike`, in text order."""
    return iter_records_between(doclike.doc, prefix, *get_char_range(doclike))


def locate_span(doc: Doc, text: str, start_char: int, end_char: int, checksum: int) -> Span | None:
    """Return the tokens that cover a character range, or None if its text lacks `checksum`.

    `text` is `doc.text`, which makes the check faster, or "" if the caller has not computed it.
    """
    span = doc.char_span(start_char, end_char, alignment_mode="expand") if start_char >= 0 else None
    if span is None:
        return None
    text, text_offset = (text, 0) if text else (span.text, span.start_char)
    range_text = text[start_char - text_offset : end_char - text_offset]
    # `compute_checksum` is inlined, because this runs for every argument.
    return span if zlib.crc32(range_text.encode()) == checksum else None


def is_whitespace(token: Token) -> bool:
    """Return whether `token` is whitespace. `Token.is_space` is False with an empty `Vocab()`."""
    return token.text.isspace()


def validate_span(doc: Doc, span: Span, description: str) -> Span:
    """Return `span` without leading and trailing whitespace tokens.

    Raise `SrlError`, starting with `description`, if `span` is not in `doc` or has no words.
    """
    if span.doc is not doc:
        raise SrlError(f"{description} ({span.text!r}) belongs to another Doc.")
    token_indices = [token.i for token in span if not is_whitespace(token)]
    if not token_indices:
        raise SrlError(f"{description} has no words.")
    return doc[token_indices[0] : token_indices[-1] + 1]


def get_token_offsets(doc: Doc) -> tuple[list[int], list[int]]:
    """Return the start and end character offsets of the tokens in `doc`."""
    starts, lengths = doc.to_array([IDX, LENGTH]).T
    return starts.tolist(), (starts + lengths).tolist()
