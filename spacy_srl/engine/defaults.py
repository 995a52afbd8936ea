"""The default options. Every `spacy.blank` imports this module, so it must stay lightweight."""

from typing import Any

OPTION_DEFAULTS: dict[str, Any] = {
    "model": "neural",
    "predicates": ["verb", "noun", "adjective"],
    "parser": None,
    "pruning": None,
    "members": [],
    "inference": "ilp",
    "constraints": None,
    "extra_constraints": [],
    "threads": None,
}
COREFERENCE_DEFAULTS: dict[str, Any] = {"model": "coreference", "threads": None}
