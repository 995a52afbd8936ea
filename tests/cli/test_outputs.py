"""An output has the format of its file extension, and contains each record of one job once."""

import csv
import gzip
import json
from pathlib import Path

import pytest

import spacy_srl
from spacy_srl import from_conll
from spacy_srl.cli.output_format import FORMATS
from spacy_srl.engine.threads import get_default_thread_count
from spacy_srl.jobs import checkpoint, pipeline
from tests.cli.helpers import parse_jsonl
from tests.helpers import import_or_skip

INPUT_JSONL = '{"id": "-5", "text": "She sold it."}\n{"id": "-5", "text": "He ate it."}\n'


def read_output(file_name):
    return Path(file_name).read_text(encoding="utf-8-sig")


def read_ids_and_subjects(file_name, delimiter=","):
    rows = csv.DictReader(read_output(file_name).splitlines(), delimiter=delimiter)
    return [(row["id"], row["subject"]) for row in rows]


@pytest.fixture
def input_directory(run_cli):
    Path("in").mkdir()
    Path("in/a.jsonl").write_text(INPUT_JSONL)


def test_output_format_follows_file_extension(run_cli, input_directory):
    for file_name in ("a.json", "a.ndjson", "a.tsv", "a.conll"):
        run_cli("label", "in", "-o", file_name)
    assert json.loads(read_output("a.json")) == parse_jsonl(read_output("a.ndjson"))
    assert read_ids_and_subjects("a.tsv", "\t") == [("-5", "She"), ("-5", "He")]
    docs = from_conll(read_output("a.conll"))
    assert [doc.text for doc in docs] == ["She sold it . ", "He ate it . "]
    run_cli("convert", "a.json", "b.json")
    assert [record["id"] for record in json.loads(read_output("b.json"))] == ["-5", "-5"]


@pytest.mark.parametrize("file_name", ["a.xlsx", "a.spacy", "a.jsonl.gz", "a.xml"])
def test_output_with_unsupported_extension_is_rejected(run_cli, file_name):
    stderr = run_cli("label", "-t", "Hi", "-o", file_name, exit_code=2).stderr
    assert Path(file_name).suffix in stderr
    assert not list(Path().iterdir())


def test_json_output_is_valid_with_invalid_records_and_nan(run_cli):
    Path("a.jsonl").write_text('bad\n{"n": [NaN, -Infinity], "text": "Hi"}\nbad\n{"text": NaN}\n')
    stdout = run_cli("label", "a.jsonl", "-f", "json", exit_code=1).stdout
    records = json.loads(stdout, parse_constant=pytest.fail)
    expected = [([None, None], "Hi"), (None, "")]
    assert [(record.get("n"), record["text"]) for record in records] == expected


@pytest.mark.parametrize("format_name", [name for name in FORMATS if name != "parquet"])
def test_stdout_contains_no_escape_sequences(run_cli, format_name):
    text = "She sold \x1b[2Jthe \x9b31mboat\x07."
    Path("a.jsonl").write_text(json.dumps({"id": "\x1b]0;x", "text": text}))
    stdout = run_cli("label", "a.jsonl", "-f", format_name).stdout_bytes.decode()
    assert "sold" in stdout and not set(stdout) & set("\x1b\x9b\x07")
    assert format_name != "jsonl" or json.loads(stdout)["text"] == text


def test_input_directory_excludes_generated_outputs(run_cli, input_directory):
    for file_name in ("f.jsonl", "f.json", "f.txt", "f.tsv", "e.csv"):
        run_cli("label", "in", "-o", f"in/{file_name}")
    for format_name, file_name in (("brackets", "b.txt"), ("statements", "s.csv")):
        run_cli("label", "in", "-f", format_name, "-o", f"in/{file_name}")
    assert "f.jsonl" in run_cli("label", "in", "-o", "in/e.csv", "--overwrite").stderr
    assert read_ids_and_subjects("in/e.csv") == [("-5", "She"), ("-5", "He")]
    result = run_cli("label", "in", "-o", "in/a.jsonl", "--overwrite", exit_code=2)
    assert "also an input" in result.stderr
    assert "would be read too" in run_cli("convert", "in", "in/all.jsonl", exit_code=2).stderr


@pytest.mark.parametrize("file_name", ["s.csv", "s.parquet"])
def test_input_directory_excludes_summary_tables(run_cli, input_directory, file_name):
    import_or_skip("pyarrow")
    run_cli("summarize", "in", "-o", f"in/{file_name}")
    result = run_cli("label", "in", "-f", "jsonl")
    assert len(parse_jsonl(result.stdout)) == 2 and f"{file_name}: output of" in result.stderr


def test_input_directory_yields_each_file_once_and_reports_skipped_files(run_cli, input_directory):
    Path("other").mkdir()
    Path("other/b.txt.gz").write_bytes(gzip.compress(b"Ann left."))
    Path("in/a.jsonl.gz").write_bytes(gzip.compress(INPUT_JSONL.encode()))
    Path("in/c.pdf").write_bytes(b"%PDF-")
    try:
        for link, target in [("in/link", "other"), ("in/link2", "other"), ("other/back", "in")]:
            Path(link).symlink_to(Path(target).resolve(), target_is_directory=True)
    except OSError:
        pytest.skip("this account cannot create symbolic links")
    result = run_cli("label", "in", "in/a.jsonl", "-f", "jsonl")
    texts = [record["text"] for record in parse_jsonl(result.stdout)]
    assert texts == ["She sold it.", "He ate it.", "Ann left."]
    assert "c.pdf" in result.stderr and "a.jsonl.gz" in result.stderr


def test_job_with_locked_output_is_rejected(run_cli, input_directory):
    with checkpoint.lock_output(Path("out.jsonl")):
        for command in (["label", "in", "-o"], ["convert", "in"]):
            result = run_cli(*command, "out.jsonl", "--overwrite", exit_code=2)
            assert "Another job" in result.stderr
    run_cli("label", "in", "-o", "out.jsonl")
    assert sorted(path.name for path in Path().iterdir()) == ["in", "out.jsonl"]


def test_job_with_missing_text_column_preserves_existing_output(run_cli, input_directory):
    Path("in/README.md").write_text("These are notes.")
    Path("out.csv").write_text("unchanged")
    options = ("-o", "out.csv", "--overwrite", "--text-column", "body")
    stderr = run_cli("label", "in", *options, exit_code=2).stderr
    assert "no column named 'body'" in stderr and "the rest" not in stderr
    assert read_output("out.csv") == "unchanged"


@pytest.mark.parametrize("upgrade", ["version", "weights"])
def test_job_does_not_resume_after_upgrade(run_cli, input_directory, monkeypatch, upgrade):
    arguments = ("label", "in", "-o", "out.jsonl")
    interrupt_job(run_cli, monkeypatch, arguments)
    with monkeypatch.context() as patch:
        if upgrade == "version":
            patch.setattr(spacy_srl, "__version__", "99")
        else:
            loader = pipeline.load_pipeline({"model": "neural"}).get_pipe("srl").loader
            patch.setattr(loader.files["neural"], "checksum", "other")
        assert "another model" in run_cli(*arguments, exit_code=2).stderr
    run_cli(*arguments, "--threads", "1")
    assert len(parse_jsonl(read_output("out.jsonl"))) == 2


def interrupt_job(run_cli, monkeypatch, arguments):
    """Run a job that stops after it has written every record, but before it finishes."""

    def raise_error(*_):
        raise RuntimeError("simulated failure")

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "_CHECKPOINT_INTERVAL_SECONDS", -1)
        patch.setattr(checkpoint.ResumableFile, "finish", raise_error)
        assert "simulated failure" in run_cli(*arguments, exit_code=2).stderr


@pytest.mark.parametrize(
    "edit_lines",
    [
        lambda lines: [lines[0], lines[2], lines[1]],
        lambda lines: [*lines, b"checked by Ann\r\n"],
        lambda lines: lines[:-1],
        lambda lines: [*lines[:-1], lines[-1].replace(b"ate", b"ATE")],
    ],
    ids=["sorted", "appended", "shortened", "edited"],
)
def test_job_does_not_resume_modified_output(run_cli, input_directory, monkeypatch, edit_lines):
    arguments, path = ("label", "in", "-o", "out.csv"), Path("out.csv")
    interrupt_job(run_cli, monkeypatch, arguments)
    original = path.read_bytes()
    modified = b"".join(edit_lines(original.splitlines(keepends=True)))
    path.write_bytes(modified)
    assert "was modified" in run_cli(*arguments, exit_code=2).stderr
    assert path.read_bytes() == modified
    run_cli(*arguments, "--overwrite")
    assert path.read_bytes() == original


def test_job_does_not_resume_with_other_coref_option(run_cli, input_directory, monkeypatch):
    arguments = ("label", "in", "-o", "out.csv")
    interrupt_job(run_cli, monkeypatch, arguments)
    assert "other input or options" in run_cli(*arguments, "--no-coref", exit_code=2).stderr
    assert "Resuming" in run_cli(*arguments, "--coref").stderr


def test_job_interrupted_after_footer_writes_one_footer(run_cli, input_directory, monkeypatch):
    unlink = Path.unlink

    def unlink_unless_progress_file(path, **options):
        if path.suffix != ".progress":
            unlink(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", unlink_unless_progress_file)
        run_cli("label", "in", "-o", "out.json")
    assert "Resuming after 2" in run_cli("label", "in", "-o", "out.json").stderr
    assert len(json.loads(read_output("out.json"))) == 2


@pytest.mark.parametrize(
    ("file_name", "content", "options"),
    [
        ("a.txt", "", ()),
        ("a.txt", " \n\n", ()),
        ("a.csv", "id,text\n", ()),
        ("a.csv", "id,text\n1,\n", ()),
        ("a.json", "[]", ()),
        ("a.jsonl", '{"text": "Hi", "tokens": [[0, 9]], "frames": []}', ()),
        ("a.txt", "Hello!", ("--least-sure", 1)),
    ],
)
def test_job_without_results_preserves_existing_output(run_cli, file_name, content, options):
    Path(file_name).write_text(content)
    Path("out.jsonl").write_text("unchanged")
    result = run_cli("label", file_name, "-o", "out.jsonl", "--overwrite", *options, exit_code=2)
    assert "was not replaced" in result.stderr
    assert read_output("out.jsonl") == "unchanged"


def test_job_with_empty_input_writes_new_output(run_cli):
    Path("a.csv").write_text("id,text\n")
    run_cli("label", "a.csv", "-o", "out.json")
    assert json.loads(read_output("out.json")) == []


def test_input_directory_reads_or_reports_every_text_file(run_cli):
    for name in ("_temporary_workers.txt", "_SUCCESSION.txt", ".notes.txt", "_temporary/a.txt"):
        Path("in", name).parent.mkdir(exist_ok=True)
        Path("in", name).write_text("She left.")
    result = run_cli("label", "in", "-f", "jsonl")
    file_names = [Path(record["file"]).name for record in parse_jsonl(result.stdout)]
    assert sorted(file_names) == ["_SUCCESSION.txt", "_temporary_workers.txt"]
    assert ".notes.txt" in result.stderr and "_temporary:" in result.stderr


def test_default_thread_count_follows_omp_num_threads(monkeypatch):
    """Spark and Ray set this variable in their workers."""
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert get_default_thread_count() == 3


def test_allennlp_and_statements_output_has_line_of_each_sentence(run_cli):
    Path("a.txt").write_text("She sold it.\nHe ate it.\n")
    results = parse_jsonl(run_cli("label", "a.txt", "-f", "allennlp").stdout)
    assert [(result["line"], result["words"][1]) for result in results] == [(1, "sold"), (2, "ate")]
    rows = csv.DictReader(run_cli("label", "a.txt", "-f", "statements").stdout.splitlines())
    assert [(row["line"], row["subject"], row["relation"], row["arguments"]) for row in rows] == [
        ("1", "She", "sold", "it"),
        ("2", "He", "ate", "it"),
    ]
