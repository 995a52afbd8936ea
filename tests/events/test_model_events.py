"""Events that the rules derive from the frames of the bundled models."""

import pytest
import srsly

from spacy_srl import to_triples
from tests.helpers import ROOT, build_pipeline

KNOWN_FAILURES: dict[str, str] = {}
"""The reason for each text of `events.jsonl` that the default model gets wrong.

Each entry is a strict xfail, so the test also fails if the text starts to pass."""


def load_cases():
    for case in srsly.read_jsonl(ROOT / "tests/data/events.jsonl"):
        reason = KNOWN_FAILURES.get(case["text"])
        marks = [pytest.mark.xfail(reason=reason, strict=True)] if reason else []
        yield pytest.param(case, id=case["text"], marks=marks)


@pytest.mark.parametrize("case", list(load_cases()))
def test_default_model_gives_expected_rows(nlp, case):
    triples = to_triples(nlp(case["text"]), split=case.get("split", False))
    rows = [{**row, "happened": row["happened"] > 0.5} for row in triples]
    for predicate_word, expected in case["rows"].items():
        actual = [
            {column: row[column] for column in expected}
            for row in rows
            if predicate_word in row["predicate"]
        ]
        assert expected in actual
    assert len(rows) == case.get("count", len(rows))


def test_pipeline_with_only_verbs_keeps_light_verb_row(nlp):
    text = "The minister did not make a decision on Monday."
    doc = build_pipeline(predicates=["verb"])(text)
    assert [frame.kind for frame in doc._.srl] == ["verb"]
    assert to_triples(doc) == to_triples(nlp(text))


@pytest.mark.parametrize("model", ["linear", "shallow", "joint"])
def test_other_models_give_events(model):
    (event,) = build_pipeline(model=model)("The farmer did not sell the boat.")._.srl_events
    assert repr(event) == "The farmer | sell | the boat (asserted, negated)"
    assert event.object.head.text == "boat"
