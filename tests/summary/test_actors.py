"""The merging of names into actors, across documents."""

import pytest

from spacy_srl import FormatError, SrlError
from spacy_srl.summary.aliases import read_aliases
from tests.summary.helpers import build_actor, build_record, get_subject_counts, summarize_records

pytestmark = pytest.mark.slow

FULL_NAMES = ("Oren Talbot", "Mira Talbot")


@pytest.mark.parametrize(
    ("subjects", "expected"),
    [
        (["Finance Minister Oren Talbot", "Mr Talbot", "Talbot"], {"Oren Talbot": 3}),
        (["Northway Inc", "Northway", "Northway Ltd"], {"Northway": 3}),
        (["The National Grain Board", "The NGB"], {"National Grain Board": 2}),
        (["The farmer", "Two farmers", "Most of the farmers", "Farmers"], {"farmers": 4}),
        (["A woman", "Several women", "The women"], {"women": 3}),
        (["The company", "Both companies", "His company"], {"company": 3}),
        (["The Government", "The government", "A government"], {"government": 3}),
        (["Ann M. Lee", "Ann Lee", "Ann Lee", "Ms Lee"], {"Ann Lee": 4}),
        (["José Pérez", "Jose Perez", "José Pérez"], {"José Pérez": 3}),
        ([*FULL_NAMES, "Talbot"], {"Oren Talbot": 1, "Mira Talbot": 1, "Talbot": 1}),
        (["Air France", "France"], {"Air France": 1, "France": 1}),
        (["The Bank of Kelmar", "Kelmar"], {"Bank of Kelmar": 1, "Kelmar": 1}),
        (["Ann Park", "The AP"], {"Ann Park": 1, "AP": 1}),
        (["Ford Inc", "Gerald Ford"], {"Ford": 1, "Gerald Ford": 1}),
    ],
)
def test_subjects_of_separate_documents_merge_as_expected(summarize_texts, subjects, expected):
    summary = summarize_texts(*(f"{subject} bought a mill." for subject in subjects))
    assert get_subject_counts(summary) == expected


def test_actor_lists_merged_names(summarize_texts):
    summary = summarize_texts("Mayor Oren Talbot bought a mill.", "Mr Talbot sold a farm.")
    assert summary.actors[0]["names"] == "Mayor Oren Talbot; Mr Talbot"


def test_shared_surname_resolves_within_each_document(summarize_texts):
    summary = summarize_texts(
        "Oren Talbot bought a mill. Talbot sold a farm.",
        "Voters disliked Mira Talbot's plan. Talbot resigned.",
    )
    assert get_subject_counts(summary) == {"Oren Talbot": 2, "Mira Talbot": 1, "voters": 1}


def test_surname_that_is_a_common_noun_joins_full_name_in_its_document(summarize_texts):
    summary = summarize_texts(
        "Ken Banks founded a firm. Banks hired a clerk.", "Banks raised rates."
    )
    assert get_subject_counts(summary) == {"Ken Banks": 2, "banks": 1}


def test_company_stays_apart_from_common_noun(summarize_texts):
    summary = summarize_texts("Regulators fined Apple.", "Ann Lee ate the apple.")
    assert {row["object"] for row in summary.triples} == {"Apple", "apple"}


def test_people_and_organizations_rank_above_things(summarize_texts):
    summary = summarize_texts("The plane crashed. The plane burned. Farmers protested.")
    kinds = [(row["actor"], row["kind"]) for row in summary.actors]
    assert kinds == [("farmers", "role"), ("plane", "thing")]


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([["Bruno Mars"], *[["Mars"]] * 4], {"Bruno Mars": 1, "Mars": 4}),
        ([["Ann Lee"], *[[build_actor("Lee", "person")]] * 4], {"Ann Lee": 5}),
        (
            [["Elton John"], [build_actor("John Ray", "person")], ["John"]],
            {"Elton John": 1, "John Ray": 1, "John": 1},
        ),
        ([*[["Ann Lee"]] * 10, ["Tom Lee"], ["Lee"]], {"Ann Lee": 11, "Tom Lee": 1}),
        (
            [["Ann B. Lee"], ["Ann M. Lee"], ["Ann Lee"]],
            {"Ann B. Lee": 1, "Ann M. Lee": 1, "Ann Lee": 1},
        ),
        ([["Ida van Dam"], ["van Dam"]], {"Ida van Dam": 2}),
        ([["U.N."], ["UN"], [build_actor("United Nations", "nonperson")]], {"United Nations": 3}),
        (
            [["National Grain Board"], ["National Gas Bureau", "NGB"], ["NGB"]],
            {"National Grain Board": 1, "National Gas Bureau": 2, "NGB": 1},
        ),
        ([["Bristol Borough Council"], *[["BBC"]] * 4], {"Bristol Borough Council": 1, "BBC": 4}),
        ([["National Grain Board", "NGB"], *[["NGB"]] * 4], {"National Grain Board": 6}),
        ([["William"], ["Williams"]], {"William": 1, "Williams": 1}),
    ],
)
def test_short_name_merges_only_with_enough_evidence(documents, expected):
    summary = summarize_records(build_record(*subjects) for subjects in documents)
    assert get_subject_counts(summary) == expected


@pytest.mark.parametrize(
    ("subjects", "aliases", "expected"),
    [
        (["The ministry", "Oren Talbot"], {"the ministry": "Oren Talbot"}, {"Oren Talbot": 2}),
        (
            ["Mr Talbot", *FULL_NAMES],
            {"Talbot": "Mira Talbot"},
            {"Mira Talbot": 2, "Oren Talbot": 1},
        ),
        (["Talbot", "Oren Talbot"], {"Talbot": "Talbot"}, {"Talbot": 1, "Oren Talbot": 1}),
        (["Acme Inc", "Acme Ltd"], {"Acme Ltd": "Acme Ltd"}, {"Acme": 1, "Acme Ltd": 1}),
        (["Oren Talbot", "Talbot"], {"Oren Talbot": "Cabinet"}, {"Cabinet": 2}),
        (["The US", "We"], {"US": "America"}, {"America": 1}),
    ],
)
def test_aliases_merge_and_separate(summarize_texts, subjects, aliases, expected):
    texts = (f"{subject} bought a mill." for subject in subjects)
    assert get_subject_counts(summarize_texts(*texts, aliases=aliases)) == expected


def test_aliases_name_first_person_from_columns_except_in_quotations(summarize_texts):
    summary = summarize_texts(
        ("I raised the tax. We built a school.", {"Speaker": "Ann Lee", "party": "Green Party"}),
        ('"I sold the farm," Tom Ray said.', {"Speaker": "Ann Lee"}),
        ("I bought a mill.", {"Speaker": None}),
        aliases={"I": "{speaker}", "we": "{party}"},
    )
    assert get_subject_counts(summary) == {"Ann Lee": 1, "Green Party": 1, "Tom Ray": 1}


def test_aliases_with_unknown_column_raise(summarize_texts):
    with pytest.raises(SrlError, match="column named 'speaker'"):
        summarize_texts("I left.", aliases={"I": "{speaker}"})


@pytest.mark.parametrize(
    "content",
    [
        b'name,actor\n"Lee, A.",Ann Lee\n\n',
        "\ufeffName;Actor\r\nLee, A.;Ann Lee\r\n".encode(),
        "name\tactor\tnote\nLee, A.\tAnn Lee\tmayor\n".encode("utf-16"),
    ],
)
def test_read_aliases_reads_spreadsheet_exports(tmp_path, content):
    (tmp_path / "aliases.csv").write_bytes(content)
    assert read_aliases(tmp_path / "aliases.csv") == {"Lee, A.": "Ann Lee"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", ":1: the header"),
        (b"Lee,Ann Lee\n", ":1: the header"),
        (b"name,actor\nLee\n", ":2: expected a name and an actor"),
        (b"name,actor\nLee, A.,Ann Lee\n", ":2: expected a name and an actor"),
        (b"name,actor\nLee,Ann Lee\nLee,Tom Lee\n", ":3: 'Lee' already has"),
        (b"name,actor\nP\xe9rez,Ann\n", "not a UTF-8 CSV file"),
    ],
)
def test_read_aliases_reports_malformed_file(tmp_path, content, message):
    (tmp_path / "aliases.csv").write_bytes(content)
    with pytest.raises(FormatError, match=message):
        read_aliases(tmp_path / "aliases.csv")
