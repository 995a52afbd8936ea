"""Annotated corpora on disk: brackets, CoNLL, JSON or `.spacy`, as one file or a directory."""

import json
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_srl.annotations.doc_conversion import convert_doc_to_sentences
from spacy_srl.core.errors import FormatError, SrlError
from spacy_srl.core.files import (
    list_files,
    open_bytes,
    open_text_stream,
    strip_compression_suffix,
    write_atomically,
)
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.evaluation.alignment import PARTIAL_KEY
from spacy_srl.formats.brackets import has_brackets, read_bracket_docs, to_brackets
from spacy_srl.formats.conll import read_conll_docs, to_conll
from spacy_srl.formats.conll_columns import read_conll
from spacy_srl.formats.fields import format_heading, get_record_name, merge_fields
from spacy_srl.formats.json import RECORD_KEYS, from_json, get_record_keys, to_json
from spacy_srl.formats.json_text import format_json_line, iter_json_values
from spacy_srl.preprocessing.tokenization import get_blank_english
from spacy_srl.storage.frames import is_labeled, mark_no_frames

FIELDS_KEY = "srl_fields"
"""The `Doc.user_data` key of a record's id and other columns, stored as a dict or as JSON text."""
# These have no dot, so that they also match suffixes such as `.gold_conll`.
_CONLL_SUFFIXES = ("conll", "props")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_BRACKET_SUFFIXES = (".brackets", ".txt")
_CORPUS_SUFFIXES = (*_CONLL_SUFFIXES, ".spacy", *_JSON_SUFFIXES, ".brackets")
_DETECTION_LINE_COUNT = 200
_NON_GOLD_SUFFIX = re.compile(r"(?<=[._])(auto|gold_parse)_conll")


class Document(NamedTuple):
    """An annotated Doc, with its id and other columns in `fields`."""

    doc: Doc
    fields: dict[str, Any]


def _normalize_file_name(path: Path) -> str:
    """Return the name of `path` in lowercase and without a compression suffix."""
    return strip_compression_suffix(path).name.lower()


def _is_corpus_file(path: Path) -> bool:
    """Return whether `path` has a corpus suffix, or is a `.txt` file in the bracket format."""
    name = _normalize_file_name(path)
    return name.endswith(_CORPUS_SUFFIXES) or (name.endswith(".txt") and _is_bracket_file(path))


def _iter_decoded_lines(path: Path, errors: str) -> Generator[str]:
    """Yield the lines of `path`, without a leading byte order mark."""
    with open_bytes(path) as file, open_text_stream(file, None, errors) as lines:
        if first_line := lines.readline().removeprefix("\ufeff"):
            yield first_line
        yield from lines


def _is_bracket_file(path: Path) -> bool:
    """Return whether the first lines of `path` contain a frame in brackets.

    Decoding errors are ignored, because the file may be unrelated to the corpus.
    """
    with closing(_iter_decoded_lines(path, "replace")) as lines:
        return has_brackets(islice(lines, _DETECTION_LINE_COUNT))


def _find_corpus_files(path: Path) -> list[Path]:
    """Return `path` if it is a file, or else the corpus files under it.

    If OntoNotes has several versions of a document, only the gold version is returned.
    """
    if not path.exists():
        raise SrlError(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    files = list(filter(_is_corpus_file, list_files(path).files))
    if not files:
        raise SrlError(
            f"Directory {path} has no files whose names end in {', '.join(_CORPUS_SUFFIXES)}, and "
            "no .txt file in the bracket format."
        )
    gold_files = {
        file: file.with_name(_NON_GOLD_SUFFIX.sub("gold_conll", file.name)) for file in files
    }
    return [
        file
        for file, gold_file in gold_files.items()
        if gold_file == file or gold_file not in gold_files
    ]


def read_docbin(content: bytes, vocab: Vocab) -> Iterator[Document]:
    """Yield the documents in `content`, which is a serialized `DocBin`."""
    try:
        docbin = DocBin(store_user_data=True).from_bytes(content)
    except ValueError as error:
        raise FormatError("not a .spacy file") from error
    for doc in docbin.get_docs(vocab):
        fields = doc.user_data.get(FIELDS_KEY, {})
        yield Document(doc, json.loads(fields) if isinstance(fields, str) else dict(fields))


def _read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of `path`. Raise `FormatError` if decoding or decompression fails."""
    try:
        yield from _iter_decoded_lines(path, "strict")
    except UnicodeError as error:
        raise FormatError(f"{path} is not UTF-8 ({error}). Save it as UTF-8.") from None
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from None


def _read_json_documents(path: Path, vocab: Vocab) -> Iterator[Document]:
    """Yield the documents in the JSON or JSON Lines file `path`."""
    for location, record in iter_json_values(_read_lines(path)):
        try:
            if isinstance(record, FormatError):
                raise record
            doc = from_json(record, vocab)
        except SrlError as error:
            raise FormatError(f"{path}:{location}: {error}") from None
        if record.pop(PARTIAL_KEY, False):
            doc.user_data[PARTIAL_KEY] = True
        record_keys = get_record_keys(record)
        yield Document(doc, {key: value for key, value in record.items() if key not in record_keys})


def _detect_text_format(path: Path) -> tuple[Iterator[str], bool]:
    """Return all lines of `path`, and True for the bracket format or False for CoNLL.

    The lines are returned because `path` may be a pipe, which can be read only once.
    """
    lines, name = _read_lines(path), _normalize_file_name(path)
    first_lines = list(islice(lines, _DETECTION_LINE_COUNT))
    is_bracket_format = name.endswith(".brackets") or (
        not name.endswith(_CONLL_SUFFIXES) and has_brackets(first_lines)
    )
    return chain(first_lines, lines), is_bracket_format


@contextmanager
def _explain_conll_fallback(path: Path) -> Iterator[None]:
    """Add a hint to a `FormatError` if the name of `path` has no CoNLL suffix.

    Such a file may be a malformed attempt at the bracket format.
    """
    try:
        yield
    except FormatError as error:
        if _normalize_file_name(path).endswith(_CONLL_SUFFIXES):
            raise
        raise FormatError(
            f"{error}. The file was read as CoNLL, because no line has a frame in brackets, such "
            "as: [ARG0: She] [V: left]."
        ) from None


def _read_text_documents(path: Path, vocab: Vocab) -> Iterator[Document]:
    """Yield the documents in the bracket or CoNLL file `path`."""
    lines, is_bracket_format = _detect_text_format(path)
    if is_bracket_format:
        yield from (Document(doc, {}) for doc in read_bracket_docs(lines, vocab, path))
    else:
        with _explain_conll_fallback(path):
            for name, doc in read_conll_docs(lines, vocab, path):
                yield Document(doc, {} if name == "-" else {"id": name})


def _mark_as_labeled(document: Document) -> Document:
    """Mark `document` as labeled. Storage format 1 has no marker for a Doc without frames."""
    if not is_labeled(document.doc):
        mark_no_frames(document.doc)
    return document


def read_documents(path: Path, vocab: Vocab | None = None) -> Iterator[Document]:
    """Yield the documents in the corpus file or directory `path`, as Docs that share `vocab`."""
    vocab = get_blank_english().vocab if vocab is None else vocab
    for file in _find_corpus_files(path):
        name = _normalize_file_name(file)
        if name.endswith(".spacy"):
            try:
                with open_bytes(file) as stream:
                    yield from map(_mark_as_labeled, read_docbin(stream.read(), vocab))
            except FormatError as error:
                raise FormatError(f"{file}: {error}") from None
        elif name.endswith(_JSON_SUFFIXES):
            yield from _read_json_documents(file, vocab)
        else:
            yield from _read_text_documents(file, vocab)


def iter_labeled_sentences(docs: Iterable[Doc]) -> Iterator[LabeledSentence]:
    """Yield the sentences of `docs`. Each inherits its Doc's partial-annotation flag."""
    for doc in docs:
        is_partial = bool(doc.user_data.get(PARTIAL_KEY))
        for sentence in convert_doc_to_sentences(doc):
            yield replace(sentence, is_partial=is_partial)


def _read_text_sentences(path: Path) -> Iterator[LabeledSentence]:
    """Yield the sentences in the bracket or CoNLL file `path`."""
    lines, is_bracket_format = _detect_text_format(path)
    if is_bracket_format:
        yield from iter_labeled_sentences(read_bracket_docs(lines, get_blank_english().vocab, path))
    else:
        with _explain_conll_fallback(path):
            yield from read_conll(lines, path)


def read_sentences(path: Path) -> Iterator[LabeledSentence]:
    """Yield the sentences in the corpus file or directory `path`."""
    for file in _find_corpus_files(path):
        if _normalize_file_name(file).endswith((".spacy", *_JSON_SUFFIXES)):
            yield from iter_labeled_sentences(doc for doc, _ in read_documents(file))
        else:
            yield from _read_text_sentences(file)


def _encode_fields(fields: dict[str, Any]) -> dict[str, Any] | str:
    """Return `fields` if msgpack can serialize them, or else their JSON text."""
    try:
        srsly.msgpack_dumps(fields)
    except OverflowError, TypeError, ValueError:
        # For example, msgpack cannot store an integer of more than 64 bits.
        return format_json_line(fields)
    return fields


def format_json_record(fields: dict[str, Any], record: dict[str, Any]) -> str:
    """Return `fields` and the `to_json` result `record` as one line of JSON.

    A field is renamed even if `record` lacks the optional key with its name, such as `clusters`.
    """
    merged_fields = merge_fields(fields, dict.fromkeys(RECORD_KEYS) | record)
    for key in set(RECORD_KEYS).difference(record):
        del merged_fields[key]
    return format_json_line(merged_fields)


def _format_documents(suffix: str, documents: Iterable[Document]) -> Iterator[str]:
    """Yield the text of `documents` in the format that `suffix` selects."""
    is_json_array = suffix == ".json"
    if is_json_array:
        yield "[\n"
    for document_number, (doc, fields) in enumerate(documents, 1):
        if suffix in _JSON_SUFFIXES:
            separator = "," if is_json_array and document_number > 1 else ""
            record = to_json(doc, trees=True)
            if doc.user_data.get(PARTIAL_KEY):
                record[PARTIAL_KEY] = True
            yield separator + format_json_record(fields, record)
        elif suffix in _BRACKET_SUFFIXES:
            yield format_heading(get_record_name(fields, "")) + to_brackets(doc)
        else:
            yield to_conll(doc, get_record_name(fields, f"doc-{document_number}"))
    if is_json_array:
        yield "]\n"


def write_documents(path: Path, documents: Iterable[Document]) -> None:
    """Write `documents` atomically to `path`, in the format that its suffix selects.

    Raise `SrlError` instead of replacing an existing file with one that has no documents.
    """
    suffix = path.suffix.lower()
    if not suffix.endswith(("conll", ".spacy", *_JSON_SUFFIXES, *_BRACKET_SUFFIXES)):
        raise SrlError(
            f"Cannot infer the output format from {path.name!r}. Use the file extension .conll, "
            ".jsonl, .json or .spacy, or .txt or .brackets for the bracket format."
        )
    remaining_documents = iter(documents)
    first_documents = list(islice(remaining_documents, 1))
    if not first_documents and path.exists():
        raise SrlError(f"The source has no annotations, so {path} was not replaced.")
    documents = chain(first_documents, remaining_documents)
    with write_atomically(path) as temporary_path:
        if suffix == ".spacy":
            docbin = DocBin(store_user_data=True)
            for doc, fields in documents:
                doc.user_data[FIELDS_KEY] = _encode_fields(fields)
                docbin.add(doc)
            docbin.to_disk(temporary_path)
        else:
            with temporary_path.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(_format_documents(suffix, documents))
