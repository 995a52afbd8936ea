"""The frames of the default model on known constructions."""

import pytest

from tests.helpers import CASES, EXAMPLE, assert_valid_frames


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_hard_case_has_expected_frames(nlp, case):
    frames = {frame.predicate.text: frame for frame in nlp(case["text"])._.srl}
    for word, expected in case["frames"].items():
        assert expected.items() <= {
            (argument.role, argument.text) for argument in frames[word].arguments
        }
    for word, roleset in case.get("rolesets", {}).items():
        assert frames[word].roleset == roleset
    assert frames.keys().isdisjoint(case.get("not_predicates", ()))


@pytest.mark.parametrize(
    ("marked_text", "role", "subject"),
    [
        ("The crew checked the boat before *launching it.", "ARG0", "The crew"),
        ("The mayor resigned after *losing the vote.", "ARG0", "The mayor"),
        ("The bank cut costs by *closing ten branches.", "ARG0", "The bank"),
        ("The man left the shop without *paying the bill.", "ARG0", "The man"),
        ("After *reading the report, the board fired the manager.", "ARG0", "the board"),
        ("The suspect was released after being *questioned by police.", "ARG1", "The suspect"),
        ("The city borrowed money to *build a stadium.", "ARG0", "The city"),
        ("The senator walked into the room and sat down, *ignoring us.", "ARG0", "The senator"),
    ],
)
def test_verb_in_adjunct_has_subject_of_matrix_clause(nlp, marked_text, role, subject):
    doc = nlp(marked_text.replace("*", ""))
    frame = next(frame for frame in doc._.srl if frame.predicate.idx == marked_text.index("*"))
    assert frame[role].text == subject


def test_readme_example_has_expected_frame(nlp):
    doc = nlp(EXAMPLE)
    (frame,) = doc._.srl
    assert (frame.predicate, frame.roleset, frame.kind) == (doc[2], "lend.01", "verb")
    assert [(argument.role, argument.text, argument.name) for argument in frame.arguments] == [
        ("ARG0", "The bank", "agent"),
        ("ARG2", "the farmer", "recipient"),
        ("ARG1", "some money", "theme"),
        ("ARGM-TMP", "on Monday", "time"),
    ]
    assert str(frame).startswith("lend.01: [ARG0: The bank] [V: lent] [ARG2: the farmer]")
    assert_valid_frames(doc)


def test_frame_exposes_particles_negation_modal_and_roles(nlp):
    (frame,) = nlp("She will not pick them up.")._.srl
    assert frame.roleset.startswith("pick_up.")
    assert [token.text for token in frame.particles] == ["up"]
    assert (frame.negation.text, frame.modal.text) == ("not", "will")
    assert frame["ARG0"] == frame["agent"] == frame.arguments[0]
    assert "ARG1" in frame and "ARG4" not in frame and frame.get("ARG4") is None


def test_verb_missing_from_lexicon_gets_guessed_roleset(nlp):
    (frame,) = nlp("They were zorbing down the hill.")._.srl
    assert frame.roleset == "zorb.01"
