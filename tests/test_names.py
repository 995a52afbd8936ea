import pytest

from spacy_srl.syntax.names import (
    are_conflicting_names,
    find_acronym_definitions,
    get_gender,
    get_name,
    is_acronym_of,
    is_surname_of,
    split_words,
)

NAME_BY_MENTION = {
    "Finance Minister Oren Talbot": "Oren Talbot",
    "Mr. Talbot's": "Talbot",
    "former goalkeeper Ida van Dam": "Ida van Dam",
    "Secretary of State Ann Lee": "Ann Lee",
    "Attorney General Lee": "Lee",
    "General Ann Lee": "Ann Lee",
    "Peru's president, Ann Lee,": "Ann Lee",
    "the mayor of Cork, Ann Lee": "Ann Lee",
    "Peru's Ann Lee": "Ann Lee",
    "Ann Lee, the mayor": "Ann Lee",
    "Ann Lee of Norvale Mills": "Ann Lee",
    "Ann Lee who left": "Ann Lee",
    "Martin Luther King Jr": "Martin Luther King Jr",
    "Stephen King": "Stephen King",
    "Norvale Mills, Inc.": "Norvale Mills",
    "Norvale Pty Ltd": "Norvale",
    "Norvale Corporation": "Norvale",
    "Pike & Co": "Pike",
    "Pike and Lowell Inc": "Pike and Lowell",
    "the Irish Broadcasting Corporation": "Irish Broadcasting Corporation",
    "The National Grain Board (NGB)": "National Grain Board",
    "the Bank of England": "Bank of England",
    "the Department of Health and Human Services": "Department of Health and Human Services",
    "the Centers for Disease Control": "Centers for Disease Control",
    "the Food and Drug Administration": "Food and Drug Administration",
    "the People's Party": "People 's Party",
    "Trinidad and Tobago": "Trinidad and Tobago",
    "General Motors": "General Motors",
    "King Street": "King Street",
    "Apollo 11": "Apollo 11",
    "the US": "US",
    "St. Catherine's Monastery": "St. Catherine 's Monastery",
    "a firm called Norvale": "Norvale",
    "Grain Board (GB) President Ann Lee": "Ann Lee",
    "University of Cork professor Ann Lee": "Ann Lee",
    "the Bank of England's report": "",
    "three elderly Kenyans": "",
    "spaces like Lafayette Square": "",
    "an attempt by the president, Ann Lee": "",
    "pro-Acme": "",
    "Environmentalist Ann Lee": "Ann Lee",
    "Dutchman Tom van Dam": "Tom van Dam",
    "Spaniard Eva Ruiz": "Eva Ruiz",
    "New Zealander Ann Lee": "Ann Lee",
    "the Iran\u2013Iraq War": "Iran \u2013 Iraq War",
    "He": "",
    "The company": "",
    "the Prime Minister": "",
    "the President of France": "",
    "the Premier of New South Wales": "",
    "Acme's owner": "",
    "the London office": "",
    "a town in Cork, Ireland": "",
    "Ann Lee and Tom Ray": "",
    "": "",
}


@pytest.mark.parametrize(("mention", "expected"), NAME_BY_MENTION.items())
def test_get_name_without_tags_strips_titles_and_suffixes(mention, expected):
    assert " ".join(get_name(split_words(mention))) == expected


@pytest.mark.parametrize(
    ("mention", "pos_codes", "expected"),
    [
        ("Farmers", "N", ""),
        ("the grain ministry", "DMM", ""),
        ("the other Party", "DJM", ""),
        ("Either Party", "DM", ""),
        ("Delaware corporation", "MN", ""),
        ("Global Energy", "JN", "Global Energy"),
        ("the Securities and Exchange Commission", "DM&MM", "Securities and Exchange Commission"),
        ("ann lee", "MM", "ann lee"),
        ("Former Acme", "JM", "Acme"),
        ("Canadian Ann Lee", "JMM", "Ann Lee"),
        ("New Forest Farms", "JMM", "New Forest Farms"),
        ("Pellam Glass", "NN", "Pellam Glass"),
        ("Liberal Democrats", "JM", "Liberal Democrats"),
        ("the Brazilian Senate", "DJM", "Brazilian Senate"),
        ("Saudi Supreme Court", "JMM", "Saudi Supreme Court"),
        ("the Court of Appeal", "DMIN", "Court of Appeal"),
    ],
)
def test_get_name_with_tags_combines_tags_and_case(mention, pos_codes, expected):
    assert " ".join(get_name(mention.split(), pos_codes)) == expected


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("Him", "masculine"),
        ("her", "feminine"),
        ("Mrs. Lee", "feminine"),
        ("Sir Tom Ray", "masculine"),
        ("Dr Lee", None),
        ("Mr Ray's wife", None),
        ("his wife", None),
        ("Ann King", None),
    ],
)
def test_get_gender_reads_pronoun_or_title(mention, expected):
    assert get_gender(split_words(mention)) == expected


@pytest.mark.parametrize(
    ("acronym", "name", "expected"),
    [
        ("NGB", "National Grain Board", True),
        ("U.N.", "United Nations", True),
        ("DoJ", "Department of Justice", True),
        ("FDA", "Food and Drug Administration", True),
        ("USAF", "US Air Force", True),
        ("NG", "National Grain Board", False),
        ("Un", "United Nations", False),
    ],
)
def test_is_acronym_of_matches_initials(acronym, name, expected):
    assert is_acronym_of(acronym, name.split()) is expected


@pytest.mark.parametrize(
    ("surname", "full_name", "expected"),
    [
        ("Talbot", "Oren Talbot", True),
        ("van Dam", "Ida van Dam", True),
        ("Ray", "Tom Ray Jr.", True),
        ("Oren", "Oren Talbot", False),
        ("England", "Bank of England", False),
        ("Korea", "North Korea", False),
        ("Board", "National Grain Board", False),
    ],
)
def test_is_surname_of_accepts_only_personal_names(surname, full_name, expected):
    assert is_surname_of(surname.split(), full_name.split()) is expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Ann Lee", "Tom Lee", True),
        ("Ann Lee", "Ann Ray", True),
        ("Paul Lee", "Paula Lee", True),
        ("Tom Ray Jr", "Tom Ray Sr", True),
        ("North Korea", "South Korea", True),
        ("Ann Lee", "Lee", False),
        ("Ann Lee", "A. Lee", False),
        ("Ann Lee", "Ann M. Lee", False),
        ("Chris Ray", "Christopher Ray", False),
        ("Grain Board", "National Grain Board", False),
    ],
)
def test_are_conflicting_names_is_symmetric(first, second, expected):
    assert are_conflicting_names(first.split(), second.split()) is expected
    assert are_conflicting_names(second.split(), first.split()) is expected


def test_find_acronym_definitions_returns_only_matching_names():
    text = 'Today the Food and Drug Administration ("FDA") wrote to Ann Lee (CEO) of Pike Inc (PI).'
    assert find_acronym_definitions(text) == {"FDA": "Food and Drug Administration", "PI": "Pike"}
