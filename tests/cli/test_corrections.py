"""The bracket format in the CLI, and input validation in `train` and `package`."""

import json
import shutil
from itertools import permutations
from pathlib import Path

import pytest

from spacy_srl.learning import dependencies
from spacy_srl.ml.model_archive import BUNDLED_MODELS_DIRECTORY
from tests.cli.helpers import parse_jsonl

pytestmark = pytest.mark.slow

TEXT = "She sold the boat [1] and bought a farm."
SOLD_LINE = "[ARG0: She] [V: sold] [ARG1: the boat] and bought a farm.\n"
AMBIGUOUS_TEXT = "Buffalo buffalo police police fish that that is is not running down costs rise."


def test_label_brackets_output_round_trips_through_convert(run_cli):
    run_cli("label", "-t", TEXT, "-f", "brackets", "-o", "a.txt")
    run_cli("convert", "a.txt", "b.jsonl")
    run_cli("convert", "b.jsonl", "c.brackets")
    assert json.loads(Path("b.jsonl").read_text())["text"] == TEXT
    assert Path("c.brackets").read_text() == Path("a.txt").read_text()
    assert "buy.01: [ARG0: She] sold the boat \\[1\\] and [V: bought]" in Path("a.txt").read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_evaluate_reads_directory_of_windows_text_files(run_cli, encoding):
    Path("in").mkdir()
    Path("in/corrections.txt").write_text(f"# café\n{SOLD_LINE}", encoding, newline="\r\n")
    Path("in/notes.txt").write_bytes(b"Not frames, nor UTF-8: caf\xe9.")
    assert json.loads(run_cli("evaluate", "in", "--json").stdout)["correct"] == 2


@pytest.mark.parametrize("gold_file", ["a.txt", "b.jsonl", "c.spacy"])
def test_evaluate_partial_annotations_ignores_unannotated_predicates(run_cli, gold_file):
    Path("a.txt").write_text(SOLD_LINE + "\nleave.11: [ARG0: He] [V: left] [ARG1: the room].")
    run_cli("convert", "a.txt", "b.jsonl")
    run_cli("convert", "b.jsonl", "c.spacy")
    metrics = json.loads(run_cli("evaluate", gold_file, "--detect", "--json").stdout)
    assert (metrics["predicted"], metrics["f1"], metrics["predicate_f1"]) == (4, 1, 1)


def test_evaluate_aligns_brackets_with_json_of_same_text(run_cli):
    Path("a.txt").write_text(
        "Hello there! She left. Yes! She left.\n\nThe tenant shall:\n(a) pay the rent;\n"
        "(b) clean the stairs; and\n(c) lock the door.\n\nGoodbye!"
    )
    run_cli("label", "a.txt", "-o", "b.brackets")
    run_cli("label", "a.txt", "-o", "c.jsonl")
    records = parse_jsonl(Path("c.jsonl").read_text())
    expected_count = sum(len(frame["arguments"]) for row in records for frame in row["frames"])
    for gold, predictions in permutations(["b.brackets", "c.jsonl"]):
        metrics = json.loads(run_cli("evaluate", gold, "-p", predictions, "--json").stdout)
        assert (metrics["gold"], metrics["f1"]) == (expected_count, 1)


def test_evaluate_scores_selected_sentences_in_any_order(run_cli):
    run_cli("label", "-t", "She sold the boat. He slept. Ann ate it.", "-o", "a.jsonl")
    Path("b.txt").write_text("[ARG0: Ann] [V: ate] [ARG2: it].\n\n[ARG0: She] [V: sold] the boat.")
    metrics = json.loads(run_cli("evaluate", "b.txt", "-p", "a.jsonl", "--json").stdout)
    assert (metrics["correct"], metrics["gold"], metrics["predicted"]) == (2, 3, 4)
    Path("b.txt").write_text("[ARG0: Bob] [V: ran].")
    assert "'Bob ran.'" in run_cli("evaluate", "b.txt", "-p", "a.jsonl", exit_code=2).stderr


def test_evaluate_roleset_accuracy_ignores_frame_without_roleset(run_cli):
    Path("a.txt").write_text(SOLD_LINE + "buy.01: She sold the boat and [V: bought] a farm.")
    assert json.loads(run_cli("evaluate", "a.txt", "--json").stdout)["roleset_accuracy"] == 1


def test_convert_reports_syntax_errors_with_location_and_without_escapes(run_cli):
    Path("a.txt").write_text(f"{SOLD_LINE}[V: \x1b x\n[ARG0: It] fell.\n")
    stderr = run_cli("convert", "a.txt", "b.jsonl", exit_code=2).stderr
    first_error, second_error = stderr.splitlines()[-2:]
    assert "\x1b" not in first_error + second_error
    assert second_error.startswith("a.txt:3: no [V:")
    assert not Path("b.jsonl").exists()


@pytest.mark.parametrize("process_count", [1, 2])
def test_least_sure_writes_distinct_sentences_by_uncertainty(run_cli, process_count):
    Path("a.txt").write_text(
        f"She sold the boat.\n{AMBIGUOUS_TEXT}\nYes!\n\n{AMBIGUOUS_TEXT}\n\nHe bought a farm.\n"
    )
    result = run_cli("label", "a.txt", "--least-sure", 2, "-f", "jsonl", "-j", process_count)
    first_record, second_record = parse_jsonl(result.stdout)
    assert (first_record["text"], first_record["line"]) == (AMBIGUOUS_TEXT, 2)
    assert second_record["text"] in ("She sold the boat.", "He bought a farm.")


def test_least_sure_reports_invalid_records(run_cli):
    Path("a.jsonl").write_text('{"text": 3}\n{"id": "x", "text": "She left. Yes!"}\n')
    result = run_cli("label", "a.jsonl", "--least-sure", 5, "-f", "brackets", exit_code=1)
    assert result.stderr.count("a.jsonl:1") == 1
    assert result.stdout.startswith("# x\nleave.") and "Yes" not in result.stdout


@pytest.mark.parametrize("command", [("train", "a.txt", "-o", "m"), ("package", "neural")])
def test_command_without_train_extra_prints_install_command(run_cli, monkeypatch, command):
    monkeypatch.setattr(dependencies, "find_spec", lambda name: None)
    assert 'pip install ".[train]"' in run_cli(*command, exit_code=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train a.txt -o a.txt --overwrite", "a.txt is a file"),
        ("train a.txt -o . --overwrite", "is not part of a model"),
        ("train a.txt -o existing", "Pass --overwrite"),
        ("train a.txt -o m --model linear", "Only a neural model"),
        ("train a.txt -o m --model absent", "absent is not a model"),
        ("train a.txt -o m --dev absent", "absent does not exist"),
        ("train a.txt empty.jsonl -o m --dev empty.jsonl", "no frames in the dev set"),
        ("train plain.txt -o m", "[V: "),
        ("package existing --name my-model", "Invalid package name"),
    ],
)
def test_command_with_invalid_input_writes_nothing(run_cli, monkeypatch, arguments, message):
    monkeypatch.setattr(dependencies, "find_spec", lambda name: True)
    Path("a.txt").write_text(SOLD_LINE)
    Path("plain.txt").write_text("She sold the boat.\nHe left.\n")
    Path("empty.jsonl").write_text('{"text": "Hi", "frames": []}\n')
    shutil.copytree(BUNDLED_MODELS_DIRECTORY / "linear", "existing")
    paths_before = sorted(Path().rglob("*"))
    assert message in run_cli(*arguments.split(), exit_code=2).stderr
    assert sorted(Path().rglob("*")) == paths_before
