"""Uppercase contractions, long runs of characters, and the tokenizer's vocabulary."""

import pytest
import spacy

from spacy_srl import to_triples
from spacy_srl.jobs.tokenizer import create_blank_pipeline
from spacy_srl.preprocessing import tokenization


@pytest.mark.parametrize(
    ("text", "expected_subject", "is_negated"),
    [
        ("THE OFFER WASN'T A SURPRISE.", "THE OFFER", True),
        ("WE DON’T SELL TICKETS.", "WE", True),
        ("THEY CANNOT PAY THE RENT.", "THEY", True),
        ("I'M SELLING THE CAR.", "I", False),
    ],
)
def test_pipeline_with_unsplit_uppercase_contraction_finds_subject_and_negation(
    nlp, text, expected_subject, is_negated
):
    (row,) = to_triples(nlp(text))
    assert (row["subject"], row["negated"]) == (expected_subject, is_negated)


def test_word_tokenizer_with_uppercase_contractions_splits_them_and_preserves_text():
    text = "I'M SURE  WE DON’T.\n"
    doc = create_blank_pipeline()(text)
    assert doc.text == text
    tokens = [token.text for token in doc if not token.is_space]
    assert tokens == ["I", "'M", "SURE", "WE", "DO", "N’T", "."]


def test_iter_token_offsets_with_long_run_does_not_pass_it_to_spacy():
    tokenizer_inputs, english = [], spacy.blank("en")

    def record_and_tokenize(text):
        tokenizer_inputs.append(text)
        return english(text)

    text = "She left " + "😀" * 5000 + " at noon."
    offsets = tokenization.iter_token_offsets(record_and_tokenize, text)
    assert "".join(text[start:end] for start, end in offsets) == text.replace(" ", "")
    assert max(map(len, tokenizer_inputs[0].split())) <= tokenization.MAX_RUN_LENGTH


def test_retokenization_of_curly_quotes_does_not_grow_private_vocabulary(nlp):
    nlp("She won’t sell.")
    strings = tokenization._get_private_english().vocab.strings
    initial_count = len(strings)
    nlp(" ".join(f"“name{i}’s”" for i in range(50)))
    assert len(strings) == initial_count
