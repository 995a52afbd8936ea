"""The inputs of the feature functions: a sentence, a predicate in it, and a candidate span."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from spacy_srl.core.tree_nodes import Node, TreeNodes
from spacy_srl.core.trees import Tree
from spacy_srl.propbank.lexicon import Lexicon
from spacy_srl.syntax.chunks import build_pseudo_tree, extract_chunks
from spacy_srl.syntax.function_words import NEGATORS, PASSIVE_AUXILIARIES, PERFECT_AUXILIARIES
from spacy_srl.syntax.morphology import guess_lemma

PADDING = ["<>"] * 3
"""Appended to a per-word list, so that it can be indexed up to three words beyond either end."""
_MAX_PATH_LENGTH = 9
# The bits of `Sense.match_type`.
_VERB_BIT, _NOUN_BIT, _ADJECTIVE_BIT, _INFLECTED_BIT = 1, 2, 4, 8


class SentenceContext:
    """The syntax of one sentence. With `is_shallow`, `tree` has only chunks and clauses.

    Attributes:
        words: The lowercase words, followed by `PADDING`.
        tags: The part-of-speech tags, followed by `PADDING`.
        nodes: The nodes of `tree`.
        shallow_nodes: The nodes of the tree of chunks and clauses.
        chunks: The chunks in order. A word outside every chunk counts as a chunk.
        chunk_indices: For each word, the index of its chunk in `chunks`.
    """

    def __init__(self, tree: Tree, lexicon: Lexicon, *, is_shallow: bool) -> None:
        self.tree = tree
        self.lexicon = lexicon
        self.length = len(tree.words)
        self.words = [word.lower() for word in tree.words] + PADDING
        self.tags = [*tree.tags, *PADDING]
        self._predicate_contexts: dict[int, PredicateContext] = {}
        self.nodes = self.shallow_nodes = TreeNodes(tree)
        if not is_shallow:
            self.shallow_nodes = TreeNodes(
                build_pseudo_tree(
                    tree.words, tree.tags, extract_chunks(self.nodes), tree.find_clauses()
                )
            )
        chunk_per_word = (
            leaf.parent if leaf.parent and leaf.parent.label not in ("S", "TOP") else leaf
            for leaf in self.shallow_nodes.leaves
        )
        self.chunks: list[Node] = list(dict.fromkeys(chunk_per_word))
        self.chunk_labels = [chunk.label for chunk in self.chunks]
        starts = [chunk.start for chunk in self.chunks]
        self.chunk_indices = [bisect_right(starts, index) - 1 for index in range(self.length)]

    def get_predicate_context(self, word_index: int) -> PredicateContext:
        """Return the cached context of the predicate at `word_index`."""
        if word_index not in self._predicate_contexts:
            self._predicate_contexts[word_index] = PredicateContext(self, word_index)
        return self._predicate_contexts[word_index]

    def get_enclosing_clause(self, word_index: int) -> Node:
        """Return the innermost clause that contains `word_index`, or the root."""
        return self.chunks[self.chunk_indices[word_index]].parent or self.shallow_nodes.root

    def get_shallow_label(self, node: Node) -> str:
        """Return the label of `node`. That of a clause includes the preceding chunk's label."""
        if node.label != "S" or not node.start:
            return node.label
        return f"S:{self.chunk_labels[self.chunk_indices[node.start - 1]]}"


class TreePaths:
    """The paths from any node of a tree to `leaf`, with nodes named by `get_label`."""

    def __init__(self, leaf: Node, get_label: Callable[[Node], str]) -> None:
        self._get_label = get_label
        self._ancestor_paths: dict[Node, tuple[str, ...]] = {}
        downward_steps: tuple[str, ...] = ()
        for node in leaf.get_path_to_root():
            self._ancestor_paths[node] = (get_label(node), *downward_steps)
            downward_steps = (f"↓{get_label(node)}", *downward_steps)

    def format_path(self, node: Node) -> str:
        """Return the path from `node`, such as "NP↑S↓VP↓VBD". A long path omits its middle."""
        upward_steps = []
        while node not in self._ancestor_paths and node.parent:
            upward_steps.append(f"{self._get_label(node)}↑")
            node = node.parent
        steps = (*upward_steps, *self._ancestor_paths[node])
        return "".join(steps if len(steps) <= _MAX_PATH_LENGTH else (*steps[:3], "…", *steps[-3:]))


class PredicateContext:
    """The predicate at `word_index`, with the feature values that all its candidates share."""

    def __init__(self, sentence: SentenceContext, word_index: int) -> None:
        self.sentence = sentence
        self.word_index = word_index
        self.leaf = sentence.nodes.leaves[word_index]
        self.senses = sentence.lexicon.find_senses(sentence.tree.words, word_index)
        self.chunk = chunk = sentence.chunks[sentence.chunk_indices[word_index]]
        self.negation_value = str(not NEGATORS.isdisjoint(sentence.words[chunk.start : chunk.end]))
        self.modal_value = str("MD" in sentence.tags[chunk.start : chunk.end])

    @cached_property
    def lemma(self) -> str:
        """The lemma of the sense that best matches the tag, or a guess if no sense does."""
        word, tag = self.sentence.words[self.word_index], self.sentence.tags[self.word_index]
        pos_bit = {"NN": _NOUN_BIT, "JJ": _ADJECTIVE_BIT}.get(tag[:2], _VERB_BIT)
        senses = [
            sense for sense in self.senses if not sense.particles and sense.match_type & pos_bit
        ]
        if not senses:
            return guess_lemma(word, is_verb=pos_bit == _VERB_BIT)
        is_inflected = tag not in ("VB", "VBP", "NN", "JJ")
        best = max(
            senses, key=lambda sense: bool(sense.match_type & _INFLECTED_BIT) == is_inflected
        )
        return self.sentence.lexicon.rolesets[best.roleset_id].rpartition(".")[0]

    @cached_property
    def verbnet_classes(self) -> list[str]:
        """The VerbNet classes of all senses without particles, padded with three empty strings."""
        lexicon = self.sentence.lexicon
        names = (
            name.split("-")[0]
            for sense in self.senses
            if not sense.particles
            for name in lexicon.get_verbnet_classes(lexicon.rolesets[sense.roleset_id])
        )
        return [*dict.fromkeys(names), "", "", ""]

    @cached_property
    def voice(self) -> str:
        """The voice of a verb, or the part of speech of a noun or adjective."""
        words, tags = self.sentence.words, self.sentence.tags
        tag = tags[self.word_index]
        if tag != "VBN":
            return "active" if tag.startswith("VB") else tag[:2]
        for index in range(self.word_index - 1, max(self.word_index - 8, -1), -1):
            if words[index] in PERFECT_AUXILIARIES:
                return "active"
            if words[index] in PASSIVE_AUXILIARIES:
                return "passive"
            if tags[index].startswith("VB") and tags[index] != "VBN":
                break
        return "reduced passive"

    @cached_property
    def paths(self) -> TreePaths:
        return TreePaths(self.leaf, lambda node: node.label)

    @cached_property
    def shallow_paths(self) -> TreePaths:
        leaf = self.sentence.shallow_nodes.leaves[self.word_index]
        return TreePaths(leaf, self.sentence.get_shallow_label)

    @cached_property
    def clauses(self) -> list[Node]:
        """The clauses that contain the predicate, innermost first."""
        return self.sentence.get_enclosing_clause(self.word_index).get_path_to_root()

    @cached_property
    def subcategorization(self) -> str:
        return _format_production(self.leaf)

    @cached_property
    def shallow_subcategorization(self) -> str:
        return _format_production(self.chunk, window_size=2)

    @cached_property
    def noun_phrases(self) -> Sequence[Node]:
        """The NP siblings of the predicate and of its ancestors within its clause."""
        noun_phrases = []
        for node in self.leaf.get_path_to_root()[1:]:
            noun_phrases += [
                child
                for child in node.children
                if child.label == "NP" and not child.start <= self.word_index < child.end
            ]
            if node.label.startswith("S"):
                break
        return noun_phrases


def _format_production(node: Node, window_size: int = 4) -> str:
    """Return the production of the parent of `node`, such as "VP→(VBD)-NP".

    It includes up to `window_size` siblings on either side of `node`.
    """
    assert node.parent
    siblings = node.parent.children
    index = siblings.index(node)
    window = siblings[max(index - window_size, 0) : index + window_size + 1]
    labels = (f"({child.label})" if child is node else child.label for child in window)
    return f"{node.parent.label}→{'-'.join(labels)}"


class CandidateContext(NamedTuple):
    """A candidate span of a predicate, with the constituent that represents it and its head."""

    sentence: SentenceContext
    predicate: PredicateContext
    start: int
    end: int
    node: Node
    head_index: int
