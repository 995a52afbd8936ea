"""The fields of a record: its id and the other input columns, which are copied to the output."""

from collections.abc import Mapping
from typing import Any

from spacy_srl.core.logging import make_printable


def merge_fields(input_fields: dict[str, Any], output_fields: dict[str, Any]) -> dict[str, Any]:
    """Return `input_fields` followed by `output_fields`.

    An input field whose name collides gets the prefix `input_`, repeated until it is unique.
    """
    renamed_fields = {}
    for name, value in input_fields.items():
        unique_name = name
        while (
            unique_name in output_fields
            or unique_name in renamed_fields
            or (unique_name != name and unique_name in input_fields)
        ):
            unique_name = f"input_{unique_name}"
        renamed_fields[unique_name] = value
    return renamed_fields | output_fields


def get_record_name(fields: Mapping[str, Any], default: str) -> str:
    """Return the first non-empty value in `fields` named `id` in any case, or else `default`."""
    ids = (value for name, value in fields.items() if name.lower() == "id")
    return next((str(value) for value in ids if value not in (None, "")), default)


def format_heading(record_name: str) -> str:
    """Return the comment line that precedes a record in the text and bracket formats."""
    return f"# {make_printable(record_name)}\n" if record_name else ""
