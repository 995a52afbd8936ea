"""Events and triples that the rules derive from gold frames."""

import pickle
from dataclasses import replace

import pytest
from spacy.tokens import Doc, DocBin

from spacy_srl import (
    Argument,
    from_conll,
    from_json,
    render,
    to_conll,
    to_json,
    to_text,
    to_triples,
)
from spacy_srl.formats.triples import TRIPLE_COLUMNS
from spacy_srl.storage import sentence_alignment
from tests.events.gold_sentences import BLANK_NLP, GOLD_SENTENCES, build_gold_doc, format_rows
from tests.helpers import build_annotated_doc

REPORTED_TEXT = "The ministry denied that the factory polluted the lake."
PRONOUN_TEXT = "Northway Inc said it bought the quarry."
LIGHT_VERB_TEXTS = [
    text
    for text, sentence in GOLD_SENTENCES.items()
    if any(".LV" in proposition.roleset for proposition in sentence.propositions)
]


@pytest.mark.parametrize("text", GOLD_SENTENCES)
def test_events_of_gold_frames_match_expected_rows(text):
    doc = build_gold_doc(text)
    assert format_rows(doc) == GOLD_SENTENCES[text].expected_rows
    keys = ("predicate", "lemma", "negated", "modal", "status", "happened")
    for event, row in zip(doc._.srl_events, to_triples(doc), strict=True):
        assert [getattr(event, key) for key in keys] == [row[key] for key in keys]
        assert tuple(row) == TRIPLE_COLUMNS
        assert event.frame in doc._.srl


@pytest.mark.parametrize("text", LIGHT_VERB_TEXTS)
def test_light_verb_without_noun_frame_keeps_participants(text):
    def select_columns(doc):
        keys = ("subject", "predicate", "object", "negated", "modal", "status")
        return [[row[key] for key in keys] for row in to_triples(doc)]

    assert select_columns(build_gold_doc(text, ["verb"])) == select_columns(build_gold_doc(text))


def test_infinitive_after_copula_inherits_no_subject():
    doc = build_annotated_doc("The aim is to win votes .", ("win", "win.01", {"ARG1": "votes"}))
    doc._.srl_trees = [
        "(S (NP (DT The) (NN aim)) (VP (VBZ is) "
        "(S (VP (TO to) (VP (VB win) (NP (NNS votes)))))) (. .))"
    ]
    assert format_rows(doc) == ["- | win | votes | win, embedded"]


def test_reported_event_has_source_and_parent():
    denied, polluted = build_gold_doc(REPORTED_TEXT)._.srl_events
    assert (polluted.subject.text, polluted.object.text) == ("the factory", "the lake")
    assert (polluted.source.text, polluted.source.role) == ("The ministry", "ARG0")
    assert polluted.parent is denied and denied.parent is None
    assert polluted.happened == polluted.frame.happened == 0.25
    assert repr(polluted) == "the factory | polluted | the lake (reported)"
    assert len({denied, polluted}) == 2


def test_span_events_use_context_of_whole_sentence():
    doc = Doc.from_docs([build_gold_doc("Gold rose 5%."), build_gold_doc(REPORTED_TEXT)])
    (event,) = doc[-4:]._.srl_events
    assert (event.status, event.parent.lemma) == ("reported", "deny")
    (row,) = to_triples(doc[-4:])
    assert row == to_triples(doc)[-1]
    assert doc.text[row["sentence_start"] :] == row["sentence"] == REPORTED_TEXT
    assert doc.text[row["subject_start"] : row["subject_end"]] == "the factory"
    assert doc.text[row["object_start"] : row["object_end"]] == "the lake"
    assert doc[:0]._.srl_events == []


@pytest.mark.parametrize(
    "copy_doc",
    [
        lambda doc: from_json(to_json(doc, trees=True)),
        lambda doc: from_json(to_json(doc)),
        lambda doc: next(iter(from_conll(to_conll(doc)))),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: next(DocBin(docs=[doc], store_user_data=True).get_docs(BLANK_NLP.vocab)),
    ],
    ids=["json", "json without trees", "conll", "pickle", "docbin"],
)
@pytest.mark.parametrize(
    "text",
    [
        REPORTED_TEXT,
        "The minister did not make a decision.",
        "In no event shall the authors be liable for any damages.",
        "The bridge was repaired in May.",
        "Did the judge make a ruling?",
        "DON'T SELL THE MILL.",
        "THEY WON'T GO.",
    ],
)
def test_events_after_serialization_are_unchanged(text, copy_doc):
    def dump_events(doc):
        return [
            (event.lemma, event.subject and event.subject.text, event.negated, event.status)
            for event in doc._.srl_events
        ]

    assert dump_events(copy_doc(build_gold_doc(text))) == dump_events(build_gold_doc(text))


def test_events_after_retokenization_are_unchanged():
    text = "The council's approval of the plan surprised us."
    doc = build_gold_doc(text)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:7])
    assert format_rows(doc) == GOLD_SENTENCES[text].expected_rows
    approval, surprised = doc._.srl_events
    assert approval.frame.predicate == surprised.subject.head == doc[0]


def test_frame_across_sentences_gives_one_row():
    doc = build_annotated_doc(
        "Ann came. Sold it.", ("Sold", "sell.01", {"ARG0": "Ann", "ARG1": "it"})
    )
    assert [(row["subject"], row["sentence"]) for row in to_triples(doc)] == [("Ann", doc.text)]


def test_long_doc_without_trees_is_segmented_once(monkeypatch):
    sentence_doc = build_annotated_doc(
        "Ann sold the mill.", ("sold", "sell.01", {"ARG0": "Ann", "ARG1": "the mill"})
    )
    doc, segmented_docs = Doc.from_docs([sentence_doc] * 60), []
    get_sentence_spans = sentence_alignment.get_sentence_spans

    def record_call(doc):
        segmented_docs.append(doc)
        return get_sentence_spans(doc)

    monkeypatch.setattr(sentence_alignment, "get_sentence_spans", record_call)
    assert [event.object.head.text for event in doc._.srl_events] == ["mill"] * 60
    assert len(segmented_docs) == 1


def build_argument(tree, *, has_tree):
    doc = BLANK_NLP(" ".join(word.rstrip(")") for word in tree.split() if word.endswith(")")))
    if has_tree:
        doc._.srl_trees = [tree]
    return Argument("ARG1", doc[:])


@pytest.mark.parametrize("has_tree", [True, False])
@pytest.mark.parametrize(
    ("tree", "head", "core", "conjuncts"),
    [
        (
            "(PP (IN by) (NP (NP (DT the) (JJ new) (NN head)) (PP (IN of) (NP (NNP Acme)))))",
            "head",
            "the new head",
            ["the new head of Acme"],
        ),
        ("(NP (NP (NNP Ann) (POS 's)) (NN boat))", "boat", "Ann 's boat", ["Ann 's boat"]),
        ("(NP (NNP Northway) (NNP Inc))", "Northway", "Northway Inc", ["Northway Inc"]),
        ("(NP (NNS cats) (CC and) (NNS dogs))", "cats", "cats", ["cats", "dogs"]),
        (
            "(PP (IN to) (NP (NP (DT a) (NN cat)) (CC or) (NP (DT a) (NN dog))))",
            "cat",
            "a cat",
            ["a cat", "a dog"],
        ),
        (
            "(NP (NML (NN oil) (CC and) (NN gas)) (NNS prices))",
            "prices",
            "oil and gas prices",
            ["oil and gas prices"],
        ),
        ("(NP (NNP Marks) (CC &) (NNP Lee))", "Lee", "Marks & Lee", ["Marks & Lee"]),
    ],
)
def test_noun_phrase_argument_has_head_core_and_conjuncts(tree, head, core, conjuncts, has_tree):
    argument = build_argument(tree, has_tree=has_tree)
    assert (argument.head.text, argument.core.text) == (head, core)
    assert [span.text for span in argument.conjuncts] == conjuncts
    assert argument.referent is None


def test_clausal_argument_head_is_main_verb():
    assert build_gold_doc(REPORTED_TEXT)._.srl_events[0].object.head.text == "polluted"


def test_to_triples_with_split_gives_one_row_per_conjunct():
    doc = build_gold_doc("Ann, Bob and Carl bought apples and pears.")
    rows = to_triples(doc, split=True)
    assert [(row["subject"], row["object"]) for row in rows] == [
        (buyer, fruit) for buyer in ("Ann", "Bob", "Carl") for fruit in ("apples", "pears")
    ]
    for row in rows:
        assert doc.text[row["subject_start"] : row["subject_end"]] == row["subject"]


def test_to_triples_with_split_keeps_names_and_compounds_whole():
    doc = build_gold_doc("The Food and Drug Administration cut oil and gas prices.")
    assert len(to_triples(doc, split=True)) == 1


def test_referent_of_reported_subject_is_speaker():
    _, bought = build_gold_doc(PRONOUN_TEXT)._.srl_events
    assert bought.subject.referent.text == "Northway Inc"


def test_referent_after_spokesperson_is_none():
    _, left = build_gold_doc("Her lawyer said she left.")._.srl_events
    assert left.subject.referent is None


def test_referent_of_relative_pronoun_is_antecedent():
    sold = build_gold_doc("Did the man who sold the mill leave?")._.srl[0]
    assert sold["R-ARG0"].referent.text == "the man"


def test_referent_in_coreference_cluster_overrides_rules():
    doc = Doc.from_docs([build_gold_doc("The old barn was red."), build_gold_doc(PRONOUN_TEXT)])
    doc.spans["coref_clusters_1"] = [doc[:3], doc[9:10]]
    assert doc._.srl_events[-1].subject.referent == doc[:3]
    assert to_triples(doc)[-1]["subject_core"] == "The old barn"


def test_text_and_html_show_negation_and_status():
    doc = build_gold_doc("The senator said no one came.")
    text, html = to_text(doc), render(doc)
    assert "said (say.01)\n" in text
    assert "came (come.01) negated, reported\n" in text
    assert html.count('class="standing"') == 1
    assert ">negated, reported<" in html


def test_happened_after_json_round_trip_is_in_rows():
    doc = build_gold_doc("Gold rose 5%.")
    doc._.srl = [replace(frame, happened=0.75) for frame in doc._.srl]
    assert to_triples(from_json(to_json(doc)))[0]["happened"] == 0.75
    assert to_triples(doc)[0]["other"] == "extent: 5%"
