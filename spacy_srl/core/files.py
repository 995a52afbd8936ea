"""File listing, transparent decompression and atomic writes."""

import bz2
import gzip
import lzma
import os
import uuid
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from spacy_srl.core.errors import FormatError

COMPRESSION_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}
# Dotfiles, and Excel's lock files.
_HIDDEN_PREFIXES = (".", "~$")
# The metadata that Spark and Delta Lake write beside a dataset.
_METADATA_NAMES = ("_temporary", "_delta_log", "_SUCCESS")


class DirectoryListing(NamedTuple):
    """The `files` under a directory, and the hidden files and directories that were skipped."""

    files: list[Path]
    hidden_paths: list[Path]


def list_files(directory: Path) -> DirectoryListing:
    """List the files under `directory` recursively, once each despite symlinks."""
    file_paths: list[Path] = []
    hidden_paths: list[Path] = []
    visited_directories: set[Path] = set()

    def visit_directory(parent: Path) -> None:
        visited_directories.add(parent.resolve())
        for path in sorted(parent.iterdir()):
            if path.name.startswith(_HIDDEN_PREFIXES) or path.name in _METADATA_NAMES:
                hidden_paths.append(path)
            elif not path.is_dir():
                file_paths.append(path)
            elif path.resolve() not in visited_directories:
                visit_directory(path)

    visit_directory(directory)
    return DirectoryListing(deduplicate_paths(file_paths), hidden_paths)


def deduplicate_paths(paths: list[Path]) -> list[Path]:
    """Keep only the first of any `paths` that resolve to the same file."""
    paths_by_real_path: dict[str, Path] = {}
    for path in paths:
        paths_by_real_path.setdefault(os.path.realpath(path), path)
    return list(paths_by_real_path.values())


def strip_compression_suffix(path: Path) -> Path:
    """Return `path` without a compression suffix such as `.gz`."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSION_OPENERS else path


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedReader]:
    """Open `path` for binary reading, decompressing it according to its suffix.

    Raises:
        FormatError: The compressed data is corrupt or truncated.
    """
    try:
        with COMPRESSION_OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            yield file
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zstd.ZstdError) as error:
        raise FormatError(f"the compressed file is corrupt or truncated ({error})") from None


def open_text_stream(
    file: BufferedReader, encoding: str | None, errors: str = "strict"
) -> TextIOWrapper:
    """Wrap `file` in a text stream that does not translate newlines.

    If `encoding` is None, decode as UTF-8, or as UTF-16 after its byte order mark. A byte order
    mark may remain in the text as its first character. `errors` is as for `open`.
    """
    encoding = encoding or webencodings.decode(file.peek(3)[:3], "utf-8")[1].name
    return TextIOWrapper(file, encoding, errors, newline="")


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which is renamed to `path` if the block raises no exception."""
    temporary_path = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
