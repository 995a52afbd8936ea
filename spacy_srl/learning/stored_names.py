"""The names under which a network's layers and architecture are stored in files.

Each table maps a Python name to its stored name. The stored names are part of the file formats,
so they must not change when a Python name does.
"""

from collections.abc import Mapping

from spacy_srl.core.errors import ModelError

STORED_LAYER_NAMES = {
    "parser": "parser",
    "detector_hidden": "detector_hidden",
    "pos_embedding": "detector_aliases",
    "detector_output": "detector",
    "phrase_boundary_output": "edges",
    "factuality_hidden": "happened_hidden",
    "factuality_output": "happened",
    "span_prior": "span_prior",
    "constituent_weight": "constituent_weight",
    "word_projection": "as_word",
    "predicate_projection": "as_predicate",
    "distance_embedding": "distance",
    "frame_example_embedding": "example_style",
    "forward_lstm": "rightward",
    "backward_lstm": "leftward",
    "boundary_projection": "boundaries",
    "roleset_feature_embedding": "fact",
    "match_embedding": "match",
    "sense_hidden": "sense_hidden",
    "sense_query": "sense_query",
    "role_predicate_projection": "of_predicate",
    "role_span_projection": "of_span",
    "role_hidden": "role_hidden",
    "role_output": "role",
    "core_role_query": "slot_query",
    "custom_sense_embedding": "own_senses",
    "custom_role_embedding": "own_roles",
}
"""The attributes of `Network`, as ONNX initializer names and the keys of `heads.bin` begin."""

STORED_ARCHITECTURE_KEYS = {
    "word_width": "word",
    "chart_width": "chart",
    "identifier_width": "row",
    "lstm_width": "lstm",
    "boundary_width": "boundary",
    "classifier_width": "classifier",
    "roleset_width": "roleset",
    "factuality_width": "happened",
    "predict_boundaries": "edges",
    "use_case_embeddings": "cases",
}
"""The fields of `ArchitectureConfig`, as keys of "shape" in `model.json` and `network.json`."""

_LAYER_ATTRIBUTES = {stored: attribute for attribute, stored in STORED_LAYER_NAMES.items()}


def get_stored_weight_name(name: str) -> str:
    """Return the stored form of `name`, a key of `Network.state_dict()`.

    Raises:
        KeyError: The layer is not in `STORED_LAYER_NAMES`.
    """
    layer, dot, suffix = name.partition(".")
    return STORED_LAYER_NAMES[layer] + dot + suffix


def rename_stored_weights[Weight](stored_weights: Mapping[str, Weight]) -> dict[str, Weight]:
    """Return `stored_weights` under the keys that they have in `Network.state_dict()`.

    Raises:
        ModelError: A weight belongs to no layer in `STORED_LAYER_NAMES`.
    """
    weights = {}
    for stored_name, weight in stored_weights.items():
        layer, dot, suffix = stored_name.partition(".")
        if layer not in _LAYER_ATTRIBUTES:
            raise ModelError(f"The stored weight {stored_name!r} matches no layer of the network.")
        weights[_LAYER_ATTRIBUTES[layer] + dot + suffix] = weight
    return weights
