"""The AllenNLP baseline loses no accuracy in its preprocessing, decoding or checkpointing."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from spacy_srl.core.propositions import LabeledSentence, LabeledSpan, Proposition
from tests.helpers import import_or_skip
from tests.training.tiny_corpus import write_encoder

pytestmark = pytest.mark.slow

torch = import_or_skip("torch")
transformers = import_or_skip("transformers")

ARGUMENTS = [LabeledSpan(0, 1, "ARG0"), LabeledSpan(2, 5, "ARG1"), LabeledSpan(5, 6, "ARGM-TMP")]
PAINTED_SENTENCE = LabeledSentence(
    ["Ann", "painted", "the", "fixed", "boat", "today", "."],
    [
        Proposition(1, "paint.01", "verb", ARGUMENTS),
        Proposition(3, "fix.01", "verb", [LabeledSpan(4, 5, "ARG1")]),
    ],
)
SOLD_SENTENCE = LabeledSentence(
    ["We", "sold", "it"],
    [Proposition(1, "sell.01", "verb", [LabeledSpan(0, 1, "ARG0"), LabeledSpan(2, 3, "ARG1")])],
)
GOLD_SENTENCES = [PAINTED_SENTENCE, SOLD_SENTENCE]


@pytest.fixture
def tagger(tmp_path):
    from benchmarks.allennlp_tagger import Tagger

    torch.manual_seed(0)
    write_encoder(tmp_path)
    config = transformers.AutoConfig.from_pretrained(tmp_path)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    return Tagger(str(tmp_path), ["ARG0", "ARG1", "ARGM-TMP"])


def test_build_instances_marks_every_subword_of_predicate(tagger):
    painted, fixed = tagger.build_instances([PAINTED_SENTENCE])
    assert np.flatnonzero(painted.predicate_mask).tolist() == [2, 3]
    assert np.flatnonzero(fixed.predicate_mask).tolist() == [5, 6]


def test_predict_with_gold_tags_recovers_gold_arguments(tagger, monkeypatch):
    original_forward = tagger.forward

    def compute_oracle_logits(batch):
        _, tag_ids = original_forward(batch)
        return 10.0 * torch.nn.functional.one_hot(tag_ids.clamp(min=0), len(tagger.tags)), tag_ids

    monkeypatch.setattr(tagger, "forward", compute_oracle_logits)
    assert tagger.predict(GOLD_SENTENCES) == GOLD_SENTENCES


def test_predict_does_not_split_span_at_word_with_invalid_best_tag(tagger, monkeypatch):
    gold = [replace(PAINTED_SENTENCE, propositions=PAINTED_SENTENCE.propositions[:1])]
    [instance] = tagger.build_instances(gold)
    logits = 10.0 * torch.nn.functional.one_hot(torch.tensor(instance.tag_ids), len(tagger.tags))
    logits[instance.word_start_indices[3], tagger.tags.index("I-ARG0")] = 10.5
    monkeypatch.setattr(tagger, "forward", lambda batch: (logits[None], None))
    assert tagger.predict(gold) == gold


def test_train_tagger_resumed_run_matches_uninterrupted_run(tagger, tmp_path, monkeypatch):
    from benchmarks import allennlp_accuracy
    from benchmarks.allennlp_accuracy import train_tagger

    epochs = [[[instance] for instance in tagger.build_instances(GOLD_SENTENCES)]] * 3
    interrupted, resumed, initial = (deepcopy(tagger) for _ in range(3))
    expected_path, resumed_path = tmp_path / "uninterrupted.pt", tmp_path / "resumed.pt"
    expected_scores = train_tagger(tagger, epochs, GOLD_SENTENCES, expected_path)
    train_step = allennlp_accuracy._train_step

    def train_step_until_halfway(tagger, optimizer, batch, progress):
        if progress > 0.5:
            raise InterruptedError
        train_step(tagger, optimizer, batch, progress)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(allennlp_accuracy, "_train_step", train_step_until_halfway)
        train_tagger(interrupted, epochs, GOLD_SENTENCES, resumed_path)
    # With these weights, a run that ignored the checkpoint could not give the same result.
    torch.nn.init.zeros_(resumed.output[1].weight)
    assert train_tagger(resumed, epochs, GOLD_SENTENCES, resumed_path) == expected_scores
    expected_state = torch.load(expected_path)["tagger"]
    torch.testing.assert_close(torch.load(resumed_path)["tagger"], expected_state, rtol=0, atol=0)
    assert not torch.equal(expected_state["output.1.weight"], initial.output[1].weight)
