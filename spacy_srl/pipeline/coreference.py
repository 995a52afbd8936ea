"""The `srl_coref` component, which writes coreference clusters to `Doc.spans`."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc

from spacy_srl.core.errors import SrlError
from spacy_srl.coreference.clustering import build_clusters
from spacy_srl.coreference.features import WordFeatures, compute_word_features
from spacy_srl.coreference.model import CoreferenceModel, Mentions, open_coreference_model
from spacy_srl.coreference.windows import Window
from spacy_srl.engine.defaults import COREFERENCE_DEFAULTS
from spacy_srl.engine.loading import Loader
from spacy_srl.engine.options import is_path, validate_thread_count
from spacy_srl.engine.threads import ThreadPool
from spacy_srl.ml.model_archive import BUNDLED_MODELS_DIRECTORY, ModelArchive
from spacy_srl.pipeline import serialization
from spacy_srl.pipeline.base_component import BaseComponent
from spacy_srl.pipeline.serialization import ComponentState
from spacy_srl.pipeline.srsly_patch import cache_msgpack_hooks
from spacy_srl.storage.clusters import write_clusters
from spacy_srl.storage.document_words import DocumentWords, read_document_words

_BUNDLED_MODEL = COREFERENCE_DEFAULTS["model"]


class CoreferenceComponent(BaseComponent):
    """A spaCy component that resolves coreference. Create it with `nlp.add_pipe("srl_coref")`.

    It replaces a Doc's `coref_clusters_N` span groups, and needs no other component.

    Args:
        nlp: The pipeline, whose language must be English.
        name: The component's name in the pipeline.
        model: "coreference" for the bundled model, or the path of a model directory.
        threads: The number of threads, or None for the default that `srl` has.

    Raises:
        SrlError: The language is not English, or an option is invalid.
    """

    def __init__(self, nlp: Language, name: str, model: str, threads: int | None) -> None:
        super().__init__(nlp, name)
        if model != _BUNDLED_MODEL and not is_path(model):
            raise SrlError(
                f"Invalid value {model!r} for `model`. Choose from: {_BUNDLED_MODEL}, or the path "
                f"of a model directory, such as './{model}'."
            )
        validate_thread_count(threads)
        self.settings: dict[str, Any] = {"model": model, "threads": threads}
        self._archives: dict[str, ModelArchive] = {}
        self._model: CoreferenceModel | None = None

    def _load_model(self) -> CoreferenceModel:
        if self._model is None:
            name = self.settings["model"]
            directory = BUNDLED_MODELS_DIRECTORY / name if name == _BUNDLED_MODEL else Path(name)
            archive = self._archives.get(name) or ModelArchive.from_directory(
                directory.expanduser()
            )
            self._model = open_coreference_model(archive)
        return self._model

    @property
    def checksum(self) -> str:
        """The checksum that identifies the component's model."""
        return self._load_model().archive.checksum

    def _create_pool(self) -> ThreadPool:
        return ThreadPool(self.settings["threads"])

    def _submit_batch(self, docs: Sequence[Doc], pool: ThreadPool) -> Iterator[Doc]:
        model = self._load_model()
        pending: deque[tuple[Doc, DocumentWords, int]] = deque()
        tasks: list[tuple[Window, WordFeatures]] = []
        for doc in docs:
            document = read_document_words(doc)
            if windows := model.split_windows(document.sentences):
                features = compute_word_features(document.sentences)
                tasks += [(window, features) for window in windows]
            pending.append((doc, document, len(windows)))
        return _collect_results(pending, pool.map(lambda task: model.detect_mentions(*task), tasks))

    def _get_state(self) -> ComponentState:
        """Return the data to save, loading the model if it is not loaded yet."""
        archives = {self.settings["model"]: self._load_model().archive}
        return ComponentState(self.settings, Loader(archives))

    def _restore_state(self, state: ComponentState) -> Self:
        """Use the model of `state`, unless the pipeline's config names another."""
        self._archives, self._model = state.loader.files, None
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the component's settings and model, for `from_bytes`.

        Args:
            exclude: Ignored. spaCy passes it to every component.
        """
        return serialization.dump_bytes(self._get_state(), {})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load the component's model from bytes, and return the component.

        Args:
            data: The result of `to_bytes`.
            exclude: Ignored. spaCy passes it to every component.

        Raises:
            ModelError: `data` is corrupt, or has a later format version.
        """
        return self._restore_state(serialization.load_bytes(data, self.name, {}))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the component's settings and model.

        Args:
            path: The output directory, which is created if it does not exist.
            exclude: Ignored. spaCy passes it to every component.
        """
        serialization.write_directory(self._get_state(), Path(path), {})

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the component's model from a directory, and return the component.

        Args:
            path: A directory that `to_disk` wrote.
            exclude: Ignored. spaCy passes it to every component.

        Raises:
            ModelError: A file is missing or corrupt, or has a later format version.
        """
        return self._restore_state(serialization.read_directory(Path(path), self.name))

    def __getstate__(self) -> dict[str, Any]:
        # The keys are part of the stored format.
        state = serialization.dump_pickle_state(self._get_state())
        return state | {"name": self.name, "error_handler": self._error_handler}

    def __setstate__(self, data: dict[str, Any]) -> None:
        state = serialization.load_pickle_state(data)
        cache_msgpack_hooks()
        self.name, self.settings = data["name"], state.settings
        self._error_handler = data["error_handler"]
        self._restore_state(state)


def _collect_results(
    pending: deque[tuple[Doc, DocumentWords, int]], window_mentions: Iterator[Mentions]
) -> Iterator[Doc]:
    """Cluster and yield each of `pending`, which also has its count of `window_mentions`."""
    while pending:
        doc, (sentences, offsets), window_count = pending.popleft()
        clusters = []
        if window_count:
            mentions = Mentions.concatenate(islice(window_mentions, window_count))
            clusters = build_clusters(sentences, mentions)
        write_clusters(
            doc,
            [
                [(offsets[start][0], offsets[end - 1][1]) for start, end in cluster]
                for cluster in clusters
            ],
        )
        yield doc
