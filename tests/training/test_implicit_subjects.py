"""Rules that add the implicit subject of a non-finite adjunct to the teacher's labels."""

import numpy as np
import pytest

from spacy_srl.learning.data.examples import (
    ARGUMENT_DTYPE,
    PREDICATE_DTYPE,
    LabelVocabulary,
    TrainingExample,
)
from spacy_srl.propbank.lexicon import load_default_lexicon
from training.distillation.implicit_subjects import add_implicit_subjects

LABELS = LabelVocabulary(
    ["CC", "NN", "RB", "VB", "VBD", "VBG", "VBN", "X"], [""], ["ARG0", "ARG1", "ARGM-TMP"]
)
LEXICON = load_default_lexicon()


def build_example(adjunct, roleset, teacher_arguments=(), subject_role="ARG0"):
    """Build a pseudo-labeled example of "Ivo paid" followed by `adjunct`.

    The words of `adjunct` are written as word/TAG, or as a bare word with the tag X. Its last verb
    has `roleset` and `teacher_arguments`, which are tuples of (start, end, role, probability).
    "Ivo" is the `subject_role` of "paid".
    """
    tagged_words = ["Ivo", "paid/VBD", *adjunct.split()]
    words, tags = zip(*(f"{word}/X".split("/")[:2] for word in tagged_words), strict=True)
    verb_index = max(i for i, tag in enumerate(tags) if tag.startswith("VB"))
    predicates = [
        (word_index, 1 + LEXICON.roleset_ids[name], 0, 1, False)
        for word_index, name in ((1, "pay.01"), (verb_index, roleset))
    ]
    arguments = [
        (predicate_index, start, end, LABELS.roles.index(role), probability)
        for predicate_index, start, end, role, probability in [
            (0, 0, 1, subject_role, 1),
            (0, 2, len(words), "ARGM-TMP", 1),
            *((1, *argument) for argument in teacher_arguments),
        ]
    ]
    return TrainingExample.from_words(words)._replace(
        tag_ids=np.array([LABELS.tags.index(tag) for tag in tags], np.int16),
        predicates=np.array(predicates, PREDICATE_DTYPE),
        arguments=np.array(arguments, ARGUMENT_DTYPE),
    )


def find_subject_roles(example):
    """Return the roles of "Ivo" in the frame of the adjunct's verb, after the correction."""
    arguments = add_implicit_subjects(example, LABELS, LEXICON).arguments.tolist()
    return [
        LABELS.roles[role_id]
        for predicate_index, start, _, role_id, probability in arguments
        if (predicate_index, start) == (1, 0) and probability > 0.5
    ]


@pytest.mark.parametrize(
    ("adjunct", "roleset", "expected"),
    [
        ("after eating/VBG", "eat.01", ["ARG0"]),
        ("without even/RB eating/VBG", "eat.01", ["ARG0"]),
        ("after having/VBG eaten/VBN", "eat.01", ["ARG0"]),
        ("after being/VBG asked/VBN", "ask.01", ["ARG1"]),
        ("without having/VBG been/VBN asked/VBN", "ask.01", ["ARG1"]),
        ("after falling/VBG", "fall.01", ["ARG1"]),
        ("despite prices/NN falling/VBG", "fall.01", []),
        ("for eating/VBG", "eat.01", []),
        ("to eat/VB", "eat.01", []),
    ],
)
def test_implicit_subject_of_gerund_needs_no_teacher_probability(adjunct, roleset, expected):
    assert find_subject_roles(build_example(adjunct, roleset)) == expected


@pytest.mark.parametrize(("probability", "expected"), [(0.3, ["ARG0"]), (0.1, [])])
@pytest.mark.parametrize(
    ("adjunct", "subject_role"),
    [("to eat/VB", "ARG0"), ("eating/VBG", "ARG0"), ("before eating/VBG", "ARG1")],
)
def test_implicit_subject_of_ambiguous_adjunct_needs_teacher_probability(
    adjunct, subject_role, probability, expected
):
    example = build_example(adjunct, "eat.01", [(0, 1, "ARG0", probability)], subject_role)
    assert find_subject_roles(example) == expected


def test_implicit_subject_takes_most_probable_role_and_removes_others():
    teacher_arguments = [(0, 1, "ARG1", 0.2), (0, 1, "ARG0", 0.1)]
    example = build_example("after breaking/VBG", "break.01", teacher_arguments)
    assert find_subject_roles(example) == ["ARG1"]
    assert len(add_implicit_subjects(example, LABELS, LEXICON).arguments) == 3


def test_add_implicit_subjects_returns_example_with_subject_unchanged():
    example = build_example("after eating/VBG", "eat.01", [(0, 1, "ARG0", 0.6)])
    assert add_implicit_subjects(example, LABELS, LEXICON) is example
