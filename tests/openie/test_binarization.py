"""Each binary triple must be minimal, and still be entailed by its sentence."""

import pytest

from spacy_srl import to_statements
from tests.openie.helpers import format_statements


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She sold the van to Ann.", ["She | sold | the van", "She | sold the van to | Ann"]),
        ("She gave him a book.", ["She | gave him | a book"]),
        ("He took part in the race.", ["He | took part in | the race"]),
        ("The bank collapsed.", []),
        ("Ann is the mayor of Cork.", ["Ann | is | the mayor", "Ann | is the mayor of | Cork"]),
        ("Oslo is the largest city in Norway.", ["Oslo | is the largest city in | Norway"]),
        ("Orby is a town in Kent.", ["Orby | is | a town", "Orby | is a town in | Kent"]),
        ("She is proud of her son.", ["She | is proud of | her son"]),
        ("There are ten ports on the coast.", ["ten ports | are on | the coast"]),
        ("They urged him to sell the farm.", ["They | urged him to sell | the farm"]),
        (
            "Former mayor Ann Lee visited Kenya.",
            ["Ann Lee | is | Former mayor", "Ann Lee | visited | Kenya"],
        ),
        (
            "The novel, written by Ann Lee, won a prize.",
            ["The novel | written by | Ann Lee", "The novel | won | a prize"],
        ),
        (
            "She was a Danish painter and sculptor.",
            ["She | was | a Danish painter", "She | was | sculptor"],
        ),
        (
            "The war raised oil and gas prices.",
            ["The war | raised | oil prices", "The war | raised | gas prices"],
        ),
        ("It is amended in subsection (2).", ["It | is amended in | subsection (2)"]),
    ],
)
def test_binary_statements_for_each_construction_are_minimal(nlp, text, expected):
    assert format_statements(nlp(text), binary=True) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She did not sell the van to Ann.", "She | did not sell the van to | Ann"),
        ("Nobody saw the thief in the garden.", "Nobody | saw the thief in | the garden"),
        ("She refused to sell the mill to Tom.", "She | refused to sell the mill to | Tom"),
        (
            "They prevented Tom from selling the farm to Ann.",
            "They | prevented Tom from selling the farm to | Ann",
        ),
        ("We will cancel the match if it rains.", "We | will cancel the match if | it rains"),
        ("He must pay the fine or go to prison.", "He | must pay the fine or go to | prison"),
        ("He denied that he took the money.", "He | denied that | he took the money"),
    ],
)
def test_binary_statement_under_negation_or_condition_omits_nothing(nlp, text, expected):
    assert format_statements(nlp(text), binary=True) == [expected]


def test_binary_statements_keep_hedge_in_every_relation(nlp):
    statements = to_statements(nlp("He allegedly stole a car in Leeds."), binary=True)
    assert [(row["relation"], row["is_fact"]) for row in statements] == [
        ("allegedly stole", False),
        ("allegedly stole a car in", False),
    ]


def test_binary_statement_has_attribution_in_source(nlp):
    (statement,) = to_statements(nlp("According to police, the driver hit a tree."), binary=True)
    assert (statement["arguments"], statement["source"]) == (["a tree"], "police")
