"""Lists that run on within a sentence, and nested lists."""

from dataclasses import replace

import pytest

from spacy_srl import to_triples
from spacy_srl.storage.sentence_view import iter_sentence_views
from tests.helpers import assert_valid_frames
from tests.preprocessing.helpers import dump_triples

LETTERS = [*"abcdefghijklmnopqrstuvwxyz", "aa", "bb"]
NUMERALS = "i ii iii iv v vi vii viii ix x xi xii".split()


def get_segment_texts(doc):
    return [" ".join(tree.words) for tree in doc._.srl_trees]


@pytest.mark.parametrize(
    ("terminator", "markers", "separator"),
    [
        (":", [f"({letter})" for letter in LETTERS], "; "),
        (":", [f"({letter.upper()})" for letter in LETTERS[:10]], ";    "),
        (":", [f"{letter})" for letter in LETTERS[:10]], "; "),
        ("", [f"({numeral})" for numeral in NUMERALS], ", "),
        (" —", [f"({number})" for number in range(1, 40)], "; "),
        (":", [f"{number}." for number in range(1, 12)], "; "),
        ("", ["(x)", "(y)", "(z)"], " or "),
        (":", ["•"] * 8, " "),
        (":", [""] * 8, "; "),
    ],
)
def test_inline_list_items_inherit_subject_negation_and_modal(nlp, terminator, markers, separator):
    items = [f"{marker} paint the walls".strip() for marker in markers]
    doc = nlp(f"The Tenant shall not{terminator} {separator.join(items)}")
    assert dump_triples(doc) == [
        ("The Tenant", "paint", "the walls", True, "shall") for _ in markers
    ]
    assert doc._.srl[-1].sentence.text == doc.text
    assert_valid_frames(doc)


@pytest.mark.parametrize("line_break", [" ", "\n"])
def test_nested_list_item_keeps_outer_stem_and_ends_before_next_item(nlp, line_break):
    lines = ["The Buyer shall not:", "(a) paint:", "(i) the walls; or", "(ii) the doors; or"]
    lines += ["(b) do any of the following:", "(1) melt the keys;", "(2) copy them;", "(c) smoke."]
    doc = nlp(line_break.join(lines))
    assert dump_triples(doc) == [
        ("The Buyer", predicate, object_, True, "shall")
        for predicate, object_ in [
            ("paint", "the walls; or (ii) the doors"),
            ("melt", "the keys"),
            ("copy", "them"),
            ("smoke", None),
        ]
    ]
    assert to_triples(doc)[2]["sentence"] == "The Buyer shall not (2) copy them;"


def test_roman_sublist_under_item_h_is_distinguished_from_item_i(nlp):
    items = [f"({letter}) smoke;" for letter in "abcdefg"]
    items += ["(h) allow guests to: (i) park; (ii) camp;", "(i) sing."]
    assert get_segment_texts(nlp(f"He shall not: {' '.join(items)}"))[-3:] == [
        "He shall not allow guests to park ;",
        "He shall not allow guests to camp ;",
        "He shall not sing .",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "He shall pay under clauses (a), (b) and (c) within one (1) day, or two (2) days.",
        "He shall comply with (a) above and (b) below.",
        "The firm said: it grew; it hired; it paid.",
    ],
)
def test_cross_references_and_clauses_are_not_list_items(nlp, text):
    doc = nlp(text)
    assert get_segment_texts(doc) == [" ".join(token.text for token in doc)]


def test_short_inline_list_is_one_segment_without_markers(nlp):
    doc = nlp("The Seller shall pay (a) the rent, (b) the tax and (c) the fees.")
    assert get_segment_texts(doc) == ["The Seller shall pay the rent , the tax and the fees ."]
    assert to_triples(doc)[0]["object"] == "the rent, the tax and the fees"


def test_argument_over_list_ends_before_main_clause(nlp):
    condition = "If the Tenant fails to: (a) pay the rent; or (b) repair the roof"
    doc = nlp(f"{condition}, the Landlord may end the lease.")
    assert doc._.srl[0].arguments[-1].text.endswith("(b) repair the roof")
    assert to_triples(doc)[-1]["subject"] == "the Landlord"


def test_subject_that_contains_list_has_all_items(nlp):
    subject = "A person who: (a) sells alcohol; or (b) buys tobacco"
    assert to_triples(nlp(f"{subject}, must pay a fine."))[-1]["subject"].startswith(subject)


def test_list_continues_after_page_footer(nlp):
    doc = nlp("The Tenant shall not:\n(a) paint the walls;\n\nPage 2 of 9\n\n(b) keep a dog.")
    assert dump_triples(doc)[-1] == ("The Tenant", "keep", "a dog", True, "shall")


def test_inline_list_ends_with_its_sentence(nlp):
    doc = nlp("He agreed to: (a) sing; (b) dance. She shall not: (a) smoke; (b) drink.")
    assert doc._.srl[0].sentence.text == "He agreed to: (a) sing; (b) dance."
    assert dump_triples(doc)[-1] == ("She", "drink", None, True, "shall")


@pytest.mark.parametrize(("conjunction", "expected"), [("or", 3), ("and", None)])
def test_alternative_start_marks_items_of_disjunction(nlp, conjunction, expected):
    doc = nlp(f"He agrees to: (a) sing; (b) dance; {conjunction} (c) play.")
    assert [view.alternative_start for view in iter_sentence_views(doc)] == [expected] * 3


def test_span_in_list_has_only_its_views_and_reflects_edited_frames(nlp):
    doc = nlp("He shall not: " + "".join(f"({i}) sell the boat; " for i in range(1, 41)))
    span = doc[-4:]
    assert [view.text for view in iter_sentence_views(span)] == ["He shall not (40) sell the boat;"]
    doc._.srl = [replace(frame, roleset="vend.01") for frame in doc._.srl]
    assert [row["roleset"] for row in to_triples(span)] == ["vend.01"]
