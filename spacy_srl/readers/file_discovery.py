"""Discovery of the input files of a job, without duplicates or the output of previous jobs."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_srl.core.errors import SrlError
from spacy_srl.core.files import deduplicate_paths, list_files, strip_compression_suffix
from spacy_srl.core.logging import log_message
from spacy_srl.readers.dispatch import (
    INPUT_FORMAT_BY_SUFFIX,
    STDIN,
    Reader,
    Source,
    get_format_suffix,
)
from spacy_srl.readers.output_detection import (
    JOB_FILE_NAME,
    MANIFEST_FILE_NAME,
    PROGRESS_SUFFIX,
    is_generated_output,
)
from spacy_srl.readers.records import Record

_MAX_REPORTED_ITEMS = 5


def _is_standard_output(path: Path) -> bool:
    """Return whether standard output is redirected to `path`."""
    with suppress(OSError, ValueError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False


def log_paths(prefix: str, paths: Sequence[Path], reason: str) -> None:
    """Log the first of `paths`, if there are any, between `prefix` and `reason`."""
    if paths:
        names = ", ".join(map(str, paths[:_MAX_REPORTED_ITEMS]))
        if len(paths) > _MAX_REPORTED_ITEMS:
            names += f" and {len(paths) - _MAX_REPORTED_ITEMS} more"
        log_message(f"{prefix} {names}: {reason}.")


def _exclude_files(files: list[Path], excluded_files: Sequence[Path], reason: str) -> list[Path]:
    """Return `files` without `excluded_files`, and log the latter with `reason`."""
    log_paths("Skipped", excluded_files, reason)
    excluded = set(excluded_files)
    return [file for file in files if file not in excluded]


def _find_input_files(directory: Path, reader: Reader, output_path: Path | None) -> list[Path]:
    """Return the files under `directory` that `reader` supports, except for generated ones.

    Files that spacy-srl generated are returned only if `directory` has no other input.
    """
    suffixes = [
        suffix
        for suffix, input_format in INPUT_FORMAT_BY_SUFFIX.items()
        if reader.input_format in (None, input_format)
    ]

    def is_job_artifact(file: Path) -> bool:
        if output_path and file.resolve().is_relative_to(output_path.resolve()):
            return (
                get_format_suffix(file) not in suffixes
                or not file.stat().st_size
                or is_generated_output(file)
            )
        return (
            file.name in (JOB_FILE_NAME, MANIFEST_FILE_NAME)
            or file.suffix == PROGRESS_SUFFIX
            or _is_standard_output(file)
        )

    files, hidden_paths = list_files(directory)
    hidden_inputs = [
        path for path in hidden_paths if path.is_dir() or get_format_suffix(path) in suffixes
    ]
    log_paths("Skipped", hidden_inputs, "hidden, and read only if it is passed as an argument")
    files = [file for file in files if not is_job_artifact(file)]
    unsupported_files = [file for file in files if get_format_suffix(file) not in suffixes]
    files = _exclude_files(files, unsupported_files, "not a format that is read from a directory")
    if not files:
        raise SrlError(
            f"Directory {directory} has no files whose names end in {', '.join(suffixes)}."
        )
    file_set = set(files)
    compressed_copies = [
        file
        for file in files
        if (uncompressed_file := strip_compression_suffix(file)) != file
        and uncompressed_file in file_set
    ]
    files = _exclude_files(files, compressed_copies, "an uncompressed copy exists")
    generated_files = list(filter(is_generated_output, files))
    if len(generated_files) < len(files):
        reason = "output of spacy-srl, which is read only if it is passed as an argument"
        return _exclude_files(files, generated_files, reason)
    return files


def find_sources(paths: Sequence[Path], reader: Reader, output_path: Path | None) -> list[Source]:
    """Expand `paths` to distinct sources. Raise `SrlError` if one is under `output_path`."""
    files: list[Path] = []
    for path in paths:
        if path != STDIN and not path.exists():
            raise SrlError(f"{path} does not exist.")
        files += _find_input_files(path, reader, output_path) if path.is_dir() else [path]
    if output_path and any(file.resolve().is_relative_to(output_path.resolve()) for file in files):
        raise SrlError(f"The output {output_path} is also an input. Choose another --output.")
    return [
        Source(file, "<stdin>" if file == STDIN else str(file)) for file in deduplicate_paths(files)
    ]


def is_pipe(source: Source) -> bool:
    """Return whether `source` is not a regular file, and so can be read only once."""
    return source.path == STDIN or not source.path.is_file()


@contextmanager
def spool_pipes(
    sources: Sequence[Source], reader: Reader, *, is_multipass: bool = False
) -> Iterator[list[Source]]:
    """Yield `sources`, with a temporary copy in place of each pipe that cannot be streamed.

    No pipe is streamed if `is_multipass` is true, which means that the caller reads it repeatedly.
    """
    with TemporaryDirectory() as directory:
        spooled_sources = list(sources)
        for index, source in enumerate(sources):
            is_streamable = reader.detect_format(source.path) in ("text", "jsonl")
            if is_pipe(source) and (is_multipass or not is_streamable):
                path = Path(directory, f"{index}{get_format_suffix(source.path)}")
                with source.open_stream() as pipe, path.open("wb") as file:
                    shutil.copyfileobj(pipe, file)
                spooled_sources[index] = Source(path, source.name)
        yield spooled_sources


def validate_sources(
    sources: Sequence[Source], reader: Reader, replaced_path: Path | None
) -> Record | None:
    """Return the first valid record in `sources`. Raise `SrlError` if there are only invalid ones.

    `replaced_path` is the output that the job may overwrite. If it exists, `sources` must also
    have some text.
    """
    needs_text = replaced_path is not None and replaced_path.exists()
    if reader.text_column != "text":
        # Plain text has no columns, so it would mask a wrong --text-column for the other files.
        tabular_sources = [
            source for source in sources if reader.detect_format(source.path) != "text"
        ]
        sources = tabular_sources or sources
    error_messages: list[str] = []
    for source in sources:
        for record in reader.read_records(source):
            if not record.error and (record.plain_text.strip() or not needs_text):
                return record
            if record.error and len(error_messages) < _MAX_REPORTED_ITEMS:
                error_messages.append(record.error_message)
    for error_message in error_messages:
        log_message(error_message)
    if error_messages:
        raise SrlError("No record could be read, so nothing was written.")
    if needs_text:
        raise SrlError(f"The input has no text, so {replaced_path} was not replaced.")
    return None
