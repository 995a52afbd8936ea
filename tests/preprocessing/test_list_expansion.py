"""Lists whose items complete the stem that introduces them."""

import pytest
from spacy.tokens import Doc, DocBin

from spacy_srl import from_json, to_bio, to_brackets, to_json, to_rows, to_statements, to_triples
from spacy_srl.formats.allennlp import iter_sentence_results
from spacy_srl.readers.plain_text import iter_paragraphs
from tests.helpers import STAGES, assert_valid_frames, build_pipeline, dump_frames
from tests.preprocessing.helpers import dump_triples

LIST_TEXT = "The Tenant shall not:\n(a) paint the walls;\n(b) sublet the flat; or\n(c) keep a dog."
PROHIBITED_ACTIONS = [("paint", "the walls"), ("sublet", "the flat"), ("keep", "a dog")]


@pytest.mark.parametrize(
    "text",
    [
        LIST_TEXT,
        LIST_TEXT.replace("\n", "\r\n\r\n"),
        LIST_TEXT.replace(":\n", ": "),
        *(LIST_TEXT.replace(":", terminator) for terminator in ("—", ":-", " -", "")),
        LIST_TEXT.replace(":", " do any of the following:"),
        "The Tenant shall not:\n- paint the walls\n- sublet the flat\n- keep a dog",
        "The Tenant shall not:\n1. paint the walls.\n2. sublet the flat.\n3. keep a dog.",
        "The Tenant shall not:\n4.1 paint the walls;\n4.2 sublet the flat;\n4.3 keep a dog.",
        "The Tenant shall not:\npaint the walls;\nsublet the flat;\nkeep a dog.",
        "The Tenant shall not:\n(a) paint the walls,\n(b) without consent—\n"
        "  (i) sublet the flat, or\n  (ii) keep a dog.",
    ],
)
def test_list_items_after_incomplete_stem_inherit_subject_and_modal(nlp, text):
    doc = nlp(text)
    triples = [triple for triple in dump_triples(doc) if triple[1] != "consent"]
    assert triples == [("The Tenant", *action, True, "shall") for action in PROHIBITED_ACTIONS]
    assert_valid_frames(doc)


def test_list_items_that_are_sentences_are_not_joined_to_stem(nlp):
    items = ["The bank closed a branch.", "The staff held a vote."]
    doc = nlp("Here is the news:\n- " + "\n- ".join(items))
    assert [triple[:3] for triple in dump_triples(doc)[-2:]] == [
        ("The bank", "closed", "a branch"),
        ("The staff", "held", "a vote"),
    ]


def test_list_before_numbered_heading_excludes_heading(nlp):
    doc = nlp(f"{LIST_TEXT}\n\n2.2. Ending the lease")
    assert doc._.srl[0].sentence.text == LIST_TEXT


def test_list_with_200_items_is_fully_labeled_and_exported_per_item(nlp):
    lot_numbers = range(200)
    doc = nlp("The Tenant shall not:\n" + "".join(f"- sell lot {i};\n" for i in lot_numbers))
    expected = [("The Tenant", "sell", f"lot {i}", True, "shall") for i in lot_numbers]
    assert dump_triples(doc) == expected
    assert to_triples(doc)[-1]["sentence"].endswith("not - sell lot 199;")
    assert to_rows(doc)[-1]["sentence"] == "The Tenant shall not sell lot 199;"
    assert to_bio(doc)[-1]["words"] == list(iter_sentence_results(doc))[-1][1]["words"]
    assert len(to_bio(doc)[-1]["words"]) == 8
    assert to_brackets(doc._.srl[-1]).count("lot") == 1
    assert to_statements(doc)[-1]["relation"] == "shall not sell"


def test_list_after_separate_stages_or_serialization_has_same_frames(nlp):
    doc = nlp(f"It rained.\n\n{LIST_TEXT}")
    assert dump_frames(build_pipeline(*STAGES)(doc.text)) == dump_frames(doc)
    expected = dump_triples(doc)
    (restored_doc,) = DocBin(store_user_data=True, docs=[doc]).get_docs(nlp.vocab)
    assert dump_triples(restored_doc) == expected
    assert dump_triples(Doc.from_docs([doc, doc])) == expected * 2
    assert dump_triples(from_json(to_json(doc, trees=True))) == expected


def test_list_records_of_format_version_2_give_same_triples(nlp):
    doc = nlp(LIST_TEXT)
    for record in doc.user_data.values():
        record["version"] = 2
        if "list" in record:
            record["list"] = record["list"][:6]
    expected = [("The Tenant", *action, True, "shall") for action in PROHIBITED_ACTIONS]
    assert dump_triples(doc) == expected


def test_iter_paragraphs_with_blank_lines_in_list_or_code_block_yields_one_record():
    text = "He must:\n\n1. pay\n\n2. leave\n\nThen:\n\n```\na\n\nb\n```"
    paragraphs = iter_paragraphs(enumerate(text.split("\n"), 1))
    assert [line_number for line_number, _ in paragraphs] == [1, 7, 9]
