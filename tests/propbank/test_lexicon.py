import pytest

import spacy_srl
from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.propbank.roles import normalize_role
from spacy_srl.syntax.morphology import guess_lemma
from tests.helpers import ROOT


def find_rolesets(text, word_index=0, kind=None):
    lexicon = load_default_lexicon()
    senses = lexicon.find_senses(text.split(), word_index, kind)
    return {lexicon.rolesets[sense.roleset_id] for sense in senses}


@pytest.mark.parametrize(
    ("word", "expected_roleset"),
    [
        ("lent", "lend.01"),
        ("WITHHELD", "withhold.01"),
        ("stopped", "stop.01"),
        ("dying", "die.01"),
        ("carries", "carry.01"),
        ("panicked", "panic.01"),
        ("organised", "organize.01"),
        ("approvals", "approve.01"),
        ("'s", "be.01"),
    ],
)
def test_find_senses_with_inflected_word_finds_roleset(word, expected_roleset):
    assert expected_roleset in find_rolesets(word)


def test_find_senses_with_phrasal_verb_requires_following_particle():
    assert "call_off.06" in find_rolesets("called the long meeting off")
    assert "call_off.06" not in find_rolesets("off he called", 2)


def test_find_senses_with_kind_separates_auxiliary_rolesets():
    assert find_rolesets("was", kind="auxiliary") == {"be.03"}
    assert "be.03" not in find_rolesets("was", kind="verb")


@pytest.mark.parametrize(
    ("word", "expected_lemma"),
    [
        ("vlogged", "vlog"),
        ("gamified", "gamify"),
        ("doxxing", "doxx"),
        ("tokenizing", "tokenize"),
        ("glitches", "glitch"),
    ],
)
def test_guess_lemma_with_unknown_verb_strips_inflection(word, expected_lemma):
    assert guess_lemma(word, is_verb=True) == expected_lemma


def test_get_illegal_roles_returns_roles_absent_from_frame_file():
    lexicon = load_default_lexicon()
    assert "ARG2" in lexicon.get_illegal_roles("call_off.06")
    assert not lexicon.get_illegal_roles("make.LV")


def test_get_role_name_names_references_and_modifiers():
    lexicon = load_default_lexicon()
    assert lexicon.get_role_name("call_off.06", "R-ARG1") == "patient"
    assert lexicon.get_role_name("unknown.01", "ARGM-LOC") == "location"


def test_normalize_role_converts_legacy_labels():
    labels = ["A0", "R-AM-TMP", "C-A1", "AA", "C-ARG1-DSP", "ARGM-ADV"]
    expected = ["ARG0", "R-ARGM-TMP", "C-ARG1", "ARGA", "C-ARG1", "ARGM-ADV"]
    assert list(map(normalize_role, labels)) == expected


@pytest.mark.parametrize(
    "verb", "rise fall decline drop increase decrease grow raise reduce".split()
)
def test_get_role_name_with_scalar_change_verb_returns_uniform_names(verb):
    lexicon = load_default_lexicon()
    names = [lexicon.get_role_name(f"{verb}.01", f"ARG{number}") for number in (1, 2, 3, 4)]
    assert names == ["patient", "extent", "source", "goal"]


def test_get_role_name_returns_only_documented_names():
    lexicon = load_default_lexicon()
    documentation = (ROOT / "docs/roles.md").read_text(encoding="utf-8")
    names = {
        lexicon.get_role_name(roleset, role)
        for roleset in lexicon.rolesets
        for role in lexicon.get_roles(roleset)
    }
    assert {name for name in names if f"`{name}`" not in documentation} == set()


@pytest.mark.parametrize("word", ["takeover", "Took over", "take-over", "take_over.12"])
def test_rolesets_with_alias_or_name_returns_roleset(word):
    (roleset,) = spacy_srl.rolesets(word)
    assert (roleset.name, roleset.roles["ARG0"]) == ("take_over.12", "agent")
    assert "takeover" in roleset.aliases["noun"]
    assert roleset.aliases["verb"] == ["take over"]


def test_rolesets_with_unknown_word_returns_empty_list():
    assert spacy_srl.rolesets("xyzzy") == spacy_srl.rolesets("") == []


def test_rolesets_with_non_string_raises_srl_error():
    with pytest.raises(spacy_srl.SrlError, match="str"):
        spacy_srl.rolesets(None)
