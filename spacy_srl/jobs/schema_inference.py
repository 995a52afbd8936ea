"""Inference of one Arrow type per column that represents the values of all inputs losslessly."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import compute

from spacy_srl.formats.json_text import format_json_line, replace_surrogates
from spacy_srl.readers.arrow_values import convert_array, encode_binary_values

_MAX_EXACT_FLOAT_INTEGER = 2**53


class ColumnType(NamedTuple):
    """The type of one column in one shard."""

    data_type: pa.DataType
    has_large_values: bool
    """Whether it has integers that a float would round, or times that overflow in nanoseconds."""


def _is_string_type(data_type: pa.DataType) -> bool:
    """Return whether `data_type` is one of Arrow's string types."""
    return bool(data_type in (pa.string(), pa.large_string(), pa.string_view()))


def _convert_to_string(value: Any) -> str | None:
    """Return `value` as valid Unicode text. Booleans and containers become JSON. None is kept."""
    value = encode_binary_values(value)
    if isinstance(value, bool | dict | list | tuple):
        return format_json_line(value).rstrip()
    return None if value is None else str(replace_surrogates(str(value)))


def build_array(values: Sequence[Any]) -> pa.Array:
    """Return `values` as an array. Nested or mixed values and integers over 64 bits become text."""
    types = set(map(type, values)) - {type(None)}
    if types == {int, float} or (len(types) < 2 and types.isdisjoint({dict, list, tuple})):
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.array(values)
    return pa.array(map(_convert_to_string, values), pa.string())


def infer_column_type(array: pa.Array) -> ColumnType:
    """Return the type of `array`, and whether a cast to a wider type could alter its values."""
    if pa.types.is_timestamp(array.type) or pa.types.is_duration(array.type):
        build_type = pa.timestamp if pa.types.is_timestamp(array.type) else pa.duration
        try:
            array.cast(build_type("ns"))
        except pa.ArrowInvalid:
            return ColumnType(array.type, True)
    if not pa.types.is_integer(array.type):
        return ColumnType(array.type, False)
    extrema = compute.min_max(array).as_py().values()
    has_large_values = any(abs(value or 0) > _MAX_EXACT_FLOAT_INTEGER for value in extrema)
    return ColumnType(array.type, has_large_values)


def find_common_type(column_types: Collection[ColumnType]) -> pa.DataType:
    """Return a type that represents all of `column_types`. The fallback is the string type."""
    data_types = {column_type.data_type for column_type in column_types} - {pa.null()}
    if len(data_types) == 1:
        return data_types.pop()
    data_types = {
        data_type.value_type if pa.types.is_dictionary(data_type) else data_type
        for data_type in data_types
    }
    has_large_values = any(column_type.has_large_values for column_type in column_types)
    loses_precision = has_large_values and not all(map(pa.types.is_signed_integer, data_types))
    if data_types and not loses_precision and not any(map(_is_string_type, data_types)):
        with suppress(pa.ArrowException):
            schemas = [pa.schema({"": data_type}) for data_type in sorted(data_types, key=str)]
            return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    return pa.string()


def cast_array(array: pa.Array, target_type: pa.DataType) -> pa.Array:
    """Convert `array` to `target_type`, which `find_common_type` returned."""
    if array.type == target_type:
        return array
    if _is_string_type(target_type):
        return pa.array(map(_convert_to_string, convert_array(array)), target_type)
    if pa.types.is_nested(target_type):
        return pa.array(array.to_pylist(), target_type)
    return array.cast(target_type)
