"""The size limit of an OpenDocument sheet, whose whole rectangle of cells calamine allocates."""

import zlib
from contextlib import suppress
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse
from zipfile import BadZipFile, ZipFile

from spacy_srl.core.errors import FormatError

_MAX_SPARSE_CELL_COUNT = 4_000_000
"""A sheet may span this many cells, or one for each byte of the workbook's XML if that is more."""
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def _find_last_column(row: Element) -> int:
    """Return the number of the last cell of `row` that has a value, or 0."""
    column_count = last_column = 0
    for cell in row:
        column_count += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if _VALUE_TYPE in cell.attrib:
            last_column = column_count
    return last_column


def _validate_sheets(content: IO[bytes], max_cell_count: int) -> None:
    """Raise `FormatError` if a sheet of the XML `content` spans over `max_cell_count` cells."""
    row_count = last_row = last_column = 0
    for _, element in iterparse(content):
        if element.tag == f"{_TABLE}table-row":
            row_count += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            if column := _find_last_column(element):
                last_row, last_column = row_count, max(last_column, column)
            element.clear()
        elif element.tag == f"{_TABLE}table":
            if last_row * last_column > max_cell_count:
                raise FormatError(
                    f"the sheet {element.get(f'{_TABLE}name')!r} has values as far as row "
                    f"{last_row:,} and column {last_column:,}, which exceeds the limit of "
                    f"{max_cell_count:,} cells. Delete its stray cells, or save it as .xlsx"
                )
            row_count = last_row = last_column = 0


def validate_ods_size(file: IO[bytes]) -> None:
    """Raise `FormatError` if `file` is an `.ods` workbook with a sheet that exceeds the limit."""
    # The file may be in another workbook format. If it is corrupt, calamine reports that.
    with suppress(BadZipFile, KeyError, ParseError, zlib.error), ZipFile(file) as archive:
        member = archive.getinfo("content.xml")
        with archive.open(member) as content:
            _validate_sheets(content, max(member.file_size, _MAX_SPARSE_CELL_COUNT))
    file.seek(0)
