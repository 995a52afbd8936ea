"""Selection of the output format of `label` from `--format` and the suffix of `--output`."""

from pathlib import Path

from spacy_srl.core.errors import SrlError
from spacy_srl.core.files import COMPRESSION_OPENERS

FORMATS = (
    "text", "brackets", "jsonl", "json", "allennlp", "conll", "triples", "statements", "rows",
    "html", "parquet",
)  # fmt: skip
_FORMAT_BY_SUFFIX = {
    "": "text", ".txt": "text", ".text": "text", ".jsonl": "jsonl", ".ndjson": "jsonl",
    ".json": "json", ".conll": "conll", ".csv": "triples", ".tsv": "triples", ".html": "html",
    ".htm": "html", ".parquet": "parquet", ".brackets": "brackets",
}  # fmt: skip
_HINT_BY_UNSUPPORTED_SUFFIX = {
    ".spacy": "Write .jsonl with --trees, and convert it to .spacy with `spacy-srl convert`.",
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "Write .csv, which spreadsheets can open."),
    **dict.fromkeys((*COMPRESSION_OPENERS, ".zip"), "Compress the output afterward, or pipe it."),
}


def resolve_output_format(requested_format: str | None, output_path: Path | None) -> str:
    """Return `requested_format`, or else the format for the suffix of `output_path`.

    Raise `SrlError` if the suffix is unsupported, or conflicts with `requested_format`.
    """
    suffix = output_path.suffix.lower() if output_path else ""
    if hint := _HINT_BY_UNSUPPORTED_SUFFIX.get(suffix):
        raise SrlError(f"`label` does not write {suffix} files. {hint}")
    if suffix == ".parquet" and requested_format not in (None, "parquet"):
        raise SrlError(
            f"--format {requested_format} conflicts with the file extension .parquet of --output."
        )
    if not requested_format and suffix not in _FORMAT_BY_SUFFIX:
        raise SrlError(
            f"Cannot infer the output format from the file extension {suffix}. Pass --format, or "
            f"use one of: {', '.join(filter(None, _FORMAT_BY_SUFFIX))}."
        )
    return requested_format or _FORMAT_BY_SUFFIX[suffix]
