"""The stored form of a model: a manifest, and the files whose checksums it lists."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import srsly

from spacy_srl.core.errors import ModelError
from spacy_srl.propbank.lexicon import DEFAULT_LEXICON_DIRECTORY, LEXICON_FILE, Lexicon

FORMAT_VERSION = 2
"""Version 1 is read in the same way. Its graphs have no `cases` input or `happened` output."""
MANIFEST_FILE = "model.json"
BUNDLED_MODELS_DIRECTORY = Path(__file__).parent.parent / "models"
_RECOVERY_HINT = "Reinstall the package that it came with, or export or save it again."
_lexicons_by_checksum: WeakValueDictionary[str, Lexicon] = WeakValueDictionary()


def _compute_checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _compute_manifest_checksum(manifest: Mapping[str, Any]) -> str:
    """Hash every field of `manifest` except `checksum`."""
    fields = {key: value for key, value in manifest.items() if key != "checksum"}
    return _compute_checksum(json.dumps(fields, sort_keys=True).encode())


def _build_corruption_error(source: object, file_name: str) -> ModelError:
    return ModelError(
        f"The model in {source} is corrupt: {file_name} has changed since it was written. "
        f"{_RECOVERY_HINT}"
    )


class ModelArchive:
    """The verified files of a model.

    They are held in memory, so that a pipeline outlives the directory that it was loaded from.

    Attributes:
        contents: The bytes of each file by name, including the manifest.
        manifest: The parsed manifest.
        checksum: The checksum of the manifest, which identifies the model.
    """

    def __init__(self, read_file: Callable[[str], bytes], source: object) -> None:
        """Read each file by name with `read_file`. Error messages name the model by `source`.

        Raise `ModelError` if a file is missing or corrupt, or the format version is unsupported.
        """

        def read_content(file_name: str) -> bytes:
            try:
                return read_file(file_name)
            except (OSError, KeyError) as error:
                raise ModelError(
                    f"Cannot read {file_name} of the model in {source}. {_RECOVERY_HINT}"
                ) from error

        self.contents = {MANIFEST_FILE: read_content(MANIFEST_FILE)}
        try:
            # srsly's JSON rounds floats, and the checksum needs their exact values.
            self.manifest: dict[str, Any] = json.loads(self.contents[MANIFEST_FILE])
            version = self.manifest["format"]
        except (ValueError, KeyError, TypeError) as error:
            raise _build_corruption_error(source, MANIFEST_FILE) from error
        if version not in range(1, FORMAT_VERSION + 1):
            raise ModelError(
                f"The model in {source} has format version {version}, and this spacy-srl reads "
                f"up to {FORMAT_VERSION}. Upgrade spacy-srl, or export the model again with "
                "this version."
            )
        self.checksum = _compute_manifest_checksum(self.manifest)
        if self.manifest.get("checksum") != self.checksum:
            raise _build_corruption_error(source, MANIFEST_FILE)
        for file_name, checksum in self.manifest["files"].items():
            if Path(file_name).name != file_name:
                raise _build_corruption_error(source, MANIFEST_FILE)
            self.contents[file_name] = read_content(file_name)
            if _compute_checksum(self.contents[file_name]) != checksum:
                raise _build_corruption_error(source, file_name)

    @classmethod
    def from_directory(cls, directory: Path) -> ModelArchive:
        """Read and verify the model in `directory`."""
        if not directory.is_dir():
            raise ModelError(
                f"There is no model directory at {directory}. Set `model` to a directory that "
                f"contains {MANIFEST_FILE}, or omit it to use the bundled model."
            )

        def read_file(file_name: str) -> bytes:
            # The bundled models share one lexicon. Its checksum shows whether it is this model's.
            is_shared = file_name == LEXICON_FILE and not (directory / file_name).exists()
            parent = DEFAULT_LEXICON_DIRECTORY if is_shared else directory
            return (parent / file_name).read_bytes()

        return cls(read_file, directory)

    @classmethod
    def from_contents(cls, contents: Mapping[str, bytes]) -> ModelArchive:
        """Verify `contents`, the bytes of each file by name. Pickles store this method's name."""
        return cls(contents.__getitem__, "the saved pipeline")

    @classmethod
    def create(cls, settings: Mapping[str, Any], contents: Mapping[str, bytes]) -> ModelArchive:
        """Create an archive of `contents`, with a new manifest that includes `settings`."""
        checksums = {
            file_name: _compute_checksum(content)
            for file_name, content in contents.items()
            if file_name != MANIFEST_FILE
        }
        manifest = {**settings, "format": FORMAT_VERSION, "files": checksums}
        manifest["checksum"] = _compute_manifest_checksum(manifest)
        manifest_content = json.dumps(manifest, indent=1).encode()
        return cls.from_contents({**contents, MANIFEST_FILE: manifest_content})

    def write_directory(self, directory: Path) -> None:
        """Write every file to `directory`, creating it if necessary."""
        directory.mkdir(parents=True, exist_ok=True)
        for file_name, content in self.contents.items():
            (directory / file_name).write_bytes(content)

    @cached_property
    def lexicon(self) -> Lexicon:
        """The model's lexicon. Models with identical lexicon files share one instance."""
        checksum = self.manifest["files"][LEXICON_FILE]
        lexicon = _lexicons_by_checksum.get(checksum)
        if lexicon is None:
            lexicon = Lexicon(srsly.json_loads(self.contents[LEXICON_FILE]))
            _lexicons_by_checksum[checksum] = lexicon
        return lexicon

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelArchive.from_contents, (self.contents,)
