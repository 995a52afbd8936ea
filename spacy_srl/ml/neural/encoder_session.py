"""An encoder session that uses a second core when the caller has no other work for it.

Two threads shorten one run only if both have a core to themselves. On a busy machine they wait for
each other and are several times slower than one, so the session times both and uses the faster.
The outputs are bit-identical either way.
"""

import math
import os
import sys
import threading
from itertools import count
from statistics import median
from time import perf_counter
from typing import Any
from weakref import WeakKeyDictionary

from numpy.typing import NDArray

from spacy_srl.core.spare_thread import has_spare_thread
from spacy_srl.ml.neural.onnx_session import OnnxSession

_SAMPLE_COUNT = 5
_PROBE_PERIOD = 256
_PROBE_CALLS = range(16, 16 + _SAMPLE_COUNT)
"""The calls of each period that time the slower alternative. They are consecutive, so that its
weights are in the CPU cache, and not the first, so that a short program loads no second session."""
_OVERHEAD_SUBWORDS = 8
"""The fixed cost of a run, as a number of subwords."""

_parallel_sessions: WeakKeyDictionary[EncoderSession, OnnxSession] = WeakKeyDictionary()
_parallel_lock = threading.RLock()
"""Held during a two-thread run, of which a process has one at a time, and during a fork."""


def _close_parallel_sessions() -> None:
    """Acquire `_parallel_lock` and join ONNX Runtime's threads, which would not survive a fork."""
    _parallel_lock.acquire()
    _parallel_sessions.clear()


if sys.platform != "win32":
    os.register_at_fork(
        before=_close_parallel_sessions,
        after_in_parent=_parallel_lock.release,
        after_in_child=_parallel_lock.release,
    )


class ThreadCountSelector:
    """Select one thread or two for each call, by the median of their recent costs."""

    def __init__(self) -> None:
        self._call_indices = count()
        self._costs = dict.fromkeys((1, 2), (math.inf,) * _SAMPLE_COUNT)

    def select_thread_count(self) -> int:
        """Return the cheaper thread count, or the other one if this call is a probe."""
        is_probe = next(self._call_indices) % _PROBE_PERIOD in _PROBE_CALLS
        is_parallel_cheaper = median(self._costs[2]) < median(self._costs[1])
        return 2 if is_parallel_cheaper != is_probe else 1

    def record_cost(self, thread_count: int, cost: float) -> None:
        """Record that a call with `thread_count` threads took `cost` seconds per subword."""
        self._costs[thread_count] = (*self._costs[thread_count][1:], cost)


class EncoderSession(OnnxSession):
    """A session for a graph with the input `ids`, which may use `has_spare_thread`."""

    def __init__(self, serialized_graph: bytes) -> None:
        super().__init__(serialized_graph)
        self._serialized_graph = serialized_graph
        self._selector = ThreadCountSelector()

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        if not has_spare_thread.get():
            return super().__call__(**inputs)
        if self._selector.select_thread_count() == 2 and _parallel_lock.acquire(blocking=False):
            try:
                if self not in _parallel_sessions:
                    _parallel_sessions[self] = OnnxSession(self._serialized_graph, thread_count=2)
                return self._run_timed(_parallel_sessions[self], inputs)
            finally:
                _parallel_lock.release()
        return self._run_timed(self, inputs)

    def _run_timed(
        self, session: OnnxSession, inputs: dict[str, NDArray[Any]]
    ) -> list[NDArray[Any]]:
        """Run `session` on `inputs`, and record the wall-clock time per subword."""
        start_time = perf_counter()
        outputs = OnnxSession.__call__(session, **inputs)
        cost = (perf_counter() - start_time) / (inputs["ids"].size + _OVERHEAD_SUBWORDS)
        self._selector.record_cost(session.thread_count, cost)
        return outputs
