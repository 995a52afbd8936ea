"""Saving and loading of a network in float32, as a benepar checkpoint plus the role heads."""

from dataclasses import asdict
from pathlib import Path

import srsly
import torch

from spacy_srl.learning.config import ArchitectureConfig
from spacy_srl.learning.data.examples import LabelVocabulary
from spacy_srl.learning.network import Network
from spacy_srl.learning.stored_names import get_stored_weight_name, rename_stored_weights
from spacy_srl.learning.structured_pruning import (
    pad_pruned_channels,
    remove_zero_channels,
    resize_encoder_layers,
)
from spacy_srl.ml.benepar import WEIGHTS_FILE, save_checkpoint
from spacy_srl.propbank.lexicon import Lexicon

METADATA_FILE = "network.json"
HEADS_FILE = "heads.bin"


def save_network(network: Network, directory: Path) -> None:
    """Write `network` to `directory`, which benepar can also load as a parser."""
    directory.mkdir(parents=True, exist_ok=True)
    save_checkpoint(network.parser, pad_pruned_channels(network), directory)
    network.lexicon.save(directory)
    head_weights = {
        get_stored_weight_name(name): weight
        for name, weight in network.state_dict().items()
        if not name.startswith("parser.")
    }
    torch.save(head_weights, directory / HEADS_FILE)
    metadata = {
        "labels": asdict(network.labels),
        "shape": network.architecture.to_stored(),
        "happened_calibration": network.factuality_calibration,
    }
    srsly.write_json(directory / METADATA_FILE, metadata)


def load_network(directory: Path, dropout: float = 0.0) -> Network:
    """Load the network that `save_network` wrote to `directory`, in evaluation mode."""
    metadata = srsly.read_json(directory / METADATA_FILE)
    labels = LabelVocabulary(**metadata["labels"])
    architecture = ArchitectureConfig.from_stored(metadata["shape"])
    network = Network(str(directory), labels, Lexicon.load(directory), architecture, dropout)
    network.factuality_calibration = metadata.get("happened_calibration")
    parser_weights = {
        f"parser.{name}": weight for name, weight in torch.load(directory / WEIGHTS_FILE).items()
    }
    head_weights = rename_stored_weights(torch.load(directory / HEADS_FILE))
    state = remove_zero_channels(parser_weights) | head_weights
    resize_encoder_layers(network, state)
    network.load_state_dict(state)
    return network.eval()
