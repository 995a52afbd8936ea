"""Batched processing of a stream, in which an item that raises does not affect the other items."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator


def map_with_error_isolation[Item, Result](
    process: Callable[[Iterable[Item]], Iterable[Result]], items: Iterable[Item]
) -> Iterator[tuple[Item, Result | Exception]]:
    """Yield each of `items` in order, with its result from `process` or the exception it causes.

    `process` must yield one result per item, in order, and may read ahead. When it raises, the
    items that it had consumed without a result are retried one at a time. An exception from
    iterating over `items` is raised after the preceding items have been yielded.
    """
    item_iterator = iter(items)
    pending_items: deque[Item] = deque()
    input_errors: list[Exception] = []

    def iter_tracked_items() -> Iterator[Item]:
        try:
            for item in item_iterator:
                pending_items.append(item)
                yield item
        except Exception as error:
            input_errors.append(error)

    while not input_errors:
        try:
            for result in process(iter_tracked_items()):
                yield pending_items.popleft(), result
            break
        except Exception:
            if not pending_items:
                raise
        while pending_items:
            yield pending_items[0], _process_single_item(process, pending_items.popleft())
    if input_errors:
        raise input_errors[0]


def _process_single_item[Item, Result](
    process: Callable[[Iterable[Item]], Iterable[Result]], item: Item
) -> Result | Exception:
    """Return the result of `process` for `item` alone, or the exception that it raises."""
    try:
        (result,) = process([item])
    except Exception as error:
        return error
    return result
