"""Extract the corpus archives, and verify the files that training reads against pinned checksums.

`spacy project assets` does not enforce checksums, and succeeds even if a download fails.
"""

import hashlib
import re
import shutil
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated

import srsly
import typer
from tqdm import tqdm

from spacy_srl.core.errors import SrlError
from training.command import run_command

# The paths are relative to the archive's top-level directory. MASC's wsj* documents are excluded,
# because they belong to the Wall Street Journal.
MEMBER_PATTERNS = {
    "propbank-release": r"data/(google/ewt|oanc/masc)/.*/(?!wsj)[^/]*\.gold_skel"
    r"|docs/evaluation/ewt\.\w+\.txt",
    "ud-english-ewt": r"not-to-release/sources/\w+/[^/]*\.conllu",
    "propbank-frames": r"frames/[^/]*\.xml",
    "masc-trees": r"(.*/)?(?!wsj)[^/]*\.mrg(\.txt)?",
    "craft-trees": r"(structural-annotation/treebank/penn|train|dev)/\d+\.tree",
    "factuality": r"glue_data/(UDS_IH2/(train|dev|test)|MV2/mv2-all/train)\.jsonl",
}
_CONTENT_ADDRESSED_CORPORA = ("masc-trees", "craft-trees")
"""Corpora whose directory layout varies, so their files are identified by checksum."""
_TEXT_ARCHIVES = ("unlabelled", "text")


def _compute_sha256(content: bytes) -> str:
    """Return the hexadecimal SHA-256 digest of `content`."""
    return hashlib.sha256(content).hexdigest()


def _iter_members(archive: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    """Yield the relative path and content of each file in `archive` that matches `pattern`."""
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                parts = PurePosixPath(member.name).parts[1:]
                path = "/".join(parts)
                is_selected = member.isfile() and ".." not in parts and re.fullmatch(pattern, path)
                if is_selected and (file := tar.extractfile(member)):
                    yield path, file.read()
    except (tarfile.TarError, EOFError) as error:
        raise SrlError(f"{archive} is corrupt ({error}). Delete it and fetch it again.") from None


def _compute_checksums(corpus_name: str, files: Mapping[str, bytes]) -> dict[str, str]:
    """Return one checksum of `files`, or one for each if `corpus_name` is content-addressed."""
    checksums = {path: _compute_sha256(content) for path, content in sorted(files.items())}
    if corpus_name in _CONTENT_ADDRESSED_CORPORA:
        return checksums
    return {"all files": _compute_sha256(repr(checksums).encode())}


def _replace_directory(directory: Path, files: Mapping[str, bytes]) -> None:
    """Replace the contents of `directory` with `files`."""
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    for path, content in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(content)


def verify_archives(
    archives: Path,
    checksums: Path,
    sources: Path,
    pin: Annotated[bool, typer.Option(help="Write CHECKSUMS from these archives.")] = False,
) -> None:
    """Extract ARCHIVES into SOURCES, if their contents match CHECKSUMS."""
    pinned_checksums = {} if pin else srsly.read_json(checksums)
    for name, pattern in tqdm(MEMBER_PATTERNS.items(), "verifying"):
        archive = next(archives.glob(f"{name}.tar*"), None)
        if archive is None:
            raise SrlError(f"{archives} has no {name}.tar.*. Run `spacy project assets`.")
        files = dict(_iter_members(archive, pattern))
        if pin:
            pinned_checksums[name] = _compute_checksums(name, files)
        elif name in _CONTENT_ADDRESSED_CORPORA:
            contents = {_compute_sha256(content): content for content in files.values()}
            files = {
                path: contents[checksum]
                for path, checksum in pinned_checksums[name].items()
                if checksum in contents
            }
        if _compute_checksums(name, files) != pinned_checksums[name]:
            raise SrlError(
                f"{archive} is not the pinned revision of {name}. Delete it and fetch it again."
            )
        _replace_directory(sources / name, files)
    (sources / "text").mkdir(exist_ok=True)
    for name in _TEXT_ARCHIVES:
        if archive := next(archives.glob(f"{name}.tar*"), None):
            _replace_directory(sources / "text" / name, dict(_iter_members(archive, r".*\.txt")))
    if pin:
        srsly.write_json(checksums, pinned_checksums)


if __name__ == "__main__":
    run_command(verify_archives)
