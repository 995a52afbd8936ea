"""Reading of input files in one pass, for a command that aggregates them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy_srl.readers.dispatch import Reader
from spacy_srl.readers.file_discovery import find_sources, spool_pipes
from spacy_srl.readers.records import Record


def iter_records(
    paths: Sequence[Path], reader: Reader, output_path: Path | None = None
) -> Iterator[Record]:
    """Yield the records of the files and directories `paths`, except for `output_path`."""
    with spool_pipes(find_sources(paths, reader, output_path), reader) as sources:
        for source in sources:
            yield from reader.read_records(source)
