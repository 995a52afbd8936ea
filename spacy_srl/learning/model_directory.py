"""Resolution of model names, and atomic writing of model directories."""

import shutil
import uuid
from pathlib import Path

import spacy

from spacy_srl.core.errors import SrlError
from spacy_srl.engine.loading import read_model_files
from spacy_srl.engine.options import SHIPPED_MODELS
from spacy_srl.jobs.pipeline import find_srl_components, is_spacy_pipeline
from spacy_srl.ml.model_archive import MANIFEST_FILE, ModelArchive

_MODEL_FILE_SUFFIXES = (".onnx", ".npz")
_MODEL_FILE_NAMES = (MANIFEST_FILE, "lexicon.json", "tokenizer.json")


def resolve_model(name: str) -> ModelArchive:
    """Read the model `name`: a bundled model, a model directory or a pipeline with one model."""
    if name == "joint":
        raise SrlError("'joint' combines several models. Specify one model, such as 'neural'.")
    if is_spacy_pipeline(name):
        archives_by_checksum = {
            archive.checksum: archive
            for component in find_srl_components(spacy.load(name))
            for archive in component.loader.files.values()
        }
        if (model_count := len(archives_by_checksum)) != 1:
            raise SrlError(f"The pipeline {name} has {model_count} spacy-srl models, not one.")
        return archives_by_checksum.popitem()[1]
    if name not in SHIPPED_MODELS and not Path(name, MANIFEST_FILE).expanduser().is_file():
        raise SrlError(f"{name} is not a model: it is not a directory with a {MANIFEST_FILE}.")
    return read_model_files(name)


def _is_model_file(path: Path) -> bool:
    return path.is_file() and (
        path.name in _MODEL_FILE_NAMES or path.suffix in _MODEL_FILE_SUFFIXES
    )


def validate_output_directory(output_directory: Path, *, overwrite: bool) -> None:
    """Raise `SrlError` unless a model can be written to `output_directory`.

    It must be missing or empty or, if `overwrite` is true, contain a model and nothing else.
    """
    if output_directory.exists() and not output_directory.is_dir():
        raise SrlError(f"The output {output_directory} is a file, but a model is a directory.")
    paths = sorted(output_directory.iterdir()) if output_directory.exists() else []
    other_paths = [path for path in paths if not _is_model_file(path)]
    if paths and (other_paths or output_directory / MANIFEST_FILE not in paths):
        raise SrlError(
            f"Cannot overwrite output directory {output_directory}: "
            f"{(other_paths or paths)[0].name!r} is not part of a model. Choose another output."
        )
    if paths and not overwrite:
        raise SrlError(
            f"The output directory {output_directory} exists. "
            "Pass --overwrite to replace it, or choose another."
        )


def save_model(archive: ModelArchive, output_directory: Path, *, overwrite: bool) -> None:
    """Write `archive` to `output_directory`. If writing fails, an existing model is preserved."""
    validate_output_directory(output_directory, overwrite=overwrite)
    output_directory = output_directory.resolve()
    staging_directory, backup_directory = (
        output_directory.with_name(f".{output_directory.name}.{uuid.uuid4().hex}.{suffix}")
        for suffix in ("new", "old")
    )
    try:
        archive.write_directory(staging_directory)
        if output_directory.exists():
            output_directory.rename(backup_directory)
        staging_directory.rename(output_directory)
    finally:
        if backup_directory.exists() and not output_directory.exists():
            backup_directory.rename(output_directory)
        for temporary_directory in (staging_directory, backup_directory):
            shutil.rmtree(temporary_directory, ignore_errors=True)
