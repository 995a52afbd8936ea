"""The files that a summary writes."""

import csv
import json
import random
import re

import pytest

from spacy_srl.summary import page
from spacy_srl.summary.result import TABLE_NAMES
from tests.helpers import import_or_skip
from tests.summary.helpers import build_record, summarize_records

MARKUP = "=cmd</script><!--]]>&\"'\x1b"


@pytest.fixture(scope="module")
def markup_summary():
    record = build_record(MARKUP, group=MARKUP, text=MARKUP, location=MARKUP)
    return summarize_records([record], group_by=MARKUP)


def parse_page_data(source):
    return json.loads(re.search(r'application/json">(.*?)</script>', source)[1])


def test_csv_escapes_formulas(markup_summary, tmp_path):
    markup_summary.write(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert row["subject"] == row["example"] == row[f"'{MARKUP}"] == f"'{MARKUP}"


def test_graphml_keeps_markup_as_text(markup_summary, tmp_path):
    markup_summary.write(tmp_path / "out.graphml")
    graph = import_or_skip("networkx").read_graphml(tmp_path / "out.graphml")
    text = MARKUP.replace("\x1b", "\ufffd")
    ((source, target, attributes),) = graph.edges(data=True)
    assert (source, target, attributes["lemma"], attributes["count"]) == (text, "mill", "buy", 1)
    assert attributes["example"] == attributes[text] == text
    assert graph.nodes[text]["subject_count"] == 1


def test_page_data_cannot_close_its_script(markup_summary):
    source = markup_summary.to_html()
    assert source.count("</script>") == 2
    assert parse_page_data(source)["actors"][0]["name"] == MARKUP


def test_terminal_text_has_no_control_characters(markup_summary):
    assert "cmd" in str(markup_summary) and "\x1b" not in str(markup_summary)


@pytest.mark.parametrize("table", TABLE_NAMES)
def test_parquet_equals_table(summarize_texts, tmp_path, table):
    text = "Ann Lee said that Northway bought the quarry. Northway did not sell the mill."
    summary = summarize_texts((text, {"year": 2020}), group_by="year")
    summary.write(tmp_path / "out.parquet", table)
    rows = import_or_skip("pyarrow.parquet").read_table(tmp_path / "out.parquet").to_pylist()
    assert rows == getattr(summary, table) != []


def test_truncated_page_keeps_exact_counts_each_with_a_sentence(monkeypatch):
    monkeypatch.setattr(page, "MAX_PAGE_BYTES", 200_000)
    generator = random.Random(0)
    records = (
        build_record(
            "Northway" if index % 2 else f"Acme{index}",
            object_name=f"{index} {'mill' * 100}",
            group=index % 100,
            text=generator.randbytes(1000).hex(),
        )
        for index in range(1000)
    )
    source = summarize_records(records, group_by="year").to_html()
    assert len(source.encode()) <= 200_000
    data = parse_page_data(source)
    assert len(data["events"]) < data["totals"]["events"] == 1000
    assert data["lists"]["subjects"]["rows"][0][-1] == 500
    keys = ("category", "subject", "lemma", "object", "group")
    events = [dict(zip(keys, cells, strict=False)) for cells in data["events"]]
    for count_list in data["lists"].values():
        for cells in count_list["rows"]:
            expected = dict(zip(count_list["keys"], cells[:-1], strict=False))
            assert any(expected.items() <= event.items() for event in events)
