"""Execution of tasks whose results may arrive in any order, on a Dask cluster or locally."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from spacy_srl.core.errors import SrlError, describe_extra
from spacy_srl.jobs.process_executor import RESUME_HINT, MapFunction, open_process_pool


@contextmanager
def _connect_to_cluster(scheduler: str) -> Iterator[MapFunction]:
    """Yield a `map` that runs on the cluster at `scheduler`, with results in completion order."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise SrlError(f"--scheduler needs {describe_extra('dask')}") from None

    def map_tasks(function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
        futures = client.map(function, list(tasks), pure=False)
        return (future.result() for future in as_completed(futures, loop=client.loop))

    with Client(scheduler, set_as_default=False) as client:
        try:
            yield map_tasks
        except (KilledWorker, CancelledError) as error:
            raise SrlError(f"The cluster aborted a task ({error}). {RESUME_HINT}") from None


def open_executor(scheduler: str | None, process_count: int) -> AbstractContextManager[MapFunction]:
    """Provide a `map` that runs on the cluster at `scheduler`, or in `process_count` processes."""
    if scheduler:
        return _connect_to_cluster(scheduler)
    if process_count > 1:
        # Shards differ in size and their results are small, so all tasks are submitted at once.
        return open_process_pool(process_count, max_pending_tasks=sys.maxsize)
    return nullcontext(map)
