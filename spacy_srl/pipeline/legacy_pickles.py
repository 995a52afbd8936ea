"""Read the components that spacy-srl 0.1 pickled, whose state has no format version.

Such a pickle holds the component's `__dict__`, and names each class by its module path in 0.1.
Every `spacy.blank` call imports this module, so the classes are imported on first use.
"""

import sys
from functools import partial
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_NAMESPACE = "types:SimpleNamespace"
"""Replaces a class of which `migrate_state` needs only the instance attributes."""
_MODEL_FILES = {"ModelFiles": "spacy_srl.ml.model_archive:ModelArchive"}
_LEGACY_MODULES: dict[str, dict[str, str]] = {
    "spacy_srl.components.component": {"SrlComponent": "spacy_srl.pipeline.component:SrlComponent"},
    "spacy_srl.components.user_constraints": {"UserConstraints": _NAMESPACE},
    # Format version 1.
    "spacy_srl.options": {"Options": _NAMESPACE, "SystemOptions": _NAMESPACE},
    "spacy_srl.model_files": _MODEL_FILES,
    # Format version 2, which also names `Options`, `SystemOptions` and `Loader` in `engine`.
    "spacy_srl.scorers.files": _MODEL_FILES,
}
"""For each module path in a legacy pickle, the replacement of each of its classes."""


def _resolve_class(replacements: dict[str, str], class_name: str) -> Any:
    """Import the class that `replacements` lists for `class_name`."""
    if class_name not in replacements:
        raise AttributeError(class_name)
    return resolve_name(replacements[class_name])


def register_legacy_modules() -> None:
    """Add a stub for each legacy module to `sys.modules`, where `pickle` looks for it."""
    for module_name, replacements in _LEGACY_MODULES.items():
        module = sys.modules[module_name] = ModuleType(module_name)
        vars(module)["__getattr__"] = partial(_resolve_class, replacements)
        # `pickle` imports the parent package first if it has not imported `spacy_srl` yet.
        parent_name = module_name.rpartition(".")[0]
        vars(sys.modules.setdefault(parent_name, ModuleType(parent_name))).setdefault(
            "__path__", []
        )


def migrate_state(attributes: dict[str, Any]) -> dict[str, Any]:
    """Convert the pickled `attributes` of a 0.1 component to a versioned pickle state."""
    if "loader" in attributes:
        loader = vars(attributes["loader"])
        archives, settings = loader["files"], attributes["settings"]
        versioned_fields = {"format": 2, "preset": loader["preset"]}
    else:
        archives, options = attributes["files"], vars(attributes["options"])
        settings = {key: value for key, value in options.items() if key != "systems"}
        versioned_fields = {"format": 1}
    constraints = attributes["_user_rows"]
    return versioned_fields | {
        "models": {model_name: archive.contents for model_name, archive in archives.items()},
        "settings": settings,
        "name": attributes["name"],
        "stages": attributes["stages"],
        "error_handler": attributes["_error_handler"],
        "constraint_functions": vars(constraints)["_functions"] if constraints else {},
    }
