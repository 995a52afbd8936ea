"""Constituency trees, stored as part-of-speech tags and labeled spans."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from spacy_srl.core.errors import FormatError

Constituent = tuple[int, int, str]
"""The start word index, the exclusive end, and the label. A unary chain is one label: `S::VP`."""

CHAIN_SEPARATOR = "::"
MARK_SEPARATOR = "^"
"""Separates a label from Yi and Palmer's argument mark, as in `NP^ARG`."""
CLAUSE_LABELS = frozenset({"S", "SBAR", "SBARQ", "SINV", "SQ"})
_ROOT_LABELS = frozenset({"", "TOP", "ROOT", "S1", "VROOT"})
_TOKEN_PATTERN = re.compile(r"[()]|[^\s()]+")
_FUNCTION_TAG_PATTERN = re.compile(r"(?<=.)[-=].*")


def is_clause(label: str) -> bool:
    """Return whether `label`, which may be a unary chain with marks, includes a clause label."""
    return any(
        part.partition(MARK_SEPARATOR)[0] in CLAUSE_LABELS for part in label.split(CHAIN_SEPARATOR)
    )


def escape_word(word: str) -> str:
    """Escape the whitespace and parentheses in `word`, for use as a leaf of a bracketed tree."""
    # A zero-width space keeps the parts of a merged token in one leaf, and the models ignore it.
    return "\u200b".join(word.split()).replace("(", "-LRB-").replace(")", "-RRB-")


def get_preorder_key(constituent: Constituent | tuple[int, int]) -> tuple[int, int]:
    """Return a sort key that orders `constituent` by its start, and outer before inner."""
    return constituent[0], -constituent[1]


@dataclass(slots=True)
class Tree:
    """The constituency parse of one sentence. `str(tree)` is its Penn Treebank bracketing.

    Attributes:
        words: The words of the sentence.
        tags: The Penn Treebank part-of-speech tag of each word.
        constituents: `(start, end, label)` tuples in preorder, without the root `TOP`. `start`
            and the exclusive `end` index `words`. A unary chain is one label, such as `S::VP`.
    """

    words: Sequence[str]
    tags: Sequence[str]
    constituents: Sequence[Constituent]

    @classmethod
    def from_spans(
        cls, words: Sequence[str], tags: Sequence[str], spans: Iterable[Constituent]
    ) -> Tree:
        """Build a tree from non-crossing spans.

        Args:
            words: The words of the sentence.
            tags: The part-of-speech tag of each word.
            spans: `(start, end, label)` tuples. Of two spans over the same words, the inner one
                must come first. Empty spans are ignored.

        Returns:
            The tree, in which spans over the same words form one unary chain.
        """
        chains: dict[tuple[int, int], str] = {}
        for start, end, label in spans:
            if start < end:
                inner = chains.get((start, end))
                chains[start, end] = f"{label}{CHAIN_SEPARATOR}{inner}" if inner else label
        constituents = [(start, end, label) for (start, end), label in chains.items()]
        return cls(words, tags, sorted(constituents, key=get_preorder_key))

    @classmethod
    def from_string(cls, bracketed: str) -> Tree:
        """Parse a Penn Treebank bracketing.

        Args:
            bracketed: One tree, such as `"(S (NP (PRP She)) (VP (VBD left)))"`.

        Returns:
            The tree, without traces or function tags.

        Raises:
            FormatError: `bracketed` is not exactly one well-formed tree with at least one word.
        """
        words: list[str] = []
        tags: list[str] = []
        spans: list[Constituent] = []
        stack: list[tuple[int, str]] = []
        tokens = _TOKEN_PATTERN.findall(bracketed)
        token_index = 0
        while token_index < len(tokens):
            if token_index and not stack:
                raise FormatError(f"{tokens[token_index]!r} follows the tree's last bracket")
            token, *lookahead = tokens[token_index : token_index + 4]
            if token == ")" and stack:
                start, label = stack.pop()
                if stack or label not in _ROOT_LABELS:
                    spans.append((start, len(words), _FUNCTION_TAG_PATTERN.sub("", label)))
                token_index += 1
            elif token != "(":
                raise FormatError(f"{token!r} is not inside a (TAG word) pair")
            elif lookahead[2:] == [")"] and not {"(", ")"} & set(lookahead[:2]):
                tag, word, _ = lookahead
                if tag != "-NONE-":
                    tags.append(tag)
                    words.append(word)
                token_index += 4
            else:
                label = lookahead[0] if lookahead and lookahead[0] not in "()" else ""
                stack.append((len(words), label))
                token_index += 2 if label else 1
        if stack:
            raise FormatError(f"{len(stack)} of the tree's brackets are never closed")
        if not words:
            raise FormatError("the tree has no words")
        return cls.from_spans(words, tags, (span for span in spans if span[2]))

    def get_brackets(self) -> tuple[list[list[str]], list[int]]:
        """Return, per word, the labels that open before it and the number that close after it."""
        opening_labels: list[list[str]] = [[] for _ in self.words]
        closing_counts = [0] * len(self.words)
        for start, end, chain in [(0, len(self.words), "TOP"), *self.constituents]:
            labels = chain.split(CHAIN_SEPARATOR)
            opening_labels[start] += labels
            closing_counts[end - 1] += len(labels)
        return opening_labels, closing_counts

    def find_clauses(self) -> list[tuple[int, int]]:
        """Return the start and exclusive end of each clause, in preorder."""
        return [(start, end) for start, end, label in self.constituents if is_clause(label)]

    def remove_words(self, removed_indices: Collection[int]) -> Tree:
        """Remove words from a copy of the tree.

        Args:
            removed_indices: The indices in `words` of the words to remove.

        Returns:
            The tree over the remaining words, without the constituents that became empty.
        """
        remaining_indices = [i for i in range(len(self.words)) if i not in removed_indices]
        boundary_map = compute_boundary_map(len(self.words), removed_indices)
        return Tree.from_spans(
            [self.words[i] for i in remaining_indices],
            [self.tags[i] for i in remaining_indices],
            (
                (boundary_map[start], boundary_map[end], label)
                for start, end, label in self.constituents[::-1]
            ),
        )

    def __str__(self) -> str:
        return " ".join(
            "".join(f"({label} " for label in opening_labels)
            + f"({tag} {escape_word(word)})"
            + ")" * closing_count
            for word, tag, opening_labels, closing_count in zip(
                self.words, self.tags, *self.get_brackets(), strict=True
            )
        )


def compute_boundary_map(word_count: int, removed_indices: Collection[int]) -> list[int]:
    """Return the new index of each of the `word_count + 1` boundaries after removing words."""
    boundary_map = [0]
    for word_index in range(word_count):
        boundary_map.append(boundary_map[-1] + (word_index not in removed_indices))
    return boundary_map
