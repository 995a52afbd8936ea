"""Export of frames as flat rows, and of rows as CSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from io import StringIO
from pathlib import Path
from typing import Any

from spacy_srl.annotations.accessors import Selection, iter_frame_contexts
from spacy_srl.annotations.frame_context import FrameContext

_FRAME_COLUMNS = ("sentence", "predicate", "predicate_start", "roleset", "kind", "predicate_score")
_ARGUMENT_COLUMNS = ("role", "name", "argument", "start", "end", "score")
ROW_COLUMNS = _FRAME_COLUMNS + _ARGUMENT_COLUMNS
_FORMULA_PREFIXES = ("=", "+", "-", "@")
_NEGATIVE_NUMBER = re.compile(r"-([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


def iter_argument_rows(context: FrameContext) -> Iterator[dict[str, Any]]:
    """Yield the rows that `to_rows` returns for the frames of `context`."""
    sentence = context.text
    for frame in context.frames:
        token = frame.predicate
        frame_cells = (sentence, token.text, token.idx, frame.roleset, frame.kind, frame.score)
        cells_by_argument: list[tuple[object, ...]] = [
            (
                argument.role,
                argument.name,
                argument.text,
                argument.span.start_char,
                argument.span.end_char,
                argument.score,
            )
            for argument in frame.arguments
        ]
        for argument_cells in cells_by_argument or [(None,) * len(_ARGUMENT_COLUMNS)]:
            yield dict(zip(ROW_COLUMNS, frame_cells + argument_cells, strict=True))


def to_rows(text: Selection) -> list[dict[str, Any]]:
    """Convert frames to flat rows, for example for a `pandas.DataFrame`.

    Args:
        text: A labeled Doc, a span, a frame or an event, or an iterable of these.

    Returns:
        One dict per argument. The keys `sentence`, `predicate`, `predicate_start`, `roleset`,
        `kind` and `predicate_score` describe the frame. The keys `role`, `name`, `argument`,
        `start`, `end` and `score` describe the argument. A frame without arguments has one row,
        in which the latter are None.

    Raises:
        SrlError: If `text` is not labeled.
    """
    return [row for context in iter_frame_contexts(text) for row in iter_argument_rows(context)]


def _escape_formula(cell: object) -> object:
    """Prefix `cell` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    if not isinstance(cell, str) or _NEGATIVE_NUMBER.fullmatch(cell):
        return cell
    is_formula = cell.lstrip().startswith(_FORMULA_PREFIXES) or cell[:1] in ("\t", "\r")
    return f"'{cell}" if is_formula else cell


def format_csv_rows(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """Return `rows` as CSV text, with formulas escaped."""
    buffer = StringIO()
    # Quoting keeps each text in one cell, even in a spreadsheet that also splits at semicolons.
    writer = csv.writer(buffer, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_escape_formula, row) for row in rows)
    return buffer.getvalue()


def write_csv(rows: Iterable[Mapping[str, object]], path: str | Path) -> None:
    """Write rows to a CSV file that a spreadsheet can open without evaluating any cell.

    Args:
        rows: Mappings such as those from `to_rows` or `to_triples`. Their keys form the header.
        path: The output file, which is overwritten. It is UTF-8 with a byte order mark.

    Raises:
        OSError: If `path` cannot be written.
    """
    row_list = list(rows)
    columns = list(dict.fromkeys(name for row in row_list for name in row))
    table: list[Iterable[object]] = [
        columns,
        *([row.get(name) for name in columns] for row in row_list),
    ]
    Path(path).write_text(format_csv_rows(table), encoding="utf-8-sig", newline="")
