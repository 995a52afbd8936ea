"""Labeling of the rows of Arrow batches and tables."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from spacy.tokens import Doc

from spacy_srl.annotations.frame_serialization import read_frames
from spacy_srl.formats.analysis import serialize_analysis
from spacy_srl.formats.fields import merge_fields
from spacy_srl.formats.json import FORMAT_VERSION, serialize_frame
from spacy_srl.formats.json_text import format_json_line
from spacy_srl.jobs.labeling import label_records
from spacy_srl.jobs.pipeline import PipelineOptions, load_pipeline
from spacy_srl.readers.arrow_values import convert_array
from spacy_srl.readers.parquet import TEXT_COLUMN_KEY, VERSION_KEY
from spacy_srl.readers.records import Record, build_text_record, deduplicate_names, find_column
from spacy_srl.storage.clusters import has_clusters, read_clusters

_SPAN_FIELDS = [("text", pa.string()), ("start", pa.int32()), ("end", pa.int32())]
_ARGUMENT_TYPE = pa.struct(
    [("role", pa.string()), ("name", pa.string()), *_SPAN_FIELDS, ("score", pa.float64())]
)
_FRAME_TYPE = pa.struct([
    ("predicate", pa.struct(_SPAN_FIELDS)),
    ("roleset", pa.string()),
    ("kind", pa.string()),
    ("score", pa.float64()),
    ("happened", pa.float64()),
    ("particles", pa.list_(pa.struct(_SPAN_FIELDS))),
    ("arguments", pa.list_(_ARGUMENT_TYPE)),
])  # fmt: skip
_OUTPUT_TYPES = {
    "frames": pa.list_(_FRAME_TYPE),
    "error": pa.string(),
    "analysis": pa.string(),
    "clusters": pa.list_(pa.list_(pa.list_(pa.int32()))),
}
_BATCH_ROW_COUNT = 2000


def output_schema(schema: pa.Schema, *, coref: bool = False) -> pa.Schema:
    """Compute the schema of the result of `label_batch`, without loading a model.

    Args:
        schema: The schema of the input batches.
        coref: The argument of `label_batch` that has this name.

    Returns:
        The input's fields, followed by `frames`, `error`, `analysis` and, with `coref`, `clusters`.
        An input field that has one of these four names gets the prefix `input_`.
    """
    input_fields = dict(zip(deduplicate_names(schema.names), schema, strict=True))
    output_fields = {name: pa.field(name, data_type) for name, data_type in _OUTPUT_TYPES.items()}
    fields = merge_fields(input_fields, output_fields)
    fields["frames"] = fields["frames"].with_metadata({VERSION_KEY: str(FORMAT_VERSION)})
    if not coref:
        del fields["clusters"]
    # The metadata of pandas refers to columns by name, so it is invalid after any renaming.
    metadata = schema.metadata if list(fields)[: len(schema)] == schema.names else None
    return pa.schema((field.with_name(name) for name, field in fields.items()), metadata)


def _build_schema(input_schema: pa.Schema, text_column: str, *, coref: bool) -> pa.Schema:
    """Return `output_schema`, with the name of the labeled column in the metadata of `frames`."""
    text_index = input_schema.names.index(find_column(input_schema.names, text_column))
    schema = output_schema(input_schema, coref=coref)
    field = schema.field("frames")
    metadata = field.metadata | {TEXT_COLUMN_KEY: schema.names[text_index]}
    return schema.set(schema.get_field_index("frames"), field.with_metadata(metadata))


def _serialize_result(record: Record, doc: Doc | None) -> dict[str, Any]:
    """Return the cells of the output columns for `record`, whose labeled Doc is `doc`."""
    if doc is None:
        return {"error": record.error_message}
    text = doc.text
    return {
        "frames": [serialize_frame(frame, text) for frame in read_frames(doc)],
        "analysis": format_json_line(serialize_analysis(doc)).rstrip(),
        "clusters": read_clusters(doc) if has_clusters(doc) or not text else None,
    }


def add_output_columns(
    batch: pa.RecordBatch,
    results: Iterable[tuple[Record, Doc | None]],
    text_column: str,
    *,
    include_clusters: bool,
) -> pa.RecordBatch:
    """Append the output columns to `batch`. `results` are those of `label_records` for its rows."""
    schema = _build_schema(batch.schema, text_column, coref=include_clusters)
    rows = [_serialize_result(record, doc) for record, doc in results]
    new_columns = [
        pa.array([row.get(name) for row in rows], _OUTPUT_TYPES[name])
        for name in schema.names[batch.num_columns :]
    ]
    return pa.RecordBatch.from_arrays([*batch.columns, *new_columns], schema=schema)


def label_batch(
    batch: Any, text_column: str = "text", *, coref: bool = False, **config: Any
) -> Any:
    """Label the text in each row. The model is loaded once per process.

    Args:
        batch: A `RecordBatch`, a `Table`, a data frame, or an iterator or a list of these.
        text_column: The name of the column that contains the texts.
        coref: Whether to resolve coreference, and add the column `clusters`.
        **config: Options of the `srl` component.

    Returns:
        The rows with the columns of `output_schema`. Exactly one of `frames` and `error` is null in
        each row. The result is a `RecordBatch` for a `RecordBatch`, a `Table` for a `Table` or a
        data frame, and an iterator for an iterator or a list.

    Raises:
        FormatError: If no column, or more than one, matches `text_column`.
        SrlError: If an option is invalid or the model cannot be loaded.
    """
    if isinstance(batch, pa.RecordBatch):
        texts = convert_array(batch[find_column(batch.schema.names, text_column)])
        # Invalid options must raise an error even if no row needs the model.
        load_pipeline(config)
        records = (build_text_record("", text, {}) for text in texts)
        results = label_records(records, PipelineOptions(config, coref))
        return add_output_columns(batch, results, text_column, include_clusters=coref)
    if isinstance(batch, Iterator | list | tuple | pa.RecordBatchReader):
        return (label_batch(item, text_column, coref=coref, **config) for item in batch)
    table = batch if isinstance(batch, pa.Table) else pa.table(batch)
    schema = _build_schema(table.schema, text_column, coref=coref)
    batches = table.to_batches(_BATCH_ROW_COUNT)
    return pa.Table.from_batches(label_batch(batches, text_column, coref=coref, **config), schema)
