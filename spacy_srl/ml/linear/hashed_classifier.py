"""Linear classifiers over hashed features and their conjunctions."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_srl.core.probabilities import compute_sigmoid
from spacy_srl.core.ragged import FloatArray, IntArray

FeatureKeys = NDArray[np.uint32]
type Features[Item] = dict[str, Callable[[Item], str]]
"""Feature functions by stored name."""
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class FeatureSet[Item]:
    """The feature templates of one classifier: single features and conjunctions of them."""

    features: Mapping[str, Callable[[Item], str]]
    """Functions from an item to a feature value, by stored name. The stored name is hashed into
    the keys of the weights, so a change to it disconnects the feature from trained models."""
    conjunctions: Sequence[str] = ()
    """Each has the stored names of two or three features, separated by spaces."""

    @cached_property
    def templates(self) -> list[list[str]]:
        """The stored names of the features in each template."""
        return [template.split() for template in (*self.features, *self.conjunctions)]

    @cached_property
    def _feature_indices(self) -> IntArray:
        """Shape [3, template_count]. A template with fewer features repeats its last."""
        indices = {name: index for index, name in enumerate(self.features)}
        padded_templates = [(template + template[-1:] * 2)[:3] for template in self.templates]
        return np.array([[indices[name] for name in template] for template in padded_templates]).T

    @cached_property
    def _template_hashes(self) -> NDArray[np.uint64]:
        """Shape [template_count]: the hash of each template's name."""
        # Features whose names differ only in a numeric suffix are one multi-valued feature.
        names = (
            " ".join(name.removesuffix("_2").removesuffix("_3") for name in template)
            for template in self.templates
        )
        return np.array([zlib.crc32(name.encode()) for name in names], np.uint64)

    def compute_keys(self, items: Sequence[Item]) -> FeatureKeys:
        """Hash each template with its values for `items`: shape [item_count, template_count]."""
        values = chain.from_iterable(map(feature, items) for feature in self.features.values())
        flat_hashes = np.fromiter(map(zlib.crc32, map(str.encode, values)), np.uint64)
        value_hashes = flat_hashes.reshape(len(self.features), len(items)).T
        state = self._template_hashes
        for columns in self._feature_indices:
            state = (state ^ (state >> np.uint64(29)) ^ value_hashes[:, columns]) * _HASH_MULTIPLIER
        return (state >> np.uint64(32)).astype(np.uint32)


@dataclass(frozen=True)
class HashedClassifier:
    """One-vs-rest logistic regressions, or a single one for a binary decision.

    The `keys` parameter of each method has shape [item_count, template_count].
    """

    keys: FeatureKeys
    """Shape [key_count], sorted."""
    weights: FloatArray
    """Shape [key_count + 1, class_count]. The last row, for unknown keys, is zero."""
    bias: FloatArray
    """Shape [class_count]."""

    def find_rows(self, keys: FeatureKeys) -> IntArray:
        """Return the row of `weights` for each of `keys`, with the shape of `keys`."""
        rows = np.searchsorted(self.keys, keys)
        is_known = self.keys[rows % len(self.keys)] == keys if len(self.keys) else False
        return np.where(is_known, rows, len(self.keys))

    def compute_logits(self, keys: FeatureKeys) -> FloatArray:
        """Return each regression's logit, with shape [item_count, class_count]."""
        # Adding one template at a time bounds memory, and gives identical sums in any batch.
        logits = np.tile(self.bias, (len(keys), 1))
        for rows in self.find_rows(keys).T:
            logits += self.weights[rows]
        return logits

    def compute_binary_probabilities(self, keys: FeatureKeys) -> FloatArray:
        """Return each regression's probability, with shape [item_count, class_count]."""
        return compute_sigmoid(self.compute_logits(keys))

    def compute_class_probabilities(self, keys: FeatureKeys) -> FloatArray:
        """Return the softmax of the regressions' log-probabilities: [item_count, class_count]."""
        log_probabilities = -np.logaddexp(0, -self.compute_logits(keys))
        max_log_probabilities = log_probabilities.max(1, keepdims=True)
        probabilities: FloatArray = np.exp(log_probabilities - max_log_probabilities)
        probabilities /= probabilities.sum(1, keepdims=True)
        return probabilities

    def to_bytes(self) -> bytes:
        """Serialize as an .npz file, with delta-encoded keys and sparse float16 weights."""
        rows, class_ids = np.nonzero(self.weights)
        buffer = BytesIO()
        np.savez_compressed(
            buffer,
            gaps=np.diff(self.keys, prepend=np.uint32(0)),
            counts=np.bincount(rows, minlength=len(self.keys)).astype(np.uint8),
            classes=class_ids.astype(np.uint8),
            values=self.weights[rows, class_ids].astype(np.float16),
            bias=self.bias,
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> HashedClassifier:
        """Deserialize `data`, which `to_bytes` produced."""
        arrays: Mapping[str, Any] = dict(np.load(BytesIO(data), allow_pickle=False))
        counts = arrays["counts"]
        weights = np.zeros((len(counts) + 1, len(arrays["bias"])), np.float32)
        weights[np.repeat(np.arange(len(counts)), counts), arrays["classes"]] = arrays["values"]
        return cls(np.cumsum(arrays["gaps"], dtype=np.uint32), weights, arrays["bias"])
