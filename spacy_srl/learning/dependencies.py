"""Validation of the optional dependencies that the `train` extra installs."""

from importlib.util import find_spec

from spacy_srl.core.errors import SrlError, describe_extra

TRAINING_MODULES = ("torch", "transformers", "benepar", "onnx", "onnx_ir", "onnxscript", "sklearn")


def validate_dependencies(feature_name: str, *modules: str) -> None:
    """Raise `SrlError`, with the install command, if any of `modules` is not installed."""
    if missing := [module for module in modules if not find_spec(module)]:
        raise SrlError(f"{feature_name} needs {', '.join(missing)} from {describe_extra('train')}")
