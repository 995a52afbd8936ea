"""The cache of checkpoints and pseudo-labels, whose files are named by a hash of their inputs."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from spacy_srl.learning.data.examples import TrainingExample


def get_cache_directory(name: str) -> Path:
    """Return the cache's subdirectory `name`, and create it if it does not exist."""
    root = os.environ.get("SPACY_SRL_CACHE") or Path.home() / ".cache" / "spacy-srl"
    directory = Path(root, name)
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def compute_cache_key(settings: object, examples: Iterable[TrainingExample]) -> str:
    """Hash `repr(settings)` and `examples`, so that a change to either invalidates the cache."""
    hasher = hashlib.sha256(repr(settings).encode())
    for example in examples:
        # The teacher determines its vectors, and the teacher is identified in `settings`.
        words, *label_arrays, _teacher_vectors = example
        hasher.update(" ".join(words).encode())
        for array in label_arrays:
            hasher.update(np.asarray(array).tobytes())
    return hasher.hexdigest()[:20]
