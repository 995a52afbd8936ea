"""Exporters accept a Doc, span, token, frame or event, or a collection of them."""

import pytest
import spacy
from spacy.tokens import DocBin

import spacy_srl
from spacy_srl import (
    SrlError,
    from_conll,
    from_json,
    render,
    to_bio,
    to_brackets,
    to_conll,
    to_json,
    to_rows,
    to_span_groups,
    to_statements,
    to_text,
    to_triples,
)
from spacy_srl.allennlp import to_allennlp
from tests.helpers import STAGES, build_pipeline, dump_frame_texts

TEXT = "Ivo sold the boat and bought a house. Mia made a decision."
ROW_EXPORTERS = [to_rows, to_bio, to_triples, to_statements]


@pytest.fixture(scope="module")
def doc(nlp):
    return nlp(TEXT)


@pytest.mark.parametrize("export", ROW_EXPORTERS)
def test_row_exporter_gives_same_rows_for_frames_spans_and_docs(doc, export):
    doc_rows = export(doc)
    assert len(doc_rows) >= 3
    assert export(doc._.srl) == export([doc[:9], doc[9:]]) == export(doc[:]) == doc_rows
    assert export(doc for _ in range(2)) == doc_rows * 2
    assert export(doc._.srl[0]) == export(doc[1]) == export(doc[:2]) != doc_rows
    assert export([]) == []


@pytest.mark.parametrize("export", [to_text, render, to_brackets])
def test_text_exporter_shows_only_selected_frames_and_their_sentence(doc, export):
    assert export(doc._.srl) == export(doc._.srl_events) == export(doc)
    output = export(doc._.srl[1])
    assert "buy.01" in output and "sell.01" not in output and "Mia" not in output


def test_to_json_of_span_or_frame_returns_record_of_its_sentence(doc):
    record = to_json(doc[9:], trees=True)
    assert record["text"] == "Mia made a decision."
    assert dump_frame_texts(from_json(record)) == dump_frame_texts(doc[9:])
    assert from_json(record)._.srl_trees == doc._.srl_trees[1:]
    assert dump_frame_texts(from_json(to_json(doc._.srl[1]))) == dump_frame_texts(doc)[1:2]
    assert to_json([doc, doc[9:]]) == [to_json(doc), to_json(doc[9:])]


def test_span_group_and_allennlp_exporters_accept_frames_and_collections(doc):
    assert [group.name for group in to_span_groups(doc._.srl[:2])] == ["sell.01", "buy.01"]
    assert [verb["verb"] for verb in to_allennlp(doc._.srl[1])["verbs"]] == ["bought"]
    assert [result["words"][0] for result in to_allennlp([doc, doc[9:]])] == ["Ivo", "Mia"]


@pytest.mark.parametrize("export", [*ROW_EXPORTERS, to_text, to_json, render])
@pytest.mark.parametrize("selection", [TEXT, [TEXT]])
def test_exporter_rejects_string(export, selection):
    with pytest.raises(SrlError, match=r"not str\. Label the text first"):
        export(selection)


def test_frames_arguments_and_events_are_hashable(doc):
    for get_items in (lambda: doc._.srl, lambda: doc._.srl_events, lambda: doc._.srl[0].arguments):
        assert len({*get_items(), *get_items()}) == len(get_items()) > 1


def test_token_extension_returns_frame_or_none(doc):
    assert doc[1]._.srl == doc._.srl[0]
    assert doc[0]._.srl is None


def test_spacy_explain_describes_roles():
    assert spacy.explain("ARGM-TMP") == "modifier: time"
    assert "agent" in spacy.explain("R-ARG0")
    assert spacy.explain("NN") == "noun, singular or mass"


def test_dir_lists_public_names():
    assert {"render", "to_triples", "Frame", "allennlp"} <= set(dir(spacy_srl))
    assert all(getattr(spacy_srl, name) for name in dir(spacy_srl))


def test_to_conll_writes_one_document_per_doc(doc, nlp):
    def dump_round_trip(selection):
        return list(map(dump_frame_texts, from_conll(to_conll(selection))))

    docs = [doc, nlp("She left.")]
    assert dump_round_trip(docs) == list(map(dump_frame_texts, docs))
    assert dump_round_trip(doc._.srl) == [dump_frame_texts(doc)]
    assert dump_round_trip(doc[9:])[0] == dump_frame_texts(doc[9:])


def test_to_triples_finds_light_verb_event_from_verb_or_noun_frame(doc):
    verb_frame, noun_frame = doc[9:]._.srl
    assert to_triples(verb_frame) == to_triples(noun_frame) == to_triples(doc)[-1:]


FRAME_ACCESSORS = [
    lambda doc: doc._.srl,
    lambda doc: doc[:1]._.srl,
    lambda doc: doc[0]._.srl,
    lambda doc: doc._.srl_events,
    *ROW_EXPORTERS,
    to_json,
    render,
]


@pytest.mark.parametrize("read_frames", FRAME_ACCESSORS)
def test_accessor_on_unlabeled_doc_raises(doc, nlp, read_frames):
    (doc_without_user_data,) = DocBin(docs=[doc]).get_docs(nlp.vocab)
    doc_before_inference = build_pipeline(*STAGES[:3])(TEXT)
    for unlabeled_doc in (nlp.make_doc(TEXT), doc_without_user_data, doc_before_inference):
        with pytest.raises(SrlError, match=r"never labelled.*store_user_data=True"):
            read_frames(unlabeled_doc)


def test_labeled_doc_without_frames_returns_empty_lists(nlp):
    cleared_doc = nlp("She left.")
    cleared_doc._.srl = []
    docs = [nlp("Good morning!"), nlp(""), nlp(" "), cleared_doc]
    docs += DocBin(store_user_data=True, docs=docs).get_docs(nlp.vocab)
    assert [(doc._.srl, doc._.srl_events) for doc in docs] == [([], [])] * 8
