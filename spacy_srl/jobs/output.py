"""Formatting of labeled records in the text-based output formats."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc

from spacy_srl.annotations.accessors import iter_frame_contexts
from spacy_srl.core.logging import make_printable
from spacy_srl.formats import html
from spacy_srl.formats.allennlp import iter_sentence_results
from spacy_srl.formats.brackets import to_brackets
from spacy_srl.formats.conll import to_conll
from spacy_srl.formats.corpus import format_json_record
from spacy_srl.formats.fields import format_heading, get_record_name, merge_fields
from spacy_srl.formats.json import to_json
from spacy_srl.formats.json_text import format_json_line
from spacy_srl.formats.rows import ROW_COLUMNS, format_csv_rows, iter_argument_rows
from spacy_srl.formats.statements import STATEMENT_COLUMNS, build_statement_rows
from spacy_srl.formats.text import to_text
from spacy_srl.formats.triples import TRIPLE_COLUMNS, to_triples
from spacy_srl.readers.records import Record

type _LocatedRow = tuple[int, dict[str, Any]]
"""The character offset of a sentence, and an output row for that sentence."""

_COLUMNS_BY_FORMAT = {
    "triples": TRIPLE_COLUMNS,
    "rows": ROW_COLUMNS,
    "statements": STATEMENT_COLUMNS,
}
_HEADER_BY_FORMAT = {"html": html.PAGE_START, "json": "[\n"}
_FOOTER_BY_FORMAT = {"html": html.PAGE_END, "json": "]\n"}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def encode_for_terminal(text: str) -> bytes:
    """Encode `text`, with U+FFFD for each control character. JSON has them escaped already."""
    return _CONTROL_CHARACTER.sub("\ufffd", text).encode()


def _convert_to_cell(value: Any) -> object:
    """Return `value` as a CSV cell. A container becomes JSON text, and NaN becomes None."""
    if isinstance(value, dict | list | tuple):
        return format_json_line(value).rstrip()
    return None if value != value else value


def _pair_rows_with_fields(
    record: Record, rows: Iterable[_LocatedRow]
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Yield the fields of `record` with each of `rows`.

    If `record` is from plain text, the field `line` is the line number of the row's sentence.
    """
    newline_offsets = [match.start() for match in re.finditer("\n", record.plain_text)]
    for start_char, row in rows:
        if record.is_paragraph:
            line_number = record.fields["line"] + bisect_left(newline_offsets, start_char)
            yield record.fields | {"line": line_number}, row
        else:
            yield record.fields, row


@dataclass(frozen=True)
class OutputFormatter:
    """Converts labeled records to the text of `output_format`."""

    output_format: str
    input_columns: Sequence[str] = ()
    """The names of the records' fields, which a tabular format needs for its header."""
    include_trees: bool = False
    use_color: bool = False
    delimiter: str = ","
    split_conjuncts: bool = False
    is_binary: bool = False

    @property
    def is_tabular(self) -> bool:
        """Whether the output is CSV or TSV."""
        return self.output_format in _COLUMNS_BY_FORMAT

    @property
    def header(self) -> str:
        """The text before the first record."""
        if self.is_tabular:
            output_columns = dict.fromkeys(_COLUMNS_BY_FORMAT[self.output_format])
            names = merge_fields(dict.fromkeys(self.input_columns), output_columns)
            return format_csv_rows([names], self.delimiter)
        return _HEADER_BY_FORMAT.get(self.output_format, "")

    @property
    def separator(self) -> str:
        """The text between two records."""
        return "," if self.output_format == "json" else ""

    @property
    def footer(self) -> str:
        """The text after the last record."""
        return _FOOTER_BY_FORMAT.get(self.output_format, "")

    def _iter_located_rows(self, doc: Doc) -> Iterator[_LocatedRow]:
        """Return the rows of `doc` in the tabular `output_format`."""
        if self.output_format == "rows":
            return (
                (context.start_char, row)
                for context in iter_frame_contexts(doc)
                for row in iter_argument_rows(context)
            )
        if self.output_format == "triples":
            rows = to_triples(doc, split=self.split_conjuncts)
        else:
            rows = build_statement_rows(doc, binary=self.is_binary)
        return ((row["sentence_start"], row) for row in rows)

    def _iter_table_rows(self, record: Record, doc: Doc) -> Iterator[list[object]]:
        """Yield the cells of each row of `doc`, after the `input_columns` of `record`."""
        for fields, row in _pair_rows_with_fields(record, self._iter_located_rows(doc)):
            input_cells = (_convert_to_cell(fields.get(name)) for name in self.input_columns)
            yield [*input_cells, *row.values()]

    def format_record(self, record: Record, doc: Doc) -> str:
        """Return the output for `record`, whose labeled Doc is `doc`."""
        if self.output_format in ("json", "jsonl"):
            return format_json_record(record.fields, to_json(doc, trees=self.include_trees))
        if self.output_format == "allennlp":
            pairs = _pair_rows_with_fields(record, iter_sentence_results(doc))
            return "".join(format_json_line(merge_fields(fields, row)) for fields, row in pairs)
        if self.is_tabular:
            return format_csv_rows(self._iter_table_rows(record, doc), self.delimiter)
        record_name = get_record_name(record.fields, record.location)
        if self.output_format == "conll":
            return to_conll(doc, record_name)
        if self.output_format == "html":
            return html.render_sections(doc, include_trees=self.include_trees, title=record_name)
        if self.output_format == "brackets":
            return format_heading(record_name) + to_brackets(doc)
        text = format_heading(record_name) + to_text(doc, colour=self.use_color)
        if self.include_trees:
            text += "".join(f"{make_printable(str(tree))}\n\n" for tree in doc._.srl_trees)
        return text
