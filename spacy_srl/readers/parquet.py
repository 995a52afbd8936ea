"""Reader for Parquet files. It restores the index that pandas stores only as metadata."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
from pyarrow import parquet

from spacy_srl.core.errors import FormatError
from spacy_srl.formats.json import FORMAT_VERSION, get_record_keys
from spacy_srl.readers.arrow_values import convert_array, encode_binary_values
from spacy_srl.readers.records import (
    FRAME_KEYS,
    Record,
    build_text_record,
    deduplicate_names,
    select_text_column,
)

VERSION_KEY, TEXT_COLUMN_KEY = b"spacy_srl_version", b"spacy_srl_text_column"
"""The metadata keys of the `frames` field in the output of spacy-srl."""
_BATCH_ROW_COUNT = 200


def _read_range_indexes(schema: pa.Schema, row_count: int) -> dict[str, range]:
    """Return the values of each pandas `RangeIndex` in `schema`, keyed by its column name.

    The default index, which has no name and equals `range(row_count)`, is omitted.
    """
    indexes = {}
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["kind"] == "range":
            values = range(index["start"], index["stop"], index["step"])
            is_default = index["name"] is None and values == range(row_count)
            if len(values) == row_count and not is_default:
                indexes[str(index["name"] or "__index_level_0__")] = values
    return indexes


def read_format_version(schema: pa.Schema) -> int | None:
    """Return the version of the frames in a table with `schema`, or None if it has no frames.

    Other engines drop the metadata when they rewrite a table, so the column's type identifies it.
    """
    if schema.names.count("frames") != 1:
        return None
    field = schema.field("frames")
    item_type = getattr(field.type, "value_type", pa.null())
    if not pa.types.is_struct(item_type) or not FRAME_KEYS.issubset(item_type.names):
        return None
    inferred_version = FORMAT_VERSION if "analysis" in schema.names else 1
    return int((field.metadata or {}).get(VERSION_KEY, inferred_version))


class _ColumnRoles:
    """The columns of `schema` that contain the text, and the annotations of an earlier job."""

    def __init__(self, schema: pa.Schema, text_column: str) -> None:
        self._version = read_format_version(schema)
        self.annotation_names: list[str] = []
        annotated_column = None
        if self._version is not None:
            keys = {*get_record_keys({"version": self._version}), "error"}
            self.annotation_names = [
                name
                for name in ("frames", "error", "analysis", "clusters")
                if name in keys and name in schema.names
            ]
            metadata = schema.field("frames").metadata or {}
            annotated_column = metadata.get(TEXT_COLUMN_KEY, b"").decode() or None
        self.text_name = select_text_column(schema.names, text_column, annotated_column)
        is_same_column = annotated_column in (None, self.text_name)
        self._annotates_text = self._version is not None and is_same_column

    def build_records(self, batch: pa.RecordBatch, locations: list[str]) -> list[Record]:
        """Return a record without fields for each row of `batch`."""
        texts = convert_array(batch[self.text_name])
        records = [
            build_text_record(location, text, {})
            for location, text in zip(locations, texts, strict=True)
        ]
        if self._annotates_text:
            rows = batch.select(self.annotation_names).to_pylist()
            for record, row in zip(records, rows, strict=True):
                record.error = row.pop("error", None) or record.error
                if row["frames"] is not None:
                    record.annotations = row | {"version": self._version}
        return records


def read_parquet_batches(
    file: IO[bytes], source_name: str, text_column: str
) -> Iterator[tuple[pa.RecordBatch, list[Record]]]:
    """Yield the rows of `file` in batches, each with a record without fields for every row.

    The column of the texts is renamed to `text_column`, and stored annotations are moved from the
    batch to the records. A file without rows yields one empty batch.
    """
    try:
        # In the default unit, nanoseconds, Spark's timestamps overflow outside 1677 to 2262.
        parquet_file = parquet.ParquetFile(file, coerce_int96_timestamp_unit="us")
        schema, row_count = parquet_file.schema_arrow, parquet_file.metadata.num_rows
        roles = _ColumnRoles(schema, text_column)
        indexes = _read_range_indexes(schema, row_count)
        input_indices = [
            i for i, name in enumerate(schema.names) if name not in roles.annotation_names
        ]
        names = [schema.field(i).name for i in input_indices]
        names = [text_column if name == roles.text_name else name for name in names]
        names = deduplicate_names([*names, *indexes])
        empty_batches = [pa.RecordBatch.from_pylist([], schema)]
        start = 0
        for batch in parquet_file.iter_batches(_BATCH_ROW_COUNT) if row_count else empty_batches:
            end = start + len(batch)
            columns = batch.select(input_indices).columns
            columns += [pa.array(values[start:end], pa.int64()) for values in indexes.values()]
            locations = [f"{source_name}:row {index + 1}" for index in range(start, end)]
            yield pa.record_batch(columns, names=names), roles.build_records(batch, locations)
            start = end
    except pa.ArrowException as error:
        raise FormatError(f"not a readable Parquet file ({error})") from None


def read_parquet_records(file: IO[bytes], source_name: str, text_column: str) -> Iterator[Record]:
    """Yield a record for each row of `file`."""
    for batch, records in read_parquet_batches(file, source_name, text_column):
        for name in batch.schema.names:
            if name != text_column:
                for record, value in zip(records, convert_array(batch[name]), strict=True):
                    record.fields[name] = encode_binary_values(value)
        yield from records
