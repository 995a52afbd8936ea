"""The record of the Parquet parts that spacy-srl wrote to a directory."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from spacy_srl.core.errors import SrlError
from spacy_srl.readers.output_detection import MANIFEST_FILE_NAME, PART_NAME
from spacy_srl.readers.parquet import VERSION_KEY

_ENTRY = re.compile(rf"[0-9a-f]{{64}}  {PART_NAME.pattern}\n")


def _format_entry(part_path: Path) -> str:
    """Return the line for `part_path`, in the format of `sha256sum`."""
    with part_path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {part_path.name}\n"


class PartManifest:
    """The checksums of the parts in `directory`, in a file to which lines are only appended."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._path = directory / MANIFEST_FILE_NAME

    def _list_parts(self) -> list[Path]:
        """Return the files that have the name of a part, whichever program wrote them."""
        return sorted(path for path in self._directory.iterdir() if PART_NAME.fullmatch(path.name))

    def add_part(self, part_path: Path) -> None:
        """Record `part_path`, and then move it into the directory."""
        with self._path.open("ab") as file:
            file.write(_format_entry(part_path).encode())
            file.flush()
            os.fsync(file.fileno())
        part_path.replace(self._directory / part_path.name)

    def add_legacy_parts(self) -> None:
        """Record the parts of a release that had no manifest. Their schema identifies them."""
        for part_path in self._list_parts():
            with suppress(KeyError, pa.ArrowException):
                if VERSION_KEY in (parquet.read_schema(part_path).field("frames").metadata or {}):
                    self.add_part(part_path)

    def verify_parts(self) -> None:
        """Raise `SrlError` if a file has the name of a part but not a recorded checksum."""
        content = self._path.read_bytes() if self._path.exists() else b""
        entries = set(_ENTRY.findall(content.decode(errors="replace")))
        for part_path in self._list_parts():
            if _format_entry(part_path) not in entries:
                raise SrlError(
                    f"{part_path} was modified, or spacy-srl did not write it. Move or delete it, "
                    "or choose another --output."
                )

    def delete_parts(self) -> None:
        """Delete the parts, which `verify_parts` must have accepted, and the manifest."""
        for part_path in self._list_parts():
            part_path.unlink()
        self._path.unlink(missing_ok=True)
