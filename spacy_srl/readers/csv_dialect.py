"""The syntax of a delimited file, and the parser that keeps each row's raw lines."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

DELIMITERS = ",;\t|"
SINGLE_COLUMN_DELIMITER = "\x1f"
"""The placeholder delimiter of a file that has one column, so that its text is never split."""


class ParsedRow(NamedTuple):
    """The raw `lines` of one row, with either its `cells` or the parser's `error`."""

    line_number: int
    lines: list[str]
    cells: list[str]
    error: str = ""

    @property
    def last_line_number(self) -> int:
        """The number of the line on which the row ends."""
        return self.line_number + len(self.lines) - 1


@dataclass(frozen=True)
class Dialect:
    """The syntax of a delimited file."""

    delimiter: str
    is_quoted: bool = True
    is_padded: bool = False
    """Whether a space follows each delimiter."""

    def parse_rows(self, lines: Iterable[str], line_number: int = 1) -> Iterator[ParsedRow]:
        """Yield the rows in `lines`, which start at `line_number`, even after a syntax error."""
        consumed_lines: list[str] = []

        def consume_lines() -> Iterator[str]:
            for line in lines:
                consumed_lines.append(line)
                yield line

        reader = csv.reader(
            consume_lines(),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=self.is_padded,
            strict=True,
        )
        while True:
            try:
                cells = next(reader)
                if self.delimiter == SINGLE_COLUMN_DELIMITER:
                    cells = [SINGLE_COLUMN_DELIMITER.join(cells)]
                yield ParsedRow(line_number, consumed_lines[:], cells)
            except StopIteration:
                return
            except csv.Error as error:
                yield ParsedRow(line_number, consumed_lines[:], [], str(error))
            line_number += len(consumed_lines)
            consumed_lines.clear()
