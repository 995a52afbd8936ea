"""The signal from the thread pool to a model that a task may use a second thread."""

from contextvars import ContextVar

has_spare_thread = ContextVar("has_spare_thread", default=False)
"""Whether the `threads` option allows a second thread, and the pool has no other task for it."""
