"""The mixtures of documents from which each training step draws its batch."""

import random
from collections.abc import Callable, Sequence

import numpy as np

from training.coreference.documents import Document

type Sampler = Callable[[random.Random, float], list[Document]]
"""Returns a batch, given a generator and the fraction of the run that has passed."""

_GAP_FRACTION, _GAP_DOCUMENT_WORDS = 0.14, 125
_MIN_CROP_WORDS = 150


def create_gold_sampler(
    ontogum: Sequence[Document],
    litbank: Sequence[Document],
    gap: Sequence[Document],
    batch_words: int,
) -> Sampler:
    """Draw about `batch_words` words from one gold corpus, with less of `litbank` at the end."""

    def sample_batch(rng: random.Random, progress: float) -> list[Document]:
        if (draw := rng.random() - _GAP_FRACTION) < 0:
            return rng.choices(gap, k=max(1, batch_words // _GAP_DOCUMENT_WORDS))
        documents = litbank if draw < (0.28 if progress < 0.8 else 0.1) else ontogum
        document_count = 2 if batch_words > 1000 else 1
        word_limit = int(rng.uniform(0.65, 1.4) * batch_words / document_count)
        return [
            document.crop_sentences(word_limit, rng)
            for document in rng.choices(documents, k=document_count)
        ]

    return sample_batch


class _LengthSampler:
    """Draws batches of `batch_words` from `documents` of similar length, to minimize padding."""

    def __init__(self, documents: Sequence[Document], batch_words: int) -> None:
        self._documents = sorted(documents, key=lambda document: document.word_count)
        self._word_offsets = np.cumsum([document.word_count for document in self._documents])
        self._batch_words = batch_words

    def sample_batch(self, rng: random.Random) -> list[Document]:
        """Choose a random word, and sample from the neighbors of its document."""
        center = int(self._word_offsets.searchsorted(rng.random() * self._word_offsets[-1]))
        radius = len(self._documents) // 16 + 1
        word_limit = min(int(1.1 * self._documents[center].word_count), rng.randint(700, 1700))
        neighbors = self._documents[max(center - radius, 0) : center + radius + 1]
        return [
            document.crop_sentences(max(word_limit, _MIN_CROP_WORDS), rng)
            for document in rng.choices(neighbors, k=max(1, self._batch_words // word_limit))
        ]


def _lowercase_words(document: Document) -> Document:
    sentences = [[word.lower() for word in words] for words in document.sentences]
    return document._replace(sentences=sentences)


def create_distillation_sampler(
    ontogum: Sequence[Document],
    documents: Sequence[Document],
    paragraphs: Sequence[Document],
    batch_words: int,
) -> Sampler:
    """Draw pseudo-labeled `documents` or `paragraphs`, with a little gold data from `ontogum`."""
    document_sampler = _LengthSampler(documents, batch_words)
    paragraph_sampler = _LengthSampler(paragraphs, batch_words)

    def sample_batch(rng: random.Random, progress: float) -> list[Document]:
        draw = rng.random()
        if draw < 0.05:
            # Users also pass texts of one or two sentences.
            return [
                paragraph.crop_sentences(rng.randint(20, 60), rng)
                for paragraph in rng.choices(paragraphs, k=max(1, batch_words // 80))
            ]
        if draw < 0.38:
            return [
                _lowercase_words(paragraph) if rng.random() < 0.04 else paragraph
                for paragraph in paragraph_sampler.sample_batch(rng)
            ]
        batch = document_sampler.sample_batch(rng)
        word_limit = max(document.word_count for document in batch)
        gold_fraction = 0.08 if progress < 0.85 else 0.16
        return [
            rng.choice(ontogum).crop_sentences(word_limit, rng)
            if rng.random() < gold_fraction
            else document
            for document in batch
        ]

    return sample_batch
