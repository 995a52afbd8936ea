"""Packaging of a model as a wheel, which `spacy.load` opens by name."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy

import spacy_srl
from spacy_srl.core.errors import SrlError
from spacy_srl.core.files import write_atomically
from spacy_srl.learning.dependencies import validate_dependencies
from spacy_srl.learning.model_directory import resolve_model
from spacy_srl.ml.model_archive import BUNDLED_MODELS_DIRECTORY, ModelArchive

_PACKAGED_MODEL_NAME = "./packaged"
"""The `model` option in the saved config. The original path is invalid on other machines."""


def _save_pipeline(archive: ModelArchive, name: str, directory: Path) -> None:
    """Write a spaCy pipeline called `name`, with the model `archive`, to `directory`."""
    nlp = spacy.blank("en")
    component: Any = nlp.add_pipe("srl", config={"model": _PACKAGED_MODEL_NAME})
    component.loader.files[_PACKAGED_MODEL_NAME] = archive
    nlp.meta.update(
        name=name,
        version=spacy_srl.__version__,
        description="PropBank semantic role labelling for English",
        license="CC BY-SA 4.0",
        requirements=[f"spacy-srl>={spacy_srl.__version__}"],
    )
    nlp.to_disk(directory)
    shutil.copy(BUNDLED_MODELS_DIRECTORY / "MODEL_CARD.md", directory / "LICENSES_SOURCES")


def build_wheel(model: str, name: str, output: Path, *, overwrite: bool) -> Path:
    """Package `model` as `en_{name}`, and return the wheel's path.

    The wheel is written under the directory `output`, in the layout of `spacy package`.
    """
    from spacy.cli.package import package

    validate_dependencies("Packaging", "build")
    if not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", name):
        raise SrlError(f"Invalid package name {name!r}. Use lowercase letters, digits and _.")
    archive = resolve_model(model)
    release_name = f"en_{name}-{spacy_srl.__version__}"
    relative_path = Path(release_name, "dist", f"{release_name}-py3-none-any.whl")
    wheel_path = output / relative_path
    if wheel_path.exists() and not overwrite:
        raise SrlError(f"{wheel_path} exists. Pass --overwrite, or another --name.")
    with TemporaryDirectory() as temporary_directory:
        build_directory = Path(temporary_directory)
        pipeline_directory = build_directory / "pipeline"
        _save_pipeline(archive, name, pipeline_directory)
        try:
            package(pipeline_directory, build_directory, create_sdist=False, create_wheel=True)
        except SystemExit as error:
            if (build_directory / release_name).exists() and error.code in range(1, 128):
                raise SrlError("The wheel could not be built. See the output above.") from None
            raise
        wheel_path.parent.mkdir(parents=True, exist_ok=True)
        with write_atomically(wheel_path) as temporary_path:
            shutil.copy(build_directory / relative_path, temporary_path)
    return wheel_path
