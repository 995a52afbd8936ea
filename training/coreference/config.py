"""The settings of a coreference training run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import srsly

from training.coreference.network import NetworkConfig


@dataclass(frozen=True, kw_only=True)
class CoreferenceConfig:
    """The settings of one run."""

    network: NetworkConfig
    steps: int
    batch_words: int
    encoder_learning_rate: float
    head_learning_rate: float
    frozen_layer_count: int = 0
    """If above 0, the embeddings and this many lower layers are not trained."""
    kept_heads: float = 1.0
    kept_units: float = 1.0
    """The fractions of the encoder's attention heads and feed-forward units to retain."""
    pruning_steps: int = 0
    """The step by which pruning is complete."""
    paragraph_words: Mapping[str, int] = field(default_factory=dict)
    """How many words of each text file the teacher labels, by the stem of the file's name."""

    @classmethod
    def from_yaml(cls, path: Path) -> Self:
        """Read the config at `path`."""
        settings = srsly.read_yaml(path)
        return cls(**settings | {"network": NetworkConfig(**settings["network"])})
