from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from spacy_srl.core.chart_decoding import Chart
from spacy_srl.core.trees import get_preorder_key

SPANS = [(start, end, "X") for end in range(1, 7) for start in range(end)]
MARGINS = st.dictionaries(st.sampled_from(SPANS), st.integers(-6, 9).filter(bool), max_size=10)


def has_crossing_spans(spans):
    return any(left[0] < right[0] < left[1] < right[1] for left, right in combinations(spans, 2))


@given(MARGINS, st.integers(1, 6))
def test_decode_trees_matches_brute_force(margins, k):
    spans = sorted(margins, key=get_preorder_key)
    all_trees = [
        tree
        for span_count in range(len(spans) + 1)
        for tree in combinations(spans, span_count)
        if not has_crossing_spans(tree)
    ]
    best_trees = Chart(spans, [margins[span] for span in spans]).decode_trees(k)
    expected_scores = sorted((sum(map(margins.get, tree)) for tree in all_trees), reverse=True)
    assert [sum(map(margins.get, tree)) for tree in best_trees] == expected_scores[:k]
    assert len(set(map(tuple, best_trees)) & set(all_trees)) == len(best_trees)
