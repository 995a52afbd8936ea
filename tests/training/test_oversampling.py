"""Selection of hard examples by their words, and oversampling by the teacher's labels."""

import numpy as np
import pytest

from spacy_srl.learning.data.examples import (
    ARGUMENT_DTYPE,
    PREDICATE_DTYPE,
    LabelVocabulary,
    TrainingExample,
)
from spacy_srl.propbank.lexicon import load_default_lexicon
from training.distillation.hard_example_mining import HardExampleMiner
from training.distillation.oversampling import oversample_constructions

LEXICON = load_default_lexicon()
LABELS = LabelVocabulary(
    ["IN", "NN", "NNP", "TO", "VB", "VBG", "X"],
    [""],
    ["ARG0", "ARG1", "ARGM-LOC", "ARGM-LVB", "ARGM-MNR", "ARGM-TMP"],
)


def build_example(text, word_index, roleset, spans):
    """Build an example of one frame. A word of `text` is word/TAG, or has the tag X."""
    words, tags = zip(*(f"{word}/X".split("/")[:2] for word in text.split()), strict=True)
    arguments = [(0, *span, LABELS.role_ids[role], 1) for role, span in spans.items()]
    predicate = word_index, 1 + LEXICON.roleset_ids[roleset], 0, 1, False
    return TrainingExample.from_words(words)._replace(
        tag_ids=np.array([LABELS.tag_ids[tag] for tag in tags], np.int16),
        predicates=np.array([predicate], PREDICATE_DTYPE),
        arguments=np.array(arguments, ARGUMENT_DTYPE),
    )


@pytest.mark.parametrize(
    ("text", "word_index", "roleset", "spans", "expected"),
    [
        ("Slowly Ivo paid/VB", 2, "pay.01", {"ARGM-MNR": (0, 1), "ARG0": (1, 2)}, "manner"),
        ("Today Ivo paid/VB", 2, "pay.01", {"ARGM-TMP": (0, 1), "ARG0": (1, 2)}, None),
        ("Ivo paid/VB slowly", 1, "pay.01", {"ARGM-MNR": (2, 3), "ARG0": (0, 1)}, None),
        ("Calls/NN got made here", 0, "call.02", {"ARGM-LVB": (2, 3), "ARGM-LOC": (3, 4)}, "loc"),
        ("Ivo ate/VB by/IN paying/VBG", 3, "pay.01", {"ARG0": (0, 1)}, "subject of a gerund"),
        ("Ivo began/VB payment/NN", 2, "pay.01", {"ARG0": (0, 1)}, "subject of a noun"),
        ("Someone to/TO pay/VB", 2, "pay.01", {"ARG0": (0, 1)}, "subject of an infinitive"),
        ("the Oslo/NNP sale/NN", 2, "sell.01", {"ARG1": (1, 2)}, "name before a noun"),
        ("Ivo managed/VB to/TO pay", 1, "manage.02", {"ARG1": (2, 4)}, "implicative"),
    ],
)
def test_construction_gets_its_own_dataset(text, word_index, roleset, spans, expected):
    example = build_example(text, word_index, roleset, spans)
    *datasets, _ = oversample_constructions([example], LABELS, LEXICON, sample_count=3)
    actual = [(dataset.name[: len(expected or "")], dataset.epochs) for dataset in datasets]
    assert actual == ([(expected, 3)] if expected else [])


def test_balanced_dataset_limits_frequent_roleset_and_keeps_rare_one():
    examples = [build_example("Ivo left", 1, "leave.11", {}) for _ in range(50)]
    examples.append(build_example("Ann left", 1, "leave.02", {}))
    (balanced,) = oversample_constructions(examples, LABELS, LEXICON, sample_count=3)
    assert [example.words[0] for example in balanced.examples] == ["Ivo"] * 6 + ["Ann"]


def test_miner_stops_selecting_feature_at_its_quota():
    miner = HardExampleMiner()
    texts = ["Ivo raised Ann"] * 3 + ["Ivo raised Ann and drew"]
    selections = [miner.select_sentence(text.split(), is_required=False) for text in texts]
    assert selections == [True, True, False, True]
    assert miner.select_sentence(texts[0].split(), is_required=True)
