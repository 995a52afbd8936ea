"""The tables of `summarize`, and its input."""

import gc
import tempfile

import pytest

from spacy_srl import SrlError, summarize, to_json
from spacy_srl.storage.clusters import has_clusters
from tests.helpers import ROOT
from tests.summary.helpers import get_triple_counts

PURCHASE = "Northway bought the quarry."


@pytest.fixture(scope="module")
def news_summary():
    return summarize(ROOT / "examples/news", coref=False)


def test_verb_and_noun_share_a_row(summarize_texts):
    summary = summarize_texts(
        "The council approved the plan. The plan was approved by the council.",
        "The council's approval of the plan surprised farmers.",
    )
    row = summary.triples[0]
    assert list(row.values())[:5] == ["council", "approve", "plan", 3, 2]
    assert "approv" in row["example"]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Northway did not sell the mill.", "denied"),
        ("Northway denied that it sold the mill.", "denied"),
        ("Northway refused to sell the mill.", "refused"),
        ("Northway plans to sell the mill.", "planned"),
        ("Northway will sell the mill.", "planned"),
        ("Northway might sell the mill.", "unconfirmed"),
        ("Northway does not plan to sell the mill.", "unconfirmed"),
        ("If prices fall, Northway will sell the mill.", "unconfirmed"),
    ],
)
def test_non_fact_is_counted_apart(summarize_texts, text, status):
    summary = summarize_texts(text)
    assert "sell" not in [row["lemma"] for row in summary.triples]
    rows = [list(row.values())[:4] for row in summary.non_facts]
    assert [status, "Northway", "sell", "mill"] in rows


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("He resigned.", "pronoun"),
        ("Someone broke it.", "pronoun"),
        ("That surprised everyone.", "pronoun"),
        ("They said so.", "pronoun"),
        ("Ann Lee is a farmer.", "state"),
        ("Ann Lee has a mill.", "state"),
        ("The virus infections.", "compound"),
    ],
)
def test_omitted_event_has_its_reason_and_no_actor(summarize_texts, text, category):
    summary = summarize_texts(text)
    assert {row["category"] for row in summary.categories if row["count"]} == {category}
    assert summary.actors == summary.triples == []


def test_speech_is_listed_under_speaker(summarize_texts):
    summary = summarize_texts("Ann Lee said that Northway bought the quarry. Tom Ray added a tax.")
    assert [list(row.values())[:3] for row in summary.speech] == [
        ["Ann Lee", "say", "that Northway bought the quarry"]
    ]
    assert set(get_triple_counts(summary)) == {
        ("Northway", "buy", "quarry"),
        ("Tom Ray", "add", "tax"),
    }


def test_verb_of_speech_with_pronoun_object_is_an_action(summarize_texts):
    summary = summarize_texts("Ann Lee wrote something.")
    assert get_triple_counts(summary) == {("Ann Lee", "write", None): 1}


def test_aspectual_verb_is_counted_only_without_verbal_complement(summarize_texts):
    summary = summarize_texts("Prices continued to rise. The strike continued.")
    assert set(get_triple_counts(summary)) == {
        ("prices", "rise", None),
        ("strike", "continue", None),
    }
    assert summary.speech == []


def test_plural_pronoun_counts_for_each_conjunct_of_its_referent(summarize_texts):
    summary = summarize_texts(
        "Ann Lee and Tom Ray are farmers. They sued Northway.",
        clusters=[["Ann Lee and Tom Ray", "They"]],
    )
    assert get_triple_counts(summary) == {
        ("Ann Lee", "sue", "Northway"): 1,
        ("Tom Ray", "sue", "Northway"): 1,
    }


def test_totals_agree_across_tables(news_summary):
    def sum_column(rows, column="count"):
        return sum(row[column] for row in rows)

    summary = news_summary
    counts = {row["category"]: row["count"] for row in summary.categories}
    assert sum_column(summary.triples) == counts["fact"] > 10
    for role, rows in (("subject", summary.actions), ("object", summary.objects)):
        expected = sum_column(row for row in summary.triples if row[role])
        assert sum_column(rows) == sum_column(summary.actors, f"{role}_count") == expected
    assert sum_column(summary.speech) == sum_column(summary.actors, "speech_count") > 0
    statuses = ("denied", "refused", "planned", "unconfirmed")
    assert sum_column(summary.non_facts) == sum(map(counts.get, statuses)) > 0


def test_text_file_is_one_document_with_line_numbers(news_summary):
    assert news_summary.document_count == 4
    (row,) = [row for row in news_summary.triples if row["lemma"] == "demand"]
    assert row["location"].endswith("ferry.txt:6")


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        ("year", [2020, 2019, 2020, None], [(2020, 2), (2019, 1), (None, 1)]),
        ("year", [2020, "n/a", 2020], [("2020", 2), ("n/a", 1)]),
        ('a "b"', [True, float("nan")], [(True, 1), (None, 1)]),
        ("lemma", [0.5], [(0.5, 1)]),
    ],
)
def test_group_by_keeps_column_type(summarize_texts, column, values, expected):
    summary = summarize_texts(*((PURCHASE, {column: value}) for value in values), group_by=column)
    key = "input_lemma" if column == "lemma" else column
    assert [(row[key], row["count"]) for row in summary.triples] == expected


def test_every_kind_of_document_is_accepted(nlp):
    doc = nlp(PURCHASE)
    documents = [doc, PURCHASE, (doc, {}), (PURCHASE, "a"), {"text": PURCHASE}, to_json(doc)]
    assert summarize(iter(documents), coref=False).triples[0]["count"] == len(documents)
    for document in (doc, PURCHASE, (doc, {"id": 1})):
        assert summarize(document, coref=False).document_count == 1


def test_coreference_runs_on_a_copy_of_each_doc(nlp):
    doc = nlp('Acme Ltd (the "Supplier") signed the contract. The Supplier delivered the goods.')
    assert ("Acme", "deliver", "goods") in get_triple_counts(summarize([doc]))
    assert not has_clusters(doc)


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ([], {}, "input is empty"),
        ([12], {}, "document 1: .* int, not text"),
        ([PURCHASE], {"group_by": "year"}, "column named 'year'"),
    ],
)
def test_invalid_input_raises(documents, options, message):
    with pytest.raises(SrlError, match=message):
        summarize(documents, coref=False, **options)


def test_temporary_directory_is_deleted_with_summary(summarize_texts, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    summary = summarize_texts(PURCHASE)
    assert list(tmp_path.iterdir())
    del summary
    gc.collect()
    assert not list(tmp_path.iterdir())
