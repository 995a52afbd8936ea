"""Locking of a job's output, and checkpoints from which an interrupted job resumes."""

import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from filelock import FileLock, Timeout

from spacy_srl.core.errors import SrlError
from spacy_srl.core.files import write_atomically
from spacy_srl.core.logging import log_message
from spacy_srl.readers.output_detection import get_progress_path

_STATE_VERSION = 2
"""Version 1 has no checksums, so its jobs cannot be verified and are not resumed."""
_CHECKPOINT_INTERVAL_SECONDS = 1.0
_CHUNK_BYTES = 1 << 20


@contextmanager
def lock_output(output_path: Path) -> Iterator[None]:
    """Hold an exclusive lock on `output_path`. Raise `SrlError` if another job holds it.

    The operating system releases the lock of a job that is killed.
    """
    target = output_path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    lock_path = target / ".lock" if target.is_dir() else target.with_name(f".{target.name}.lock")
    lock = FileLock(lock_path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise SrlError(f"Another job is writing {output_path}. Stop it, or wait for it.") from None
    try:
        yield
    finally:
        # Windows cannot delete an open file. There, `release` deletes it.
        with suppress(OSError):
            lock_path.unlink()
        lock.release()


def compute_job_id(settings: object, input_paths: Sequence[Path]) -> str:
    """Hash the `repr` of `settings` with the size and modification time of all `input_paths`."""
    file_stats = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in input_paths]
    return hashlib.sha256(repr((settings, file_stats)).encode()).hexdigest()


def save_job_state(state_path: Path, job_id: str | None, **state: object) -> None:
    """Write `job_id` and `state` atomically to `state_path`. The keywords are the stored keys."""
    with write_atomically(state_path) as temporary_path:
        srsly.write_json(temporary_path, {"version": _STATE_VERSION, "job": job_id, **state})


def read_job_state(state_path: Path) -> dict[str, Any]:
    """Return the state at `state_path`, or an empty dict if there is no valid one."""
    try:
        state = srsly.read_json(state_path)
    except ValueError:
        return {}
    return state if isinstance(state, dict) else {}


def load_job_state(
    state_path: Path, job_id: str | None, output_path: Path, *, overwrite: bool
) -> dict[str, Any]:
    """Return the state that a previous run of `job_id` saved at `state_path`.

    If there is none, return an empty dict if `overwrite` permits replacing `output_path`, and
    raise `SrlError` otherwise.
    """
    state = read_job_state(state_path)
    if job_id and (state.get("version"), state.get("job")) == (_STATE_VERSION, job_id):
        return state
    if overwrite:
        return {}
    if not state:
        raise SrlError(
            f"{output_path} exists. Pass --overwrite to replace it, or choose another --output."
        )
    raise SrlError(
        f"{output_path} was written by a job with other input or options, another model or another "
        "version of spacy-srl. Run that job again to finish it, or pass --overwrite."
    )


class _Checkpoint(NamedTuple):
    """A prefix of an output file that ends after a record. The field order is stored."""

    record_count: int = 0
    error_count: int = 0
    byte_count: int = 0
    has_footer: bool = False
    checksum: str = hashlib.sha256().hexdigest()


class ResumableFile:
    """An output file with a progress file, from which a job verifies the output and resumes.

    Records are buffered, and each write is recorded in the progress file before it starts. Every
    byte of the output is therefore either covered by a checksum, or part of an interrupted write.
    The progress file is deleted when the job finishes. If `job_id` is None, the job cannot resume.

    An existing output is replaced only once there is a valid record to write.
    """

    def __init__(self, path: Path, job_id: str | None, header: str, *, overwrite: bool) -> None:
        self._path, self._progress_path = path, get_progress_path(path)
        self._job_id = job_id
        self._checkpoint, self._hash = _Checkpoint(), hashlib.sha256()
        self._is_replacing = False
        if path.exists() and path.stat().st_size:
            state = load_job_state(self._progress_path, job_id, path, overwrite=overwrite)
            self._is_replacing = not state or not self._restore_checkpoint(state)
            if state and self._is_replacing:
                problem = f"{path} was modified after its job stopped, so the job cannot resume."
                if not overwrite:
                    raise SrlError(f"{problem} Choose another --output, or pass --overwrite.")
                log_message(f"{problem} It starts again.")
        self.record_count, self.error_count, byte_count, self._has_footer, _ = self._checkpoint
        self._buffer = [] if byte_count else [header]
        self._last_checkpoint_time = time.monotonic()
        if not self._is_replacing:
            self._flush_buffer()

    def _restore_checkpoint(self, state: dict[str, Any]) -> bool:
        """Continue from the last checkpoint in `state` that the file reaches, if it matches."""
        try:
            previous, latest = (_Checkpoint(*values) for values in state["checkpoints"])
        except KeyError, TypeError, ValueError:
            return False
        file_size = self._path.stat().st_size
        if file_size > latest.byte_count:
            return False
        checkpoint = latest if file_size == latest.byte_count else previous
        file_hash = hashlib.sha256()
        with self._path.open("rb") as file:
            while chunk := file.read(min(_CHUNK_BYTES, checkpoint.byte_count - file.tell())):
                file_hash.update(chunk)
        if file_hash.hexdigest() != checkpoint.checksum:
            return False
        self._checkpoint, self._hash = checkpoint, file_hash
        return True

    def _save_checkpoints(self, completed: _Checkpoint) -> None:
        """Record that the file ends between the `completed` checkpoint and the latest one."""
        save_job_state(self._progress_path, self._job_id, checkpoints=[completed, self._checkpoint])

    def _flush_buffer(self) -> None:
        """Save a checkpoint for the end of the buffered text, and then write that text."""
        data = "".join(self._buffer).encode()
        self._buffer.clear()
        self._hash.update(data)
        previous = self._checkpoint
        self._checkpoint = _Checkpoint(
            self.record_count,
            self.error_count,
            previous.byte_count + len(data),
            self._has_footer,
            self._hash.hexdigest(),
        )
        with self._path.open("ab") as file:
            # This removes the output that is being replaced, or the bytes of an interrupted write.
            file.truncate(previous.byte_count)
            self._save_checkpoints(completed=previous)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        self._save_checkpoints(completed=self._checkpoint)
        self._last_checkpoint_time = time.monotonic()

    def write_record(self, text: str, *, failed: bool) -> None:
        """Count a record, and buffer its `text`. Write the buffer if a checkpoint is due."""
        self._buffer.append(text)
        self.record_count += 1
        self.error_count += failed
        self._is_replacing &= failed
        is_due = time.monotonic() - self._last_checkpoint_time > _CHECKPOINT_INTERVAL_SECONDS
        if is_due and not self._is_replacing:
            self._flush_buffer()

    def finish(self, footer: str) -> None:
        """Write the remaining records and `footer`, and delete the progress file."""
        if self._is_replacing:
            raise SrlError(f"No record could be labeled, so {self._path} was not replaced.")
        # A job that is killed after it has written the footer must not write a second one.
        if not self._has_footer:
            self._buffer.append(footer)
        self._has_footer = True
        self._flush_buffer()
        self._progress_path.unlink()
