from itertools import batched

from hypothesis import given
from hypothesis import strategies as st

from spacy_srl.core.error_isolation import map_with_error_isolation


@given(st.lists(st.integers(0, 4)), st.integers(1, 5))
def test_map_with_error_isolation_pairs_each_item_with_its_result_or_error(divisors, batch_size):
    def divide_in_batches(items):
        for batch in batched(items, batch_size, strict=False):
            yield from [12 // item for item in batch]

    results = [
        (divisor, None if isinstance(result, ZeroDivisionError) else result)
        for divisor, result in map_with_error_isolation(divide_in_batches, divisors)
    ]
    assert results == [(divisor, 12 // divisor if divisor else None) for divisor in divisors]
