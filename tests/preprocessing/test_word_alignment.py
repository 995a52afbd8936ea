"""Typographic variants, other scripts, and unusual tokens."""

import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_srl.preprocessing.normalization import normalize_characters
from tests.helpers import EXAMPLE, assert_valid_frames, dump_frame_texts, get_role_texts

pytestmark = pytest.mark.slow

ASCII_TEXT = (
    "\"We won't sell the well-known farm,\" the owner's son said on Monday. "
    "His father (who bought it in 1990) couldn't agree - and left."
)
TEXT_VARIANTS = {
    "wrapped": textwrap.fill(ASCII_TEXT, 24, break_on_hyphens=False),
    "one word per line": ASCII_TEXT.replace(" ", "\r\n"),
    "tabs": ASCII_TEXT.replace(" ", "\t"),
    "spaces": f"  {ASCII_TEXT.replace(' ', '   ')} ",
    "non-breaking": ASCII_TEXT.replace(" ", "\xa0"),
    "zero-width after words": "\ufeff" + re.sub(r"(?<=\w\w) ", "\u200b ", ASCII_TEXT),
    "zero-width in words": re.sub("(?<=[ne])", "\xad", ASCII_TEXT),
    "curly": ASCII_TEXT.replace('"W', "“W").replace('"', "”").replace("'", "’"),
    "emoji": ASCII_TEXT.replace("said", "said 🎉").replace("left.", "left.👍🏽"),
}


def dump_normalized_frames(doc, max_argument_count=None):
    """Return the frames of `doc`, with only the word characters of each argument's text."""
    return [
        (
            frame.roleset,
            frame.score,
            [
                (
                    argument.role,
                    argument.score,
                    re.sub(r"\W", "", normalize_characters(argument.text)),
                )
                for argument in frame.arguments[:max_argument_count]
            ],
        )
        for frame in doc._.srl
    ]


@pytest.mark.parametrize("variant", TEXT_VARIANTS)
def test_pipeline_with_typographic_variant_gives_same_frames(nlp, variant):
    # Where spaCy leaves two words in one token, one of them cannot be an argument by itself.
    max_argument_count = 1 if variant == "zero-width in words" else None
    expected = dump_normalized_frames(nlp(ASCII_TEXT), max_argument_count)
    assert len(expected) >= 5
    assert dump_normalized_frames(nlp(TEXT_VARIANTS[variant]), max_argument_count) == expected


def test_pipeline_with_combining_accent_gives_same_score_as_precomposed(nlp):
    composed, decomposed = (
        nlp(f"She sold the {word}.")._.srl[0] for word in ("café", "cafe\u0301")
    )
    assert decomposed["ARG1"].text.startswith("the cafe\u0301")
    assert decomposed["ARG1"].score == composed["ARG1"].score


def test_pipeline_with_two_words_in_one_token_reads_both(nlp):
    roles = get_role_texts(nlp("We didn't\u200b sell it."), "sell")
    assert roles == {"ARG0": "We", "ARGM-NEG": "didn't\u200b", "ARG1": "it"}


@pytest.mark.parametrize("convert_case", [str.upper, str.lower])
def test_pipeline_with_single_case_text_finds_core_roles(nlp, convert_case):
    doc = nlp(convert_case("Mr. Lee didn't sell the boat."))
    expected = {"ARG0": convert_case("Mr. Lee"), "ARG1": convert_case("the boat")}
    assert get_role_texts(doc, convert_case("sell")).items() >= expected.items()


@pytest.mark.parametrize("text", ["", " ", "\n\n\t", "🎉", "\u200b", "?!", "Он продал лодку."])
def test_pipeline_without_english_words_gives_no_frames(nlp, text):
    assert nlp(text)._.srl == []


@pytest.mark.parametrize(
    "non_latin_text", ["Он вчера продал свою лодку.", "他昨天卖了他的船。", "باع قاربه أمس"]
)
def test_pipeline_with_adjacent_non_latin_text_gives_same_frames(nlp, non_latin_text):
    doc = nlp(f"{non_latin_text} {EXAMPLE} {non_latin_text}")
    assert dump_frame_texts(doc) == dump_frame_texts(nlp(EXAMPLE))


def test_pipeline_with_treebank_escapes_gives_same_arguments(nlp):
    def dump_arguments(text):
        frame = nlp(Doc(nlp.vocab, text.split()))._.srl[0]
        return [
            (argument.role, argument.span.start, argument.span.end, argument.score)
            for argument in frame.arguments
        ]

    expected = dump_arguments('She sold the boat ( a " yacht " ) today .')
    assert expected
    assert dump_arguments("She sold the boat -LRB- a `` yacht '' -RRB- today .") == expected


def test_pipeline_with_encoder_special_token_treats_it_as_text(nlp):
    doc = nlp(Doc(nlp.vocab, ["She", "typed", "[SEP]", "."]))
    assert get_role_texts(doc, "typed")["ARG0"] == "She"


def test_pipeline_with_long_unpunctuated_transcript_finds_every_predicate(nlp):
    doc = nlp("so we sold the boat and then they bought a house you know " * 850)
    predicates = [frame.predicate.text for frame in doc._.srl]
    assert len(doc) > 10_000
    assert predicates.count("sold") == predicates.count("bought") == 850
    assert_valid_frames(doc)


def test_pipeline_with_very_long_token_labels_surrounding_text(nlp):
    doc = nlp(f"She sold {'x' * 50_000} today. {EXAMPLE}")
    assert get_role_texts(doc, "sold")["ARG0"] == "She"
    assert get_role_texts(doc, "lent")["ARG0"] == "The bank"


def test_pipeline_with_more_subwords_than_encoder_limit_labels_sentence_end(nlp):
    doc = nlp(" ".join(["qzxjkvwqzxjkvwqzxjkvw"] * 100) + " and then she sold the boat")
    assert get_role_texts(doc, "sold")["ARG1"] == "the boat"


WORDS = st.sampled_from(
    "She sold the boat , who said that . it was gave up \" ( ) - 's n't \n\n".split(" ")
)
CHARACTERS = st.characters(exclude_categories=["Cs"])
TOKENS = st.one_of(
    WORDS, WORDS, st.text(CHARACTERS, min_size=1, max_size=6), st.builds(str.__add__, WORDS, WORDS)
)
SENTENCE_STARTS = st.sampled_from([None, None, False, True])


@settings(max_examples=150)
@given(st.lists(st.tuples(TOKENS, st.booleans(), SENTENCE_STARTS), max_size=25), st.booleans())
def test_pipeline_with_arbitrary_tokens_gives_valid_frames_and_preserves_tokens(
    nlp, tokens, use_raw_text
):
    words, spaces, sent_starts = map(list, zip(*tokens, strict=True)) if tokens else ([], [], [])
    doc = Doc(nlp.vocab, words, spaces, sent_starts=sent_starts)
    expected = [(token.text, token.is_sent_start) for token in doc]
    assert_valid_frames(nlp(doc.text if use_raw_text else doc))
    assert [(token.text, token.is_sent_start) for token in doc] == expected
