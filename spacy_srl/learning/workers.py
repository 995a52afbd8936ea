"""The worker processes that prepare training data."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor


def create_executor(worker_count: int, initializer: Callable[[], None] | None = None) -> Executor:
    """Return `worker_count` processes that each run `initializer`, or a thread if that is 1."""
    if worker_count == 1:
        return ThreadPoolExecutor(1)
    # A forked process cannot use CUDA.
    return ProcessPoolExecutor(worker_count, multiprocessing.get_context("spawn"), initializer)
