"""Entities and referents. The tests set their own clusters, so no coreference model is involved."""

import gc
import re
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_srl import Argument, render, to_triples
from spacy_srl.events import doc_index
from spacy_srl.storage.clusters import write_clusters

MENTION_MARKUP = re.compile(r"\[(\d) |\]")


def label_with_clusters(nlp, markup):
    """Label `markup`, in which `[1 words]` is a mention in cluster 1."""
    clusters, open_mentions, removed_count = {}, [], 0
    for match in MENTION_MARKUP.finditer(markup):
        offset = match.start() - removed_count
        removed_count += len(match[0])
        if match[1]:
            open_mentions.append((match[1], offset))
        else:
            number, start = open_mentions.pop()
            clusters.setdefault(number, []).append((start, offset))
    doc = nlp(MENTION_MARKUP.sub("", markup))
    write_clusters(doc, clusters.values())
    return doc


def get_event_and_row(doc, predicate):
    (event,) = [event for event in doc._.srl_events if event.predicate == predicate]
    (row,) = [row for row in to_triples(doc) if row["predicate"] == predicate]
    return event, row


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[1 Mayor Tessa Quill] arrived. [1 She] sold the mill.", "Tessa Quill"),
        ("[1 Norvale Mills Inc] lost money. [1 The company] sold the mill.", "Norvale Mills"),
        ("[1 Mr Talbot] sold the mill. [1 Oren Talbot] is rich.", "Oren Talbot"),
        ("[1 A baker] arrived. [1 She] sold the mill. [1 Ida Brandt] is rich.", "Ida Brandt"),
        (
            "[1 The NGB] sold the mill. [1 The National Grain Board] is rich.",
            "National Grain Board",
        ),
        ("The National Grain Board (NGB) met. The NGB sold the mill.", "National Grain Board"),
        ("[1 Acme's] profits fell. [1 It] sold the mill.", "Acme"),
        ("[1 Ida Brandt] arrived. [1 The mayor, who is rich,] sold the mill.", "Ida Brandt"),
        ("[1 Ida Brandt] arrived. [1 The mayor], who is rich, sold the mill.", "Ida Brandt"),
        ("[1 Ida Brandt] arrived. The mill was sold by [1 her].", "Ida Brandt"),
        ("[1 An old farmer] arrived. [1 He] sold the mill.", "An old farmer"),
        ("[1 Ida Brandt] arrived. [1 Her] son sold the mill.", "Her son"),
        ("[1 Ida Brandt] arrived. [1 The mayor]'s son sold the mill.", "The mayor's son"),
        (
            "[1 Ida Brandt] fell. [1 Brandt's] husband and coach sold the mill.",
            "Brandt's husband",
        ),
        (
            "[1 Ida Soler] won. [1 Soler] left. [1 Spaniard Ida Soler] is rich. "
            "[1 She] sold the mill.",
            "Ida Soler",
        ),
        ("[1 Van Dam] won. [1 Van Dam] sold the mill. [1 Ida Van Dam] is rich.", "Ida Van Dam"),
        ("[1 Mr Dren and Ida Brandt] arrived. [1 They] sold the mill.", "Dren and Ida Brandt"),
        (
            "[1 Pavel Dren] arrived. [1 He] and Ida Brandt sold the mill.",
            "Pavel Dren and Ida Brandt",
        ),
        (
            "[1 [2 Pavel Dren] and Ida Brandt] met. [2 He] sold the mill. [1 They] left.",
            "Pavel Dren",
        ),
        ("[1 Ida Brandt] arrived. [1 Pavel Dren] sold the mill.", "Pavel Dren"),
        ("[1 Ida Brandt] arrived. [1 Pavel Dren] left. [1 He] sold the mill.", "Pavel Dren"),
        ('[1 Acme Ltd] ("the Supplier") left. [1 The Supplier] sold the mill.', "Acme"),
        ('[1 Acme Ltd] ("Service Provider") left. [1 Service Provider] sold the mill.', "Acme"),
        ("[1 England] lost. New [1 England] sold the mill. [1 It] won.", "New England"),
        ("[1 NORVALE MILLS] lost money. [1 Norvale Mills] sold the mill.", "Norvale Mills"),
        ("The Bank of England report sold the idea.", "The Bank of England report"),
        ("The mayor of Cork sold the mill.", "mayor of Cork"),
        ("The city of Cork sold the mill.", "Cork"),
        ("Pike and Lowell Inc sold the mill.", "Pike and Lowell"),
        ("The US sold the mill.", "US"),
        ("Farmers sold the mill.", "Farmers"),
        ("[1 He] arrived. [1 He] sold the mill.", None),
        ("Prices [1 fell]. [1 It] sold the mill.", None),
        ("[1 I alone] lost. [1 That] sold the mill.", None),
        ("[1 Pavel Dren and Ida Brandt] arrived. [1 He] sold the mill.", None),
        ("They sold the mill.", None),
        ('"I sold the mill," Tessa Quill said.', "Tessa Quill"),
        ('[1 Tessa Quill] arrived. "We met," [1 she] said. "I sold the mill."', "Tessa Quill"),
        ("\"Tom shouted 'I sold the mill' and left,\" Tessa Quill said.", "Tom"),
        ("\"The note was 'I sold the mill' in ink,\" Tessa Quill said.", None),
        ("I sold the mill.", None),
        ('"[1 You] sold the mill," [1 Tessa Quill] said.', None),
        ('"We know that [1 she] sold the mill," [1 Tessa Quill] said.', None),
        (
            '[1 Ida Brandt] left. "We know that [1 she] sold the mill," Tessa Quill said.',
            "Ida Brandt",
        ),
        ('[1 Tessa Quill] regretted the day "when [1 she] sold the mill".', "Tessa Quill"),
        ("[1 Everybody] agreed. [1 We] sold the mill.", None),
    ],
)
def test_subject_entity_is_name_of_referent(nlp, markup, expected):
    event, row = get_event_and_row(label_with_clusters(nlp, markup), "sold")
    assert event.subject.entity == row["subject_entity"] == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("Acme bought a stake in Pellam Glass.", "Pellam Glass"),
        ("Acme bought a 30% stake in Pellam Glass Ltd.", "Pellam Glass"),
        ("Acme bought the assets of Orrin Freight.", "Orrin Freight"),
        ("Acme bought 40% of Orrin Freight.", "Orrin Freight"),
        ("Acme bought Orrin Freight's assets.", "Orrin Freight"),
        ("[1 Pellam Glass] grew. Acme bought a stake in [1 the company].", "Pellam Glass"),
        ("[1 Pellam Glass] grew. Acme bought [1 its] shares.", "Pellam Glass"),
        ("Acme bought a controlling interest in Pellam Glass.", "Pellam Glass"),
        ("Acme bought the retail business of Orrin Freight.", "retail business of Orrin Freight"),
        ("Acme bought all of the assets of Orrin Freight.", "Orrin Freight"),
        ("Acme bought Pike &amp; Lowell plc.", "Pike & Lowell"),
        ("Acme bought assets in Peru.", "assets"),
        ("Acme bought a stake in a bakery.", "a stake"),
        ("Acme bought a picture of Oren Talbot.", "a picture"),
        ("Acme bought a video featuring Oren Talbot.", "a video"),
    ],
)
def test_object_entity_of_holding_is_its_party(nlp, markup, expected):
    event, row = get_event_and_row(label_with_clusters(nlp, markup), "bought")
    assert event.object.entity == row["object_entity"] == expected


def test_entity_of_clause_is_not_its_subject(nlp):
    doc = label_with_clusters(nlp, "[1 Acme] grew. Police said [1 the firm] had closed.")
    assert get_event_and_row(doc, "said")[1]["object_entity"] == "the firm had closed"


@pytest.mark.parametrize(
    ("sentence", "is_expletive"),
    [
        ("It rained all day.", True),
        ("It has started to snow.", True),
        ("It seems that the mill closed.", True),
        ("It is hard to sell bread.", True),
        ("It was reported that the mill closed.", True),
        ("It turned out that the mill closed.", True),
        ("It took three years to build the mill.", True),
        ("It was Ida Brandt who closed the mill.", True),
        ("It is ready to sell bread.", False),
        ("It was forced to close the mill.", False),
        ("It is aware that the mill closed.", False),
        ("It is a company that sells bread.", False),
        ("It is the largest bakery to close.", False),
        ("It said that the mill closed.", False),
        ("It poured money into the mill.", False),
    ],
)
def test_expletive_in_cluster_has_no_entity(nlp, sentence, is_expletive):
    doc = label_with_clusters(nlp, f"[1 Brindle Foods] grew. [1 It]{sentence[2:]}")
    assert Argument("ARG1", doc[4:5]).entity == (None if is_expletive else "Brindle Foods")


def test_referent_of_every_mention_is_fullest_name(nlp):
    doc = label_with_clusters(nlp, "[1 Talbot] left. [1 Mayor Oren Talbot] won. [1 The man] ran.")
    assert [event.subject.referent for event in doc._.srl_events] == [doc[3:6]] * 3


def test_entities_of_joined_docs_stay_apart(nlp):
    names = ["Ida Brandt", "Tessa Quill"]
    docs = [label_with_clusters(nlp, f"[1 She] won. [1 {name}] left.") for name in names]
    rows = to_triples(Doc.from_docs(docs))
    assert [row["subject_entity"] for row in rows] == [name for name in names for _ in range(2)]


def test_entities_follow_replaced_clusters_in_long_doc(nlp):
    doc = nlp("Ida Brandt met Tessa Quill. She left." + " Prices rose." * 100)
    subject = doc[:9]._.srl_events[-1].subject
    for antecedent in (doc[:2], doc[3:5]):
        doc.spans["coref_clusters_1"] = [antecedent, doc[6:7]]
        assert subject.entity == antecedent.text


def test_entities_survive_retokenizing(nlp):
    doc = label_with_clusters(nlp, "[1 Mayor Ida Brandt] arrived. [1 She] sold the mill.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    assert doc._.srl_events[-1].subject.entity == "Ida Brandt"


def test_resolving_entities_keeps_no_reference_to_doc(nlp):
    doc = label_with_clusters(nlp, '[1 Ida Brandt] arrived. "I left," [1 she] said.')
    assert to_triples(doc)[1]["subject_entity"] == "Ida Brandt"
    doc_reference = weakref.ref(doc)
    del doc
    gc.collect()
    assert doc_reference() is None


def test_core_of_every_list_item_builds_each_item_once(nlp, monkeypatch):
    doc = nlp("The tenant shall:\n" + "- pay the fee to the owner;\n" * 30)
    objects = [event.object for event in doc._.srl_events]
    views = []
    iter_views = doc_index.iter_sentence_views

    def record_views(span):
        views.extend(span_views := list(iter_views(span)))
        return span_views

    monkeypatch.setattr(doc_index, "iter_sentence_views", record_views)
    assert [argument.core.text for argument in objects] == ["the fee"] * 30
    assert len(views) == 30


def test_render_shows_escaped_entity_of_linked_argument_only(nlp):
    page = render(label_with_clusters(nlp, "[1 Pike & Lowell] grew. [1 It] sold the mill."))
    assert re.findall(r'class="entity">(.*?)<', page) == ["= Pike &amp; Lowell"]


FRAGMENTS = [
    *("Mr Lee", "Acme Inc.", "the Bank of", "it", "I", "she", "said", "sold a stake in", "and"),
    *('"', "'", "“", "”", ":", " -", ",", ".", "(NGB)", "'s", "\n\n", "\n- ", "🙂", "according to"),
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=20), st.data())
def test_rows_and_arguments_have_same_entities_for_any_clusters(nlp, fragments, data):
    doc = nlp(" ".join(fragments))
    starts = st.integers(0, len(doc) - 1)
    spans = st.builds(lambda start, length: doc[start : start + length], starts, st.integers(1, 5))
    for number in (1, 2):
        doc.spans[f"coref_clusters_{number}"] = data.draw(st.lists(spans, max_size=4))
    for event, row in zip(doc._.srl_events, to_triples(doc), strict=True):
        if event.subject and event.subject.text == row["subject"]:
            assert event.subject.entity == row["subject_entity"]
