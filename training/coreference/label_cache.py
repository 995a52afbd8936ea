"""Pseudo-label documents in shards that are cached on disk, so that labeling can resume."""

import hashlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from tqdm import tqdm

from spacy_srl.core.batching import batch_by_size
from spacy_srl.core.files import write_atomically
from spacy_srl.core.ragged import compute_offsets
from spacy_srl.learning.cache import compute_cache_key, get_cache_directory
from spacy_srl.learning.devices import select_device
from spacy_srl.learning.source_digest import compute_code_digest
from training.coreference import pseudo_labeling
from training.coreference.documents import Document
from training.coreference.network import WEIGHTS_FILE, CoreferenceNetwork

_SHARD_WORDS = {"cpu": 50_000, "cuda": 1_000_000}
_LABEL_FIELDS = ("mentions", "mention_probabilities", "target_clusters", "target_probabilities")
_CODE_DIGEST = compute_code_digest(pseudo_labeling.__name__, ("training",))


class CachedPseudoLabeler:
    """Labels documents with the trained network in `teacher_directory`."""

    def __init__(self, teacher_directory: Path) -> None:
        self._checksum = hashlib.sha256((teacher_directory / WEIGHTS_FILE).read_bytes()).hexdigest()
        self._network = CoreferenceNetwork.from_directory(teacher_directory).to(select_device())

    def label_documents(self, documents: Sequence[Document], description: str) -> list[Document]:
        """Return `documents`, sorted by length, with the teacher's labels in place of their own."""
        documents = sorted(documents, key=lambda document: document.word_count)
        shard_words = _SHARD_WORDS[select_device().type]
        shards = list(batch_by_size(documents, lambda document: document.word_count, shard_words))
        return [
            document
            for shard in tqdm(shards, f"labeling {description}")
            for document in self._label_shard(shard)
        ]

    def _label_shard(self, documents: Sequence[Document]) -> list[Document]:
        texts = [document.sentences for document in documents]
        cache_key = compute_cache_key((_CODE_DIGEST, self._checksum, texts), ())
        path = get_cache_directory("pseudo_labels") / f"coreference-{cache_key}.npz"
        if not path.exists():
            labeled = pseudo_labeling.pseudo_label_documents(self._network, documents)
            offsets = compute_offsets(len(document.mentions) for document in labeled)
            columns = [
                np.concatenate([getattr(document, name) for document in labeled])
                for name in _LABEL_FIELDS
            ]
            with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
                np.savez(file, offsets, *columns)
        with np.load(path) as arrays:
            offsets, *columns = arrays.values()
        return [
            Document(text, *(column[start:end] for column in columns))
            for text, (start, end) in zip(texts, pairwise(offsets), strict=True)
        ]
