"""Detection of unsupported file formats, so that the error can say how to convert the file."""

import re
from typing import NamedTuple

from spacy_srl.core.errors import FormatError


class _UnsupportedFormat(NamedTuple):
    """A format with its space-separated `suffixes`, and a regex for its first bytes."""

    suffixes: str
    signature: bytes | None
    description: str


_EXTRACTION_HINT = "; save or extract its text as .txt"
_UNSUPPORTED_FORMATS = (
    _UnsupportedFormat(
        ".pdf", rb"%PDF-", f"a PDF file{_EXTRACTION_HINT}, for example with pdftotext"
    ),
    _UnsupportedFormat(
        ".doc .docx .odt .rtf",
        rb"\{\\rtf",
        f"a Word document{_EXTRACTION_HINT}, for example with pandoc",
    ),
    _UnsupportedFormat(
        ".html .htm .xhtml",
        rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])",
        f"an HTML page{_EXTRACTION_HINT}, for example with trafilatura",
    ),
    _UnsupportedFormat(
        ".xml .epub .ppt .pptx", None, f"an XML, EPUB or PowerPoint file{_EXTRACTION_HINT}"
    ),
    _UnsupportedFormat("", rb"PAR1\x15", "a Parquet file; pass --input-format parquet"),
    _UnsupportedFormat(
        "", rb"\x1f\x8b", "a gzip file; add the file extension .gz, or decompress it"
    ),
    _UnsupportedFormat(
        "", rb"\x28\xb5\x2f\xfd", "a Zstandard file; add the file extension .zst, or decompress it"
    ),
    _UnsupportedFormat(
        ".zip .tar .tgz .7z",
        rb"PK\x03\x04|\xd0\xcf\x11\xe0",
        "an archive or an Office file; extract it, or use its file extension, such as .xlsx",
    ),
)


def reject_unsupported_format(suffix: str, first_bytes: bytes) -> None:
    """Raise `FormatError` if `suffix`, or else `first_bytes`, identifies an unsupported format."""
    for suffixes, _, description in _UNSUPPORTED_FORMATS:
        if suffix in suffixes.split():
            raise FormatError(f"this is {description}")
    for _, signature, description in _UNSUPPORTED_FORMATS:
        if signature and re.match(signature, first_bytes):
            raise FormatError(f"this is {description}")
