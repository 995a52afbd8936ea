import json

import pytest

from spacy_srl.ml.model_archive import BUNDLED_MODELS_DIRECTORY
from spacy_srl.ml.neural.subwords import SubwordTokenizer

TOKENIZER_CONFIG = json.loads((BUNDLED_MODELS_DIRECTORY / "neural/tokenizer.json").read_bytes())
SUBWORDS_BY_ID = {index: subword for subword, index in TOKENIZER_CONFIG["model"]["vocab"].items()}
PADDING_AND_TRUNCATION = {
    "padding": {
        "strategy": {"Fixed": 8},
        "direction": "Right",
        "pad_to_multiple_of": None,
        "pad_id": 0,
        "pad_type_id": 0,
        "pad_token": "[PAD]",
    },
    "truncation": {"direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0},
}


@pytest.mark.parametrize("overrides", [{}, PADDING_AND_TRUNCATION], ids=["default", "padded"])
def test_encode_sentence_ignores_padding_truncation_and_special_tokens(overrides):
    tokenizer = SubwordTokenizer(json.dumps(TOKENIZER_CONFIG | overrides))
    sequence = tokenizer.encode_sentence(["Zoë", "zorbed", "[SEP]", "\u200b"])
    inputs = tokenizer.build_encoder_inputs([sequence], 10)
    subwords = " ".join(map(SUBWORDS_BY_ID.get, inputs["ids"][0]))
    assert subwords == "[CLS] zoe z ##or ##bed [ sep ] * [SEP]"
    assert inputs["positions"].tolist() == [0, 1, 4, 7, 8, 9]


@pytest.mark.parametrize(
    ("text", "expected"), [("The UN uses eBay .", [1, 2, 0, 3, 0]), ("THE UN SAID NO .", [0] * 5)]
)
def test_encode_sentence_records_case_unless_all_uppercase(text, expected):
    tokenizer = SubwordTokenizer(json.dumps(TOKENIZER_CONFIG))
    sequence = tokenizer.encode_sentence(text.split())
    inputs = tokenizer.build_encoder_inputs([sequence], len(sequence.codes))
    assert inputs["cases"][0, inputs["positions"]].tolist() == [0, *expected, 0]
