"""Pruning rules, which select the spans to score as candidate arguments of each predicate."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain

import numpy as np

from spacy_srl.core.batch import Batch, Parse, Spans
from spacy_srl.core.ragged import compute_offsets, expand_segments
from spacy_srl.core.tree_nodes import Node, TreeNodes

PruningRule = Callable[[Batch], Spans]
"""A rule may return spans that contain their predicate. The models discard those."""


def _iter_sisters(
    nodes: TreeNodes, word_index: int, expanded_labels: tuple[str, ...]
) -> Iterator[Node]:
    """Yield the sisters of each node on the path from the word at `word_index` to the root.

    Also yield the children of each sister whose label is in `expanded_labels`.
    """
    for node in nodes.leaves[word_index].get_path_to_root():
        for sister in node.parent.children if node.parent else ():
            if sister is not node:
                yield sister
                if sister.label in expanded_labels:
                    yield from sister.children


def _collect_spans(batch: Batch, select_nodes: Callable[[TreeNodes, int], Iterable[Node]]) -> Spans:
    """Return the spans of the nodes that `select_nodes` yields for each predicate's word index."""
    get_nodes = cache(lambda sentence_index: TreeNodes(batch.parses[sentence_index].tree))
    return Spans.from_lists(
        sorted(
            {(node.start, node.end) for node in select_nodes(get_nodes(sentence_index), word_index)}
        )
        for sentence_index, word_index in batch.get_predicate_positions()
    )


def prune_xue_palmer(batch: Batch) -> Spans:
    """Keep the sisters along the path to the root and the children of a sister PP.

    This is the rule of Xue and Palmer (2004).
    """
    return _collect_spans(batch, lambda nodes, index: _iter_sisters(nodes, index, ("PP",)))


def prune_yi_palmer(batch: Batch) -> Spans:
    """Keep Xue and Palmer's spans, the children of a sister S, ADVP or NP, and marked phrases.

    This is the rule of Yi and Palmer (2005).
    """

    def select_nodes(nodes: TreeNodes, word_index: int) -> Iterator[Node]:
        yield from _iter_sisters(nodes, word_index, ("S", "ADVP", "PP", "NP"))
        yield from (node for node in nodes.phrases if node.mark)

    return _collect_spans(batch, select_nodes)


def _compute_chart_keys(parse: Parse) -> list[int]:
    """Return the sorted keys of every word and chart span of `parse`, or none without a chart.

    The keys are in the format of `Spans.to_keys`, with predicate index 0.
    """
    if parse.chart is None:
        return []
    # The key of word i is `i << 16 | i + 1`, which is an arithmetic progression.
    word_keys = range(1, len(parse.tree.words) << 16, (1 << 16) + 1)
    return sorted({start << 16 | end for start, end, _ in parse.chart.spans}.union(word_keys))


def prune_with_chart(batch: Batch) -> Spans:
    """Keep every word and every chart span. A sentence without a chart uses `prune_yi_palmer`."""
    keys_per_sentence = [_compute_chart_keys(parse) for parse in batch.parses]
    keys = np.array(list(chain.from_iterable(keys_per_sentence)), np.int64)
    predicate_indices, key_indices = expand_segments(
        batch.predicates.sentence_indices, compute_offsets(map(len, keys_per_sentence))
    )
    chart_spans = Spans.from_keys(keys[key_indices])._replace(predicate_indices=predicate_indices)
    if all(keys_per_sentence):
        return chart_spans
    tree_spans = prune_yi_palmer(batch)
    tree_spans = tree_spans.select_rows(~np.isin(tree_spans.predicate_indices, predicate_indices))
    return Spans.from_keys(np.union1d(chart_spans.to_keys(), tree_spans.to_keys()))


PRUNING_RULES: dict[str, PruningRule] = {
    "chart": prune_with_chart,
    "xue-palmer": prune_xue_palmer,
    "yi-palmer": prune_yi_palmer,
}
"""The keys are the values of the `pruning` option."""
