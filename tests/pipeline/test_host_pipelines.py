"""Test the component in pipelines that have other components or another tokenizer."""

import pytest
import spacy
from spacy.tokens import Doc

from tests.helpers import EXAMPLE, TEXTS, assert_valid_frames, get_role_texts, import_or_skip

pytestmark = pytest.mark.slow

TEXT = "Anna Maria Lee sold the old boat to New York University on Monday."


@pytest.fixture
def host_nlp():
    return import_or_skip("en_core_web_sm").load()


def dump_token_annotations(nlp):
    return [
        [(token.text, token.tag_, token.dep_, token.is_sent_start) for token in doc]
        for doc in nlp.pipe(TEXTS)
    ]


def test_component_preserves_host_annotations(host_nlp):
    expected = dump_token_annotations(host_nlp)
    host_nlp.add_pipe("srl")
    assert dump_token_annotations(host_nlp) == expected
    assert get_role_texts(host_nlp(EXAMPLE), "lent")["ARG2"] == "the farmer"
    for doc in host_nlp.pipe(TEXTS):
        assert_valid_frames(doc)
        for frame in doc._.srl:
            assert all(argument.span.sent == frame.predicate.sent for argument in frame.arguments)


@pytest.mark.parametrize("merger", ["merge_entities", "merge_noun_chunks"])
@pytest.mark.parametrize("merge_first", [True, False])
def test_component_with_merged_tokens_gives_same_roles(host_nlp, nlp, merger, merge_first):
    for name in (merger, "srl") if merge_first else ("srl", merger):
        host_nlp.add_pipe(name)
    doc = host_nlp(TEXT)
    assert doc[0].text == "Anna Maria Lee"
    assert get_role_texts(doc, "sold") == get_role_texts(nlp(TEXT), "sold")
    for doc in host_nlp.pipe(TEXTS):
        assert_valid_frames(doc)


def test_component_with_whitespace_tokenizer_expands_arguments_to_tokens():
    nlp = spacy.blank("en")
    nlp.tokenizer = lambda text: Doc(nlp.vocab, text.split())
    nlp.add_pipe("srl")
    doc = nlp("She didn't sell the boat. He bought a house.")
    assert get_role_texts(doc, "sell") == {"ARG0": "She", "ARGM-NEG": "didn't", "ARG1": "the boat."}
    assert get_role_texts(doc, "bought") == {"ARG0": "He", "ARG1": "a house."}
