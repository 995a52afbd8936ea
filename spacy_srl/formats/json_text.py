"""JSON text: parses JSON Lines and whole documents, and writes single lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile
from typing import Any

from spacy_srl.core.errors import FormatError

_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# Terminal and bidirectional controls, separators that `splitlines` splits at, and surrogates.
_UNSAFE_CHARACTER = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NON_WHITESPACE = re.compile(r"\S")


def format_json_line(value: object) -> str:
    """Serialize `value` as one line. NaN and infinity, which JSON lacks, become null."""
    # srsly rounds floats and rejects large integers, which would alter the input's columns.
    options: dict[str, Any] = {"ensure_ascii": False, "separators": (",", ":"), "default": str}
    try:
        text = json.dumps(value, allow_nan=False, **options)
    except ValueError:
        finite_value = json.loads(json.dumps(value, **options), parse_constant=lambda _: None)
        text = json.dumps(finite_value, **options)
    return _UNSAFE_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def replace_surrogates(value: Any) -> Any:
    """Replace each surrogate in the strings of `value` with U+FFFD, which preserves offsets."""
    if isinstance(value, dict):
        return {replace_surrogates(key): replace_surrogates(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(replace_surrogates, value))
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def _decode_values(text: str, first_line_number: int) -> Iterator[Any]:
    """Yield the consecutive JSON values in `text`, and a `FormatError` if decoding then fails."""
    decoder, end = json.JSONDecoder(), 0
    has_escaped_surrogates = _ESCAPED_SURROGATE.search(text)
    try:
        while match := _NON_WHITESPACE.search(text, end):
            value, end = decoder.raw_decode(text, match.start())
            # Undecodable bytes are literal surrogates. They must remain so that they are reported.
            if has_escaped_surrogates and not _SURROGATE.search(text, match.start(), end):
                value = replace_surrogates(value)
            yield value
    except json.JSONDecodeError as error:
        location = f"line {first_line_number + error.lineno - 1}, column {error.colno}"
        yield FormatError(f"not JSON ({error.msg} at {location})")
    except (ValueError, RecursionError) as error:
        yield FormatError(str(error))


def iter_json_values(lines: Iterable[str]) -> Iterator[tuple[str, Any]]:
    """Yield the location and the value of each JSON Lines entry or array item in `lines`.

    For invalid JSON, the value is a `FormatError`.
    """
    numbered_lines = dropwhile(lambda pair: not pair[1].strip(), enumerate(lines, 1))
    first_line_number, first_line = next(numbered_lines, (1, ""))
    if first_line.strip() == "{" or first_line.lstrip().startswith("["):
        text = first_line + "".join(line for _, line in numbered_lines)
        items = chain.from_iterable(
            value if isinstance(value, list) else [value]
            for value in _decode_values(text, first_line_number)
        )
        for item_number, item in enumerate(items, 1):
            yield f"item {item_number}", item
    else:
        for line_number, line in chain([(first_line_number, first_line)], numbered_lines):
            for value in _decode_values(line.rstrip(), line_number):
                yield str(line_number), value
