"""A tree as linked nodes, for the rules and features that traverse it."""

from dataclasses import dataclass, field

from spacy_srl.core.trees import CHAIN_SEPARATOR, MARK_SEPARATOR, Tree


@dataclass(slots=True, eq=False)
class Node:
    """A constituent or a word, which covers the word indices in `range(start, end)`."""

    label: str
    start: int
    end: int
    parent: Node | None = None
    children: list[Node] = field(default_factory=list)
    mark: str = ""
    """Yi and Palmer's argument mark, such as `ARG`, or the empty string."""

    def get_path_to_root(self) -> list[Node]:
        """Return this node and its ancestors, ending with the root."""
        path = [self]
        while path[-1].parent:
            path.append(path[-1].parent)
        return path


class TreeNodes:
    """The linked nodes of a `Tree`.

    Attributes:
        root: The `TOP` node.
        leaves: One childless node per word, whose label is the word's tag.
        phrases: The other nodes, in preorder.
    """

    def __init__(self, tree: Tree) -> None:
        self.root = Node("TOP", 0, len(tree.words))
        self.leaves: list[Node] = []
        self.phrases: list[Node] = []
        parent, pending_constituents = self.root, list(tree.constituents[::-1])
        for word_index, tag in enumerate(tree.tags):
            while parent.end <= word_index and parent.parent:
                parent = parent.parent
            while pending_constituents and pending_constituents[-1][0] == word_index:
                start, end, chain = pending_constituents.pop()
                for marked_label in chain.split(CHAIN_SEPARATOR):
                    label, _, mark = marked_label.partition(MARK_SEPARATOR)
                    parent.children.append(Node(label, start, end, parent, [], mark))
                    parent = parent.children[-1]
                    self.phrases.append(parent)
            parent.children.append(Node(tag, word_index, word_index + 1, parent))
            self.leaves.append(parent.children[-1])

    def find_covering_node(self, start: int, end: int) -> Node:
        """Return the highest node from exactly `start` to `end`, else the lowest covering node."""
        node = self.leaves[start]
        while node.parent and node.end < end:
            node = node.parent
        while (
            node.parent
            and node.parent.parent
            and (node.parent.start, node.parent.end) == (start, end)
        ):
            node = node.parent
        return node
