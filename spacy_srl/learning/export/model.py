"""Export of a network to a model archive, and restoration of the network from the archive."""

import random
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import srsly
import torch
from torch import Tensor, nn
from transformers import AutoConfig

from spacy_srl.core.errors import ModelError
from spacy_srl.core.ragged import FloatArray
from spacy_srl.learning.config import ArchitectureConfig
from spacy_srl.learning.data.batch_sampler import iter_length_sorted_batches
from spacy_srl.learning.data.collation import collate_batch
from spacy_srl.learning.data.examples import LabelVocabulary, TrainingExample
from spacy_srl.learning.export import heads
from spacy_srl.learning.export.encoder import build_encoder_graph
from spacy_srl.learning.export.graph_builder import FLOAT, INT64, OnnxGraphBuilder, read_weights
from spacy_srl.learning.export.quantization import ActivationStatistics
from spacy_srl.learning.losses import compute_losses
from spacy_srl.learning.network import Network
from spacy_srl.learning.stored_names import get_stored_weight_name, rename_stored_weights
from spacy_srl.learning.structured_pruning import resize_encoder_layers
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.ml.neural.model import GRAPH_NAMES
from spacy_srl.ml.neural.subwords import TOKENIZER_FILE
from spacy_srl.propbank.lexicon import LEXICON_FILE

_CALIBRATION_EXAMPLE_COUNT = 500
_CALIBRATION_BATCH_SUBWORDS = 500
_QUANTIZED_LAYERS = re.compile(
    r".*\.(query|dense)|parser\.(project_pretrained|f_tag\.0|f_label\.3)"
    r"|(detector|factuality|sense|role)_hidden"
    r"|(word|predicate|boundary|role_predicate|role_span)_projection"
)
_UNEXPORTED_WEIGHT_PREFIXES = ("parser.pretrained_model.pooler.", "frame_example_embedding")
"""The weights that inference does not use. A restored network has their initial values."""


@torch.no_grad()
def collect_activation_statistics(
    network: nn.Module,
    run_network: Callable[[], object],
    quantized_layers: re.Pattern[str] = _QUANTIZED_LAYERS,
) -> dict[str, ActivationStatistics]:
    """Collect the input statistics of `quantized_layers` while `run_network` runs `network`."""
    statistics: dict[str, ActivationStatistics] = {}

    def update_statistics(name: str, inputs: Tensor) -> None:
        rows = inputs.flatten(0, -2).float()
        if not len(rows):
            return
        minimum, maximum = rows.amin(0).numpy(), rows.amax(0).numpy()
        gram_matrix = (rows.T @ rows).numpy()
        if previous := statistics.get(name):
            assert previous.gram_matrix is not None
            minimum = np.minimum(previous.minimum, minimum)
            maximum = np.maximum(previous.maximum, maximum)
            gram_matrix = previous.gram_matrix + gram_matrix
        statistics[name] = ActivationStatistics(minimum, maximum, gram_matrix)

    def record_inputs(name: str, layer: nn.Module, inputs: tuple[Tensor, ...], output: Any) -> None:
        if isinstance(layer, nn.LSTM):
            previous_states = output[0].roll(1, 0)
            update_statistics(f"{name}.gates", torch.cat([inputs[0], previous_states], -1))
        elif quantized_layers.fullmatch(name):
            update_statistics(name, inputs[0])

    hooks = [
        module.register_forward_hook(partial(record_inputs, name))
        for name, module in network.named_modules()
    ]
    run_network()
    for hook in hooks:
        hook.remove()
    return statistics


def sample_calibration_batches(
    network: Network, examples: Sequence[TrainingExample]
) -> list[list[TrainingExample]]:
    """Sample and batch enough of `examples` to calibrate the int8 activation scales."""
    sample = random.Random(0).sample(examples, min(_CALIBRATION_EXAMPLE_COUNT, len(examples)))
    tokenizer = network.subword_tokenizer
    lengths = np.array([tokenizer.count_subwords(example.words) for example in sample])
    return [
        [sample[index] for index in indices]
        for indices in iter_length_sorted_batches(lengths, _CALIBRATION_BATCH_SUBWORDS)
    ]


def _fuse_lstm_weights(weights: dict[str, FloatArray]) -> None:
    """Replace each LSTM's weights in `weights` with those of one linear layer, `gates`."""
    for layer in heads.LSTM_LAYERS:
        matrices = [weights.pop(f"{layer}.weight_{part}_l0") for part in ("ih", "hh")]
        input_bias, hidden_bias = (weights.pop(f"{layer}.bias_{part}_l0") for part in ("ih", "hh"))
        weights[f"{layer}.gates.weight"] = np.hstack(matrices)
        weights[f"{layer}.gates.bias"] = input_bias + hidden_bias


def _split_lstm_weights(weights: dict[str, FloatArray], input_width: int) -> None:
    """Invert `_fuse_lstm_weights`. The fused bias becomes the input bias."""
    for layer in heads.LSTM_LAYERS:
        if (matrix := weights.pop(f"{layer}.gates.weight", None)) is not None:
            input_matrix, hidden_matrix = np.hsplit(matrix, [input_width])
            weights[f"{layer}.weight_ih_l0"] = input_matrix
            weights[f"{layer}.weight_hh_l0"] = hidden_matrix
        if (bias := weights.pop(f"{layer}.gates.bias", None)) is not None:
            weights[f"{layer}.bias_ih_l0"] = bias
            weights[f"{layer}.bias_hh_l0"] = np.zeros_like(bias)


def _build_manifest(network: Network) -> dict[str, Any]:
    """Return the entries of `model.json` that describe `network`."""
    encoder_config = {
        key: value
        for key, value in network.parser.pretrained_model.config.to_diff_dict().items()
        if key != "benepar" and not key.startswith("_")
    }
    return {
        "type": "neural",
        "shape": network.architecture.to_stored(),
        "encoder": encoder_config,
        "happened_calibration": network.factuality_calibration,
        **asdict(network.labels),
    }


def export_network(
    network: Network,
    calibration_batches: Sequence[Sequence[TrainingExample]],
    reused_graphs: Mapping[str, bytes] | None = None,
) -> ModelArchive:
    """Export `network` in int8, or in float32 if `calibration_batches` is empty.

    `reused_graphs` maps file names to existing graphs whose weights were not trained.
    """
    architecture = network.architecture

    def run_calibration_batches() -> None:
        for examples in calibration_batches:
            batch = collate_batch(examples, network.subword_tokenizer, network.lexicon)
            compute_losses(network, batch)

    statistics = collect_activation_statistics(network.eval(), run_calibration_batches)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    _fuse_lstm_weights(weights)

    create_builder = partial(OnnxGraphBuilder, weights, statistics, get_stored_weight_name)
    use_cases = architecture.use_case_embeddings
    encoder = create_builder(ids=INT64, positions=INT64, **({"cases": INT64} if use_cases else {}))
    chart = create_builder(vectors=FLOAT, left=INT64, right=INT64)
    detector = create_builder(vectors=FLOAT, aliases=INT64)
    identifier = create_builder(
        vectors=FLOAT, words=INT64, predicates=INT64, distances=INT64, flip=INT64
    )
    classifier = create_builder(
        **dict.fromkeys(("vectors", "predicate_states", "end_states", "scores"), FLOAT),
        **dict.fromkeys(("predicates", "owners", "ends"), INT64),
        **dict.fromkeys(("senses", "matches", "sense_owners", "options"), INT64),
    )
    encoder_config = network.parser.pretrained_model.config
    serializers: dict[str, Callable[[], bytes]] = {
        "encoder.onnx": partial(
            build_encoder_graph, encoder, encoder_config, use_case_embeddings=use_cases
        ),
        "chart.onnx": partial(heads.build_chart_graph, chart, architecture),
        "detector.onnx": partial(heads.build_detector_graph, detector, architecture),
        "identifier.onnx": partial(heads.build_identifier_graph, identifier, architecture),
        "classifier.onnx": partial(heads.build_classifier_graph, classifier, network),
        TOKENIZER_FILE: network.tokenizer_json.encode,
        LEXICON_FILE: network.lexicon.to_bytes,
    }
    contents = {
        name: (reused_graphs or {}).get(name) or serialize()
        for name, serialize in serializers.items()
    }
    return ModelArchive.create(_build_manifest(network), contents)


def _write_tokenizer(tokenizer_json: bytes, directory: Path) -> None:
    """Write the files from which transformers loads `tokenizer_json` to `directory`."""
    (directory / TOKENIZER_FILE).write_bytes(tokenizer_json)
    # transformers reads a BERT tokenizer's casing from a second file, and its default varies.
    normalizer = srsly.json_loads(tokenizer_json)["normalizer"] or {}
    tokenizer_config = {"do_lower_case": normalizer.get("lowercase", False)}
    srsly.write_json(directory / "tokenizer_config.json", tokenizer_config)


def _validate_weight_names(model_names: Collection[str], network_names: Collection[str]) -> None:
    """Raise `ModelError` unless `model_names` are exactly the exported `network_names`."""
    unexpected = [name for name in model_names if name not in network_names]
    missing = [
        name
        for name in network_names
        if name not in model_names and not name.startswith(_UNEXPORTED_WEIGHT_PREFIXES)
    ]
    if unexpected:
        name = get_stored_weight_name(unexpected[0])
        raise ModelError(f"The stored weight {name!r} matches no parameter of the network.")
    if missing:
        name = get_stored_weight_name(missing[0])
        raise ModelError(f"The model's graphs lack the weight {name!r}, which the network needs.")


def restore_network(archive: ModelArchive, dropout: float = 0.0) -> Network:
    """Rebuild a trainable network from the exported model `archive`, in evaluation mode.

    Raises:
        ModelError: A stored weight matches no parameter, or a parameter has no stored weight.
    """
    manifest = archive.manifest
    labels = LabelVocabulary(manifest["tags"], manifest["constituents"], manifest["roles"])
    architecture = ArchitectureConfig.from_stored(manifest["shape"])
    with TemporaryDirectory() as encoder_directory:
        AutoConfig.for_model(**manifest["encoder"]).save_pretrained(encoder_directory)
        _write_tokenizer(archive.contents[TOKENIZER_FILE], Path(encoder_directory))
        network = Network(encoder_directory, labels, archive.lexicon, architecture, dropout)
    network.factuality_calibration = manifest.get("happened_calibration")

    weights: dict[str, FloatArray] = {}
    for graph_name in GRAPH_NAMES:
        weights |= rename_stored_weights(read_weights(archive.contents[f"{graph_name}.onnx"]))
    _split_lstm_weights(weights, architecture.identifier_width)
    state = network.state_dict()
    _validate_weight_names(weights, state)
    state |= {name: torch.tensor(array) for name, array in weights.items()}
    resize_encoder_layers(network, state)
    network.load_state_dict(state)
    return network.eval()
