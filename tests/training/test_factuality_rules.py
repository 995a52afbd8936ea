"""Rules that correct the teacher's factuality labels."""

import numpy as np
import pytest

from spacy_srl.learning.data.batch_sampler import WeightedDataset
from spacy_srl.learning.data.examples import (
    ARGUMENT_DTYPE,
    PREDICATE_DTYPE,
    LabelVocabulary,
    TrainingExample,
)
from spacy_srl.propbank.lexicon import load_default_lexicon
from training.corpora.veridicality import compute_ratings
from training.distillation.label_correction import correct_labels

LABELS = LabelVocabulary(["JJ", "RB", "X"], [""], ["ARG2", "ARGM-LVB"])


def build_factual_example(text):
    """Build an example in which every word of `text` has a factuality of 0.9."""
    example = TrainingExample.from_words(text.split())
    example.factuality[:] = 0.9
    return example


def get_nonfactual_words(example):
    pairs = zip(example.words, example.factuality, strict=True)
    return [word for word, probability in pairs if probability < 0.5]


def test_correct_labels_overrides_teacher_and_oversamples_corrected_examples():
    expected_words = {
        "The road was not safe .": ["was"],
        "Nobody signed the form .": ["signed"],
        "Ivo denies that he took it .": ["took"],
        "Ivo does not deny that he took it .": ["deny"],
        "Ivo forgot to lock it .": ["lock"],
        "Ivo forgot that he locked it .": [],
        "Did Ivo sign it ?": ["sign"],
        "Why did Ivo sign it ?": [],
        "Ivo not only sang but danced .": [],
    }
    examples = list(map(build_factual_example, expected_words))
    _, *added_datasets = correct_labels(
        [WeightedDataset("text", examples, 1)], LABELS, load_default_lexicon(), {}, sample_count=4
    )
    assert list(map(get_nonfactual_words, examples)) == list(expected_words.values())
    sizes = {dataset.name: (len(dataset.examples), dataset.epochs) for dataset in added_datasets}
    assert sizes == dict.fromkeys(
        ("not", "not, after be", "another negative subject", "a denial", "a refusal", "a question"),
        (1, 4),
    )


@pytest.mark.parametrize(
    ("text", "argument"),
    [("will be very cold", (0, 2, 4, 0, 1)), ("will take a walk", (1, 1, 2, 1, 1))],
)
def test_correct_labels_copies_verb_factuality_to_adjective_or_noun(text, argument):
    example = build_factual_example(text)._replace(
        tag_ids=np.array([2, 2, 1, 0], np.int16),
        predicates=np.array([(index, 1, 0, 1, False) for index in (1, 3)], PREDICATE_DTYPE),
        arguments=np.array([argument], ARGUMENT_DTYPE),
    )
    example.factuality[1] = 0.1
    datasets = [WeightedDataset("text", [example], 1)]
    correct_labels(datasets, LABELS, load_default_lexicon(), {}, sample_count=1)
    assert get_nonfactual_words(example) == text.split()[1::2]


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("Ivo did not manage to sell it .", "sell", 0.1),
        ("Ivo did not hesitate to sell it .", "sell", 0.9),
        ("Ivo did not realize that they sold it .", "sold", 0.95),
        ("Ivo did not think that they sold it .", "sold", 0.45),
        ("Ivo managed to sell it .", "sell", 0.6),
        ("Ivo will not hesitate to sell it .", "sell", 0.6),
        ("Ivo did not realize that they would sell it .", "sell", 0.6),
        ("Ivo did not want to sell it .", "sell", 0.6),
    ],
)
def test_correct_labels_bounds_complement_of_negated_verb_by_its_rating(text, word, expected):
    templates = [
        ("A particular person did n't manage to do a particular thing .", 0.1),
        ("A particular person did n't hesitate to do a particular thing .", 0.9),
        ("A particular person did n't want to do a particular thing .", 0.4),
        ("Someone did n't realize that a particular thing happened", 0.95),
        ("Someone did n't think that a particular thing happened", 0.45),
    ]
    example = build_factual_example(text)
    example.factuality[:] = 0.6
    datasets, ratings = [WeightedDataset("text", [example], 1)], compute_ratings(templates, (), ())
    correct_labels(datasets, LABELS, load_default_lexicon(), ratings, sample_count=1)
    assert example.factuality[text.split().index(word)] == pytest.approx(expected, abs=1e-3)
