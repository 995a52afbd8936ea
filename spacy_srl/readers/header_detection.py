"""Detection of the header row of a delimited file or a worksheet, and the columns that it names."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from spacy_srl.core.errors import FormatError
from spacy_srl.readers.records import (
    Record,
    build_row_record,
    deduplicate_names,
    find_column,
    matches_column_name,
)

MAX_TITLE_ROWS = 50
"""The number of rows that are searched for the header."""

type Cells = Sequence[Any]


def get_nonempty_cells(cells: Cells) -> list[str]:
    """Return the stripped text of each of `cells` that is neither None nor blank."""
    return [text for cell in cells if cell is not None and (text := str(cell).strip())]


def find_header_index(rows: Iterable[Cells], text_column: str) -> int | None:
    """Return the index of the first of `rows` that names `text_column`, if it is a header.

    The preceding rows must be a title: either they have fewer cells, or a blank row follows them.
    Otherwise the name may be a value in some other column, and the result is None.
    """
    max_cell_count = previous_cell_count = 0
    for row_index, cells in enumerate(islice(rows, MAX_TITLE_ROWS)):
        names = get_nonempty_cells(cells)
        if any(matches_column_name(name, text_column) for name in names):
            is_separated = not previous_cell_count and not any(name.isdigit() for name in names)
            return row_index if max_cell_count < max(2, len(names)) or is_separated else None
        previous_cell_count = len(names)
        max_cell_count = max(max_cell_count, previous_cell_count)
    return None


def build_missing_header_error(rows: Iterable[Cells], text_column: str) -> FormatError:
    """Return the error for a missing `text_column`, listing the cells of the widest of `rows`."""
    widest_row = max(map(get_nonempty_cells, rows), key=len)
    available_names = ", ".join(repr(name[:40]) for name in widest_row[:20])
    return FormatError(
        f"no column named {text_column!r} among {available_names}; see --text-column"
    )


class TableHeader:
    """The columns that the header row `cells` names. It converts data rows to records."""

    def __init__(self, cells: Cells, text_column: str) -> None:
        raw_names = ["" if cell is None else str(cell).strip() for cell in cells]
        self._names = deduplicate_names([name.replace("\r\n", "\n") for name in raw_names])
        self._generated_names = [
            name for name, raw_name in zip(self._names, raw_names, strict=True) if not raw_name
        ]
        self.column_count = len(raw_names)
        self.text_index = raw_names.index(find_column(raw_names, text_column))

    def build_record(self, location: str, cells: Cells) -> Record:
        """Return the record of the row `cells`, with an error if it is too long or too short."""
        row = dict(zip(self._names, chain(cells, [""] * self.column_count), strict=False))
        for name in self._generated_names:
            if not get_nonempty_cells([row[name]]):
                del row[name]
        text_column = self._names[self.text_index]
        text = row[text_column]
        row[text_column] = "" if text is None else str(text).replace("\r\n", "\n")
        record = build_row_record(location, row, text_column)
        if get_nonempty_cells(cells[self.column_count :]):
            record.error = (
                f"the row has {len(cells)} cells under {self.column_count} columns; quote text "
                "that contains the delimiter"
            )
        elif len(cells) <= self.text_index:
            record.error = f"the row ends before the column {text_column!r}"
        return record
