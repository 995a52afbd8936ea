"""Reading of an `.xlsx` worksheet whose few cells are far apart.

calamine allocates the whole rectangle around a sheet's cells, so one stray cell in the last row
can take gigabytes. openpyxl streams the cells, but it is several times slower and rejects more
files, so it reads only such workbooks.
"""

import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime, time
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from python_calamine import CellError, CellErrorType

from spacy_srl.core.errors import FormatError

_WORKSHEET_NAME = re.compile(r"xl/worksheets/[^/]+\.xml")
_CELL_REFERENCE = re.compile(rb"""\sr=["']([A-Z]{1,3})([0-9]{1,10})["']""")
_CHUNK_BYTES = 1 << 20
_MAX_REFERENCE_BYTES = 20
_MIN_SPARSE_CELL_COUNT = 500_000


def _compute_cell_count(worksheet: IO[bytes]) -> int:
    """Return the number of cells from A1 to the last row and column of the XML `worksheet`."""
    column_names, row_count, chunk = {b""}, 0, b""
    while data := worksheet.read(_CHUNK_BYTES):
        chunk = chunk[-_MAX_REFERENCE_BYTES:] + data
        for column_name, row_number in _CELL_REFERENCE.findall(chunk):
            column_names.add(column_name)
            row_count = max(row_count, int(row_number))
    return row_count * max(
        sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(name)))
        for name in column_names
    )


def has_sparse_worksheet(file: IO[bytes]) -> bool:
    """Return whether `file` has a worksheet that spans more cells than its XML has bytes."""
    # The file may be in another workbook format. If it is corrupt, calamine reports that.
    with suppress(BadZipFile, zlib.error), ZipFile(file) as archive:
        for member in archive.infolist():
            if _WORKSHEET_NAME.fullmatch(member.filename):
                with archive.open(member) as worksheet:
                    max_cell_count = max(member.file_size, _MIN_SPARSE_CELL_COUNT)
                    if _compute_cell_count(worksheet) > max_cell_count:
                        return True
    return False


def iter_sparse_rows(file: IO[bytes], sheet_name: str) -> Iterator[list[Any]]:
    """Yield the rows of `sheet_name` in `file` from row 1, with the values that calamine gives."""
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    def convert_cell(cell: Any) -> Any:
        value = cell.value
        if cell.data_type == "e":
            return CellError(CellErrorType.Other, str(value))
        if isinstance(value, datetime) and value.time() == time():
            return value.date()
        return unescape(value) if isinstance(value, str) else value

    try:
        # openpyxl warns about each feature that it would not save, which is irrelevant here.
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(file, read_only=True, data_only=True)) as workbook,
        ):
            for sheet in workbook.worksheets:
                if sheet.title == sheet_name:
                    # Otherwise, each row is padded to the width of the sheet.
                    sheet.reset_dimensions()
                    yield from (list(map(convert_cell, cells)) for cells in sheet.iter_rows())
    except (KeyError, SyntaxError, TypeError, ValueError, BadZipFile) as error:
        raise FormatError(f"not a readable workbook ({error})") from None
