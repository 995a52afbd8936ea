"""Detection of files that spacy-srl generated, so that a job does not read them as input."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from spacy_srl.core.errors import FormatError
from spacy_srl.core.files import open_bytes
from spacy_srl.formats.corpus import FIELDS_KEY, read_docbin
from spacy_srl.preprocessing.tokenization import get_blank_english
from spacy_srl.readers.dispatch import INPUT_FORMAT_BY_SUFFIX, get_format_suffix

JOB_FILE_NAME = "_job.json"
"""The state file in the output directory of a Parquet job."""
MANIFEST_FILE_NAME = "_parts.sha256"
"""The file with the checksums of the parts, in the output directory of a Parquet job."""
PART_NAME = re.compile(r"part-[0-9]{5,}\.parquet")
PROGRESS_SUFFIX = ".progress"
_TEXT_SAMPLE_BYTES = 1 << 14
_MAX_LINE_BYTES = 1 << 27
_JSON_SIGNATURES = ((b'"version":', b'"tokens":[', b'"frames":['), (b'"verbs":[', b'],"words":['))
_SUMMARY_COLUMNS = ({"document_count", "example"}, {"document_count", "speech_count"})
_CSV_SIGNATURES = (
    (b'"predicate"', b'"roleset"', b'"sentence"', b'"score"'),
    (b'"subject"', b'"relation"', b'"arguments"', b'"sentence_start"'),
    *(tuple(f'"{name}"'.encode() for name in names) for names in _SUMMARY_COLUMNS),
)
_OUTLINE_SIGNATURE = re.compile(
    rb"\n  \S.{0,80} \(\S+\.\w+\)\n    (?:[RC]-)?ARG\S+ .{0,80} \d\.\d\d  "
)
_BRACKETS_SIGNATURE = re.compile(rb"^\S+\.\w+: .*\[V: ", re.MULTILINE)


def get_progress_path(output_path: Path) -> Path:
    """Return the path of the progress file of the job that writes `output_path`."""
    return output_path.with_name(output_path.name + PROGRESS_SUFFIX)


def _is_summary_parquet(path: Path) -> bool:
    """Return whether `path` is a Parquet file with the columns of one of a summary's tables."""
    # The reader reports a missing extra or a corrupt file, for which pyarrow raises ValueError.
    with suppress(ImportError, OSError, ValueError):
        from pyarrow import parquet

        return any(map(set(parquet.read_schema(path).names).issuperset, _SUMMARY_COLUMNS))
    return False


def is_generated_output(path: Path) -> bool:
    """Return whether spacy-srl wrote `path`, according to its state file or its content."""
    input_format = INPUT_FORMAT_BY_SUFFIX.get(get_format_suffix(path))
    if input_format == "parquet":
        is_part = bool(PART_NAME.fullmatch(path.name)) and (path.parent / JOB_FILE_NAME).exists()
        return is_part or _is_summary_parquet(path)
    if get_progress_path(path).exists():
        return True
    with suppress(FormatError, OSError), open_bytes(path) as file:
        if input_format == "spacy":
            documents = islice(read_docbin(file.read(), get_blank_english().vocab), 1)
            return any(FIELDS_KEY in doc.user_data for doc, _ in documents)
        if input_format == "text":
            sample = file.read(_TEXT_SAMPLE_BYTES)
            return bool(_OUTLINE_SIGNATURE.search(sample) or _BRACKETS_SIGNATURE.search(sample))
        first_line = file.readline(_MAX_LINE_BYTES)
        if input_format == "csv":
            return any(all(name in first_line for name in names) for names in _CSV_SIGNATURES)
        first_record = file.readline(_MAX_LINE_BYTES) if first_line == b"[\n" else first_line
        return any(all(key in first_record for key in keys) for keys in _JSON_SIGNATURES)
    return False
