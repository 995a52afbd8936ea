from itertools import chain

from hypothesis import given
from hypothesis import strategies as st

from spacy_srl.core.batching import batch_by_size, iter_batch_slices


@given(st.lists(st.integers(0, 9)), st.integers(1, 12))
def test_batch_by_size_ends_each_batch_at_size_limit(sizes, size_limit):
    batches = list(batch_by_size(sizes, int, size_limit))
    assert list(chain.from_iterable(batches)) == sizes
    assert all(batch and sum(batch[:-1]) < size_limit for batch in batches)
    assert all(sum(batch) >= size_limit for batch in batches[:-1])
    assert [sizes[batch_slice] for batch_slice in iter_batch_slices(sizes, size_limit)] == batches


def test_batch_by_size_with_growing_limit_respects_max_items():
    batches = batch_by_size("a" * 18, len, 1, grow_limit=lambda limit: 2 * limit, max_items=5)
    assert list(map(len, batches)) == [1, 2, 4, 5, 5, 1]


def test_batch_by_size_does_not_read_ahead():
    items = iter("abc")
    assert next(batch_by_size(items, len, 2)) == ["a", "b"]
    assert list(items) == ["c"]
