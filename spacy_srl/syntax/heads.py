"""Find the syntactic head word of a constituent."""

from spacy_srl.core.tree_nodes import Node
from spacy_srl.syntax.head_rules import HEAD_FINAL_LABELS, HEAD_RULES


def _find_head_child(node: Node) -> Node:
    """Return the child of `node` that the head rules select."""
    for direction, labels in HEAD_RULES.get(node.label, ()):
        for child in node.children[::direction]:
            if child.label in labels:
                return child
    return node.children[-1 if node.label in HEAD_FINAL_LABELS else 0]


def find_head_index(node: Node) -> int:
    """Return the index of the head word of `node`: *in* for the phrase *in the old barn*."""
    while node.children:
        node = _find_head_child(node) if len(node.children) > 1 else node.children[0]
    return node.start
