"""A thread pool that processes sentences in groups of similar length."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Self

from spacy_srl.core.batching import iter_batch_slices
from spacy_srl.core.spare_thread import has_spare_thread

_MAX_GROUP_SIZE = 1200
"""Subwords per group: enough to saturate the kernels, and few enough to fit the CPU cache."""
_MIN_GROUP_SIZE = 48
_SPECIAL_TOKEN_COUNT = 2
"""The encoder adds a start token and an end token to each sentence."""
_MAX_DEFAULT_THREADS = 8
"""Additional threads only contend for the GIL. Use processes to scale further."""
_MAX_WORKER_THREADS = 2
"""A worker's siblings use the other cores, but spaCy's `n_process` gives them batches of unequal
duration and collects those in order. The second thread uses the core of a sibling that waits."""


def get_default_thread_count() -> int:
    """Return the thread count to use when the `threads` option is not set.

    This is `OMP_NUM_THREADS`, through which Dask, Spark and Ray allocate cores to a worker, or else
    the CPU count. It is limited to `_MAX_DEFAULT_THREADS`, or to `_MAX_WORKER_THREADS` in a worker
    process.
    """
    limit = _MAX_WORKER_THREADS if multiprocessing.parent_process() else _MAX_DEFAULT_THREADS
    omp_threads = os.environ.get("OMP_NUM_THREADS", "")
    if omp_threads.isdecimal() and int(omp_threads):
        return min(int(omp_threads), limit)
    return min(os.process_cpu_count() or 1, limit)


def _process_with_spare_thread[Item, Result](
    process: Callable[[Item], Result], group: Item
) -> Result:
    """Apply `process` to `group`, and allow the encoder a second thread meanwhile."""
    with has_spare_thread.set(True):
        return process(group)


class ThreadPool:
    """A context manager that starts `thread_count` threads lazily. None selects the default count.

    Each thread runs whole groups through all the stages, so one thread executes Python while the
    others are inside ONNX Runtime. No thread outlives the `with` block, which keeps forking safe.
    """

    def __init__(self, thread_count: int | None) -> None:
        self._thread_count = thread_count or get_default_thread_count()
        self._executor: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)

    def group_by_size[Item](
        self, sentences: Sequence[Item], sizes: Sequence[int]
    ) -> list[list[Item]]:
        """Sort `sentences` by decreasing `sizes`, and split them into groups for the threads."""
        size_limit = min(_MAX_GROUP_SIZE, max(_MIN_GROUP_SIZE, sum(sizes) // self._thread_count))
        order = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)
        slices = iter_batch_slices([sizes[i] + _SPECIAL_TOKEN_COUNT for i in order], size_limit)
        return [[sentences[i] for i in order[group_slice]] for group_slice in slices]

    def map[Item, Result](
        self, process: Callable[[Item], Result], groups: Sequence[Item]
    ) -> Iterator[Result]:
        """Apply `process` to each of `groups`, and return the results in order.

        With several threads and groups, the work starts immediately. Otherwise it runs lazily in
        the calling thread, and the encoder may use a second thread for a single group.
        """
        if self._thread_count == 1:
            return map(process, groups)
        if len(groups) < 2:
            return map(partial(_process_with_spare_thread, process), groups)
        self._executor = self._executor or ThreadPoolExecutor(self._thread_count)
        return self._executor.map(process, groups)
