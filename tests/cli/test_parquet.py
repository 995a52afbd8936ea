"""Ids and other columns in Parquet input and output."""

import json
import shutil
import subprocess
import sys
from datetime import datetime
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from tests.cli.helpers import SHORT_TEXT, parse_jsonl, write_records
from tests.helpers import ROOT, import_or_skip

pytestmark = pytest.mark.slow

pa, parquet = import_or_skip("pyarrow"), import_or_skip("pyarrow.parquet")


def label_and_read_columns(run_cli, source, *column_names):
    """Label `source` as Parquet and as JSON Lines, and assert that `column_names` agree.

    Return one tuple of the columns' values for each row.
    """
    run_cli("label", source, "-o", "out.parquet", "--overwrite")
    rows = parquet.read_table("out.parquet").select(column_names).to_pylist()
    records = parse_jsonl(run_cli("label", source, "-f", "jsonl").stdout)
    assert [{name: record.get(name) for name in column_names} for record in records] == rows
    return [tuple(row.values()) for row in rows]


@pytest.mark.parametrize("index_name", ["id", None])
def test_parquet_input_preserves_pandas_index(run_cli, index_name):
    pandas = import_or_skip("pandas")
    index = pandas.RangeIndex(10, 14, 2, name=index_name)
    pandas.DataFrame({"text": [SHORT_TEXT] * 2}, index).to_parquet("a.parquet")
    column_name = index_name or "__index_level_0__"
    assert label_and_read_columns(run_cli, "a.parquet", column_name) == [(10,), (12,)]


def test_parquet_input_preserves_partition_columns(run_cli):
    table = pa.table({"year": [2023, 2024], "desk": ["a/b c", None], "text": [SHORT_TEXT] * 2})
    parquet.write_to_dataset(table, "in", partition_cols=["year", "desk"])
    assert label_and_read_columns(run_cli, "in", "year", "desk") == [(2023, "a/b c"), (2024, None)]


def test_parquet_input_accepts_mixed_string_types(run_cli):
    Path("in").mkdir()
    texts = pa.array([SHORT_TEXT])
    arrays = [texts, texts.cast(pa.large_string()), texts.dictionary_encode(), texts.cast("binary")]
    for index, array in enumerate(arrays):
        parquet.write_table(pa.table({"text": array, "n": [index]}), f"in/{index}.parquet")
    parquet.write_table(pa.table({"text": texts})[:0], "in/empty.parquet")
    expected = [(index, SHORT_TEXT) for index in range(4)]
    assert label_and_read_columns(run_cli, "in", "n", "text") == expected


IDS = st.one_of(
    st.integers(-9, 9),
    st.sampled_from([2**53 + 1, 2**63, -(2**70), 0.5, True, None, "a", "007", [1], {"a": 1}]),
)


@given(st.lists(st.lists(IDS, min_size=1, max_size=3), min_size=1, max_size=3))
@settings(max_examples=40)
def test_parquet_output_preserves_ids_of_any_size_and_type(run_cli, ids_per_file):
    shutil.rmtree("in", ignore_errors=True)
    Path("in").mkdir()
    for index, ids in enumerate(ids_per_file):
        write_records(f"in/{index}.jsonl", ids, "Hi")
    run_cli("label", "in", "-o", "out.parquet", "--overwrite")
    output_ids = parquet.read_table("out.parquet")["id"].to_pylist()
    for actual, expected in zip(output_ids, chain.from_iterable(ids_per_file), strict=True):
        is_json_encoded = isinstance(actual, str) and not isinstance(expected, str)
        assert (json.loads(actual) if is_json_encoded else actual) == expected


def test_parquet_output_preserves_id_of_invalid_record(run_cli):
    Path("a.jsonl").write_bytes(
        b'{"id": "1", "text": 5}\n{"id": "2"}\n{"id": "3", "text": "\xe9"}\n{"id": "4", "text": ""}'
    )
    Path("b.csv").write_text("id,text\n5,Well, no\n")
    run_cli("label", "a.jsonl", "b.csv", "-o", "out.parquet", exit_code=1)
    table = parquet.read_table("out.parquet")
    assert table["id"].to_pylist() == list("12345")
    assert table["error"].is_valid().to_pylist() == [True, True, True, False, True]


def test_parquet_job_splits_large_file_into_parts(run_cli):
    ids = pa.array(range(500), pa.int16())
    parquet.write_table(pa.table({"id": ids, "text": [" " * 500] * 500}), "a.parquet")
    run_cli("label", "a.parquet", "-o", "out.parquet")
    assert len(list(Path("out.parquet").glob("part-*"))) > 3
    assert parquet.read_table("out.parquet")["id"].combine_chunks() == ids


def test_parquet_job_with_empty_input_writes_empty_table(run_cli):
    Path("a.csv").write_text("id,text\n")
    assert label_and_read_columns(run_cli, "a.csv", "text", "frames") == []


def test_parquet_job_preserves_docbin_tokens(run_cli, nlp):
    DocBin(docs=[Doc(nlp.vocab, ["Ann", "ate", "it all"])]).to_disk("a.spacy")
    ((frames,),) = label_and_read_columns(run_cli, "a.spacy", "frames")
    assert [argument["text"] for argument in frames[0]["arguments"]] == ["Ann", "it all"]


def test_parquet_input_reads_output_of_first_release(run_cli):
    directory = ROOT / "tests/data/parquet-1"
    saved_rows = parquet.read_table(directory).to_pylist()
    assert saved_rows[0]["frames"][0]["roleset"] == "sell.01"
    expected = [(row["id"], row["text"]) for row in saved_rows]
    assert label_and_read_columns(run_cli, directory, "id", "text") == expected
    frames = parquet.read_table("out.parquet")["frames"].to_pylist()
    assert frames == [[frame | {"happened": None} for frame in row["frames"]] for row in saved_rows]


def test_parquet_input_converts_values_that_python_cannot_represent(run_cli):
    far_date = pa.array([3_000_000], pa.date32())
    columns = {
        "date": far_date,
        "dates": pa.ListArray.from_arrays([0, 1], far_date),
        "event": pa.StructArray.from_arrays([far_date, pa.array([b"\xff\x00"])], ["on", "key"]),
        "name": pa.array([b"doc-1"]),
        "time": pa.array([1], pa.timestamp("ns")),
        "text": [SHORT_TEXT],
    }
    parquet.write_table(pa.table(columns), "a.parquet")
    # With pandas, which the `parquet` extra lacks, pyarrow can convert nanoseconds.
    program = (
        "import sys\n"
        "class Finder:\n"
        "    def find_spec(name, *_):\n"
        "        if name == 'pandas': raise ModuleNotFoundError(name)\n"
        "sys.meta_path.insert(0, Finder)\n"
        "from spacy_srl.cli.main import app; app()"
    )
    command = [sys.executable, "-c", program, "label", "a.parquet", "-f", "jsonl"]
    record = json.loads(subprocess.check_output(command))
    assert [record[name] for name in columns] == [
        "10183-09-21",
        ["10183-09-21"],
        {"on": "10183-09-21", "key": "base64:/wA="},
        "doc-1",
        "1970-01-01 00:00:00.000000001",
        SHORT_TEXT,
    ]


def test_parquet_input_preserves_timestamps_outside_nanosecond_range(run_cli):
    Path("in").mkdir()
    far_table = pa.table({"time": [datetime(9999, 12, 31)], "text": [SHORT_TEXT]})
    parquet.write_table(far_table, "in/a.parquet", use_deprecated_int96_timestamps=True)
    near_table = pa.table({"time": pa.array([0], pa.timestamp("ns")), "text": [SHORT_TEXT]})
    parquet.write_table(near_table, "in/b.parquet")
    expected = [("9999-12-31 00:00:00",), ("1970-01-01 00:00:00",)]
    assert label_and_read_columns(run_cli, "in", "time") == expected


def test_label_batch_accepts_tables_and_iterators():
    from spacy_srl.arrow import label_batch, output_schema

    batch = pa.record_batch({"id": [1], "text": pa.array([SHORT_TEXT], pa.string_view())})
    expected = pa.Table.from_batches([label_batch(batch)] * 2)
    table = pa.Table.from_batches([batch] * 2)
    assert label_batch(table) == expected == pa.Table.from_batches(label_batch(iter([batch] * 2)))
    assert label_batch(table[:0]).schema == output_schema(table.schema)
