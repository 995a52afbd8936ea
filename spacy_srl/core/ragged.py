"""Ragged data, stored as flat arrays in which the items of each segment are contiguous."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

IntArray = NDArray[np.int64]
FloatArray = NDArray[np.float32]
DoubleArray = NDArray[np.float64]
BoolArray = NDArray[np.bool_]


def compute_offsets(sizes: Iterable[int]) -> IntArray:
    """Return the start index of each segment, followed by the total of `sizes`.

    The result has shape [segment_count + 1].
    """
    return np.array(list(accumulate(sizes, initial=0)))


def find_segment_offsets(segment_ids: IntArray, segment_count: int) -> IntArray:
    """Return the offsets, of shape [segment_count + 1], of the segments of a ragged array.

    `segment_ids` has shape [item_count], is sorted, and holds the segment of each item.
    """
    return segment_ids.searchsorted(np.arange(segment_count + 1))


def iter_segment_slices(offsets: IntArray) -> Iterator[slice]:
    """Yield the item range of each segment. `offsets` has shape [segment_count + 1]."""
    return starmap(slice, pairwise(offsets.tolist()))


def expand_segments(segment_ids: IntArray, offsets: IntArray) -> tuple[IntArray, IntArray]:
    """Expand each entry of `segment_ids` to the items of that segment of a ragged array.

    `offsets` has shape [segment_count + 1]. Return the indices into `segment_ids` and the
    flat item indices, both of shape [pair_count].
    """
    ends = offsets[segment_ids + 1]
    item_counts = ends - offsets[segment_ids]
    entry_indices = np.arange(len(segment_ids)).repeat(item_counts)
    item_indices = np.arange(len(entry_indices)) + (ends - item_counts.cumsum())[entry_indices]
    return entry_indices, item_indices


def concatenate_columns[Columns: tuple[Any, ...]](parts: Sequence[Columns]) -> Columns:
    """Concatenate `parts`, which are named tuples of arrays, field by field along axis 0."""
    if len(parts) == 1:
        return parts[0]
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))
