"""Splitting of an input file of any format into Arrow shards that workers label in parallel."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from spacy.tokens import Doc

from spacy_srl.core.batching import batch_by_size
from spacy_srl.core.errors import FormatError
from spacy_srl.core.files import write_atomically
from spacy_srl.formats.fields import merge_fields
from spacy_srl.jobs.schema_inference import ColumnType, build_array, cast_array, infer_column_type
from spacy_srl.preprocessing.tokenization import get_blank_english
from spacy_srl.readers.arrow_values import convert_array
from spacy_srl.readers.dispatch import Reader, Source, parse_partition_columns
from spacy_srl.readers.parquet import read_parquet_batches
from spacy_srl.readers.records import Record, build_text_record

# Sizes are in characters. Shards grow, so that a small file has several and a large file not many.
_FIRST_SHARD_SIZE = 40_000
_SHARD_SIZE_INCREMENT = 10_000
_MAX_SHARD_SIZE = 4_000_000
_ROW_OVERHEAD = 20
"""The size of a row in addition to its text."""
_INTERNAL_COLUMNS = ("location", "error", "doc", "annotations")
_WRITE_OPTIONS = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)

type _ShardContent = tuple[pa.Table, list[Record]]
"""The input columns of a shard, and the record of each row."""


class Shard(NamedTuple):
    """A temporary Arrow file, with the type of each input column in it."""

    path: Path
    column_types: dict[str, ColumnType]
    has_clusters: bool
    """Whether any record has stored clusters."""


def _batch_records(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Yield the `records` of each shard.

    If there are no records, yield one empty list, so that the output still has its columns.
    """
    batches = batch_by_size(
        records,
        lambda record: _ROW_OVERHEAD + len(record.plain_text),
        _FIRST_SHARD_SIZE,
        grow_limit=lambda size: min(size + _SHARD_SIZE_INCREMENT, _MAX_SHARD_SIZE),
    )
    yield next(batches, [])
    yield from batches


def _build_table(records: list[Record], text_column: str) -> pa.Table:
    """Return a table of the fields of `records`, with their texts in `text_column`."""
    rows = []
    for record in records:
        text = record.plain_text or (None if record.error else "")
        rows.append(merge_fields(record.fields, {text_column: text}))
    names = dict.fromkeys(name for row in rows for name in row) or [text_column]
    return pa.table({name: build_array([row.get(name) for row in rows]) for name in names})


def _split_parquet_source(source: Source, text_column: str) -> Iterator[_ShardContent]:
    """Yield the content of each shard of `source`. Columns stay in Arrow to keep their types."""
    buffered_tables: list[pa.Table] = []

    def iter_records() -> Iterator[Record]:
        with source.open_stream() as file:
            for batch, records in read_parquet_batches(file, source.name, text_column):
                buffered_tables.append(pa.table(batch))
                yield from records

    try:
        for records in _batch_records(iter_records()):
            table, row_count = pa.concat_tables(buffered_tables), len(records)
            buffered_tables[:] = [table.slice(row_count)] if len(table) > row_count else []
            yield table.slice(0, row_count), records
    except (FormatError, OSError) as error:
        error_records = [Record(source.name, error=str(error))]
        yield _build_table(error_records, text_column), error_records


def _split_source(source: Source, reader: Reader) -> Iterator[_ShardContent]:
    """Yield the content of each shard of `source`."""
    if reader.detect_format(source.path) != "parquet":
        for records in _batch_records(reader.read_records(source)):
            yield _build_table(records, reader.text_column), records
        return
    for table, records in _split_parquet_source(source, reader.text_column):
        for name, value in parse_partition_columns(source.path).items():
            if name not in table.column_names:
                table = table.append_column(name, pa.repeat(value, len(table)))
        yield table, records


def write_shards(source: Source, reader: Reader, path_prefix: Path) -> list[Shard]:
    """Write `source` to numbered files at `path_prefix`, with `_INTERNAL_COLUMNS` appended."""
    shards: list[Shard] = []
    for table, records in _split_source(source, reader):
        internal_columns = [
            build_array([record.location for record in records]),
            build_array([record.error for record in records]),
            [
                record.text.to_bytes() if isinstance(record.text, Doc) else None
                for record in records
            ],
            [record.annotations and json.dumps(record.annotations) for record in records],
        ]
        shard_table = pa.table(
            [*table.columns, *internal_columns], names=[*table.column_names, *_INTERNAL_COLUMNS]
        )
        path = path_prefix.with_name(f"{path_prefix.name}-{len(shards)}.arrow")
        with (
            write_atomically(path) as temporary_path,
            pa.OSFile(str(temporary_path), "wb") as file,
            pa.ipc.new_stream(file, shard_table.schema, options=_WRITE_OPTIONS) as writer,
        ):
            writer.write_table(shard_table)
        column_types = {name: infer_column_type(table[name]) for name in table.column_names}
        shards.append(Shard(path, column_types, any(record.has_clusters for record in records)))
    return shards


def read_shard(
    path: Path, schema: pa.Schema, text_column: str
) -> tuple[pa.RecordBatch, list[Record]]:
    """Return the rows of the shard at `path`, cast to `schema`, and the record of each row."""
    table = pa.ipc.open_stream(path.read_bytes()).read_all()
    arrays = [column.combine_chunks() for column in table.columns]
    # An input column may have the name of an internal column, so they are split by position.
    input_count = len(arrays) - len(_INTERNAL_COLUMNS)
    input_arrays = dict(zip(table.column_names[:input_count], arrays, strict=False))
    record_columns = map(convert_array, (input_arrays[text_column], *arrays[input_count:]))
    records = []
    for text, location, error, doc_bytes, annotations in zip(*record_columns, strict=True):
        record = Record(location, error=error) if error else build_text_record(location, text, {})
        record.annotations = annotations and json.loads(annotations)
        if doc_bytes:
            record.text = Doc(get_blank_english().vocab).from_bytes(doc_bytes)
        records.append(record)
    null_array = pa.nulls(len(table))
    columns = [cast_array(input_arrays.get(field.name, null_array), field.type) for field in schema]
    return pa.record_batch(columns, schema=schema), records
