"""The `summarize` command."""

import csv
import json
from pathlib import Path

import pytest

from spacy_srl.jobs import pipeline
from tests.helpers import import_or_skip

RECORDS = [
    {"year": 2019, "text": "Mayor Oren Talbot raised the fuel tax. Talbot blamed the drought."},
    {"year": 2020, "text": "Talbot raised the fuel tax."},
]
EXPECTED_ROWS = [
    ["subject", "lemma", "object", "year", "count", "document_count"],
    ["Oren Talbot", "blame", "drought", "2019", "1", "1"],
    ["Oren Talbot", "raise", "fuel tax", "2019", "1", "1"],
    ["Oren Talbot", "raise", "fuel tax", "2020", "1", "1"],
]


@pytest.fixture(autouse=True)
def write_input(run_cli):
    Path("news.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))


def read_rows(file_name):
    with Path(file_name).open(encoding="utf-8-sig", newline="") as file:
        return [row[:6] for row in csv.reader(file)]


def test_one_run_writes_each_output(run_cli):
    outputs = ["-o", "a.html", "-o", "a.csv", "-o", "b.csv", "-o", "a.graphml"]
    tables = ["--table", "triples", "--table", "actors"]
    run_cli("summarize", "news.jsonl", "--group-by", "year", *outputs, *tables)
    assert read_rows("a.csv") == EXPECTED_ROWS
    assert read_rows("b.csv")[1][:2] == ["Oren Talbot", "3"]
    assert all("Oren Talbot" in Path(name).read_text("utf-8") for name in ("a.html", "a.graphml"))


@pytest.mark.parametrize("labeled_name", ["labeled.jsonl", "labeled.parquet"])
def test_output_of_label_is_not_labeled_again(run_cli, monkeypatch, labeled_name):
    import_or_skip("pyarrow")
    run_cli("label", "news.jsonl", "-o", labeled_name)
    monkeypatch.delattr(pipeline, "load_pipeline")
    run_cli("summarize", labeled_name, "--group-by", "year", "-o", "out.csv")
    assert read_rows("out.csv") == EXPECTED_ROWS


@pytest.mark.slow
def test_worker_processes_give_same_rows(run_cli):
    run_cli("summarize", "news.jsonl", "--group-by", "year", "-j", "2", "-o", "out.csv")
    assert read_rows("out.csv") == EXPECTED_ROWS


def test_without_output_prints_main_counts(run_cli):
    Path("aliases.csv").write_text("name,actor\nOren Talbot,Mayor\n")
    stdout = run_cli("summarize", "news.jsonl", "--no-coref", "--aliases", "aliases.csv").stdout
    assert "2  Mayor | raise | fuel tax" in stdout


def test_bad_record_is_reported_and_rest_are_counted(run_cli):
    Path("bad.jsonl").write_text('{"text": 1}')
    result = run_cli("summarize", "news.jsonl", "bad.jsonl", "--no-coref", exit_code=1)
    assert "bad.jsonl:1" in result.stderr and "2 documents" in result.stdout


def test_corpus_without_facts_is_reported(run_cli):
    Path("plans.txt").write_text("Northway may sell the mill.")
    assert "no facts" in run_cli("summarize", "plans.txt", "--no-coref", "-o", "out.csv").stderr
    assert len(read_rows("out.csv")) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("empty.txt -o out.html", "empty"),
        ("news.jsonl -o out.pdf", "must end in"),
        ("news.jsonl -o missing/out.html", "does not exist"),
        ("news.jsonl -o old.csv", "--overwrite"),
        ("old.csv -o old.csv --overwrite", "also an input"),
        ("news.jsonl --group-by month", "'month'"),
        ("news.jsonl --table actors -o out.html", "one --table for each"),
        ("news.jsonl --aliases old.csv", "name,actor"),
        ("news.jsonl --text-column body", "No record could be read"),
    ],
)
def test_invalid_arguments_fail_without_output(run_cli, arguments, message):
    Path("empty.txt").touch()
    Path("old.csv").write_text("text\nShe left.\n")
    assert message in run_cli("summarize", *arguments.split(), exit_code=2).stderr
    assert not list(Path().glob("out*")) and Path("old.csv").read_text() == "text\nShe left.\n"
