"""Serialize a component's settings, joint preset and models to bytes, a directory or a pickle."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from spacy_srl.core.errors import ModelError
from spacy_srl.engine.loading import Loader
from spacy_srl.ml.model_archive import MANIFEST_FILE, ModelArchive

FORMAT_VERSION = 2
FORMAT_1_PRESET = {
    "members": [
        {"model": "neural", "weight": 1.0},
        {"model": "linear", "pruning": "yi-palmer", "weight": 0.15},
    ],
    "calibration": [0.753, -0.1614],
}
"""The joint preset of format version 1, which did not store it."""
_INDEX_FILE = "models.json"


class ComponentState(NamedTuple):
    """The data that a component saves."""

    settings: dict[str, Any]
    """The options that the component was configured with or inherited from the previous stage."""
    loader: Loader


type SharedArchives = Mapping[str, Mapping[str, ModelArchive]]
"""The models that earlier components of the pipeline save, by component name and model name. A
later component stores a reference to such a model instead of a copy."""


def _index_by_checksum(archives: Mapping[str, ModelArchive]) -> dict[str, ModelArchive]:
    """Return `archives` keyed by checksum."""
    return {archive.checksum: archive for archive in archives.values()}


def _find_owner(archive: ModelArchive, shared_archives: SharedArchives) -> str | None:
    """Return the name of the first component in `shared_archives` that saves `archive`."""
    for component_name, archives in shared_archives.items():
        if archive.checksum in _index_by_checksum(archives):
            return component_name
    return None


def _encode_state(
    state: ComponentState, encode_archive: Callable[[int, ModelArchive], object]
) -> dict[str, Any]:
    """Return `state` as plain data. `encode_archive` receives each model's index and archive."""
    models = {
        model_name: encode_archive(model_index, archive)
        for model_index, (model_name, archive) in enumerate(state.loader.files.items())
    }
    return {
        "format": FORMAT_VERSION,
        "models": models,
        "settings": state.settings,
        "preset": state.loader.preset,
    }


def _decode_state(
    data: Any, decode_archive: Callable[[Any], ModelArchive], component_name: str
) -> ComponentState:
    """Invert `_encode_state`. Raise `ModelError` if `data` has an unknown format version."""
    version = data.get("format") if isinstance(data, dict) else None
    if version == 1:
        data = {"settings": {}, "preset": FORMAT_1_PRESET, **data}
    elif version != FORMAT_VERSION:
        raise ModelError(
            f"`{component_name}` was saved in format version {version}, and this spacy-srl reads "
            f"versions up to {FORMAT_VERSION}. Upgrade spacy-srl, or save the pipeline again."
        )
    archives = {model_name: decode_archive(entry) for model_name, entry in data["models"].items()}
    return ComponentState(data["settings"], Loader(archives, data["preset"]))


def dump_pickle_state(state: ComponentState) -> dict[str, Any]:
    """Return `state` as built-in types, so that a pickle does not depend on any class name."""
    # Pickle writes an object once, so components that share an archive share its contents.
    return _encode_state(state, lambda _, archive: archive.contents)


def load_pickle_state(data: dict[str, Any]) -> ComponentState:
    """Decode `data`, which extends the result of `dump_pickle_state`."""
    return _decode_state(data, ModelArchive.from_contents, data.get("name", "srl"))


def dump_bytes(state: ComponentState, shared_archives: SharedArchives) -> bytes:
    """Serialize `state` with msgpack. Models in `shared_archives` are stored as references."""

    def encode_archive(_: int, archive: ModelArchive) -> object:
        owner = _find_owner(archive, shared_archives)
        return [owner, archive.checksum] if owner else archive.contents

    data: bytes = srsly.msgpack_dumps(_encode_state(state, encode_archive))
    return data


def load_bytes(data: bytes, component_name: str, shared_archives: SharedArchives) -> ComponentState:
    """Deserialize `data`, resolving its references in `shared_archives`."""

    def decode_archive(entry: Any) -> ModelArchive:
        if isinstance(entry, Mapping):
            return ModelArchive.from_contents(entry)
        owner, checksum = entry
        if archive := _index_by_checksum(shared_archives.get(owner, {})).get(checksum):
            return archive
        raise ModelError(
            f"The model of `{component_name}` was saved with `{owner}`. Load them together."
        )

    try:
        encoded_state = srsly.msgpack_loads(data)
    except ValueError as error:
        raise ModelError(f"The saved `{component_name}` is corrupt. Save it again.") from error
    return _decode_state(encoded_state, decode_archive, component_name)


def write_directory(
    state: ComponentState, directory: Path, shared_archives: SharedArchives
) -> None:
    """Write `state` to `directory`.

    A model in `shared_archives` is stored as a relative path if its owner has already written it
    to a sibling directory.
    """

    def write_archive(model_index: int, archive: ModelArchive) -> str:
        if owner := _find_owner(archive, shared_archives):
            checksums = [shared.checksum for shared in shared_archives[owner].values()]
            shared_path = f"{owner}/model-{checksums.index(archive.checksum)}"
            manifest = directory.parent / shared_path / MANIFEST_FILE
            if manifest.is_file() and manifest.read_bytes() == archive.contents[MANIFEST_FILE]:
                return f"../{shared_path}"
        archive.write_directory(directory / f"model-{model_index}")
        return f"model-{model_index}"

    directory.mkdir(parents=True, exist_ok=True)
    srsly.write_json(directory / _INDEX_FILE, _encode_state(state, write_archive))


def read_directory(directory: Path, component_name: str) -> ComponentState:
    """Read the state that `write_directory` wrote to `directory`."""
    index_path = directory / _INDEX_FILE
    try:
        encoded_state = srsly.read_json(index_path)
    except ValueError as error:
        raise ModelError(f"Cannot read {index_path}. Save the pipeline again.") from error
    return _decode_state(
        encoded_state, lambda path: ModelArchive.from_directory(directory / path), component_name
    )
