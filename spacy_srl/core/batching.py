"""Size-limited batching that preserves the order of the items."""

from collections.abc import Callable, Iterable, Iterator, Sequence


def batch_by_size[Item](
    items: Iterable[Item],
    get_size: Callable[[Item], int],
    size_limit: int,
    *,
    grow_limit: Callable[[int], int] | None = None,
    max_items: int | None = None,
) -> Iterator[list[Item]]:
    """Lazily split `items` into consecutive, non-empty batches.

    Unlike spaCy's `minibatch_by_words`, this never moves an oversized item out of order.

    Args:
        items: The items to batch. None is read before the previous batch has been consumed.
        get_size: Returns the size of an item.
        size_limit: A batch ends with the item that brings its total size to at least this value.
        grow_limit: Computes the size limit of the next batch from that of the previous one.
        max_items: The maximum number of items in a batch, or None for no maximum.
    """
    batch: list[Item] = []
    total_size = 0
    for item in items:
        batch.append(item)
        total_size += get_size(item)
        if total_size >= size_limit or (max_items is not None and len(batch) >= max_items):
            yield batch
            batch, total_size = [], 0
            if grow_limit:
                size_limit = grow_limit(size_limit)
    if batch:
        yield batch


def iter_batch_slices(sizes: Sequence[int], size_limit: int) -> Iterator[slice]:
    """Yield the index range of each batch that `batch_by_size` forms from items of `sizes`."""
    for indices in batch_by_size(range(len(sizes)), sizes.__getitem__, size_limit):
        yield slice(indices[0], indices[-1] + 1)
