"""Register the extension attributes, and the roles in `spacy.explain`.

Every `spacy.blank` call imports this module, so each attribute imports its implementation on first
use. The getters and setters are partials because, unlike lambdas, they can be pickled.
"""

from functools import cache, partial
from pkgutil import resolve_name
from typing import Any

from spacy.glossary import GLOSSARY
from spacy.tokens import Doc, Span, Token

from spacy_srl.propbank.roles import build_glossary

_GETTERS = {
    "srl": "spacy_srl.annotations.accessors:get_frames",
    "srl_events": "spacy_srl.annotations.accessors:get_events",
    "srl_trees": "spacy_srl.storage.trees:read_trees",
    "srl_candidates": "spacy_srl.annotations.candidates:read_candidates",
}
_SETTERS = {
    "srl": "spacy_srl.annotations.frame_serialization:write_frames",
    "srl_trees": "spacy_srl.storage.trees:write_trees",
    "srl_candidates": "spacy_srl.annotations.candidates:write_candidates",
}
_TOKEN_GETTER = "spacy_srl.annotations.accessors:get_token_frame"
_resolve_function = cache(resolve_name)


def _call_function(qualified_name: str, *arguments: object) -> Any:
    """Import the function with `qualified_name`, and call it with `arguments`."""
    return _resolve_function(qualified_name)(*arguments)


def register_extensions() -> None:
    """Register the attributes on Doc, Span and Token, and add the roles to spaCy's glossary."""
    for attribute, getter_name in _GETTERS.items():
        getter = partial(_call_function, getter_name)
        setter = partial(_call_function, _SETTERS[attribute]) if attribute in _SETTERS else None
        Doc.set_extension(attribute, getter=getter, setter=setter, force=True)
        if attribute in ("srl", "srl_events"):
            Span.set_extension(attribute, getter=getter, force=True)
    Token.set_extension("srl", getter=partial(_call_function, _TOKEN_GETTER), force=True)
    GLOSSARY.update(build_glossary() | GLOSSARY)
