"""Training examples from factuality annotations and from unlabeled text."""

import numpy as np
import pytest

from spacy_srl.learning.config import TrainingConfig
from spacy_srl.learning.data.examples import TrainingExample
from spacy_srl.learning.data.factuality import FactualitySentence
from training.distillation.factuality_alignment import add_factuality_labels
from training.distillation.unlabeled_text import read_unlabeled_examples


def test_add_factuality_labels_aligns_different_tokenizations():
    matching_example = TrainingExample.from_words("He left , e - mailed and left".split())
    other_example = TrainingExample.from_words(["He", "left"])
    sentence = FactualitySentence("He left , e-mailed and left".split(), [(3, 0.5), (5, 0.25)])
    add_factuality_labels([matching_example, other_example], [sentence])
    np.testing.assert_array_equal(matching_example.factuality, [np.nan] * 7 + [0.25])
    assert np.isnan(other_example.factuality).all()


@pytest.mark.parametrize("mining_word_count", [0, 10_000])
def test_read_unlabeled_examples_past_word_quota_keeps_only_hard_sentences(
    tmp_path, monkeypatch, mining_word_count
):
    monkeypatch.setenv("SPACY_SRL_CACHE", str(tmp_path / "cache"))
    easy_sentences = [f"Output rose in {year}." for year in range(1900, 2000)]
    hard_sentences = [
        "Ivo paid before eating.",
        "Output fell from 9 tons.",
        "Quietly, Ivo paid.",
        "Nobody paid Ivo.",
        "With a sigh, Ivo paid.",
        "The call was made in Oslo.",
        "Ivo managed to pay.",
    ]
    (tmp_path / "a.txt").write_text("\n".join(easy_sentences + hard_sentences))
    config = TrainingConfig(sources=(), words_per_file=10, mining_words_per_file=mining_word_count)
    texts = ["".join(example.words) for example in read_unlabeled_examples(tmp_path, config, ())]
    expected = [text.replace(" ", "") for text in hard_sentences] if mining_word_count else []
    assert sorted(texts[2:]) == sorted(expected)
