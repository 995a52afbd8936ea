"""The exported coreference model: it detects a window's mentions, and embeds each of them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self
from weakref import WeakValueDictionary

import numpy as np

from spacy_srl.core.errors import ModelError
from spacy_srl.core.probabilities import compute_log_odds
from spacy_srl.core.ragged import FloatArray, IntArray
from spacy_srl.coreference.features import (
    MAX_MENTION_WIDTH,
    MentionKeys,
    WordFeatures,
    compute_mention_keys,
)
from spacy_srl.coreference.windows import Window, iter_windows
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.ml.neural.encoder_session import EncoderSession
from spacy_srl.ml.neural.onnx_session import OnnxSession
from spacy_srl.ml.neural.subwords import TOKENIZER_FILE, SubwordTokenizer
from spacy_srl.preprocessing.normalization import CASE_COUNT

MODEL_TYPE = "coreference"
ENCODER_FILE, MENTIONS_FILE = "encoder.onnx", "mentions.onnx"
MIN_MENTION_PROBABILITY = 0.03
_MAX_MENTIONS_PER_WORD = 0.45
_MIN_MENTION_LIMIT = 8
"""A short text can consist almost entirely of mentions."""


class Mentions(NamedTuple):
    """Candidate mentions, ordered by their first word and then by their last."""

    keys: MentionKeys
    logits: FloatArray
    """Shape [mention_count]: the log-odds that the span corefers with any other."""
    vectors: FloatArray
    """Shape [mention_count, 2, FEATURE_COUNT + pair_width]: as an anaphor and as an antecedent."""

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        """Join `parts`, the mentions of at least one consecutive window."""
        keys, logits, vectors = zip(*parts, strict=True)
        columns = map(np.concatenate, zip(*keys, strict=True))
        return cls(MentionKeys(*columns), np.concatenate(logits), np.concatenate(vectors))


class CoreferenceModel:
    """The ONNX graphs and the tokenizer in `archive`. Its methods are thread-safe."""

    def __init__(self, archive: ModelArchive) -> None:
        if (model_type := archive.manifest.get("type")) != MODEL_TYPE:
            raise ModelError(
                f"`srl_coref` needs a model of type {MODEL_TYPE!r}, and `model` names one of type "
                f"{model_type!r}."
            )
        self.archive = archive
        self._tokenizer = SubwordTokenizer(archive.contents[TOKENIZER_FILE].decode())
        self._encoder = EncoderSession(archive.contents[ENCODER_FILE])
        self._mention_encoder = OnnxSession(archive.contents[MENTIONS_FILE])

    def split_windows(self, sentences: Sequence[Sequence[str]]) -> list[Window]:
        """Return the windows of the document that consists of `sentences`."""
        max_subwords = self.archive.manifest["window_subwords"]
        return list(iter_windows(sentences, self._tokenizer, max_subwords))

    def detect_mentions(self, window: Window, words: WordFeatures) -> Mentions:
        """Return the mentions in `window`. `words` describes its whole document."""
        subword_ids, case_ids = np.divmod(np.array([window.codes]), CASE_COUNT)
        word_indices = np.arange(window.start, window.end)
        # Shape [word_count, MAX_MENTION_WIDTH]: the last word of each span.
        last_words = word_indices[:, None] + np.arange(MAX_MENTION_WIDTH)
        word_vectors, span_logits = self._encoder(
            ids=subword_ids,
            cases=case_ids,
            first_subwords=window.first_subwords,
            last_subwords=window.last_subwords,
            span_ends=last_words.clip(max=window.end - 1) - window.start,
        )
        span_logits[
            last_words >= words.sentence_ends[word_indices, None].clip(max=window.end)
        ] = -np.inf
        spans = _select_spans(span_logits)
        keys = compute_mention_keys(
            words, window.start + spans // MAX_MENTION_WIDTH, last_words.ravel()[spans]
        )
        positions = np.stack([keys.first_words, keys.last_words, keys.head_words], 1) - window.start
        (vectors,) = self._mention_encoder(vectors=word_vectors, positions=positions)
        return Mentions(keys, span_logits.ravel()[spans], vectors)


_models_by_checksum: WeakValueDictionary[str, CoreferenceModel] = WeakValueDictionary()


def open_coreference_model(archive: ModelArchive) -> CoreferenceModel:
    """Return the model in `archive`, reusing any live instance that has the same checksum."""
    model = _models_by_checksum.get(archive.checksum) or CoreferenceModel(archive)
    _models_by_checksum[archive.checksum] = model
    return model


def get_mention_limit(word_count: int) -> int:
    """Return the maximum number of candidate mentions among `word_count` words."""
    return max(_MIN_MENTION_LIMIT, int(_MAX_MENTIONS_PER_WORD * word_count))


def _select_spans(span_logits: FloatArray) -> IntArray:
    """Return the sorted flat indices of the best of `span_logits` [word_count, width].

    The best span is always included, so that the result is never empty.
    """
    logits = span_logits.ravel()
    threshold = min(compute_log_odds(MIN_MENTION_PROBABILITY), float(logits.max()))
    spans = np.flatnonzero(logits >= threshold)
    limit = get_mention_limit(len(span_logits))
    return np.sort(spans[np.argsort(-logits[spans], kind="stable")[:limit]])
