"""Each statement must be entailed by its sentence."""

from pathlib import Path

import pytest
import srsly

from spacy_srl import to_statements
from spacy_srl.formats.statements import STATEMENT_COLUMNS, build_statement_rows
from spacy_srl.storage.clusters import write_clusters
from tests.openie.helpers import format_statements

CASES = list(srsly.read_jsonl(Path(__file__).parents[1] / "data" / "statements.jsonl"))


def test_to_statements_returns_plain_dicts(nlp):
    (statement,) = to_statements(nlp("The bridge was repaired in May."))
    assert 0.5 < statement.pop("score") <= 1
    assert statement == {
        "subject": "The bridge",
        "relation": "was repaired",
        "arguments": ["in May"],
        "lemma": "repair",
        "negated": False,
        "status": "asserted",
        "source": None,
        "is_fact": True,
        "subject_entity": "The bridge",
        "subject_start": 0,
        "subject_end": 10,
        "argument_offsets": [[24, 30]],
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She gave him a book.", ["She | gave | him | a book"]),
        ("The mayor did not make a speech.", ["The mayor | did not make | a speech"]),
        ("No juror voted for the verdict.", ["No juror | voted for | the verdict"]),
        ("The owner refused to pay the fine.", ["The owner | refused to pay | the fine"]),
        ("He denied that he took the money.", ["He | denied | that he took the money"]),
        ("He left without paying the bill.", ["He | left | without paying the bill"]),
        ("If it rains, we will cancel the match.", ["we | will cancel | the match | If it rains"]),
        ("She would have won if she had run.", ["She | would have won | if she had run"]),
        ("Did the club sell the ground?", []),
        ("Ann and Tom met in Paris.", ["Ann and Tom | met | in Paris"]),
        ("She did not buy apples or pears.", ["She | did not buy | apples or pears"]),
        ("Ann and Tom visited Rome.", ["Ann | visited | Rome", "Tom | visited | Rome"]),
        (
            "Police said that the man had stolen a car.",
            [
                "Police | said | that the man had stolen a car",
                "the man | had stolen | a car | Police said",
            ],
        ),
        (
            "Ann Lee, the mayor of Cork, opened the bridge and the library.",
            [
                "Ann Lee | is | the mayor of Cork",
                "Ann Lee | opened | the bridge",
                "Ann Lee | opened | the library",
            ],
        ),
        (
            "Former mayor Ann Lee visited Kenya.",
            ["Ann Lee | is | Former mayor", "Former mayor Ann Lee | visited | Kenya"],
        ),
        (
            "The ship, which was built in 1990, sank off Crete.",
            ["The ship | was built | in 1990", "The ship | sank | off Crete"],
        ),
        (
            "Students who cheat are expelled.",
            ["Students who cheat | are expelled"],
        ),
    ],
)
def test_to_statements_for_each_construction_gives_expected_tuples(nlp, text, expected):
    assert format_statements(nlp(text)) == expected


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_to_statements_for_known_case_includes_and_excludes_tuples(nlp, case):
    statements = to_statements(nlp(case["text"]))

    def has_match(subject, relation, arguments):
        return any(
            statement["subject"] == subject
            and relation in statement["relation"]
            and arguments in " ".join(statement["arguments"])
            for statement in statements
        )

    assert statements
    assert all(has_match(*pattern) for pattern in case["includes"])
    assert not any(has_match(*pattern) for pattern in case["excludes"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She moved to the U.S.", ["She | moved to | the U.S."]),
        ("The company last week sold its mill.", ["The company | sold | its mill | last week"]),
        ("Last year saw record sales.", ["Last year | saw | record sales"]),
        (
            "Prices, she said, have risen by 5%.",
            ["she | said | Prices have risen by 5%", "Prices | have risen by | 5% | she said"],
        ),
        ("She claimed that it had closed.", ["She | claimed | that it had closed"]),
        (
            "The Tenant is prohibited from keeping pets.",
            ["The Tenant | is prohibited from keeping | pets"],
        ),
    ],
)
def test_to_statements_selects_subject_and_keeps_qualifiers(nlp, text, expected):
    assert format_statements(nlp(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Tom plays the violin, and Ann the cello.",
            ["Tom | plays | the violin", "Ann | plays | the cello"],
        ),
        (
            "Prices rose 3% in May and wages 2% in June.",
            ["Prices | rose | 3% | in May", "wages | rose | 2% | in June"],
        ),
        ("Ann went to Paris and Tom to Rome.", ["Ann | went to | Paris", "Tom | went to | Rome"]),
        (
            "She gave Tom a book and Ann a pen.",
            ["She | gave | Tom | a book", "She | gave | Ann | a pen"],
        ),
        ("France won three medals, Spain two and Italy one.", ["France | won | three medals"]),
        ("Lena ordered soup and Tom salad.", ["Lena | ordered | soup"]),
    ],
)
def test_to_statements_for_gapping_resolves_or_omits_conjunct(nlp, text, expected):
    assert format_statements(nlp(text)) == expected


@pytest.mark.parametrize(
    ("text", "statement_count"),
    [
        ("Ann and Tom colluded to fix prices.", 1),
        ("Rome and Carthage fought for decades.", 1),
        ("Ann and Tom agreed to marry.", 1),
        ("She mixed flour and water.", 1),
        ("Pike and Lowell Inc sold the mill.", 1),
        ("The firm failed to pay its staff and suppliers.", 1),
        ("The flag is red and white.", 1),
        ("Ann and Tom met the mayor.", 2),
        ("The box contains nails and screws.", 2),
        ("She wants to buy a van and sell the car.", 2),
        ("The room was small, dark and cold.", 3),
        ("He visited London, Paris, Rome and Berlin.", 4),
    ],
)
def test_to_statements_splits_only_distributive_coordination(nlp, text, statement_count):
    assert len(to_statements(nlp(text))) == statement_count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Acme is a company that makes rockets.", "Acme | makes | rockets"),
        ("Orby is a small town in Kent, founded in 1820.", "Orby | was founded | in 1820"),
        ("A small firm that makes pumps.", "A small firm | makes | pumps"),
        ("It was Ann who sold the mill.", "Ann | sold | the mill"),
        ("He lives in Cork, Ireland.", "Cork | is in | Ireland"),
        ("She bought tools, including a saw and a drill.", "tools | including | a drill"),
        ("The song features keyboardist Ann Lee.", "Ann Lee | is | keyboardist"),
    ],
)
def test_to_statements_for_noun_modifier_includes_its_statement(nlp, text, expected):
    assert expected in format_statements(nlp(text))


@pytest.mark.parametrize(
    ("text", "statement_count"),
    [
        ("The problem is pupils who cheat.", 1),
        ("Ann is not a nurse who works in Leeds.", 1),
        ("Ann may be a nurse who works in Leeds.", 1),
        ("People who buy 2 tickets get a discount.", 1),
        ("Students who cheat.", 0),
        ("Anyone who smokes.", 0),
    ],
)
def test_to_statements_omits_relative_clause_that_is_not_entailed(nlp, text, statement_count):
    assert len(to_statements(nlp(text))) == statement_count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She did not sell the van.", ("sell", True, "asserted", None, False)),
        ("Police said that he had stolen a car.", ("steal", False, "reported", "Police", True)),
        ("We will cancel the match if it rains.", ("cancel", False, "conditional", None, False)),
        ("They thanked Ann Lee, the mayor.", ("be", False, "asserted", None, True)),
    ],
)
def test_to_statements_reports_modality_of_last_statement(nlp, text, expected):
    statement = to_statements(nlp(text))[-1]
    keys = ("lemma", "negated", "status", "source", "is_fact")
    assert tuple(statement[key] for key in keys) == expected


@pytest.mark.parametrize("binary", [False, True])
def test_to_statements_offsets_index_the_doc_text(nlp, binary):
    doc = nlp("It rained.  Ann and Tom sold the old van to Joe in May.")
    statements = to_statements(doc, binary=binary)
    assert len(statements) > 2
    for statement in statements:
        assert (
            doc.text[statement["subject_start"] : statement["subject_end"]] == statement["subject"]
        )
        texts = [doc.text[start:end] for start, end in statement["argument_offsets"]]
        assert texts == statement["arguments"]


def test_to_statements_subject_entity_follows_clusters(nlp):
    doc = nlp("Mr Oren Talbot raised the tax. He blamed the drought.")
    write_clusters(doc, [[(0, 14), (31, 33)]])
    assert [row["subject_entity"] for row in to_statements(doc)] == ["Oren Talbot"] * 2


def test_build_statement_rows_joins_lists_in_column_order(nlp):
    (row,) = build_statement_rows(nlp("She gave him a book."))
    assert tuple(row) == STATEMENT_COLUMNS
    assert (row["arguments"], row["argument_offsets"]) == ("him; a book", "9:12; 13:19")
