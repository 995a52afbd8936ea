"""The ONNX graph of a BERT or RoBERTa encoder, for batches without padding."""

from typing import Any

from spacy_srl.core.errors import SrlError
from spacy_srl.learning.export.graph_builder import CONTRIB_DOMAIN, FLOAT, OnnxGraphBuilder, Value


def _add_attention(builder: OnnxGraphBuilder, layer: str, hidden: Value, head_width: int) -> Value:
    """Apply the self-attention of `layer` to `hidden`, without its output projection."""
    add_node = builder.add_node
    projections = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
    head_count = len(builder.weights[f"{projections[0]}.weight"]) // head_width
    attributes = {"_domain": CONTRIB_DOMAIN, "num_heads": head_count}
    bias = add_node("Concat", *(builder.add_weight(f"{name}.bias") for name in projections), axis=0)
    if projections[0] in builder.statistics:
        inputs, zero_point, weight, scale = builder.add_quantized_operands(hidden, *projections)
        operands = (inputs, weight, bias, 1.0, scale, None, zero_point)
        return add_node("QAttention", *operands, **attributes)
    weights = [builder.add_weight(f"{name}.weight") for name in projections]
    weight = add_node("Transpose", add_node("Concat", *weights, axis=0))
    return add_node("Attention", hidden, weight, bias, **attributes)


def _add_residual_output(
    builder: OnnxGraphBuilder, block: str, value: Value, residual: Value, epsilon: float
) -> Value:
    """Project `value` with the dense layer of `block`, add `residual`, and normalize."""
    # ONNX Runtime's fused SkipLayerNormalization is ten times slower than these two operators.
    summed = builder.add_node("Add", builder.add_linear(f"{block}.dense", value), residual)
    return builder.add_layer_norm(f"{block}.LayerNorm", summed, epsilon)


def _add_embeddings(
    builder: OnnxGraphBuilder, module: str, config: Any, use_case_embeddings: bool
) -> Value:
    """Sum and normalize the subword, position and token type embeddings of `module`."""
    add_node = builder.add_node
    start = config.pad_token_id + 1 if config.model_type == "roberta" else 0
    end = add_node("Add", add_node("Shape", "ids", start=1), [start])
    position_matrix = builder.add_weight(f"{module}.position_embeddings.weight")
    token_type_matrix = builder.add_weight(f"{module}.token_type_embeddings.weight")
    token_types = add_node("Gather", token_type_matrix, "cases" if use_case_embeddings else 0)
    offsets = add_node("Add", add_node("Slice", position_matrix, [start], end), token_types)
    summed = add_node("Add", builder.add_embedding(f"{module}.word_embeddings", "ids"), offsets)
    return builder.add_layer_norm(f"{module}.LayerNorm", summed, config.layer_norm_eps)


def add_encoder_layers(
    builder: OnnxGraphBuilder, prefix: str, config: Any, *, use_case_embeddings: bool = False
) -> Value:
    """Add the encoder that has the transformers `config`, and weight names starting with `prefix`.

    It reads the graph input `ids`, and `cases` if `use_case_embeddings` is true. Return its last
    hidden states: [sentence_count, subword_count, hidden_size].
    """
    if config.model_type not in ("bert", "roberta") or config.hidden_act != "gelu":
        raise SrlError(f"Only BERT and RoBERTa encoders can be exported, not {config.model_type}.")
    epsilon, head_width = config.layer_norm_eps, config.hidden_size // config.num_attention_heads
    hidden = _add_embeddings(builder, f"{prefix}embeddings", config, use_case_embeddings)
    for layer_index in range(config.num_hidden_layers):
        layer = f"{prefix}encoder.layer.{layer_index}"
        context = _add_attention(builder, layer, hidden, head_width)
        hidden = _add_residual_output(
            builder, f"{layer}.attention.output", context, hidden, epsilon
        )
        intermediate = builder.add_linear(f"{layer}.intermediate.dense", hidden)
        intermediate = builder.add_node("Gelu", intermediate, _domain=CONTRIB_DOMAIN)
        hidden = _add_residual_output(builder, f"{layer}.output", intermediate, hidden, epsilon)
    return hidden


def build_encoder_graph(
    builder: OnnxGraphBuilder, config: Any, *, use_case_embeddings: bool
) -> bytes:
    """Mirror `Network.encode_words`. The output `vectors` has shape [row_count, word_width]."""
    hidden = add_encoder_layers(
        builder, "parser.pretrained_model.", config, use_case_embeddings=use_case_embeddings
    )
    rows = builder.add_node("Gather", builder.add_node("Flatten", hidden, axis=2), "positions")
    word_vectors = builder.add_linear("parser.project_pretrained", rows)
    return builder.serialize_graph(vectors=(word_vectors, FLOAT))
