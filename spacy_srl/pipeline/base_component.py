"""What our components share: streaming Docs through a thread pool, and the error handler."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import raise_error

from spacy_srl.core.batching import batch_by_size
from spacy_srl.core.error_isolation import map_with_error_isolation
from spacy_srl.core.errors import SrlError
from spacy_srl.engine.threads import ThreadPool
from spacy_srl.pipeline.srsly_patch import cache_msgpack_hooks

type ErrorHandler = Callable[[str, Any, list[Doc], Exception], object]

_MAX_BATCH_TOKENS = 8_000
_PREFETCH_TOKENS = 2_000
"""While a batch of at least this size is labeled, the next one is read. The Docs of a smaller batch
are yielded without waiting for more input. This is also the size of the first batch, so that the
threads start early."""


def _grow_batch_limit(token_limit: int) -> int:
    """Return the size limit of the batch that follows a batch with `token_limit`."""
    return min(2 * token_limit, _MAX_BATCH_TOKENS)


class BaseComponent(ABC):
    """A spaCy component named `name` in `nlp`. Raises `SrlError` unless `nlp` is English."""

    def __init__(self, nlp: Language, name: str) -> None:
        if nlp.lang != "en":
            raise SrlError(
                f"`{name}` labels English, and this pipeline's language is {nlp.lang!r}."
            )
        cache_msgpack_hooks()
        self.name = name
        self._error_handler: ErrorHandler = raise_error

    @abstractmethod
    def _load_model(self) -> object:
        """Load the model, unless it is already loaded."""

    @abstractmethod
    def _create_pool(self) -> ThreadPool:
        """Return a pool with the configured number of threads."""

    @abstractmethod
    def _submit_batch(self, docs: Sequence[Doc], pool: ThreadPool) -> Iterator[Doc]:
        """Submit `docs` to `pool`. The returned iterator waits for it, then yields the Docs."""

    def __call__(self, doc: Doc) -> Doc:
        """Annotate one Doc.

        Args:
            doc: The Doc to annotate in place.

        Returns:
            The same Doc.

        Raises:
            ModelError: The model cannot be loaded.
            SrlError: `doc` lacks the results of an earlier stage, or has invalid annotations.
        """
        with self._create_pool() as pool:
            return next(self._submit_batch([doc], pool))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """Annotate a stream of Docs.

        Args:
            docs: The Docs to annotate in place.
            batch_size: The maximum number of Docs in a batch. It does not affect the results.

        Yields:
            The Docs, in order. A Doc that causes an error goes to the error handler instead.

        Raises:
            ModelError: The model cannot be loaded.
        """
        # Load the model first, so that its errors are not attributed to a Doc.
        self._load_model()
        label_stream = partial(self._label_stream, batch_size=batch_size)
        for doc, result in map_with_error_isolation(label_stream, docs):
            if isinstance(result, Exception):
                self._error_handler(self.name, self, [doc], result)
            else:
                yield doc

    def _label_stream(self, docs: Iterable[Doc], batch_size: int) -> Iterator[Doc]:
        """Label `docs` in batches of at most `batch_size`, reading one batch ahead."""
        batches = batch_by_size(
            docs, len, _PREFETCH_TOKENS, grow_limit=_grow_batch_limit, max_items=batch_size
        )
        with self._create_pool() as pool:
            pending_docs: Iterable[Doc] = ()
            for batch in batches:
                submitted_docs = self._submit_batch(batch, pool)
                yield from pending_docs
                pending_docs = submitted_docs
                if sum(map(len, batch)) < _PREFETCH_TOKENS:
                    yield from pending_docs
            yield from pending_docs

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        """Set the function that `pipe` calls when a Doc causes an error.

        Args:
            error_handler: Receives the component's name, the component, a list that contains the
                Doc, and the exception.
        """
        self._error_handler = error_handler

    def get_error_handler(self) -> ErrorHandler:
        """Return the function that `pipe` calls when a Doc causes an error."""
        return self._error_handler
