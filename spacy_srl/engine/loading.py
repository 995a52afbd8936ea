"""Loading of the systems that options describe. A process holds one instance of each model."""

import threading
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import srsly

from spacy_srl.core.batch import Calibration
from spacy_srl.core.errors import ModelError, SrlError, describe_extra
from spacy_srl.engine.options import SHIPPED_MODELS, Options, SystemOptions, is_path
from spacy_srl.ml.base_model import BaseModel
from spacy_srl.ml.joint import JointMember, JointSystem
from spacy_srl.ml.model_archive import BUNDLED_MODELS_DIRECTORY, MANIFEST_FILE, ModelArchive
from spacy_srl.stages.candidate_pruning import PRUNING_RULES
from spacy_srl.stages.system import Parser, System

JOINT_PRESET_PATH = BUNDLED_MODELS_DIRECTORY / "joint.json"
_MODEL_CLASSES = {
    "neural": ("spacy_srl.ml.neural.model", "NeuralModel"),
    "linear": ("spacy_srl.ml.linear.full", "LinearModel"),
    "shallow": ("spacy_srl.ml.linear.shallow", "ShallowModel"),
}
"""The module and class for each `type` in a manifest. The module is imported on first use."""
_models_by_checksum: WeakValueDictionary[str, BaseModel] = WeakValueDictionary()
_bundled_archives: WeakValueDictionary[str, ModelArchive] = WeakValueDictionary()
_benepar_parsers: WeakValueDictionary[str, Parser] = WeakValueDictionary()
_cache_lock = threading.RLock()


def read_model_files(name: str) -> ModelArchive:
    """Read the archive of `name`, which is a bundled model or the path of a model directory."""
    if name not in SHIPPED_MODELS:
        return ModelArchive.from_directory(Path(name).expanduser())
    with _cache_lock:
        archive = _bundled_archives.get(name)
        if archive is None:
            archive = ModelArchive.from_directory(BUNDLED_MODELS_DIRECTORY / name)
            _bundled_archives[name] = archive
        return archive


def open_model(archive: ModelArchive) -> BaseModel:
    """Return the model in `archive`, reusing any live instance that has the same checksum."""
    with _cache_lock:
        model = _models_by_checksum.get(archive.checksum)
        if model is None:
            model_type = archive.manifest.get("type")
            if model_type == "coreference":
                raise ModelError("This is a coreference model. Pass it to `srl_coref`, not `srl`.")
            if model_type not in _MODEL_CLASSES:
                raise ModelError(f"Unknown model type {model_type!r}. Upgrade spacy-srl.")
            module_name, class_name = _MODEL_CLASSES[model_type]
            model_class = getattr(import_module(module_name), class_name)
            model = _models_by_checksum[archive.checksum] = model_class(archive)
        return model


def _is_benepar_checkpoint(name: str) -> bool:
    """Return whether `name` can be the name or the directory of a benepar checkpoint."""
    if name.startswith("benepar_") or Path(name).expanduser().is_dir():
        return True
    if is_path(name) or not find_spec("benepar"):
        return False
    return bool(import_module("spacy_srl.ml.benepar").is_installed(name))


def _load_benepar_parser(name: str) -> Parser:
    """Return the benepar checkpoint `name`, reusing any live instance."""
    if not _is_benepar_checkpoint(name):
        raise ModelError(
            f"Invalid value {name!r} for `parser`. Choose from: neural, shallow, the path of a "
            "model directory or of a benepar checkpoint, or a name such as 'benepar_en3'."
        )
    try:
        from spacy_srl.ml.benepar import BeneparParser
    except ImportError as error:
        raise ModelError(
            f"parser={name!r} is not a spacy-srl model directory, and loading it as a benepar "
            f"checkpoint needs {describe_extra('benepar')}"
        ) from error
    with _cache_lock:
        parser = _benepar_parsers[name] = _benepar_parsers.get(name) or BeneparParser(name)
        return parser


class Loader:
    """Loads the models that options name, and records them so that a pipeline can be saved.

    Pickled pipelines store the module, name and attribute names of this class.

    Attributes:
        files: Model archives by option value. These take precedence over the file system, so a
            saved pipeline uses the models that it was saved with.
        preset: The joint preset, or None until it is first needed.
    """

    def __init__(
        self, files: dict[str, ModelArchive] | None = None, preset: dict[str, Any] | None = None
    ) -> None:
        self.files = files or {}
        self.preset = preset

    def load_model(self, name: str) -> BaseModel:
        """Load the model `name`, and record its archive in `files`."""
        model = open_model(self.files.get(name) or read_model_files(name))
        self.files[name] = model.archive
        return model

    def _load_parser(self, name: str) -> Parser:
        """Load the parser `name`: a spacy-srl model if there is one, else a benepar checkpoint."""
        is_srl_model = (
            name in self.files
            or name in SHIPPED_MODELS
            or Path(name, MANIFEST_FILE).expanduser().exists()
        )
        if not is_srl_model:
            return _load_benepar_parser(name)
        model = self.load_model(name)
        if not model.has_parser:
            raise SrlError(f"parser={name!r} is a model without a parser.")
        return model

    def load_system(self, options: SystemOptions) -> System[BaseModel]:
        """Load the model, parser and pruning rule that `options` name."""
        model = self.load_model(options.model)
        if options.parser is not None and model.uses_full_trees:
            parser = self._load_parser(options.parser)
        else:
            parser = model if model.has_parser else self.load_model("neural")
        return System(parser, PRUNING_RULES[options.pruning or model.default_pruning], model)

    def load_from_options(
        self, options: Options
    ) -> tuple[System[BaseModel] | JointSystem, Calibration]:
        """Return the single or joint system that `options` describe, and its calibration."""
        if options.model != "joint":
            system = self.load_system(options.systems[0])
            return system, system.model.calibration
        member_options, calibration = options.systems, ()
        if not member_options:
            preset = self.preset = self.preset or srsly.read_json(JOINT_PRESET_PATH)
            member_options = [options.build_system_options(member) for member in preset["members"]]
            calibration = tuple(preset["calibration"] or ())
        members = [
            JointMember(self.load_system(system_options), system_options.weight, parse_rank)
            for system_options in member_options
            for parse_rank in range(system_options.parses)
        ]
        return JointSystem(members, calibration), calibration
