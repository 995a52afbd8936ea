"""Shallow syntax: CoNLL-2000-style chunks, and the pseudo-tree of chunks and clauses."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from spacy_srl.core.tree_nodes import Node, TreeNodes
from spacy_srl.core.trees import Constituent, Tree

# CoNLL-2000's SBAR chunk, a subordinator, is named SUB to distinguish it from the clause label.
_CHUNK_TYPE_BY_LABEL = {
    "NP": "NP", "WHNP": "NP", "NML": "NP", "NX": "NP", "QP": "NP", "NAC": "NP",
    "VP": "VP", "PP": "PP", "WHPP": "PP", "SBAR": "SUB", "PRT": "PRT", "INTJ": "INTJ",
    "ADJP": "ADJP", "WHADJP": "ADJP", "ADVP": "ADVP", "WHADVP": "ADVP", "CONJP": "CONJP",
}  # fmt: skip
_MODIFIER_LABELS = frozenset({"ADJP", "ADVP", "QP", "NML", "NX", "NAC", "UCP", "WHADJP", "WHADVP"})
_OUTSIDE_TAGS = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-", "CC", "NFP"})
"""The tags of words that belong to no chunk, unless they are inside a base noun phrase."""


def _is_in_parent_chunk(node: Node, parent: Node) -> bool:
    """Return whether the phrase `node` is part of the chunk of `parent`.

    That holds for a premodifier (*very old* in *a very old barn*) and for a verb phrase under an
    auxiliary (*sold* in *has sold*).
    """
    if node.label == parent.label == "VP":
        return all(child.label != "CC" for child in parent.children)
    if (
        node.label not in _MODIFIER_LABELS
        or parent.label not in _CHUNK_TYPE_BY_LABEL
        or parent.label in ("PP", "SBAR")
    ):
        return False
    return any(
        child.start >= node.end
        and child.label not in _OUTSIDE_TAGS
        and (not child.children or child.label == "VP" == parent.label)
        for child in parent.children
    )


def _find_chunk_node(leaf: Node) -> Node | None:
    """Return the node whose chunk contains `leaf`, or None if `leaf` is outside every chunk."""
    node = leaf.parent
    while node and node.parent and _is_in_parent_chunk(node, node.parent):
        node = node.parent
    if node is None or node.label not in _CHUNK_TYPE_BY_LABEL:
        return leaf if leaf.label[:2] in ("VB", "MD") else None
    is_base_noun_phrase = _CHUNK_TYPE_BY_LABEL[node.label] == "NP" and all(
        child.label != "NP" for child in node.children
    )
    is_outside = leaf.label in _OUTSIDE_TAGS and not (is_base_noun_phrase and leaf.end < node.end)
    return None if is_outside else node


def extract_chunks(nodes: TreeNodes) -> list[Constituent]:
    """Project the tree `nodes` onto flat chunks: *[NP She] [VP has sold] [NP the boat]*."""
    chunks = []
    for node, leaf_group in groupby(nodes.leaves, _find_chunk_node):
        if node:
            leaves = list(leaf_group)
            chunk_type = _CHUNK_TYPE_BY_LABEL.get(node.label, "VP")
            chunks.append((leaves[0].start, leaves[-1].end, chunk_type))
    return chunks


def build_pseudo_tree(
    words: Sequence[str],
    tags: Sequence[str],
    chunks: Iterable[Constituent],
    clauses: Sequence[tuple[int, int]],
) -> Tree:
    """Build a tree over `words` from `tags`, `chunks` and `clauses` alone.

    A chunk is split where a clause starts or ends inside it.
    """
    clause_boundaries = {boundary for clause in clauses for boundary in clause}
    spans = []
    for start, end, label in chunks:
        boundaries = [start, *(i for i in range(start + 1, end) if i in clause_boundaries), end]
        spans += [(left, right, label) for left, right in pairwise(boundaries)]
    return Tree.from_spans(words, tags, [*spans, *((start, end, "S") for start, end in clauses)])


def build_shallow_tree(tree: Tree) -> Tree:
    """Reduce the full `tree` to the pseudo-tree of its chunks and clauses."""
    chunks = extract_chunks(TreeNodes(tree))
    return build_pseudo_tree(tree.words, tree.tags, chunks, tree.find_clauses())
