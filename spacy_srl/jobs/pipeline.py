"""Loading of the spaCy pipeline of a job, and the fingerprint of its models."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

import spacy_srl
from spacy_srl.core.errors import ModelError
from spacy_srl.jobs.tokenizer import create_blank_pipeline, install_word_tokenizer
from spacy_srl.pipeline.component import SrlComponent

_COREFERENCE_FACTORY = "srl_coref"
_load_lock = threading.RLock()


@dataclass(frozen=True)
class PipelineOptions:
    """What a job computes for each record. It is sent to every worker."""

    config: Mapping[str, Any] = field(default_factory=dict)
    """The argument of `load_pipeline`."""
    coref: bool = False
    """Whether to resolve coreference in each Doc that has no clusters."""
    relabel: bool = False
    """Whether to label a record that has stored frames, instead of reading them."""


def is_spacy_pipeline(name: str) -> bool:
    """Return whether `name` is the directory of a saved pipeline or an installed `en_*` package."""
    return Path(name, "config.cfg").is_file() or (
        name.startswith("en_") and spacy.util.is_package(name)
    )


def find_srl_components(nlp: Language) -> list[SrlComponent]:
    """Return the enabled spacy-srl components of `nlp`, in pipeline order."""
    return [component for _, component in nlp.pipeline if isinstance(component, SrlComponent)]


def _find_coreference_names(nlp: Language) -> list[str]:
    """Return the names of the `srl_coref` components of `nlp`, including disabled ones."""
    return [name for name, factory in nlp.pipe_factories.items() if factory == _COREFERENCE_FACTORY]


@lru_cache(maxsize=4)
def _load_cached_pipeline(config_json: str) -> Language:
    """Load the pipeline for `config_json`, which is JSON text so that it is hashable."""
    config = json.loads(config_json)
    model = config.get("model", "")
    if is_spacy_pipeline(model):
        overrides = {key: value for key, value in config.items() if key != "model"}
        nlp = spacy.load(model, config={"components": {"srl": overrides}} if overrides else {})
        install_word_tokenizer(nlp)
        for name in _find_coreference_names(nlp):
            # `label_records` runs it as a separate step, if the options request coreference.
            nlp.disable_pipe(name)
    else:
        nlp = create_blank_pipeline()
        nlp.add_pipe("srl", config=config)
    components = find_srl_components(nlp)
    if not components:
        raise ModelError(f"The pipeline {model} has no `srl` component.")
    for component in components:
        # Load eagerly, so that an invalid model fails the job instead of each record.
        _ = component.labeler
    return nlp


def load_pipeline(config: Mapping[str, Any]) -> Language:
    """Return a pipeline with the `srl` options `config`. It is loaded once per process.

    `config["model"]` may also be a saved or installed spaCy pipeline.
    """
    with _load_lock:
        return _load_cached_pipeline(json.dumps(config, sort_keys=True))


@lru_cache(maxsize=4)
def _create_coreference_component(thread_count: int | None) -> Any:
    """Return a `srl_coref` component with the bundled model."""
    return spacy.blank("en").add_pipe(_COREFERENCE_FACTORY, config={"threads": thread_count})


def load_coreference_component(config: Mapping[str, Any]) -> Any:
    """Return the `srl_coref` component of the pipeline in `config`, or else the default one."""
    with _load_lock:
        if is_spacy_pipeline(config.get("model", "")):
            nlp = load_pipeline(config)
            for name in _find_coreference_names(nlp):
                return nlp.get_pipe(name)
        return _create_coreference_component(config.get("threads"))


def compute_fingerprint(options: PipelineOptions) -> str:
    """Return a string that identifies the spacy-srl version, the weights and the settings."""
    nlp = load_pipeline(options.config)
    values: list[object] = [spacy_srl.__version__, nlp.meta["name"], nlp.meta["version"]]
    values += [
        options.relabel,
        options.coref and load_coreference_component(options.config).checksum,
    ]
    for component in find_srl_components(nlp):
        settings = {key: value for key, value in component.settings.items() if key != "threads"}
        checksums = sorted(archive.checksum for archive in component.loader.files.values())
        values += [settings, checksums, component.loader.preset]
    return json.dumps(values, sort_keys=True)
