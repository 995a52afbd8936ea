"""Selection of the reader for the format of an input file."""

import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from io import BufferedReader, TextIOWrapper
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from spacy_srl.core.errors import FormatError, SrlError, describe_extra
from spacy_srl.core.files import open_bytes, open_text_stream, strip_compression_suffix
from spacy_srl.formats.corpus import read_docbin
from spacy_srl.preprocessing.tokenization import get_blank_english
from spacy_srl.readers.csv import has_tab_delimited_header, read_csv_records
from spacy_srl.readers.excel import read_excel_records
from spacy_srl.readers.header_detection import MAX_TITLE_ROWS
from spacy_srl.readers.json import read_json_records
from spacy_srl.readers.paragraph_joining import join_paragraphs
from spacy_srl.readers.plain_text import read_text_records
from spacy_srl.readers.records import ENCODING_ERROR, Record, matches_column_name
from spacy_srl.readers.unsupported_formats import reject_unsupported_format

STDIN = Path("-")
INPUT_FORMAT_BY_SUFFIX = {
    ".txt": "text", ".text": "text", ".md": "text", ".jsonl": "jsonl", ".ndjson": "jsonl",
    ".json": "jsonl", ".csv": "csv", ".tsv": "csv", ".xlsx": "excel", ".xlsm": "excel",
    ".xls": "excel", ".ods": "excel", ".parquet": "parquet", ".spacy": "spacy",
}  # fmt: skip
_PARTITION_DIRECTORY = re.compile(r"(?P<name>[^=]+)=(?P<value>.*)")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Source(NamedTuple):
    """An input file, or standard input if `path` is `STDIN`."""

    path: Path
    name: str
    """The name in error messages and in the `file` field."""

    def open_stream(self) -> AbstractContextManager[BufferedReader]:
        """Open the source as a binary stream, and decompress it if its suffix requires that."""
        if self.path == STDIN:
            return open(sys.stdin.fileno(), "rb", closefd=False)
        return open_bytes(self.path)


def get_format_suffix(path: Path) -> str:
    """Return the lowercase suffix of `path` before any compression suffix."""
    return strip_compression_suffix(path).suffix.lower()


def validate_parquet_support() -> None:
    """Raise `SrlError` if pyarrow is not installed."""
    if not find_spec("pyarrow"):
        raise SrlError(f"Parquet needs {describe_extra('parquet')}")


def parse_partition_columns(path: Path) -> dict[str, Any]:
    """Return the columns in the Hive-style directory names above `path`, such as `year=2024/`."""
    matches = (_PARTITION_DIRECTORY.fullmatch(parent.name) for parent in path.absolute().parents)
    columns: dict[str, Any] = {}
    for match in filter(None, reversed(list(takewhile(bool, matches)))):
        raw_value = match["value"]
        value = int(raw_value) if _INTEGER.fullmatch(raw_value) else unquote(raw_value)
        columns[unquote(match["name"])] = None if value == "__HIVE_DEFAULT_PARTITION__" else value
    return columns


def _read_lines(stream: TextIOWrapper) -> Iterator[str]:
    """Return the lines of `stream`, from its start if it is seekable, without a byte order mark."""
    if stream.seekable():
        stream.seek(0)
    first_line = stream.readline()
    if first_line.count("\0") > max(2, len(first_line) / 4):
        raise FormatError(ENCODING_ERROR)
    return chain([first_line.removeprefix("\ufeff")], stream)


@dataclass(frozen=True, kw_only=True)
class Reader:
    """Reads records in any input format. Each field is the `label` option of the same name."""

    input_format: str | None = None
    text_column: str = "text"
    encoding: str | None = None
    lines: bool = False
    quoted: bool | None = None
    coref: bool = False
    """Whether the paragraphs of a file are joined, so that coreference can cross them."""

    def detect_format(self, path: Path) -> str:
        """Return `input_format` if it is set, or else the format for the suffix of `path`."""
        return self.input_format or INPUT_FORMAT_BY_SUFFIX.get(get_format_suffix(path), "text")

    def read_records(self, source: Source) -> Iterator[Record]:
        """Yield the records of `source`. An error that stops the reading is the last record."""
        records = self._read_source(source)
        return join_paragraphs(records) if self.coref and not self.lines else records

    def _read_source(self, source: Source) -> Iterator[Record]:
        """Yield the results of `read_records`, with one record for each paragraph."""
        is_plain_text = self.detect_format(source.path) == "text"
        partition_columns = {} if is_plain_text else parse_partition_columns(source.path)
        try:
            with source.open_stream() as file:
                for record in self._read_file(source, file):
                    for name, value in partition_columns.items():
                        record.fields.setdefault(name, value)
                    yield record
        except (FormatError, OSError) as error:
            yield Record(source.name, error=str(error))
        except UnicodeError as error:
            yield Record(source.name, error=f"{ENCODING_ERROR} ({error})")

    def _read_file(self, source: Source, file: BufferedReader) -> Iterator[Record]:
        """Yield the records of `file`, which is the open stream of `source`."""
        input_format, name = self.detect_format(source.path), source.name
        if input_format == "parquet":
            validate_parquet_support()
            from spacy_srl.readers.parquet import read_parquet_records

            yield from read_parquet_records(file, name, self.text_column)
        elif input_format == "excel":
            yield from read_excel_records(file, name, self.text_column)
        elif input_format == "spacy":
            documents = read_docbin(file.read(), get_blank_english().vocab)
            for doc_number, (doc, fields) in enumerate(documents, 1):
                yield Record(f"{name}:doc {doc_number}", doc, fields)
        else:
            if not self.input_format:
                reject_unsupported_format(get_format_suffix(source.path), file.peek(200))
            # Undecodable bytes become surrogates, so that they invalidate only their own record.
            with open_text_stream(file, self.encoding, "surrogateescape") as stream:
                if input_format == "jsonl":
                    yield from read_json_records(_read_lines(stream), name, self.text_column)
                elif input_format == "csv" or self._is_spreadsheet_export(source.path, stream):
                    yield from read_csv_records(
                        partial(_read_lines, stream),
                        name,
                        self.text_column,
                        self.quoted,
                        has_tsv_suffix=get_format_suffix(source.path) == ".tsv",
                    )
                else:
                    yield from read_text_records(_read_lines(stream), name, split_lines=self.lines)

    def _is_spreadsheet_export(self, path: Path, stream: TextIOWrapper) -> bool:
        """Return whether `path` is a table. Excel saves tab-delimited text as `.txt`."""
        if self.input_format or self.lines:
            return False
        if get_format_suffix(path) != ".txt" or not path.is_file():
            return False
        first_lines = list(islice(_read_lines(stream), MAX_TITLE_ROWS))
        is_single_column = stream.encoding.startswith("utf-16") and matches_column_name(
            first_lines[0], self.text_column
        )
        return is_single_column or has_tab_delimited_header(first_lines, self.text_column)
