"""Sentences that are labeled in windows."""

from itertools import cycle, islice, product

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_srl import Tree, from_json, to_bio, to_json, to_triples
from spacy_srl.preprocessing.long_sentences import MAX_SENTENCE_WORDS
from spacy_srl.storage.sentence_alignment import segment_sentences
from spacy_srl.storage.sentence_view import iter_sentence_views
from tests.helpers import STAGES, assert_valid_frames, build_pipeline, dump_frames

pytestmark = pytest.mark.slow

VOCAB = spacy.blank("en").vocab


def build_noun_phrases(word_count):
    pairs = product(("red", "old", "new", "large", "small"), ("boats", "cars", "lamps", "doors"))
    return ", ".join(map(" ".join, islice(cycle(pairs), word_count // 2)))


def build_denial(word_count):
    goods = build_noun_phrases(word_count)
    return f"The ministry denied that the factory, which makes {goods}, polluted the lake."


@pytest.mark.parametrize("word_count", [130, 500])
def test_long_sentence_keeps_source_and_subject(nlp, word_count):
    doc = nlp(build_denial(word_count))
    row = to_triples(doc)[-1]
    assert (row["predicate"], row["status"], row["source"]) == (
        "polluted",
        "reported",
        "The ministry",
    )
    assert row["subject_core"] == "the factory" and row["happened"] < 0.5
    assert row["sentence"] == doc._.srl[-1].sentence.text == doc.text
    assert doc._.srl[0]["ARG1"].text.endswith("polluted the lake")
    assert_valid_frames(doc)


@pytest.mark.parametrize("word_count", [130, 500])
@pytest.mark.parametrize(
    "template",
    [
        "The Licensee, which makes {}, shall not pollute the lake.",
        "The Licensee shall not, without the consent of the makers of {}, pollute the lake.",
        "The Licensee shall not sell {}, or pollute the lake.",
        "If it buys {0}, The Licensee shall not, even for {0}, pollute the lake.",
        "Subject to the rules on {}, The Licensee shall not:\n(a) smoke;\n(b) pollute the lake.",
    ],
)
def test_long_sentence_keeps_negation_and_modal(nlp, template, word_count):
    goods = build_noun_phrases(word_count // template.count("{"))
    row = to_triples(nlp(template.format(goods)))[-1]
    assert (row["predicate"], row["negated"], row["modal"]) == ("pollute", True, "shall")
    assert row["subject"].startswith("The Licensee")


def test_sentence_over_limit_is_truncated(nlp):
    for word_count, is_truncated in ((500, False), (800, True)):
        views = list(iter_sentence_views(nlp(build_denial(word_count))))
        assert {view.is_truncated for view in views} == {is_truncated}


def test_event_in_truncated_sentence_is_not_fact(nlp):
    for word_count, is_fact in ((500, True), (800, False)):
        doc = nlp(f"The firm sold {build_noun_phrases(word_count)}.")
        assert to_triples(doc)[0]["is_fact"] is is_fact


def test_long_sentence_has_same_results_in_stages_and_formats(nlp):
    doc = nlp(f"It rained. {build_denial(130)}")
    assert dump_frames(build_pipeline(*STAGES)(doc.text)) == dump_frames(doc)
    assert to_triples(from_json(to_json(doc))) == to_triples(doc)
    assert len(to_bio(doc)[-1]["words"]) == len(doc) - 3


def test_merged_constituents_form_a_tree(nlp):
    (view,) = iter_sentence_views(nlp(build_denial(300)))
    words, constituents = view.syntax.words, view.syntax.constituents
    tree = Tree(["w"] * len(words), ["NN"] * len(words), constituents)
    assert Tree.from_string(str(tree)).constituents == constituents
    assert constituents[0][:2] == (0, len(words))


PHRASES = ["shall not", "that", "sell boats", ",", ";", ":", "(", ")", "( a )", "(a)", "(b)", "(i)"]
PHRASES += ["(ii)", "or", "\n", "\n\n", "-", "big " * 40, "big , " * 300, "."]


@given(st.lists(st.sampled_from(PHRASES), min_size=1, max_size=40))
def test_segments_are_short_and_cover_each_word_once(phrases):
    doc = Doc(VOCAB, [word for phrase in phrases for word in phrase.strip(" ").split(" ")])
    sentences = segment_sentences(doc, doc.text)
    assert all(len(sentence.words) <= MAX_SENTENCE_WORDS for sentence in sentences)
    new_starts = [
        start
        for sentence in sentences
        for start in sentence.starts[sentence.inherited_word_count :]
    ]
    assert new_starts == sorted(set(new_starts))
    assert {token.idx for token in doc if token.text in ("big", "sell")} <= set(new_starts)
