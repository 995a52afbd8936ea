"""Read CRAFT, a treebank of biomedical articles that has no semantic roles."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy_srl.core.errors import FormatError
from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.core.trees import CHAIN_SEPARATOR, Tree

_DOCUMENT_STRUCTURE_LABELS = frozenset({"TITLE", "HEADING", "CAPTION", "CIT"})
"""Labels for the parts of an article, which the English Web Treebank does not use."""
_DEV_INTERVAL = 10


def _parse_tree(line: str) -> Tree:
    """Parse the bracketed tree in `line`, without its document structure labels."""
    tree = Tree.from_string(line)
    spans = [
        (start, end, label)
        for start, end, unary_chain in tree.constituents
        for label in unary_chain.split(CHAIN_SEPARATOR)
        if label not in _DOCUMENT_STRUCTURE_LABELS
    ]
    return Tree.from_spans(tree.words, tree.tags, spans[::-1])


def read_craft(directory: Path, split: str, skip_counts: Counter[str]) -> Iterator[LabeledSentence]:
    """Yield the sentences of `split`. Every tenth article in `directory`, by name, is in "dev"."""
    for index, path in enumerate(sorted(directory.rglob("*.tree"), key=lambda path: path.name)):
        if (index % _DEV_INTERVAL == 0) != (split == "dev"):
            continue
        for line in filter(str.strip, path.read_text(encoding="utf-8").splitlines()):
            try:
                tree = _parse_tree(line)
            except FormatError:
                skip_counts["CRAFT sentences with a space inside a word"] += 1
                continue
            yield LabeledSentence(list(tree.words), [], tree, path.stem)
