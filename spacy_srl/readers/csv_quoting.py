"""Detection of whether the quotation marks in a delimited file delimit cells or are text.

Databases and scripts write `"We won," she said.` verbatim, whereas spreadsheets quote it.
"""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto

from spacy_srl.core.errors import FormatError
from spacy_srl.core.logging import log_once
from spacy_srl.readers.csv_dialect import DELIMITERS, Dialect, ParsedRow
from spacy_srl.readers.header_detection import TableHeader, get_nonempty_cells

_MAX_EVIDENCE_COUNT = 1000
_CONCLUSIVE_ROW_COUNT = 10
"""The number of rows that establish a convention if no row contradicts it."""


class _Evidence(Enum):
    """What one row, parsed as quoted, indicates about the program that wrote the file."""

    NO_QUOTES = auto()
    """The row has no quotation mark."""
    LITERAL = auto()
    """The row is invalid as quoted CSV, so its quotation marks are text."""
    QUOTED = auto()
    """The quotation marks delimit a cell."""
    MULTILINE = auto()
    """The lines may be one row with a quoted cell, or several rows."""
    OPTIONAL = auto()
    """A cell is enclosed in quotation marks that a spreadsheet may have added."""
    REDUNDANT = auto()
    """A cell is enclosed in quotation marks that no character in it requires."""


def _resembles_separate_rows(row: ParsedRow, dialect: Dialect, header: TableHeader) -> bool:
    """Return whether each line of the multiline `row` has the structure of a complete row."""
    if header.column_count == 1:
        return True
    # A comma or a semicolon before a space is punctuation.
    is_punctuation = dialect.delimiter in ",;" and not dialect.is_padded
    separator = re.escape(dialect.delimiter) + ("(?! )" if is_punctuation else "")
    rows = [re.split(separator, line) for line in row.lines if line.strip()]
    key_index = 0 if header.text_index else -1
    has_digits = {any(map(str.isdigit, cells[key_index])) for cells in rows}
    return len(has_digits) == 1 and all(len(cells) >= header.column_count for cells in rows)


class _QuotingSample:
    """The evidence in the first of `rows`, which were parsed with the quoted `dialect`."""

    def __init__(self, rows: Iterable[ParsedRow], dialect: Dialect, header: TableHeader) -> None:
        self._dialect, self._header = dialect, header
        self.counts: Counter[_Evidence] = Counter()
        self.first_rows: dict[_Evidence, ParsedRow] = {}
        self._quoted_delimiters: set[str] = set()
        self._unquoted_delimiters: set[str] = set()
        for row in rows:
            if row.error or get_nonempty_cells(row.cells):
                evidence = self._classify_row(row)
                self.counts[evidence] += 1
                self.first_rows.setdefault(evidence, row)
            if (
                self.counts[_Evidence.LITERAL] + self.counts[_Evidence.QUOTED]
                >= _MAX_EVIDENCE_COUNT
            ):
                break
        # A program that quotes a cell for its comma does so in every row.
        if self._quoted_delimiters and self._quoted_delimiters <= self._unquoted_delimiters:
            self.counts[_Evidence.REDUNDANT] += self.counts.pop(_Evidence.OPTIONAL)
            self.first_rows.setdefault(_Evidence.REDUNDANT, self.first_rows[_Evidence.OPTIONAL])

    def _classify_row(self, row: ParsedRow) -> _Evidence:
        """Return the evidence from `row`."""
        raw_text, content = "".join(row.lines), "".join(row.cells)
        if '"' not in raw_text:
            self._unquoted_delimiters.update(filter(content.__contains__, DELIMITERS))
            return _Evidence.NO_QUOTES
        # A program that quotes cells doubles every quotation mark inside a cell.
        cells_with_quotes = [cell for cell in row.cells if '"' in cell]
        if row.error or any(cell.replace('"', '""') not in raw_text for cell in cells_with_quotes):
            return _Evidence.LITERAL
        if len(row.lines) > 1 and not cells_with_quotes:
            is_ambiguous = _resembles_separate_rows(row, self._dialect, self._header)
            return _Evidence.MULTILINE if is_ambiguous else _Evidence.QUOTED
        quoted_cells = [cell for cell in row.cells if f'"{cell}"' in raw_text]
        if (
            cells_with_quotes
            or self._dialect.delimiter in content
            or any(not cell.strip() or cell.isdigit() for cell in quoted_cells)
        ):
            return _Evidence.QUOTED
        # Excel quotes a cell that contains a comma, whatever the delimiter is.
        if all(set(DELIMITERS).intersection(cell) for cell in quoted_cells):
            self._quoted_delimiters.update(set(DELIMITERS).intersection("".join(quoted_cells)))
            return _Evidence.OPTIONAL
        return _Evidence.REDUNDANT


def _report_ambiguity(problem: str, source_name: str, *, is_probably_quoted: bool) -> None:
    """Log `problem` if the file is probably quoted, and raise it as a `FormatError` otherwise."""
    if not is_probably_quoted:
        raise FormatError(f"{problem}; pass --quoted or --no-quoted")
    log_once(f"{source_name}: {problem}; they were read as quoting, unless you pass --no-quoted.")


def detect_quoting(
    rows: Iterable[ParsedRow],
    dialect: Dialect,
    header: TableHeader,
    source_name: str,
    *,
    is_standard_csv: bool,
) -> bool:
    """Return whether the quotation marks in `rows` delimit cells, rather than being text.

    `rows` were parsed with the quoted `dialect`. `is_standard_csv` is whether the format has
    quoting by convention, as comma-separated values have and tab-separated values have not.

    Raises:
        FormatError: If both readings are plausible.
    """
    sample = _QuotingSample(rows, dialect, header)
    counts, is_single_column = sample.counts, header.column_count == 1
    quoted_count, multiline_count = counts[_Evidence.QUOTED], counts[_Evidence.MULTILINE]
    optional_count, redundant_count = counts[_Evidence.OPTIONAL], counts[_Evidence.REDUNDANT]
    trusts_enclosed_cells = is_standard_csv and not is_single_column
    vote_count = optional_count + redundant_count if trusts_enclosed_cells else -redundant_count
    if counts[_Evidence.LITERAL] > max(0, quoted_count + vote_count):
        return False
    if quoted_count >= _CONCLUSIVE_ROW_COUNT:
        return True
    if multiline_count:
        row = sample.first_rows[_Evidence.MULTILINE]
        _report_ambiguity(
            f"quotation marks open in line {row.line_number} and close in line "
            f"{row.last_line_number}, which may be one quoted cell or several rows",
            source_name,
            # In a single column, every multiline cell resembles several rows.
            is_probably_quoted=quoted_count > multiline_count
            or (
                is_single_column
                and (quoted_count + optional_count > 0 or multiline_count >= _CONCLUSIVE_ROW_COUNT)
            ),
        )
        return True
    if quoted_count or trusts_enclosed_cells:
        return True
    if redundant_count and counts[_Evidence.NO_QUOTES]:
        return False
    if not is_standard_csv and (optional_count or redundant_count):
        row = sample.first_rows[_Evidence.REDUNDANT if redundant_count else _Evidence.OPTIONAL]
        is_spreadsheet_export = not redundant_count and row.lines[0].endswith("\r\n")
        _report_ambiguity(
            f"the quotation marks in line {row.line_number}, {row.lines[0].strip()[:60]!r}, may be "
            "quoting or part of the text",
            source_name,
            is_probably_quoted=is_spreadsheet_export
            or optional_count + redundant_count >= _CONCLUSIVE_ROW_COUNT,
        )
    return True
