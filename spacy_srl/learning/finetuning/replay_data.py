"""General-domain sentences, on which fine-tuning should not change a model's output.

A language model wrote the sentences in `replay_data.txt` for this package.
"""

from pathlib import Path
from typing import NamedTuple

from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.preprocessing.tokenization import get_blank_english
from spacy_srl.storage.sentence_alignment import segment_sentences

_REGRESSION_STRIDE = 3
"""One in this many sentences is held out from training."""


class ReplayData(NamedTuple):
    """The general-domain sentences, which have no propositions."""

    replay_sentences: list[LabeledSentence]
    """These are trained on with the base model's labels, to prevent forgetting."""
    regression_sentences: list[LabeledSentence]
    """These are held out, to measure how much the model's output changed."""


def load_replay_data() -> ReplayData:
    """Read, segment and split the sentences of `replay_data.txt`."""
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    sentences = [
        LabeledSentence(list(sentence.words), [])
        for line in lines
        for sentence in segment_sentences(get_blank_english()(line), line)
    ]
    regression_sentences = sentences[::_REGRESSION_STRIDE]
    del sentences[::_REGRESSION_STRIDE]
    return ReplayData(sentences, regression_sentences)
