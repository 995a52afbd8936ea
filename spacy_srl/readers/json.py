"""Reader for JSON Lines, JSON arrays and the formats of pandas's `to_json`."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy_srl.core.errors import FormatError
from spacy_srl.formats.json import FORMAT_VERSION, get_record_keys
from spacy_srl.formats.json_text import iter_json_values
from spacy_srl.readers.records import (
    FRAME_KEYS,
    Record,
    build_row_record,
    deduplicate_names,
    matches_column_name,
)

type _Row = dict[str, Any]


def _has_column(names: Iterable[object], text_column: str) -> bool:
    """Return whether any of `names` matches `text_column`."""
    return any(matches_column_name(name, text_column) for name in names)


def _is_list_of(value: object, item_type: type) -> bool:
    """Return whether `value` is a list of which each item has `item_type`."""
    return isinstance(value, list) and all(isinstance(item, item_type) for item in value)


def _add_index(index: object, row: _Row) -> _Row:
    """Return `row` after the column `index`. As in pandas, `level_0` avoids a collision."""
    return {"level_0" if "index" in row else "index": index} | row


def _convert_split_table(value: dict[str, Any]) -> Iterator[_Row]:
    """Yield the rows of `value`, which has `columns`, `data` and optionally `index`."""
    names = deduplicate_names(list(map(str, value["columns"])))
    indexes = value.get("index")
    for row_index, cells in enumerate(value["data"]):
        row = dict(zip(names, cells, strict=True))
        yield row if indexes is None else _add_index(indexes[row_index], row)


def _is_split_table(value: dict[str, Any]) -> bool:
    """Return whether `value` is a complete table in the orientation `split`."""
    columns, rows = value["columns"], value["data"]
    return (
        isinstance(columns, list)
        and _is_list_of(rows, list)
        and all(len(cells) == len(columns) for cells in rows)
        and isinstance(indexes := value.get("index", rows), list)
        and len(indexes) == len(rows)
    )


def _find_table_rows(value: dict[str, Any], text_column: str) -> Iterable[_Row] | None:
    """Return the rows of `value` if it is a data frame in one of pandas's orientations."""
    if value.keys() - {"index"} == {"columns", "data"} and _is_split_table(value):
        return _convert_split_table(value)
    if value.keys() == {"schema", "data"} and _is_list_of(value["data"], dict):
        return list(value["data"])
    items = list(value.values())
    if not _is_list_of(items, dict) or not items:
        return None
    if any(item.keys() != items[0].keys() for item in items):
        return None
    if _has_column(value, text_column):
        if len(items) > 1 or all(key.lstrip("-").isdigit() for key in items[0]):
            return (
                _add_index(index, {name: column[index] for name, column in value.items()})
                for index in items[0]
            )
    elif _has_column(items[0], text_column):
        return (_add_index(index, row) for index, row in value.items())
    return None


def _has_annotations(row: _Row) -> bool:
    """Return whether `row` is a record of `to_json`, or a row of a labeled Parquet table."""
    frames = row.get("frames")
    return (
        isinstance(frames, list)
        and "text" in row
        and all(isinstance(frame, dict) and FRAME_KEYS.issubset(frame) for frame in frames)
        and bool(frames or "tokens" in row or "analysis" in row)
    )


def build_json_record(location: str, row: _Row, text_column: str) -> Record:
    """Return the record of `row`, with its stored annotations separated from its fields."""
    if not _has_annotations(row):
        return build_row_record(location, row, text_column)
    if "analysis" in row and "error" in row:
        # A Parquet table has its version in metadata, which is lost when it is exported as JSON.
        row.setdefault("version", FORMAT_VERSION)
    keys = [key for key in get_record_keys(row) if key != "text" and key in row]
    annotations = {key: row.pop(key) for key in keys}
    if _has_column(row.keys() - {"text"}, text_column) and text_column != "text":
        return build_row_record(location, row, text_column)
    record = build_row_record(location, row, "text")
    record.annotations = annotations
    return record


def read_json_records(lines: Iterable[str], source_name: str, text_column: str) -> Iterator[Record]:
    """Yield a record for each JSON object in `lines`, or for each row of a data frame."""
    for position, value in iter_json_values(lines):
        location = f"{source_name}:{position}"
        if not isinstance(value, dict):
            error = str(value) if isinstance(value, FormatError) else "not a JSON object"
            yield Record(location, error=error)
        elif (rows := _find_table_rows(value, text_column)) is not None:
            for row_number, row in enumerate(rows, 1):
                yield build_json_record(f"{source_name}:row {row_number}", row, text_column)
        else:
            yield build_json_record(location, value, text_column)
