"""Data augmentation and batch sampling."""

from collections import Counter

import numpy as np
import pytest

from spacy_srl import Tree
from spacy_srl.core.propositions import LabeledSentence, LabeledSpan, Proposition
from spacy_srl.learning.data.augmentation import concatenate_examples, remove_final_punctuation
from spacy_srl.learning.data.batch_sampler import NO_EXAMPLE, BatchSampler, WeightedDataset
from spacy_srl.learning.data.examples import LabelVocabulary, TrainingExample, build_gold_example
from spacy_srl.propbank.lexicon import load_default_lexicon

pytestmark = pytest.mark.slow

TREE = Tree.from_string("(S (VP (VB Sell) (NP (PRP it))) (. .))")
SENTENCE = LabeledSentence(
    TREE.words, [Proposition(0, "sell.01", "verb", [LabeledSpan(1, 2, "ARG1")])], TREE
)
LABELS = LabelVocabulary([".", "PRP", "VB"], ["", "NP", "S", "S::VP", "VP"], ["ARG0", "ARG1"])


def build_example(sentence):
    return build_gold_example(sentence, "all", LABELS, load_default_lexicon())


def test_remove_final_punctuation_collapses_unary_chain_as_corpus_does():
    actual = remove_final_punctuation(build_example(SENTENCE), LABELS)
    expected = build_example(SENTENCE.remove_words({2}))
    assert actual.constituents.tolist() == expected.constituents.tolist()
    assert actual.constituents.tolist() == [(0, 2, 3, 1), (1, 2, 1, 1)]
    assert actual.arguments.tolist() == expected.arguments.tolist()


def test_concatenate_examples_offsets_labels_of_second_example():
    example = concatenate_examples(build_example(SENTENCE), build_example(SENTENCE))
    assert example.predicates["word_index"].tolist() == [0, 3]
    assert example.arguments.tolist() == [(0, 1, 2, 1, 1), (1, 4, 5, 1, 1)]
    assert example.constituents["start"].tolist() == [0, 0, 1, 3, 3, 4]


def count_samples(datasets, phase, errors):
    """Count how often each example index is sampled in `phase`, a range of the run's progress."""
    sampler = BatchSampler(datasets, len)
    batches = sampler.sample_batches(phase, np.array(errors, float), 60, seed=0)
    return Counter(i for batch in batches for i in batch.ravel().tolist() if i != NO_EXAMPLE)


def test_sampler_follows_epochs_and_end_fraction_of_each_dataset():
    examples = [TrainingExample.from_words(["a"] * (3 + i % 9)) for i in range(50)]
    datasets = [
        WeightedDataset("gold", examples, 4),
        WeightedDataset("weak", examples, 2, end_fraction=0.5),
    ]
    errors = [0] * 100
    assert count_samples(datasets, (0, 1), errors) == {i: 4 if i < 50 else 2 for i in range(100)}
    assert count_samples(datasets, (0.5, 1), errors) == dict.fromkeys(range(50), 2)


def test_sampler_oversamples_hard_examples_without_changing_total():
    dataset = WeightedDataset("", [TrainingExample.from_words("abcd")] * 200, 10)
    counts = count_samples([dataset], (0, 1), [4] * 100 + [1] * 100)
    hard_count = sum(counts[i] for i in range(100))
    assert hard_count == pytest.approx(2 * (counts.total() - hard_count), rel=0.05)
    assert counts.total() == pytest.approx(2000, rel=0.02)
