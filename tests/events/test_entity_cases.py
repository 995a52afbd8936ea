"""The entities that the bundled models give, for each kind of reference."""

import pytest
import srsly

from spacy_srl import to_triples
from tests.helpers import ROOT, build_pipeline

CASES = list(srsly.read_jsonl(ROOT / "tests" / "data" / "entities.jsonl"))


@pytest.fixture(scope="module")
def coreference_nlp():
    return build_pipeline("srl", "srl_coref")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_rows_have_expected_entities(coreference_nlp, case):
    rows = to_triples(coreference_nlp(case["text"]))
    for word, expected in case["rows"].items():
        row = next(row for row in rows if word in row["predicate"])
        assert {column: row[column] for column in expected} == expected


def test_quotation_after_name_and_colon_is_reported(nlp):
    (row,) = to_triples(nlp('Ann Lee: "We repaired the wall."'))
    assert (row["status"], row["source_entity"]) == ("reported", "Ann Lee")
