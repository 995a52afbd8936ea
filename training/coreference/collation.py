"""A batch of documents as tensors."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from spacy_srl.coreference.features import MAX_MENTION_WIDTH, WordFeatures, compute_word_features
from spacy_srl.coreference.windows import iter_windows
from spacy_srl.learning.devices import select_device
from spacy_srl.ml.neural.subwords import SubwordTokenizer
from spacy_srl.preprocessing.normalization import CASE_COUNT
from training.coreference.documents import TARGET_COUNT, Document

NO_CLUSTER = -1
_LENGTH_MULTIPLE = 8


class DocumentBatch(NamedTuple):
    """Documents padded to `word_count` words and `label_count` labeled mentions."""

    subword_ids: Tensor
    case_ids: Tensor
    attention_mask: Tensor
    """Shape [window_count, subword_count]."""
    subword_positions: Tensor
    """Shape [2, document_count, word_count]: each word's first and last index in the flat IDs."""
    sentence_ends: Tensor
    """Shape [document_count, word_count], and 0 for padding."""
    words: WordFeatures
    """Shape [document_count * word_count]. Its word indices count the padding."""
    labeled_spans: Tensor
    mention_probabilities: Tensor
    """Shape [document_count, label_count]. A span is `start * MAX_MENTION_WIDTH + width - 1`."""
    cluster_ids: Tensor
    target_clusters: Tensor
    target_probabilities: Tensor
    """Shape [document_count, label_count + 1, ...]. The last row serves the unlabeled spans."""
    is_litbank: Tensor
    pronoun_indices: Tensor
    """Shape [document_count]."""


def collate_documents(
    documents: Sequence[Document], tokenizer: SubwordTokenizer, window_subwords: int
) -> DocumentBatch:
    """Collate `documents`, each of which is split into windows of `window_subwords`."""
    document_count = len(documents)
    word_count = max(document.word_count for document in documents)
    label_count = max(1, *(len(document.mentions) for document in documents))
    windows = [
        (row, window)
        for row, document in enumerate(documents)
        for window in iter_windows(document.sentences, tokenizer, window_subwords)
    ]
    lengths = np.array([len(window.codes) for _, window in windows])
    subword_count = -(-lengths.max() // _LENGTH_MULTIPLE) * _LENGTH_MULTIPLE
    codes = np.full((len(windows), subword_count), tokenizer.stop_code)
    positions = np.zeros((2, document_count, word_count), np.int64)
    for index, (row, window) in enumerate(windows):
        codes[index, : len(window.codes)] = window.codes
        subwords = np.stack([window.first_subwords, window.last_subwords])
        positions[:, row, window.start : window.end] = index * subword_count + subwords

    features = WordFeatures(*np.zeros((len(WordFeatures._fields), *positions.shape[1:]), np.int64))
    spans = np.full((document_count, label_count), word_count * MAX_MENTION_WIDTH)
    mention_probabilities = np.zeros(spans.shape, np.float32)
    cluster_ids = np.full((document_count, label_count + 1), NO_CLUSTER)
    targets = np.full((*cluster_ids.shape, TARGET_COUNT), NO_CLUSTER - 1)
    target_probabilities = np.zeros(targets.shape, np.float32)
    for row, document in enumerate(documents):
        for padded, values in zip(features, compute_word_features(document.sentences), strict=True):
            padded[row, : len(values)] = values
        starts, ends, clusters = document.mentions.T
        rows = row, slice(len(starts))
        spans[rows], cluster_ids[rows] = starts * MAX_MENTION_WIDTH + ends - starts - 1, clusters
        mention_probabilities[rows] = document.mention_probabilities
        targets[rows] = document.target_clusters
        target_probabilities[rows] = document.target_probabilities
    for word_indices in features[-3:]:
        word_indices += word_count * np.arange(document_count)[:, None]

    tensor = torch.from_numpy
    return DocumentBatch(
        tensor(codes // CASE_COUNT),
        tensor(codes % CASE_COUNT),
        tensor(np.arange(subword_count) < lengths[:, None]),
        tensor(positions),
        tensor(features.sentence_ends),
        WordFeatures(*(tensor(values.ravel()) for values in features)),
        tensor(spans),
        tensor(mention_probabilities),
        tensor(cluster_ids),
        tensor(targets),
        tensor(target_probabilities),
        torch.tensor([document.is_litbank for document in documents]),
        torch.tensor([document.pronoun_index for document in documents]),
    )


class _LazyBatches(Dataset[DocumentBatch]):
    """The batches that `build_batch` returns for each index."""

    def __init__(self, build_batch: Callable[[int], DocumentBatch]) -> None:
        self._build_batch = build_batch

    def __getitem__(self, index: int) -> DocumentBatch:
        return self._build_batch(index)


def load_batches(
    build_batch: Callable[[int], DocumentBatch], indices: range
) -> Iterable[DocumentBatch]:
    """Yield `build_batch` of each of `indices`. With a GPU, forked workers build them ahead."""
    has_gpu = select_device().type == "cuda"
    return DataLoader(
        _LazyBatches(build_batch),
        batch_size=None,
        sampler=indices,
        num_workers=3 if has_gpu else 0,
        pin_memory=has_gpu,
        multiprocessing_context="fork" if has_gpu else None,
    )
