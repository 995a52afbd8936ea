"""Conversion of Arrow arrays to Python values, including values that Python's types cannot hold."""

from base64 import b64encode
from typing import Any

import pyarrow as pa

_BASE64_PREFIX = "base64:"
_CONVERSION_ERRORS = (ValueError, OverflowError, KeyError, pa.ArrowException)


def _convert_scalar(scalar: pa.Scalar) -> Any:
    """Return `scalar` as a Python value, or else as Arrow's text for it."""
    try:
        return scalar.as_py()
    except _CONVERSION_ERRORS:
        match scalar:
            case pa.StructScalar():
                return {
                    field.name: _convert_scalar(scalar[i]) for i, field in enumerate(scalar.type)
                }
            case pa.ListScalar():
                return convert_array(scalar.values)
            case pa.DictionaryScalar() | pa.ExtensionScalar():
                return _convert_scalar(scalar.value)
            case pa.BinaryScalar():
                return scalar.as_buffer().to_pybytes()
            case pa.DurationScalar():
                return f"{scalar.value} {scalar.type.unit}"
        return scalar.cast(pa.string()).as_py()


def convert_array(array: pa.Array) -> list[Any]:
    """Return the values of `array`.

    A time with nanoseconds and a date after the year 9999 become text. A string that is not valid
    UTF-8 becomes bytes.
    """
    try:
        return list(array.to_pylist())
    except _CONVERSION_ERRORS:
        return list(map(_convert_scalar, array))


def encode_binary_values(value: Any) -> Any:
    """Replace the bytes in `value` with text, from which they can be restored.

    Hive and Impala store strings as bytes, so printable UTF-8 is decoded. Other bytes are encoded
    in Base64, after the prefix `base64:`.
    """
    if isinstance(value, dict):
        return {key: encode_binary_values(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(encode_binary_values, value))
    if not isinstance(value, bytes):
        return value
    text = value.decode(errors="surrogateescape")
    is_printable = "".join(text.split()).isprintable() and not text.startswith(_BASE64_PREFIX)
    return text if is_printable else _BASE64_PREFIX + b64encode(value).decode()
