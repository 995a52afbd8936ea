"""Example texts, builders and assertions that several test modules share."""

import importlib
import os
from itertools import pairwise
from pathlib import Path

import pytest
import spacy
import srsly

from spacy_srl import Argument, Frame
from spacy_srl.propbank.lexicon import load_default_lexicon
from spacy_srl.propbank.roles import CORE_ROLES, get_base_role

ROOT = Path(__file__).parent.parent
CASES = list(srsly.read_jsonl(ROOT / "tests" / "data" / "cases.jsonl"))
TEXTS = [case["text"] for case in CASES]
EXAMPLE = "The bank lent the farmer some money on Monday."
STAGES = ("srl_parser", "srl_identifier", "srl_classifier", "srl_inference")


def import_or_skip(module_name):
    """Import `module_name`, or skip the test if it is missing. CI installs it, and never skips."""
    if os.environ.get("SPACY_SRL_NO_SKIPS"):
        return importlib.import_module(module_name)
    return pytest.importorskip(module_name)


def build_pipeline(*factories, **config):
    """Build a blank pipeline with `factories` (by default `srl`), each configured by `config`."""
    nlp = spacy.blank("en")
    for factory in factories or ["srl"]:
        nlp.add_pipe(factory, config=config)
    return nlp


def dump_frames(doc):
    """Return every attribute of the frames of `doc`, as comparable values."""
    return [
        (
            (
                frame.predicate.i,
                frame.roleset,
                frame.kind,
                frame.score,
                [token.i for token in frame.particles],
                frame.happened,
            ),
            [
                (arg.role, arg.span.start, arg.span.end, arg.score, arg.name)
                for arg in frame.arguments
            ],
        )
        for frame in doc._.srl
    ]


def dump_frame_texts(doclike):
    """Return the frames of `doclike` as text, without token indices or scores."""
    return [
        (frame.predicate.text, frame.roleset, [(arg.role, arg.text) for arg in frame.arguments])
        for frame in doclike._.srl
    ]


def get_role_texts(doc, predicate_text):
    """Return the text of each role of the only frame whose predicate is `predicate_text`."""
    (frame,) = [frame for frame in doc._.srl if frame.predicate.text == predicate_text]
    return {argument.role: argument.text for argument in frame.arguments}


def build_annotated_doc(text, *frames):
    """Build a Doc of `text` with `frames`.

    Each frame is a tuple of the predicate's text, the roleset, a dict from role to argument text,
    and optionally further fields of `Frame`.
    """
    doc = spacy.blank("en")(text)

    def find_span(substring):
        start = text.index(substring)
        return doc.char_span(start, start + len(substring))

    doc._.srl = [
        Frame(
            find_span(predicate_text)[0],
            roleset,
            [Argument(role, find_span(substring)) for role, substring in role_texts.items()],
            *other_fields,
        )
        for predicate_text, roleset, role_texts, *other_fields in frames
    ]
    return doc


def assert_valid_frames(doc):
    """Assert that the frames of `doc` are well formed and satisfy the structural constraints."""
    for frame in doc._.srl:
        arguments, sentence = frame.arguments, frame.sentence
        assert sentence.start <= frame.predicate.i < sentence.end
        assert 0 <= frame.score <= 1
        for left, right in pairwise(arguments):
            assert left.span.end <= right.span.start
        roles = [argument.role for argument in arguments]
        core_roles = [role for role in roles if role in CORE_ROLES]
        assert len(core_roles) == len(set(core_roles))
        illegal_roles = load_default_lexicon().get_illegal_roles(frame.roleset)
        for index, argument in enumerate(arguments):
            role, span = argument.role, argument.span
            assert sentence.start <= span.start < span.end <= sentence.end
            assert not span.start <= frame.predicate.i < span.end
            assert not span[0].is_space and not span[-1].is_space
            assert 0 <= argument.score <= 1 and argument.name
            assert get_base_role(role) not in illegal_roles
            if role.startswith("R-"):
                assert role.removeprefix("R-") in roles
            if role.startswith("C-"):
                assert role.removeprefix("C-") in roles[:index]
