"""Reader for Excel and OpenDocument workbooks."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from spacy_srl.core.errors import FormatError
from spacy_srl.core.logging import log_once
from spacy_srl.readers.header_detection import (
    MAX_TITLE_ROWS,
    TableHeader,
    build_missing_header_error,
    find_header_index,
    get_nonempty_cells,
)
from spacy_srl.readers.ods_limits import validate_ods_size
from spacy_srl.readers.records import Record
from spacy_srl.readers.sparse_worksheets import has_sparse_worksheet, iter_sparse_rows

type _Sheet = dict[int, list[Any]]
"""The non-empty rows of a sheet, keyed by row number, without their trailing empty cells."""


def _convert_cell(cell: Any) -> Any:
    """Restore an integer or None, which a workbook stores as a float or an empty string."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**63:
        return int(cell)
    return None if cell == "" else cell


def _build_sheet(rows: Iterable[list[Any]]) -> _Sheet:
    """Return the sheet of `rows`, which start at row 1 and have None for an empty cell."""
    sheet = {}
    for row_number, cells in enumerate(rows, 1):
        if cells.count(None) < len(cells) and get_nonempty_cells(cells):
            while cells[-1] is None:
                cells.pop()
            sheet[row_number] = list(map(_convert_cell, cells))
    return sheet


def _read_sheets(file: IO[bytes], source_name: str) -> dict[str, _Sheet]:
    """Return each visible, non-empty sheet in `file`, keyed by its name."""
    sheets = {}
    validate_ods_size(file)
    try:
        workbook = CalamineWorkbook.from_filelike(file)
        is_sparse = has_sparse_worksheet(file)
        for metadata in workbook.sheets_metadata:
            name = metadata.name
            if metadata.visible != SheetVisibleEnum.Visible:
                log_once(f"{source_name}: skipped the hidden sheet {name!r}.")
            elif is_sparse:
                sheets[name] = _build_sheet(iter_sparse_rows(file, name))
            else:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                sheets[name] = _build_sheet(
                    sheet.iter_rows(preserve_errors=True, empty_as_none=True)
                )
    except CalamineError as error:
        raise FormatError(f"not a readable workbook ({error})") from None
    return {name: sheet for name, sheet in sheets.items() if sheet}


def _get_title_rows(sheet: _Sheet) -> list[list[Any]]:
    """Return the rows of `sheet` that may be its header, including the empty ones."""
    return [sheet.get(row_number, []) for row_number in range(1, MAX_TITLE_ROWS + 1)]


def _read_sheet_records(
    sheet: _Sheet, header_row_number: int, location_prefix: str, text_column: str
) -> Iterator[Record]:
    """Yield a record for each row of `sheet` below `header_row_number`."""

    def pad_cells(cells: list[Any], cell_count: int) -> list[Any]:
        values = [cell.value if isinstance(cell, CellError) else cell for cell in cells]
        return values + [None] * (cell_count - len(cells))

    @cache
    def build_header(column_count: int) -> TableHeader:
        return TableHeader(pad_cells(sheet[header_row_number], column_count), text_column)

    for row_number, cells in sheet.items():
        if row_number > header_row_number:
            header = build_header(max(len(cells), len(sheet[header_row_number])))
            location = f"{location_prefix} row {row_number}"
            record = header.build_record(location, pad_cells(cells, header.column_count))
            if header.text_index < len(cells) and isinstance(cells[header.text_index], CellError):
                record.error = f"the text cell has the spreadsheet error {record.text}"
            yield record


def read_excel_records(file: IO[bytes], source_name: str, text_column: str) -> Iterator[Record]:
    """Yield the rows of each visible sheet in `file` that has `text_column`.

    If several sheets have that column, each record gets the field `sheet`.
    """
    sheets = _read_sheets(file, source_name)
    header_indices = {
        name: header_index
        for name, sheet in sheets.items()
        if (header_index := find_header_index(_get_title_rows(sheet), text_column)) is not None
    }
    if sheets and not header_indices:
        raise build_missing_header_error(_get_title_rows(next(iter(sheets.values()))), text_column)
    for name, sheet in sheets.items():
        if name not in header_indices:
            log_once(
                f"{source_name}: skipped the sheet {name!r}, which has no column {text_column!r}."
            )
            continue
        header_row_number = header_indices[name] + 1
        for record in _read_sheet_records(
            sheet, header_row_number, f"{source_name}:{name}", text_column
        ):
            if len(header_indices) > 1:
                record.fields.setdefault("sheet", name)
            yield record
