"""The write-only formats: BIO tags, span groups, rows, triples, CSV, HTML and text."""

import csv
from html.parser import HTMLParser

from spacy_srl import (
    Argument,
    Frame,
    render,
    to_bio,
    to_rows,
    to_span_groups,
    to_text,
    to_triples,
    write_csv,
)
from tests.helpers import build_annotated_doc

DOC = build_annotated_doc(
    "Yes.\n\nShe  sold the boat.", ("sold", "sell.01", {"ARG0": "She", "ARG1": "the boat"})
)


def test_to_bio_tags_words_of_frame_sentence():
    words, tags = ["She", "sold", "the", "boat", "."], ["B-ARG0", "B-V", "B-ARG1", "I-ARG1", "O"]
    assert to_bio(DOC) == [{"roleset": "sell.01", "words": words, "tags": tags}]


def test_to_span_groups_labels_predicate_and_arguments():
    (group,) = to_span_groups(DOC)
    assert group.name == "sell.01"
    expected = [("ARG0", "She"), ("V", "sold"), ("ARG1", "the boat")]
    assert [(span.label_, span.text) for span in group] == expected


def test_to_rows_returns_one_row_per_argument():
    role_texts = [(row["role"], DOC.text[row["start"] : row["end"]]) for row in to_rows(DOC)]
    assert role_texts == [("ARG0", "She"), ("ARG1", "the boat")]
    assert to_rows(DOC[:2]) == [] and to_rows(DOC[3:]) == to_rows(DOC)


def test_to_rows_frame_without_arguments_has_one_row():
    doc = build_annotated_doc("It rained.", ("rained", "rain.01", {}))
    assert [row["role"] for row in to_rows(doc)] == [None]


def build_triple(text, *frame):
    """Return the non-empty values among the first eight columns of the triple of `frame`."""
    (triple,) = to_triples(build_annotated_doc(text, frame))
    return {key: value for key, value in list(triple.items())[:8] if value}


def test_to_triples_includes_modifiers():
    arguments = {
        "ARG1": "It",
        "ARGM-MOD": "wo",
        "ARGM-NEG": "n’t",
        "ARG0": "by Ann",
        "ARG2": "to Bob",
        "ARGM-LOC": "here",
        "ARGM-TMP": "today",
    }
    text = "It won’t be sold by Ann to Bob here today."
    assert build_triple(text, "sold", "sell.01", arguments) == {
        "subject": "Ann",
        "predicate": "sold",
        "object": "It",
        "negated": True,
        "modal": "will",
        "time": "today",
        "place": "here",
        "other": "recipient: to Bob",
    }


def test_to_triples_joins_continuations():
    arguments = {"ARG1": "Prices", "ARG0": "she", "C-ARG1": "will rise"}
    triple = build_triple("Prices, she said, will rise.", "said", "say.01", arguments)
    assert triple["object"] == "Prices will rise"


def test_to_triples_resolves_relative_pronoun(nlp):
    text = "The clerk who wrote it left."
    triple = build_triple(text, "wrote", "write.01", {"ARG0": "The clerk", "R-ARG0": "who"})
    assert triple["subject"] == "The clerk"
    doc = nlp(text)
    doc._.srl = [Frame(doc[3], "write.01", [Argument("ARG0", doc[2:3])])]
    assert to_triples(doc)[0]["subject"] == "The clerk"


def test_to_triples_without_agent_has_subject_only_in_active_clause():
    passive = build_triple("It was sold.", "sold", "sell.01", {"ARG1": "It"})
    assert passive == {"predicate": "sold", "object": "It"}
    copular = build_triple("It is old.", "is", "be.01", {"ARG1": "It", "ARG2": "old"})
    assert copular == {"subject": "It", "predicate": "is", "object": "old"}


def test_write_csv_escapes_formulas(tmp_path):
    path = tmp_path / "table.csv"
    cells = ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\t1", "a;=1"]
    write_csv([{"=name": cell, "number": -1} for cell in cells], path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=name", "number"],
            *([f"'{cell}", "-1"] for cell in cells[:-1]),
            ["a;=1", "-1"],
        ]
    assert '"a;=1"' in path.read_text(encoding="utf-8")


def test_render_escapes_html_in_text(nlp):
    tags, text_nodes = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.handle_data = text_nodes.append
    doc = nlp('She typed <script>alert("x")</script> and <img src=x>.')
    page = render(doc, tree=True)
    parser.feed(page)
    assert not {"script", "img", "link"} & set(tags)
    assert {doc.text, "ARG0", "VBD"} <= set(text_nodes)
    assert 'class="tree"' not in render(doc)
    assert page._repr_html_().startswith("<style>") and "<body" not in page._repr_html_()


def test_to_text_aligns_columns_and_removes_escape_sequences():
    assert "\x1b" not in to_text(build_annotated_doc("Go \x1b[2J now"))
    assert "ARG1       theme        1.00  the boat" in to_text(DOC)
