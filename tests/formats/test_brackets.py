"""Parsing and writing the bracket format."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_srl import Argument, FormatError, Frame, from_brackets, to_brackets
from tests.helpers import TEXTS, dump_frame_texts

LINE = "bind.01: [ARG0: MDM2] [V: binds] [ARG1: p53] [ARGM-LOC: in the nucleus]."
ARGUMENTS = [("ARG0", "MDM2"), ("ARG1", "p53"), ("ARGM-LOC", "in the nucleus")]


@pytest.mark.parametrize(
    "source",
    [
        LINE,
        f"\ufeff# comment\r\n\r\n  {LINE}  \r\n",
        "Bind.1 :[ arg0 : MDM2 ]  [v:binds]\t[Arg1:p53]\xa0[argm-loc: in the nucleus].",
        "bind.01: [A0: MDM2][V: binds][ARG 1: p53] [AM-LOC: in the nucleus].",
        f"{LINE}\n{LINE}",
    ],
)
def test_from_brackets_normalizes_spacing_case_and_role_aliases(source):
    (doc,) = from_brackets(source)
    assert doc.text == "MDM2 binds p53 in the nucleus."
    assert dump_frame_texts(doc) == [("binds", "bind.01", ARGUMENTS)]
    assert to_brackets(doc) == f"{LINE}\n\n"


@pytest.mark.parametrize(
    ("source", "text", "predicate", "roleset"),
    [
        ("It [V: binds].", "It binds.", "binds", "bind.XX"),
        ("bind: It [V: binds].", "It binds.", "binds", "bind.XX"),
        ("Note: it [V: binds].", "Note: it binds.", "binds", "bind.XX"),
        ("10.30: it [V: binds].", "10.30: it binds.", "binds", "bind.XX"),
        ("attach.01: It [V: binds].", "It binds.", "binds", "attach.01"),
        ("It [V: was picked up].", "It was picked up.", "picked", "pick.XX"),
        ("It [V: down-regulates].", "It down-regulates.", "regulates", "regulate.XX"),
        ("It [V: binds] [ARG1: [3H]GABA] [12].", "It binds [3H]GABA [12].", "binds", "bind.XX"),
        ("I [ARGM-MOD: ca][ARGM-NEG: n't] [V: go].", "I can't go.", "go", "go.XX"),
    ],
)
def test_from_brackets_separates_roleset_from_sentence(source, text, predicate, roleset):
    (doc,) = from_brackets(source)
    assert (doc.text, *dump_frame_texts(doc)[0][:2]) == (text, predicate, roleset)


def test_from_brackets_merges_lines_of_same_sentence_despite_spacing():
    lines = ["[ARG0: We] [V: came], and saw.", "[V: Go]!", "", "[ARG0: We] came ,and [V: saw] ."]
    first_doc, second_doc = from_brackets("\n".join(lines))
    assert [(word, arguments) for word, _, arguments in dump_frame_texts(first_doc)] == [
        ("came", [("ARG0", "We")]),
        ("saw", [("ARG0", "We")]),
    ]
    assert second_doc.text == "Go!"


def test_from_brackets_allows_repeated_sentence_after_blank_line():
    assert len(from_brackets(f"{LINE}\n\n{LINE.replace('ARG1', 'ARG2')}")) == 2


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("[ARG0: It [V: binds].", "[ARG0: is not closed before [V:"),
        ("It [V: binds] [ARG1: p53.", "the [ before 'p53.' is never closed"),
        ("It] [V: binds].", "the ] after 'It' has no opening bracket"),
        ("[ARG0 It] [V: binds].", "[ARG0 needs a colon"),
        ("(ARG0: It) [V: binds].", "ARG0: needs square brackets"),
        ("[AGR0: It] [V: binds].", "'AGR0' is not V, nor a role"),
        ("It [V: binds] [ARGM-TPM: now].", "'ARGM-TPM' is not V, nor a role"),
        ("[ARG0: It] binds.", "no [V: …] marks the predicate"),
        ("[ARG0: ] It [V: binds].", "[ARG0: ] has no words"),
        ("It [V: bind]s.", "[V: bind] starts or ends inside a word"),
        ("[ARG1: It] [V: binds] [ARG1: p53].", "ARG1 occurs more than once"),
        ("bind.01 [ARG0: It] [V: binds].", "the roleset bind.01 needs a colon"),
        (LINE.replace("ARG1", "ARG2"), "line 2 gives this predicate another frame"),
    ],
)
def test_from_brackets_reports_line_number_of_syntax_error(source, message):
    with pytest.raises(FormatError) as error_info:
        from_brackets(f"# comment\n{LINE}\n{source}\n")
    assert str(error_info.value).startswith(f"brackets:3: {message}")


def test_from_brackets_reports_syntax_errors_together():
    with pytest.raises(FormatError, match=r"(?s):1: .*\nbrackets:20: .*\n.*25 in all"):
        from_brackets("It binds.\n" * 25)


def dump_normalized_frames(doc):
    """Return `dump_frame_texts(doc)` with each run of whitespace replaced by one space."""
    return [
        (predicate, roleset, [(role, " ".join(text.split())) for role, text in arguments])
        for predicate, roleset, arguments in dump_frame_texts(doc)
    ]


def test_brackets_round_trip_preserves_predicted_frames(nlp):
    for doc in nlp.pipe(TEXTS):
        sentence_docs = from_brackets(to_brackets(doc))
        frames = [frame for sentence in sentence_docs for frame in dump_normalized_frames(sentence)]
        assert frames == dump_normalized_frames(doc)


SYNTAX_LIKE_WORDS = st.lists(
    st.sampled_from(
        ["[", "]", "\\", "\\[", "[V:", "[ARG0:", "ARG1:", "#", "a.01:", "[1]", "x", "é"]
    ),
    min_size=1,
    max_size=5,
)


@given(SYNTAX_LIKE_WORDS, SYNTAX_LIKE_WORDS, SYNTAX_LIKE_WORDS)
def test_brackets_round_trip_escapes_special_characters(prefix, argument_words, suffix):
    words = [*prefix, "binds", *argument_words, *suffix]
    doc = Doc(Vocab(), words, sent_starts=[i == 0 for i in range(len(words))])
    span = doc[len(prefix) + 1 : -len(suffix)]
    doc._.srl = [Frame(doc[len(prefix)], "bind.01", [Argument("ARG1", span)])]
    (restored,) = from_brackets(to_brackets(doc))
    assert (restored.text, dump_frame_texts(restored)) == (doc.text.strip(), dump_frame_texts(doc))
