"""Pseudo-labeling of datasets by a teacher, in shards that are cached on disk."""

import hashlib
from collections.abc import Sequence
from functools import cache, partial
from itertools import batched, chain, pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from tqdm import tqdm

from spacy_srl.core.errors import SrlError
from spacy_srl.core.files import write_atomically
from spacy_srl.core.ragged import compute_offsets
from spacy_srl.engine.loading import read_model_files
from spacy_srl.learning.cache import compute_cache_key, get_cache_directory
from spacy_srl.learning.data.batch_sampler import WeightedDataset, iter_length_sorted_batches
from spacy_srl.learning.data.examples import TrainingExample
from spacy_srl.learning.devices import select_device
from spacy_srl.learning.distillation.teacher import Teacher
from spacy_srl.learning.export.model import restore_network
from spacy_srl.learning.network import Network
from spacy_srl.learning.serialization import HEADS_FILE, load_network
from spacy_srl.learning.source_digest import compute_code_digest
from spacy_srl.learning.workers import create_executor

_EXAMPLES_PER_SHARD = 4000
_BATCH_SUBWORDS = {"cpu": 1000, "cuda": 24_000}
_CODE_DIGEST = compute_code_digest(Teacher.__module__)
_ARRAY_FIELDS = TrainingExample._fields[1:]


def open_network(name: str, dropout: float = 0.0) -> tuple[Network, str]:
    """Return the network `name` and its checksum.

    `name` is a directory that `save_network` wrote, a model directory or a bundled model.
    """
    if (heads_path := Path(name, HEADS_FILE)).is_file():
        checksum = hashlib.sha256(heads_path.read_bytes()).hexdigest()
        return load_network(Path(name), dropout), checksum
    archive = read_model_files(name)
    if archive.manifest["type"] != "neural":
        raise SrlError(
            f"Only a neural model can be a teacher or be fine-tuned, and {name} is not one."
        )
    return restore_network(archive, dropout), archive.checksum


def pseudo_label_examples(
    teacher: Teacher, examples: Sequence[TrainingExample]
) -> list[TrainingExample]:
    """Label `examples` with `teacher` in length-sorted batches, preserving their order."""
    tokenizer = teacher.network.subword_tokenizer
    lengths = np.array([tokenizer.count_subwords(example.words) + 2 for example in examples])
    labeled: dict[int, TrainingExample] = {}
    for indices in iter_length_sorted_batches(lengths, _BATCH_SUBWORDS[select_device().type]):
        batch = teacher.label_batch([examples[index] for index in indices])
        labeled.update(zip(indices.tolist(), batch, strict=True))
    return [labeled[index] for index in range(len(examples))]


def _write_shard(path: Path, examples: Sequence[TrainingExample]) -> None:
    """Write the labels of `examples` to `path`, and their vectors to a separate `.npy` file."""
    columns = {field: [getattr(example, field) for example in examples] for field in _ARRAY_FIELDS}
    arrays: dict[str, Any] = {field: np.concatenate(column) for field, column in columns.items()}
    np.save(path.with_suffix(".npy"), arrays.pop("teacher_vectors"))
    for field, column in columns.items():
        arrays[f"{field} offsets"] = compute_offsets(map(len, column))
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, **arrays)


def _read_shard(path: Path, examples: Sequence[TrainingExample]) -> list[TrainingExample]:
    """Return the words of `examples` with the labels in `path`. The vectors are memory-mapped."""
    with np.load(path) as file:
        arrays = dict(file, teacher_vectors=np.asarray(np.load(path.with_suffix(".npy"), "r")))
    columns = [
        [arrays[field][start:end] for start, end in pairwise(arrays[f"{field} offsets"].tolist())]
        for field in _ARRAY_FIELDS
    ]
    sentences = (example.words for example in examples)
    return list(map(TrainingExample, sentences, *columns, strict=True))


@cache
def _open_teacher(name: str, teacher_weight: float) -> tuple[Teacher, str]:
    """Return the teacher `name` and its checksum, which a process loads once."""
    network, checksum = open_network(name)
    return Teacher(network, teacher_weight), checksum


def _label_shard(
    teacher_name: str, teacher_weight: float, path: Path, examples: Sequence[TrainingExample]
) -> None:
    teacher, _ = _open_teacher(teacher_name, teacher_weight)
    _write_shard(path, pseudo_label_examples(teacher, examples))


class CachedPseudoLabeler:
    """A context manager in which the network `teacher_name` labels data in parallel.

    Each of `worker_count` processes loads the teacher, and caches its labels on disk.
    """

    def __init__(self, teacher_name: str, teacher_weight: float, worker_count: int = 1) -> None:
        self.teacher, self.teacher_checksum = _open_teacher(teacher_name, teacher_weight)
        self._label_shard = partial(_label_shard, teacher_name, teacher_weight)
        thread_count = max(1, torch.get_num_threads() // worker_count)
        self._executor = create_executor(worker_count, partial(torch.set_num_threads, thread_count))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Stop the workers, and free the teacher's memory."""
        self._executor.shutdown(cancel_futures=True)
        _open_teacher.cache_clear()
        del self.teacher

    def label_datasets(self, datasets: Sequence[WeightedDataset]) -> list[WeightedDataset]:
        """Return `datasets` with their examples labeled, and sorted by length."""
        settings = _CODE_DIGEST, self.teacher_checksum, self.teacher.teacher_weight
        directory = get_cache_directory("pseudo_labels")
        shards_per_dataset = [
            [
                (directory / f"{compute_cache_key(settings, shard)}.npz", shard)
                for shard in batched(
                    sorted(dataset.examples, key=lambda example: len(example.words)),
                    _EXAMPLES_PER_SHARD,
                    strict=False,
                )
            ]
            for dataset in datasets
        ]
        futures = {
            path: self._executor.submit(self._label_shard, path, shard)
            for path, shard in dict(chain.from_iterable(shards_per_dataset)).items()
            if not path.exists()
        }
        labeled_datasets = []
        for dataset, shards in zip(datasets, shards_per_dataset, strict=True):
            examples = []
            for path, shard in tqdm(shards, f"labelling {dataset.name}"):
                if path in futures:
                    futures[path].result()
                examples += _read_shard(path, shard)
            labeled_datasets.append(dataset._replace(examples=examples))
        return labeled_datasets
