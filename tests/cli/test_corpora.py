"""The `convert` and `evaluate` commands on annotated corpora."""

import json
from pathlib import Path

import pytest

from tests.formats.test_round_trips import CONLL_2005, CONLL_2012


def test_convert_round_trip_through_every_format_is_lossless(run_cli):
    Path("in").mkdir()
    Path("in/a.v4_gold_conll").write_text(CONLL_2012)
    for source, target in [
        ("in", "1.conll"),
        ("1.conll", "2.jsonl"),
        ("2.jsonl", "3.spacy"),
        ("3.spacy", "4.conll"),
    ]:
        run_cli("convert", source, target)
    assert Path("4.conll").read_text() == Path("1.conll").read_text()
    assert "nw/x\t0\t1\tleft\tVBD\t(VP*)\tleave\t01" in Path("4.conll").read_text()
    assert "--overwrite" in run_cli("convert", "in", "4.conll", exit_code=2).stderr


def test_convert_failure_leaves_no_output_file(run_cli):
    Path("a.jsonl").write_text('{"text": "Hi", "frames": []}\n{"text": "Hi"}\n')
    assert "a.jsonl:2" in run_cli("convert", "a.jsonl", "b.conll", exit_code=2).stderr
    assert [path.name for path in Path().iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize(
    ("file_name", "content"),
    [("a.jsonl", ""), ("a.json", "[]"), ("a.conll", "\n"), ("a.brackets", "# Hello!\n")],
)
def test_convert_with_empty_source_preserves_target(run_cli, file_name, content):
    Path(file_name).write_text(content)
    Path("b.jsonl").write_text("unchanged")
    run_cli("convert", file_name, "b.jsonl", "--overwrite", exit_code=2)
    assert Path("b.jsonl").read_text() == "unchanged"


def test_evaluate_accepts_offsets_typed_as_floats(run_cli):
    run_cli("label", "-t", "She sold the boat.", "-o", "a.jsonl")
    Path("b.jsonl").write_text(json.dumps(json.loads(Path("a.jsonl").read_text(), parse_int=float)))
    assert json.loads(run_cli("evaluate", "a.jsonl", "-p", "b.jsonl", "--json").stdout)["f1"] == 1


def test_evaluate_scores_propositions_only_file(run_cli):
    Path("gold.conll").write_text(CONLL_2005)
    Path("predicted.props").write_text("- (A0*)\npick (V*)\n- *\n- (A1*\n- *)\n")
    result = run_cli("evaluate", "gold.conll", "-p", "predicted.props", "--json")
    metrics = json.loads(result.stdout)
    assert (metrics["correct"], metrics["predicted"], metrics["gold"]) == (1, 2, 3)


def test_evaluate_scores_model_with_gold_and_detected_predicates(run_cli):
    Path("gold.conll").write_text(CONLL_2012)
    for options in ([], ["--detect"]):
        overall_row = run_cli("evaluate", "gold.conll", *options).stdout.split("Overall")[1]
        assert overall_row.split()[:5] == ["2", "2", "100.00", "100.00", "100.00"]


def test_convert_ontonotes_prefers_gold_file_over_auto_file(run_cli):
    Path("in").mkdir()
    Path("in/a.v4_gold_conll").write_text(CONLL_2012)
    Path("in/a.v4_auto_conll").write_text(CONLL_2012.replace("Ann", "Auto"))
    Path("in/b.v4_auto_conll").write_text(CONLL_2012.replace("Ann", "Bob"))
    run_cli("convert", "in", "a.json")
    records = json.loads(Path("a.json").read_text())
    assert [record["text"][:3] for record in records] == ["Ann", "Bob"]


def test_convert_through_docbin_preserves_ids_of_any_size(run_cli):
    ids = [1, "a", 2**70, None]
    records = [{"id": record_id, "text": "Hi", "frames": []} for record_id in ids]
    Path("a.json").write_text(json.dumps(records))
    run_cli("convert", "a.json", "b.spacy")
    run_cli("convert", "b.spacy", "c.json")
    assert [record["id"] for record in json.loads(Path("c.json").read_text())] == ids
