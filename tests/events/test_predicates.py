"""Idioms, event nouns and `split=True`. An asterisk marks the predicate under test."""

import pytest

from spacy_srl import to_triples
from spacy_srl.propbank import word_classes
from tests.events.helpers import get_marked_row


@pytest.mark.parametrize(
    ("marked_text", "predicate", "lemma"),
    [
        ("The meeting *took place in Rome.", "took place", "take place"),
        ("Police *opened fire on the crowd.", "opened fire", "open fire"),
        ("The law *came into effect in May.", "came into effect", "come into effect"),
        ("The court *took the delay into account.", "took into account", "take into account"),
        ("The crowd *gave way.", "gave way", "give way"),
        ("They *made use of the data.", "made use", "use"),
        ("She *took part of the cake.", "took", "take"),
        ("The firm will *make available all records.", "make available", "make available"),
        ("The firm *has operations in Peru.", "has", "have"),
    ],
)
def test_multiword_predicate_has_one_row_and_its_own_lemma(nlp, marked_text, predicate, lemma):
    row = get_marked_row(nlp, marked_text)
    assert (row["predicate"], row["lemma"]) == (predicate, lemma)
    assert len(to_triples(nlp(marked_text.replace("*", "")))) == 1


def test_noun_without_deverbal_suffix_is_event(nlp):
    row = get_marked_row(nlp, "The union's *boycott of the talks failed.")
    assert (row["subject"], row["object"]) == ("The union", "the talks")


@pytest.mark.parametrize(
    ("text", "expected_subjects"),
    [
        ("Ann and Tom left.", ["Ann", "Tom"]),
        ("Ann and Tom met the mayor.", ["Ann", "Tom"]),
        ("Pike Ltd and Lowell Inc hired engineers.", ["Pike Ltd", "Lowell Inc"]),
        ("Ann and Tom conspired.", ["Ann and Tom"]),
        ("Marks and Spencer has closed the shop.", ["Marks and Spencer"]),
        ("Trinidad and Tobago won the match.", ["Trinidad and Tobago"]),
    ],
)
def test_split_separates_only_independent_subjects(nlp, text, expected_subjects):
    assert [row["subject"] for row in to_triples(nlp(text), split=True)] == expected_subjects


def test_split_disjunction_gives_alternatives_that_are_not_facts(nlp):
    rows = to_triples(nlp("Ann or Tom broke the vase."), split=True)
    assert [(row["is_alternative"], row["is_fact"]) for row in rows] == [(True, False)] * 2


@pytest.mark.parametrize(
    ("class_name", "member", "nonmember"),
    [
        ("REPORTING_PREDICATES", "regret", "require"),
        ("VERIDICAL_PREDICATES", "tell", "allege"),
        ("FACTIVE_PREDICATES", "realize", "say"),
        ("IMPLICATIVE_PREDICATES", "manage", "try"),
        ("INTERROGATIVE_PREDICATES", "ask", "notify"),
        ("COLLECTIVE_ROLESETS", "conspire.01", "leave.11"),
        ("INTENSIONAL_ROLESETS", "seek.01", "buy.01"),
        ("ACTION_ROLESETS", "sell.01", "own.01"),
        ("IDIOMS", "take_part", "make_decision"),
    ],
)
def test_derived_word_class_separates_clear_cases(class_name, member, nonmember):
    word_class = getattr(word_classes, class_name)
    assert member in word_class and nonmember not in word_class
