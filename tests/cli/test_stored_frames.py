"""The output of a job is valid input, whose frames and clusters are read and not recomputed."""

import csv
import json
import re
from itertools import product
from pathlib import Path

import pytest

from spacy_srl.pipeline.component import SrlComponent
from spacy_srl.pipeline.coreference import CoreferenceComponent
from spacy_srl.storage.clusters import write_clusters
from tests.cli.helpers import parse_jsonl
from tests.helpers import import_or_skip

TEXT = "Hello there!\n\nAnn took a walk.\n \n\nShe didn't\nsell the boat.\nBob may leave."


def read_csv_rows(text):
    return list(csv.DictReader(text.splitlines(keepends=True)))


def write_edited_record(run_cli, edit_record):
    """Label one text, apply `edit_record` to its JSON record, and save it as a.jsonl."""
    (record,) = parse_jsonl(run_cli("label", "-t", "Ann left. She slept.", "-f", "jsonl").stdout)
    edit_record(record)
    Path("a.jsonl").write_text(json.dumps(record))


def fail_to_label(*_, **__):
    pytest.fail("a stored record was passed to the model")


@pytest.mark.parametrize(
    ("file_name", "coref_option"),
    [*product(["b.jsonl", "b.parquet"], ["--coref", "--no-coref"]), ("b.spacy", "--coref")],
)
def test_stored_output_gives_same_tables_as_text(run_cli, monkeypatch, file_name, coref_option):
    if file_name == "b.parquet":
        import_or_skip("pyarrow")
    Path("a.txt").write_text(TEXT)
    if file_name == "b.spacy":
        run_cli("label", "a.txt", "--coref", "-o", "b.jsonl")
        run_cli("convert", "b.jsonl", file_name)
    else:
        run_cli("label", "a.txt", coref_option, "-o", file_name)

    def read_tables(source):
        outputs = [
            run_cli("label", source, "-f", format_name, "--coref").stdout
            for format_name in ("triples", "statements", "rows")
        ]
        # A Parquet job stores the absolute path.
        return [
            [row | {"file": Path(row["file"]).name} for row in read_csv_rows(output)]
            for output in outputs
        ]

    expected = read_tables("a.txt")
    monkeypatch.setattr(SrlComponent, "pipe", fail_to_label)
    assert all(expected) and read_tables(file_name) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), "leave.99"),
        (("--least-sure", 5), "leave.99"),
        (("--text-column", "body"), "leave.99"),
        (("--relabel",), "leave.11"),
        (("--model", "neural"), "leave.11"),
        (("--predicates", "verb"), "leave.11"),
    ],
)
def test_stored_frames_are_replaced_only_on_request(run_cli, options, expected):
    write_edited_record(run_cli, lambda record: record["frames"][0].update(roleset="leave.99"))
    records = parse_jsonl(run_cli("label", "a.jsonl", "-f", "jsonl", *options).stdout)
    assert expected in [record["frames"][0]["roleset"] for record in records]
    assert not [name for record in records for name in record if name.startswith("input_")]


def test_record_of_version_1_is_parsed_again_and_keeps_frames(run_cli):
    def convert_to_version_1(record):
        del record["analysis"]
        record["version"] = 1
        record["frames"][0]["roleset"] = "leave.99"

    write_edited_record(run_cli, convert_to_version_1)
    (record,) = parse_jsonl(run_cli("label", "a.jsonl", "-f", "jsonl", "--trees").stdout)
    assert record["frames"][0]["roleset"] == "leave.99"
    assert "(NNP Ann)" in record["sentences"][0]["tree"]


def test_parquet_output_exported_as_json_is_read_as_frames(run_cli):
    parquet = import_or_skip("pyarrow.parquet")
    Path("a.jsonl").write_text('{"text": "She left."}')
    run_cli("label", "a.jsonl", "-o", "b.parquet")
    Path("c.json").write_text(json.dumps(parquet.read_table("b.parquet").to_pylist()))
    (record,) = parse_jsonl(run_cli("label", "c.json", "-f", "jsonl").stdout)
    assert record["frames"] and not [name for name in record if name.startswith("input_")]


def test_other_column_of_stored_record_is_labeled(run_cli):
    write_edited_record(run_cli, lambda record: record.update(title="Bob ate it."))
    result = run_cli("label", "a.jsonl", "-f", "jsonl", "--text-column", "title")
    (record,) = parse_jsonl(result.stdout)
    assert (record["frames"][0]["roleset"], record["input_text"]) == (
        "eat.01",
        "Ann left. She slept.",
    )


def test_mixed_input_keeps_order_and_reports_invalid_stored_frames(run_cli):
    write_edited_record(run_cli, lambda record: None)
    stored_line = Path("a.jsonl").read_text()
    lines = [
        stored_line,
        '{"text": "Bob ate it."}',
        stored_line.replace("Ann left.", "Ann ran."),
        stored_line,
    ]
    Path("a.jsonl").write_text("\n".join(lines))
    result = run_cli("label", "a.jsonl", "-f", "jsonl", exit_code=1)
    assert [record["text"][:3] for record in parse_jsonl(result.stdout)] == ["Ann", "Bob", "Ann"]
    assert "a.jsonl:3: the stored frames are invalid" in result.stderr


@pytest.mark.parametrize("file_name", ["b.jsonl", "b.parquet"])
def test_stored_clusters_are_kept_and_resolve_entities(run_cli, file_name):
    if file_name == "b.parquet":
        import_or_skip("pyarrow")
    clusters = [[[0, 3], [10, 13]]]
    write_edited_record(run_cli, lambda record: record.update(clusters=clusters))
    run_cli("label", "a.jsonl", "-o", file_name)
    (record,) = parse_jsonl(run_cli("label", file_name, "-f", "jsonl", "--coref").stdout)
    assert record["clusters"] == clusters
    rows = read_csv_rows(run_cli("label", file_name, "-f", "triples").stdout)
    assert [row["subject_entity"] for row in rows] == ["Ann", "Ann"]


@pytest.mark.parametrize("file_name", ["b.jsonl", "b.parquet"])
def test_input_columns_are_not_read_back_as_annotations(run_cli, file_name):
    if file_name == "b.parquet":
        import_or_skip("pyarrow")
    Path("a.jsonl").write_text('{"clusters": 4, "analysis": "x", "body": "She left."}')
    run_cli("label", "a.jsonl", "--text-column", "body", "-o", file_name)
    (record,) = parse_jsonl(run_cli("label", file_name, "-f", "jsonl").stdout)
    assert (record["input_clusters"], record["input_analysis"]) == (4, "x")
    assert record["text"] == "She left." and "clusters" not in record


@pytest.mark.parametrize(
    ("options", "expected"), [((), "Ann"), (("--no-coref",), ""), (("--lines",), "")]
)
def test_coref_crosses_paragraphs_by_default(run_cli, monkeypatch, options, expected):
    def link_names(_, docs):
        for doc in docs:
            write_clusters(doc, [[match.span() for match in re.finditer("Ann|She", doc.text)]])
            yield doc

    monkeypatch.setattr(CoreferenceComponent, "pipe", link_names)
    Path("a.txt").write_text(TEXT.replace("didn't\n", "didn't "))
    rows = read_csv_rows(run_cli("label", "a.txt", "-f", "triples", *options).stdout)
    (row,) = (row for row in rows if row["lemma"] == "sell")
    assert (row["line"], row["subject_entity"]) == ("6", expected)
    assert Path("a.txt").read_text()[int(row["offset"]) + int(row["sentence_start"]) :][:3] == "She"


def test_coref_runs_alone_on_stored_frames(run_cli):
    write_edited_record(run_cli, lambda record: record["frames"][0].update(roleset="leave.99"))
    (record,) = parse_jsonl(run_cli("label", "a.jsonl", "-f", "jsonl", "--coref").stdout)
    assert record["frames"][0]["roleset"] == "leave.99" and isinstance(record["clusters"], list)
