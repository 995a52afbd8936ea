"""The local `label` job, which streams records to a file or to standard output in input order."""

import atexit
import gc
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc
from tqdm import tqdm

from spacy_srl.core.batching import batch_by_size
from spacy_srl.core.errors import SrlError
from spacy_srl.core.logging import log_message
from spacy_srl.jobs.checkpoint import ResumableFile, lock_output
from spacy_srl.jobs.labeling import label_records
from spacy_srl.jobs.output import OutputFormatter, encode_for_terminal
from spacy_srl.jobs.pipeline import PipelineOptions
from spacy_srl.jobs.process_executor import open_process_pool
from spacy_srl.readers.records import Record

_BATCH_CHARACTERS = 60_000


class _FormattedRecord(NamedTuple):
    """The output `text` of one record, or else its `error` message."""

    text: str
    error: str


def _iter_results[T](
    records: Iterable[Record], options: PipelineOptions, convert: Callable[[Record, Doc], T]
) -> Iterator[tuple[T | None, str]]:
    """Yield the results of `map_labeled_records`, computed in the current process."""
    for record, doc in label_records(records, options):
        yield (None, record.error_message) if doc is None else (convert(record, doc), "")


def _process_batch[T](
    records: list[Record], options: PipelineOptions, convert: Callable[[Record, Doc], T]
) -> list[tuple[T | None, str]]:
    """Return the results for `records` as a list, which a worker process can pickle."""
    return list(_iter_results(records, options, convert))


def _get_record_size(record: Record) -> int:
    """Return the size of `record` in a batch. It is at least 1, so that batches are bounded."""
    return 1 + (0 if record.error else len(record.text))


def map_labeled_records[T](
    records: Iterable[Record],
    options: PipelineOptions,
    convert: Callable[[Record, Doc], T],
    process_count: int,
) -> Iterator[tuple[T | None, str]]:
    """Label `records`, and yield `(convert(record, doc), "")` or `(None, error)` in input order."""
    if process_count == 1:
        yield from _iter_results(records, options, convert)
        return
    # spaCy's `minibatch_by_words` is not usable here, because it reorders oversized records.
    batches = batch_by_size(records, _get_record_size, _BATCH_CHARACTERS)
    with open_process_pool(process_count, max_pending_tasks=2 * process_count) as map_tasks:
        for results in map_tasks(
            partial(_process_batch, options=options, convert=convert), batches
        ):
            yield from results


def _write_to_stdout(
    results: Iterable[_FormattedRecord], formatter: OutputFormatter
) -> tuple[int, int]:
    """Write `results`, and return the numbers of written records and of bad records."""
    # The text format has already replaced control characters, and contains ANSI color sequences.
    encode = str.encode if formatter.output_format == "text" else encode_for_terminal
    written_count = error_count = 0
    sys.stdout.buffer.write(encode(formatter.header))
    for text, error in results:
        if error:
            error_count += 1
        else:
            separator = formatter.separator if written_count else ""
            sys.stdout.buffer.write(encode(separator + text))
            written_count += 1
    sys.stdout.buffer.write(encode(formatter.footer))
    sys.stdout.buffer.flush()
    return written_count, error_count


def _write_to_file(
    iter_results: Callable[[int], Iterable[_FormattedRecord]],
    formatter: OutputFormatter,
    path: Path,
    job_id: str | None,
    overwrite: bool,
) -> tuple[int, int]:
    """Write or resume `path`, and return the numbers of written records and of bad records.

    The argument of `iter_results` is the number of input records to skip.
    """
    if path.exists() and not path.is_file():
        raise SrlError(f"--output {path} is not a regular file. Pass a file, or omit --output.")
    # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
    header = ("\ufeff" if formatter.is_tabular else "") + formatter.header
    with lock_output(path):
        file = ResumableFile(path, job_id, header, overwrite=overwrite)
        if file.record_count:
            log_message(
                f"Resuming after {file.record_count} records, of which {file.error_count} had "
                "failed."
            )
        for text, error in iter_results(file.record_count):
            needs_separator = not error and file.record_count > file.error_count
            separator = formatter.separator if needs_separator else ""
            file.write_record(separator + text, failed=bool(error))
        file.finish(formatter.footer)
        return file.record_count - file.error_count, file.error_count


@contextmanager
def _freeze_existing_objects() -> Iterator[None]:
    """Exclude existing objects from garbage collection inside the block and at interpreter exit.

    A full collection would traverse all of spaCy's objects while it holds the GIL. They are
    unfrozen after the block, because `gc.get_referrers` does not see frozen objects.
    """
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        atexit.register(gc.freeze)


def run_stream_job(
    records: Iterable[Record],
    options: PipelineOptions,
    formatter: OutputFormatter,
    *,
    process_count: int = 1,
    output_path: Path | None = None,
    job_id: str | None = None,
    overwrite: bool = False,
) -> int:
    """Label `records` as `options` specifies, and return the number of bad records.

    The output goes to `output_path`, or to standard output if that is None.
    """

    def iter_formatted_records(skip_count: int) -> Iterator[_FormattedRecord]:
        remaining_records = islice(records, skip_count, None)
        results = map_labeled_records(
            remaining_records, options, formatter.format_record, process_count
        )
        writes_to_terminal = output_path is None and sys.stdout.isatty()
        for text, error in tqdm(
            results, initial=skip_count, unit=" records", disable=writes_to_terminal or None
        ):
            if error:
                log_message(error)
            yield _FormattedRecord(text or "", error)

    with _freeze_existing_objects():
        if output_path is None:
            written_count, error_count = _write_to_stdout(iter_formatted_records(0), formatter)
        else:
            written_count, error_count = _write_to_file(
                iter_formatted_records, formatter, output_path, job_id, overwrite
            )
    if error_count and not written_count:
        raise SrlError("No record could be labeled.")
    return error_count
