"""Export a trained coreference network as an int8-quantized model directory."""

import random
import re
from collections.abc import Sequence
from pathlib import Path

from spacy_srl.coreference.model import ENCODER_FILE, MENTIONS_FILE, MODEL_TYPE
from spacy_srl.learning.export.encoder import add_encoder_layers
from spacy_srl.learning.export.graph_builder import (
    CONTRIB_DOMAIN,
    FLOAT,
    INT64,
    OnnxGraphBuilder,
    Value,
)
from spacy_srl.learning.export.model import collect_activation_statistics
from spacy_srl.ml.model_archive import ModelArchive
from spacy_srl.ml.neural.subwords import TOKENIZER_FILE
from training.command import run_command
from training.coreference.documents import Document, read_records
from training.coreference.losses import compute_loss
from training.coreference.network import BOUNDARY_WIDTH, CoreferenceNetwork

_QUANTIZED_LAYERS = re.compile(r".*\.(query|dense|hidden)|(boundaries|mention)\.output")
_CALIBRATION_DOCUMENT_COUNT = 64
_CALIBRATION_WORDS = 300


def _add_feed_forward(builder: OnnxGraphBuilder, module: str, inputs: Value) -> Value:
    """Mirror the `FeedForward` named `module`."""
    hidden = builder.add_linear(f"{module}.hidden", inputs)
    hidden = builder.add_node("Gelu", hidden, _domain=CONTRIB_DOMAIN)
    return builder.add_linear(f"{module}.output", builder.add_layer_norm(f"{module}.norm", hidden))


def _build_encoder_graph(builder: OnnxGraphBuilder, network: CoreferenceNetwork) -> bytes:
    """Mirror `score_spans` for one window. `span_ends` [words, width] has the spans' last words."""
    add_node = builder.add_node
    hidden = add_encoder_layers(
        builder, "encoder.", network.encoder.config, use_case_embeddings=True
    )
    hidden = add_node("Flatten", hidden, axis=2)
    first, last = (add_node("Gather", hidden, f"{end}_subwords") for end in ("first", "last"))
    vectors = add_node("Mul", add_node("Add", first, last), 0.5)
    start_bias, starts, end_bias, ends = add_node(
        "Split",
        _add_feed_forward(builder, "boundaries", vectors),
        [1, BOUNDARY_WIDTH, 1, BOUNDARY_WIDTH],
        axis=1,
        _outputs=4,
    )
    products = add_node("Gemm", starts, ends, start_bias, alpha=BOUNDARY_WIDTH**-0.5, transB=1)
    logits = add_node("Add", products, add_node("Transpose", end_bias))
    logits = add_node("GatherElements", logits, "span_ends", axis=1)
    logits = add_node("Add", logits, builder.add_weight("width_bias"))
    return builder.serialize_graph(vectors=(vectors, FLOAT), span_logits=(logits, FLOAT))


def _build_mention_graph(builder: OnnxGraphBuilder) -> bytes:
    """Embed the mentions whose first, last and head words are `positions` [mentions, 3]."""
    add_node = builder.add_node
    first, last = (add_node("Gather", "positions", column, axis=1) for column in (0, 1))
    total = add_node(
        "Sub",
        add_node("Gather", add_node("CumSum", "vectors", 0), last),
        add_node("Gather", add_node("CumSum", "vectors", 0, exclusive=1), first),
    )
    widths = add_node("Cast", add_node("Add", add_node("Sub", last, first), 1), to=FLOAT)
    mean = add_node("Div", total, add_node("Unsqueeze", widths, [1]))
    words = add_node("Flatten", add_node("Gather", "vectors", "positions"), axis=1)
    outputs = _add_feed_forward(builder, "mention", add_node("Concat", words, mean, axis=1))
    return builder.serialize_graph(mentions=(add_node("Reshape", outputs, [0, 2, -1]), FLOAT))


def export_network(network: CoreferenceNetwork, documents: Sequence[Document]) -> ModelArchive:
    """Export `network`: in int8 with activation scales from `documents`, or in float32 if none."""

    def run_network() -> None:
        for document in documents:
            compute_loss(network, network.collate_documents([document]))

    statistics = collect_activation_statistics(network.eval(), run_network, _QUANTIZED_LAYERS)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    input_names = ("ids", "cases", "first_subwords", "last_subwords", "span_ends")
    encoder = OnnxGraphBuilder(weights, statistics, **dict.fromkeys(input_names, INT64))
    mentions = OnnxGraphBuilder(weights, statistics, vectors=FLOAT, positions=INT64)
    return ModelArchive.create(
        {"type": MODEL_TYPE, "window_subwords": network.config.window_subwords},
        {
            ENCODER_FILE: _build_encoder_graph(encoder, network),
            MENTIONS_FILE: _build_mention_graph(mentions),
            TOKENIZER_FILE: network.tokenizer_json.encode(),
        },
    )


def export_model(trained_directory: Path, corpus_directory: Path, output_directory: Path) -> None:
    """Export the network in TRAINED_DIRECTORY, with scales from OntoGUM's training set."""
    rng, records = random.Random(0), read_records(corpus_directory, "ontogum-train")
    documents = [
        Document.from_record(record).crop_sentences(_CALIBRATION_WORDS, rng)
        for record in rng.sample(records, min(_CALIBRATION_DOCUMENT_COUNT, len(records)))
    ]
    network = CoreferenceNetwork.from_directory(trained_directory)
    export_network(network, documents).write_directory(output_directory)


if __name__ == "__main__":
    run_command(export_model)
