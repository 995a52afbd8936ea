"""Execution of tasks in local worker processes."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

from spacy_srl.core.errors import SrlError

type MapFunction = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

RESUME_HINT = "The output is incomplete. With --output, the same command resumes the job."


def _initialize_worker() -> None:
    """Ignore SIGINT, which the parent process handles, and exit if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The workers are evenly loaded, so a second thread in each would only compete for the cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    gc.freeze()

    def watch_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch_parent, daemon=True).start()


@contextmanager
def open_process_pool(process_count: int, max_pending_tasks: int) -> Iterator[MapFunction]:
    """Yield an order-preserving `map` that runs in `process_count` processes.

    It submits at most `max_pending_tasks` tasks beyond the one whose result is next.
    """
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(process_count, context, _initialize_worker)

    def map_tasks(function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
        futures: deque[Future[Any]] = deque()
        for task in tasks:
            futures.append(pool.submit(function, task))
            if len(futures) > max_pending_tasks:
                yield futures.popleft().result()
        yield from (future.result() for future in futures)

    try:
        yield map_tasks
    except BrokenProcessPool:
        raise SrlError(f"A worker was killed, possibly for lack of memory. {RESUME_HINT}") from None
    finally:
        pool.shutdown(cancel_futures=True)
