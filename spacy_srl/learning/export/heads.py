"""The ONNX graphs of the network's heads. Each mirrors methods of `Network`.

A string operand is the name of a graph input. The input and output names are stored in the graphs,
and `ml/neural` uses them at inference.
"""

import numpy as np

from spacy_srl.core.chart_decoding import MIN_SPAN_PROBABILITY
from spacy_srl.learning.config import ArchitectureConfig
from spacy_srl.learning.export.graph_builder import (
    CUSTOM_ROLESET_INDICES_NAME,
    FLOAT,
    INT64,
    OnnxGraphBuilder,
    Value,
)
from spacy_srl.learning.network import BOUNDARY_BIAS, MAX_DISTANCE, PROBABILITY_FLOOR, Network

_SLICE_END = 1 << 30
"""An index beyond the end of any axis."""
LSTM_LAYERS = ("forward_lstm", "backward_lstm")
"""Each is exported as one linear layer, `gates`, over its concatenated input and hidden state."""


def _prepend_zero_column(builder: OnnxGraphBuilder, logits: Value) -> Value:
    return builder.add_node("Pad", logits, [0, 1, 0, 0])


def build_chart_graph(builder: OnnxGraphBuilder, architecture: ArchitectureConfig) -> bytes:
    """Mirror `Network.score_chart` and the tagger.

    The outputs are `tags` [row_count], `priors` [cell_count], the indices of the `plausible`
    cells [plausible_count], and their `label_scores` [plausible_count, label_count].
    """
    add_node, add_linear = builder.add_node, builder.add_linear
    tag_hidden = builder.add_layer_norm("parser.f_tag.1", add_linear("parser.f_tag.0", "vectors"))
    tag_logits = add_linear("parser.f_tag.3", add_node("Relu", tag_hidden))
    tag_ids = add_node("ArgMax", tag_logits, axis=1, keepdims=0)

    half_width = architecture.word_width // 2
    left_halves = add_node("Slice", "vectors", [0, 0], [-1, half_width])
    right_halves = add_node("Slice", "vectors", [1, half_width], [_SLICE_END, _SLICE_END])
    fenceposts = add_node("Concat", left_halves, right_halves, axis=1)
    projected = add_linear("parser.f_label.0", fenceposts, use_bias=False)
    biased = add_node("Add", projected, builder.add_weight("parser.f_label.0.bias"))
    right, left = add_node("Gather", biased, "right"), add_node("Gather", projected, "left")
    span_vectors = add_node("Sub", right, left)
    hidden = add_node("Relu", builder.add_layer_norm("parser.f_label.1", span_vectors))
    label_logits = _prepend_zero_column(builder, add_linear("parser.f_label.3", hidden))

    empty_probabilities = add_node("Gather", add_node("Softmax", label_logits), 0, axis=1)
    constituent_probabilities = add_node("Sub", 1.0, empty_probabilities)
    evidence = add_node("Log", add_node("Add", constituent_probabilities, PROBABILITY_FLOOR))
    evidence = add_node("Mul", evidence, builder.add_weight("constituent_weight"))
    priors = add_node("Add", add_node("Reshape", add_linear("span_prior", hidden), [-1]), evidence)
    is_plausible = add_node("Greater", constituent_probabilities, MIN_SPAN_PROBABILITY)
    plausible_cells = add_node("Reshape", add_node("NonZero", is_plausible), [-1])
    return builder.serialize_graph(
        tags=(tag_ids, INT64),
        priors=(priors, FLOAT),
        plausible=(plausible_cells, INT64),
        label_scores=(add_node("Gather", label_logits, plausible_cells), FLOAT),
    )


def build_detector_graph(builder: OnnxGraphBuilder, architecture: ArchitectureConfig) -> bytes:
    """Mirror `Network.score_words`, with probabilities instead of logits.

    The outputs are `kinds` [word_count, 1 + kind_count] and, if `architecture` has their heads,
    `happened` [word_count] and `edges` [word_count, 2].
    """
    add_node, add_linear = builder.add_node, builder.add_linear
    pos_vectors = add_node("Gather", builder.add_weight("pos_embedding.weight"), "aliases")
    hidden = add_node("Add", add_linear("detector_hidden", "vectors"), pos_vectors)
    hidden = add_node("Relu", hidden)
    outputs = {"kinds": add_node("Softmax", add_linear("detector_output", hidden))}
    if architecture.factuality_width:
        factuality_hidden = add_node("Relu", add_linear("factuality_hidden", "vectors"))
        factuality_logits = add_linear("factuality_output", factuality_hidden)
        outputs["happened"] = add_node("Sigmoid", add_node("Reshape", factuality_logits, [-1]))
    if architecture.predict_boundaries:
        outputs["edges"] = add_node("Sigmoid", add_linear("phrase_boundary_output", hidden))
    return builder.serialize_graph(**{name: (value, FLOAT) for name, value in outputs.items()})


def _add_lstms(builder: OnnxGraphBuilder, sequences: Value, width: int) -> Value:
    """Run both LSTMs over `sequences`, which has the forward and then the reversed sentences.

    The result has shape [max_length, 2 * predicate_count, width].

    ONNX Runtime's LSTM operator is slower, and has no statically quantized form. For a single
    sentence the operator count dominates, so the directions share all but their matrix products.
    """
    add_node = builder.add_node

    def add_step(hidden: Value, cell: Value, step_input: Value) -> list[Value]:
        inputs = add_node("Concat", step_input, hidden, axis=1)
        inputs_per_direction = add_node("Split", inputs, axis=0, _outputs=2)
        gates_per_direction = [
            builder.add_linear(f"{layer}.gates", direction_inputs)
            for layer, direction_inputs in zip(LSTM_LAYERS, inputs_per_direction, strict=True)
        ]
        gates = add_node("Concat", *gates_per_direction, axis=0)
        input_gate, forget_gate, update, output_gate = add_node("Split", gates, axis=1, _outputs=4)
        update = add_node("Mul", add_node("Sigmoid", input_gate), add_node("Tanh", update))
        cell = add_node("Add", add_node("Mul", add_node("Sigmoid", forget_gate), cell), update)
        return [add_node("Mul", add_node("Sigmoid", output_gate), add_node("Tanh", cell)), cell]

    return builder.add_scan(add_step, sequences, state_count=2, width=width)


def build_identifier_graph(builder: OnnxGraphBuilder, architecture: ArchitectureConfig) -> bytes:
    """Mirror `Network.encode_predicates`, for the inputs of `IdentifierInputs`.

    The outputs are `states` [predicate_count, max_length, state_width] and the boundary logits
    `fits` [predicate_count, max_length, max_length].
    """
    add_node, add_linear = builder.add_node, builder.add_linear
    width = architecture.identifier_width
    projected_words = add_linear("word_projection", "vectors")
    predicate_vectors = add_node("Gather", "vectors", "predicates")
    projected_predicates = add_linear("predicate_projection", predicate_vectors)
    word, key = (
        add_node("Gather", builder.slice_columns(projected_words, start, start + width), "words")
        for start in (0, width)
    )
    predicate, query = (
        builder.slice_columns(projected_predicates, start, start + width) for start in (0, width)
    )
    clipped_distances = add_node("Clip", "distances", -MAX_DISTANCE, MAX_DISTANCE)
    distance_ids = add_node("Add", clipped_distances, MAX_DISTANCE)
    sequences = add_node("Add", add_node("Add", word, predicate), add_node("Mul", key, query))
    distance = add_node("Gather", builder.add_weight("distance_embedding.weight"), distance_ids)
    sequences = add_node("Relu", add_node("Add", sequences, distance))

    def reverse_sequences(values: Value) -> Value:
        return add_node("Gather", add_node("Flatten", values, axis=2), "flip")

    lstm_inputs = add_node("Concat", sequences, reverse_sequences(sequences), axis=1)
    lstm_outputs = _add_lstms(builder, lstm_inputs, architecture.lstm_width)
    forward_states, backward_states = add_node("Split", lstm_outputs, axis=1, _outputs=2)
    states = add_node("Concat", forward_states, reverse_sequences(backward_states), axis=2)
    states = add_node("Transpose", states, perm=[1, 0, 2])

    boundary_vectors = add_linear("boundary_projection", states)
    start_vectors, end_vectors = (
        builder.slice_columns(boundary_vectors, start, start + architecture.boundary_width)
        for start in (0, architecture.boundary_width)
    )
    products = add_node("MatMul", start_vectors, add_node("Transpose", end_vectors, perm=[0, 2, 1]))
    boundary_logits = add_node("Add", products, BOUNDARY_BIAS)
    return builder.serialize_graph(states=(states, FLOAT), fits=(boundary_logits, FLOAT))


def _add_custom_embedding(
    builder: OnnxGraphBuilder, network: Network, layer: str, roleset_ids: Value
) -> Value:
    """Look up `roleset_ids` in the embedding `layer`, which is 0 except for custom rolesets."""
    custom_indices = builder.add_initializer(
        network.custom_roleset_indices.int().numpy(), CUSTOM_ROLESET_INDICES_NAME
    )
    return builder.add_embedding(layer, builder.add_node("Gather", custom_indices, roleset_ids))


def _add_roleset_classifier(
    builder: OnnxGraphBuilder, network: Network, predicate_vectors: Value, feature_ids: Value
) -> Value:
    """Mirror `Network.score_rolesets`, and return the best roleset ids [predicate_count]."""
    add_node, add_linear = builder.add_node, builder.add_linear
    hidden = add_node("Relu", add_linear("sense_hidden", predicate_vectors))
    queries = add_linear("sense_query", hidden)
    features = builder.add_embedding(
        "roleset_feature_embedding", add_node("Gather", feature_ids, "senses")
    )
    keys = add_node("ReduceSum", features, [1], keepdims=0)
    match_vectors = add_node("Gather", builder.add_weight("match_embedding.weight"), "matches")
    keys = add_node("Add", keys, match_vectors)
    if network.lexicon.custom_rolesets:
        custom_keys = _add_custom_embedding(builder, network, "custom_sense_embedding", "senses")
        keys = add_node("Add", keys, custom_keys)
    products = add_node("Mul", keys, add_node("Gather", queries, "sense_owners"))
    sense_logits = add_node("ReduceSum", products, [1], keepdims=0)
    best_options = add_node("ArgMax", add_node("Gather", sense_logits, "options"), axis=1)
    best_senses = add_node("GatherElements", "options", best_options, axis=1)
    return add_node("Gather", "senses", add_node("Reshape", best_senses, [-1]))


def _add_role_classifier(
    builder: OnnxGraphBuilder,
    network: Network,
    predicate_vectors: Value,
    feature_ids: Value,
    roleset_ids: Value,
) -> Value:
    """Mirror `Network.score_roles`, and return its logits [span_count, 1 + role_count]."""
    add_node, add_linear = builder.add_node, builder.add_linear
    features = builder.add_embedding(
        "roleset_feature_embedding", add_node("Gather", feature_ids, roleset_ids)
    )
    roleset_vectors = add_node("ReduceSum", features, [1], keepdims=0)
    predicate_inputs = add_node("Concat", predicate_vectors, roleset_vectors, axis=1)
    predicate_hidden = add_linear("role_predicate_projection", predicate_inputs)
    endpoints = add_node("Concat", add_node("Gather", "vectors", "ends"), "end_states", axis=2)
    span_hidden = add_linear("role_span_projection", add_node("Flatten", endpoints))
    hidden = add_node("Add", span_hidden, add_node("Gather", predicate_hidden, "owners"))
    hidden = add_node("Relu", hidden)
    hidden = add_node("Add", hidden, add_node("Relu", add_linear("role_hidden", hidden)))

    function_keys, name_keys = (
        add_node("Slice", features, [start], [_SLICE_END], [1], [2]) for start in (3, 4)
    )
    core_role_keys = add_node("Add", function_keys, name_keys)
    queries = add_node("Unsqueeze", add_linear("core_role_query", hidden), [1])
    products = add_node("Mul", add_node("Gather", core_role_keys, "owners"), queries)
    core_role_logits = add_node("ReduceSum", products, [2], keepdims=0)
    logits = add_node(
        "Add",
        add_linear("role_output", hidden),
        add_node("MatMul", core_role_logits, network.core_role_matrix.numpy()),
    )
    if network.lexicon.custom_rolesets:
        keys = _add_custom_embedding(builder, network, "custom_role_embedding", roleset_ids)
        key_shape = [-1, len(network.labels.roles), network.architecture.roleset_width]
        keys = add_node("Reshape", keys, key_shape)
        products = add_node("Mul", add_node("Gather", keys, "owners"), queries)
        logits = add_node("Add", logits, add_node("ReduceSum", products, [2], keepdims=0))
    logits = add_node("Add", logits, add_node("Unsqueeze", "scores", [1]))
    return _prepend_zero_column(builder, logits)


def build_classifier_graph(builder: OnnxGraphBuilder, network: Network) -> bytes:
    """Select each predicate's roleset among its `RolesetInputs`, and classify each span.

    The outputs are `rolesets` [predicate_count] and the probabilities `roles`
    [span_count, 1 + role_count], where column 0 means no role.
    """
    add_node = builder.add_node
    feature_ids = add_node("Cast", network.roleset_feature_ids.numpy().astype(np.int16), to=INT64)
    word_vectors = add_node("Gather", "vectors", "predicates")
    predicate_vectors = add_node("Concat", word_vectors, "predicate_states", axis=1)
    roleset_ids = _add_roleset_classifier(builder, network, predicate_vectors, feature_ids)
    logits = _add_role_classifier(builder, network, predicate_vectors, feature_ids, roleset_ids)
    return builder.serialize_graph(
        rolesets=(roleset_ids, INT64), roles=(add_node("Softmax", logits), FLOAT)
    )
