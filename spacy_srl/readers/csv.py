"""Reader for delimited files, which detects the delimiter, the header row and the quoting."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from spacy_srl.readers.csv_dialect import DELIMITERS, SINGLE_COLUMN_DELIMITER, Dialect, ParsedRow
from spacy_srl.readers.csv_quoting import detect_quoting
from spacy_srl.readers.header_detection import (
    MAX_TITLE_ROWS,
    TableHeader,
    build_missing_header_error,
    find_header_index,
    get_nonempty_cells,
)
from spacy_srl.readers.records import MAX_TEXT_LENGTH, Record


def _detect_header(first_lines: Sequence[str], text_column: str) -> tuple[Dialect, ParsedRow]:
    """Return the dialect and the header row of `first_lines`.

    The dialect with the earliest header is selected, and among those the one with most columns.
    """
    candidates: list[tuple[str, ParsedRow]] = []
    widest_rows = []
    for delimiter in DELIMITERS:
        for is_quoted in (True, False):
            rows = list(Dialect(delimiter, is_quoted, is_padded=True).parse_rows(first_lines))
            widest_row = max(rows[:5], key=lambda row: len(get_nonempty_cells(row.cells)))
            widest_rows.append(widest_row.cells)
            header_index = find_header_index((row.cells for row in rows), text_column)
            if header_index is not None:
                candidates.append((delimiter, rows[header_index]))
    if not candidates:
        raise build_missing_header_error(widest_rows, text_column)
    delimiter, header_row = min(
        candidates, key=lambda candidate: (candidate[1].line_number, -len(candidate[1].cells))
    )
    column_count = len(header_row.cells)
    is_padded = "".join(header_row.lines).count(f"{delimiter} ") >= column_count - 1 > 0
    if column_count <= 1:
        delimiter = SINGLE_COLUMN_DELIMITER
    return Dialect(delimiter, is_padded=is_padded), header_row


def has_tab_delimited_header(first_lines: Sequence[str], text_column: str) -> bool:
    """Return whether `first_lines` start a spreadsheet's tab-delimited export with `text_column`.

    In such a file, even a title row has a tab for each column.
    """
    rows = [row.cells for row in Dialect("\t").parse_rows(first_lines)]
    header_index = find_header_index(rows, text_column)
    return (
        header_index is not None
        and len(rows[0]) == len(rows[header_index]) > 1
        and len(get_nonempty_cells(rows[header_index])) > 1
    )


def read_csv_records(
    read_lines: Callable[[], Iterator[str]],
    source_name: str,
    text_column: str,
    is_quoted: bool | None,
    *,
    has_tsv_suffix: bool,
) -> Iterator[Record]:
    """Yield the records of a delimited file. If `is_quoted` is None, detect the quoting.

    Each call of `read_lines` must iterate over the file from its start.
    """
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_TEXT_LENGTH))
    first_lines = list(islice(read_lines(), 2 * MAX_TITLE_ROWS))
    if not any(line.strip() for line in read_lines()):
        return
    dialect, header_row = _detect_header(first_lines, text_column)
    header = TableHeader(header_row.cells, text_column)

    def parse_data_rows(row_dialect: Dialect) -> Iterator[ParsedRow]:
        line_count = header_row.last_line_number
        return row_dialect.parse_rows(islice(read_lines(), line_count, None), line_count + 1)

    if is_quoted is None:
        is_header_quoted = header_row.lines[0].count('"') >= 2 * len(header_row.cells)
        is_single_column = dialect.delimiter == SINGLE_COLUMN_DELIMITER
        is_standard_csv = not has_tsv_suffix if is_single_column else dialect.delimiter in ",;"
        is_quoted = is_header_quoted or detect_quoting(
            parse_data_rows(dialect), dialect, header, source_name, is_standard_csv=is_standard_csv
        )
    for row in parse_data_rows(replace(dialect, is_quoted=is_quoted)):
        location = f"{source_name}:{row.line_number}"
        if row.error:
            error = (
                f"a quotation mark is unclosed or misplaced in lines {row.line_number} to "
                f"{row.last_line_number} ({row.error})"
            )
            yield Record(location, error=error)
        elif get_nonempty_cells(row.cells):
            yield header.build_record(location, row.cells)
