"""The `label` command: input files, output formats, invalid records and resuming."""

import csv
import gc
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
import srsly
from spacy.tokens import Doc, DocBin

from spacy_srl import from_conll, to_json
from tests.cli.helpers import LABEL_COMMAND, parse_jsonl, write_content
from tests.helpers import EXAMPLE, import_or_skip

FIRST_TEXT, SECOND_TEXT = "She sold the boat, sadly.", "Zoë left."


def label_file(run_cli, file_name, content, *options, exit_code=0):
    """Write `content` to `file_name` and label it. Return the output records and stderr."""
    write_content(file_name, content)
    result = run_cli("label", file_name, "-f", "jsonl", *options, exit_code=exit_code)
    return parse_jsonl(result.stdout), result.stderr


def test_label_writes_every_format(run_cli):
    def label_example(format_name):
        return run_cli("label", "--text", EXAMPLE, "--format", format_name).stdout

    assert "lent (lend.01)" in label_example("text")
    assert parse_jsonl(label_example("jsonl"))[0]["frames"][0]["roleset"] == "lend.01"
    assert parse_jsonl(label_example("allennlp"))[0]["verbs"][0]["verb"] == "lent"
    assert from_conll(label_example("conll"))[0]._.srl[0]["ARG0"].text == "The bank"
    assert next(csv.DictReader(io.StringIO(label_example("triples"))))["time"] == "on Monday"
    assert len(list(csv.DictReader(io.StringIO(label_example("rows"))))) == 4
    page = label_example("html")
    assert page.startswith("<!doctype html>") and page.endswith("</html>\n")


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("a.csv", f'id,text\n1,"{FIRST_TEXT}"\n2,{SECOND_TEXT}\n'),
        ("a.csv", f'\ufeffid;Text \r\n1;{FIRST_TEXT}\r\n;\r\n\r\n2;"{SECOND_TEXT}"'),
        ("a.csv", f"sep=;\n\nTEXT;id;;\n{FIRST_TEXT};1;;\n{SECOND_TEXT};2\n"),
        ("a.csv", f"text\r{FIRST_TEXT}\r{SECOND_TEXT}\r"),
        ("a.tsv", f"id\ttext\n1\t{FIRST_TEXT}\n2\t{SECOND_TEXT}\n"),
        ("a.jsonl", f'\ufeff{{"Text": "{FIRST_TEXT}"}}\r\n\r\n{{"text": "{SECOND_TEXT}"}}'),
        ("a.txt", f"\ufeff\r\n{FIRST_TEXT}\r\n \r\n\r\n{SECOND_TEXT}"),
    ],
)
def test_label_reads_common_file_dialects(run_cli, nlp, file_name, content):
    records, _ = label_file(run_cli, file_name, content)
    expected = [to_json(nlp(text))["frames"] for text in (FIRST_TEXT, SECOND_TEXT)]
    assert [record["frames"] for record in records] == expected


def test_label_preserves_other_columns_exactly(run_cli):
    row = {"id": 2**70, "weight": 0.1234567890123456, "frames": [1], "text": None}
    (record,), _ = label_file(run_cli, "a.jsonl", json.dumps(row))
    assert (record["id"], record["weight"]) == (row["id"], row["weight"])
    assert (record["input_frames"], record["frames"]) == ([1], [])


def test_label_csv_output_has_union_of_input_columns(run_cli):
    Path("a.jsonl").write_text(
        '{"id": "=1", "text": "She left."}\n{"by": "x", "text": "He left."}\n'
    )
    run_cli("label", "a.jsonl", "-o", "out.csv")
    rows = csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines())
    expected = [("'=1", "", "She"), ("", "x", "He")]
    assert [(row["id"], row["by"], row["subject"]) for row in rows] == expected


@pytest.mark.parametrize(
    ("file_name", "invalid_line", "message"),
    [
        ("a.jsonl", b'{"text": ', "not JSON"),
        ("a.jsonl", b'{"body": "Hi"}', "no column named 'text'"),
        ("a.jsonl", b'{"text": 5}', "holds int"),
        ("a.jsonl", b'{"text": "caf\xe9"}', "--encoding"),
        pytest.param("a.jsonl", b'{"text": "' + b"a " * 600_000 + b'"}', "limit", id="long"),
        ("a.csv", b"9,Well, no", "3 cells under 2 columns"),
        ("a.csv", b'9,"Well" no', "quotation mark"),
    ],
)
def test_label_reports_invalid_record_and_writes_others(run_cli, file_name, invalid_line, message):
    header, valid_line = (
        (b"id,text", b'1,"She left."') if file_name == "a.csv" else (b"", b'{"text": "She left."}')
    )
    content = b"\n".join([header, valid_line, invalid_line, valid_line])
    records, stderr = label_file(run_cli, file_name, content, exit_code=1)
    assert [record["text"] for record in records] == ["She left."] * 2
    assert f"{file_name}:3: " in stderr and message in stderr


def test_label_non_utf8_file_requires_encoding_option(run_cli):
    content = f"text\n{SECOND_TEXT}\n".encode("cp1252")
    _, stderr = label_file(run_cli, "a.csv", content, exit_code=2)
    assert "--encoding" in stderr
    records, _ = label_file(run_cli, "a.csv", content, "--encoding", "cp1252")
    assert records[0]["text"] == SECOND_TEXT


def test_label_docbin_preserves_tokens_and_isolates_failing_doc(run_cli, nlp):
    docs = [Doc(nlp.vocab, ["Ann Lee", "left", "🎉"]) for _ in range(3)]
    docs[1].spans["srl_predicates"] = [docs[1][2:]]
    records, stderr = label_file(run_cli, "a.spacy", DocBin(docs=docs).to_bytes(), exit_code=1)
    assert [record["tokens"][0] for record in records] == [[0, 7]] * 2
    assert "a.spacy:doc 2" in stderr


def test_label_reads_parquet_input(run_cli):
    pa, parquet = import_or_skip("pyarrow"), import_or_skip("pyarrow.parquet")
    parquet.write_table(pa.table({"Body": [FIRST_TEXT, None], "n": [1, 2]}), "a.parquet")
    result = run_cli("label", "a.parquet", "--text-column", "body", "-f", "jsonl")
    records = parse_jsonl(result.stdout)
    assert [(record["n"], len(record["frames"])) for record in records] == [(1, 1), (2, 0)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "does not exist"),
        (["a.txt", "-o", "existing.jsonl"], "--overwrite"),
        (["a.txt", "-o", "a.txt", "--overwrite"], "also an input"),
        (["a.txt", "-o", "existing.jsonl", "--overwrite", "-m", "./none"], "no model directory"),
        (["a.txt", "-f", "parquet"], "--output"),
    ],
)
def test_label_with_invalid_arguments_modifies_no_file(run_cli, arguments, message):
    Path("a.txt").write_text(FIRST_TEXT)
    Path("existing.jsonl").write_text("unchanged")
    assert message in run_cli("label", *arguments, exit_code=2).stderr
    assert Path("a.txt").read_text() == FIRST_TEXT
    assert Path("existing.jsonl").read_text() == "unchanged"


@pytest.mark.slow
def test_label_reads_standard_input():
    stdout = subprocess.check_output(
        [*LABEL_COMMAND, "--lines", "-f", "triples"], input=b"She ate it\nHe sold it\n"
    )
    rows = csv.DictReader(stdout.decode().splitlines())
    assert [(row["line"], row["subject"]) for row in rows] == [("1", "She"), ("2", "He")]


@pytest.mark.parametrize("format_name", ["triples", "rows"])
def test_label_line_column_is_start_line_of_sentence(run_cli, format_name):
    Path("a.txt").write_text("\nShe sold the boat. He\nleft.\nThey bought\na house.\n")
    stdout = run_cli("label", "a.txt", "-f", format_name).stdout
    rows = csv.DictReader(stdout.splitlines(keepends=True))
    line_by_predicate = {row["predicate"]: row["line"] for row in rows}
    assert line_by_predicate == {"sold": "2", "left": "2", "bought": "4"}


def test_label_split_writes_one_row_per_conjunct(run_cli):
    arguments = ("label", "-t", "The banks and the unions signed the deal.", "--split")
    rows = csv.DictReader(run_cli(*arguments, "-f", "triples").stdout.splitlines())
    assert [row["subject"] for row in rows if row["lemma"] == "sign"] == ["The banks", "the unions"]
    assert "--format triples" in run_cli(*arguments, exit_code=2).stderr


def test_label_binary_writes_one_row_per_argument(run_cli):
    arguments = ("label", "-t", "Bob sold the van to Ann.", "--binary")
    rows = csv.DictReader(run_cli(*arguments, "-f", "statements").stdout.splitlines())
    expected = [("sold", "the van"), ("sold the van to", "Ann")]
    assert [(row["relation"], row["arguments"]) for row in rows] == expected
    assert "--format statements" in run_cli(*arguments, exit_code=2).stderr


EXIT_AFTER_150_RECORDS_PROGRAM = """
import os
from spacy_srl.cli.main import app
from spacy_srl.jobs import checkpoint, stream

write_record = checkpoint.ResumableFile.write_record

def write_record_or_exit(file, *arguments, **options):
    checkpoint._CHECKPOINT_INTERVAL_SECONDS = -1 if file.record_count in (100, 150) else 999
    if file.record_count == 150:
        # Exit in the middle of a write.
        os.fsync = lambda descriptor: (
            os.ftruncate(descriptor, os.fstat(descriptor).st_size - 50), os._exit(9)
        )
    write_record(file, *arguments, **options)

checkpoint.ResumableFile.write_record = write_record_or_exit
stream._BATCH_CHARACTERS = 2000
app()
"""


@pytest.mark.parametrize("process_count", ["1", "2"])
@pytest.mark.slow
def test_label_killed_job_resumes_and_writes_each_record_once(run_cli, process_count):
    texts = [EXAMPLE + " " * 3000 * (i == 20) for i in range(300)]
    srsly.write_jsonl("a.jsonl", ({"id": i, "text": text} for i, text in enumerate(texts)))
    arguments = ["label", "a.jsonl", "-o", "out.jsonl"]
    killed_process = subprocess.run(
        [sys.executable, "-c", EXIT_AFTER_150_RECORDS_PROGRAM, *arguments, "-j", process_count]
    )
    assert killed_process.returncode == 9
    assert Path("out.jsonl").read_text().count("\n") > 101
    assert "other input or options" in run_cli(*arguments, "--trees", exit_code=2).stderr
    resume_options = ["--overwrite"] if process_count == "2" else []
    assert "Resuming after 101 records" in run_cli(*arguments, *resume_options).stderr
    records = parse_jsonl(Path("out.jsonl").read_text())
    assert [record["id"] for record in records] == list(range(300))
    assert not Path("out.jsonl.progress").exists()


def test_label_leaves_no_objects_frozen(run_cli):
    run_cli("label", "--text", "She left.")
    assert gc.get_freeze_count() == 0
