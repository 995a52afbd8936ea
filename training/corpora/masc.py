"""Read MASC: PropBank's skeleton files joined to the words of the corpus's trees."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from spacy_srl.core.errors import FormatError
from spacy_srl.core.propositions import LabeledSentence
from training.corpora.ewt import fill_skeleton, read_skeleton

DEV_PREFIXES = ("2000", "A1.E", "Article247_", "History", "lw1", "pmed")
UNLICENSED_PREFIX = "wsj"
_MARKUP_TAGS = ("CODE", "SU")
_LEAF_PATTERN = re.compile(r"\(([^\s()]+) ([^\s()]+)\)")


def _get_document_name(path: Path) -> str:
    """Return the part of `path.name` that a skeleton file and its tree file have in common."""
    return re.sub(r"-UTF16|\.ascii.*|\.mrg.*|\.gold_skel", "", path.name)


def _read_tagged_sentences(path: Path) -> list[list[tuple[str, str]]]:
    """Return the tags and words of each tree in the file at `path`, without empty elements."""
    trees = re.split(r"^(?=\()", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return [
        [(tag, word) for tag, word in _LEAF_PATTERN.findall(tree) if tag != "-NONE-"]
        for tree in trees
    ]


def read_masc(
    propbank_directory: Path, tree_directory: Path, skip_counts: Counter[str]
) -> Iterator[LabeledSentence]:
    """Yield each sentence that has the same tags in its skeleton file and its tree file."""
    tree_paths = {_get_document_name(path): path for path in tree_directory.rglob("*.mrg*")}
    for path in sorted((propbank_directory / "data" / "oanc" / "masc").rglob("*.gold_skel")):
        name = _get_document_name(path)
        if name.startswith(UNLICENSED_PREFIX):
            continue
        if name not in tree_paths:
            skip_counts["MASC documents without trees"] += 1
            continue
        skeletons, tagged_sentences = read_skeleton(path), _read_tagged_sentences(tree_paths[name])
        matches = SequenceMatcher(
            a=[tuple(row[4] for row in rows) for rows in skeletons],
            b=[tuple(tag for tag, _ in leaves) for leaves in tagged_sentences],
            autojunk=False,
        ).get_matching_blocks()
        pairs = [
            (skeletons[skeleton_start + offset], tagged_sentences[tree_start + offset])
            for skeleton_start, tree_start, size in matches
            for offset in range(size)
        ]
        skip_counts["MASC sentences without a tree"] += len(skeletons) - len(pairs)
        for rows, leaves in pairs:
            try:
                sentence = fill_skeleton(rows, [word for _, word in leaves], name)
            except FormatError:
                skip_counts["MASC sentences with unbalanced brackets"] += 1
                continue
            markup_indices = {index for index, (tag, _) in enumerate(leaves) if tag in _MARKUP_TAGS}
            if len(markup_indices) < len(leaves):
                yield sentence.remove_words(markup_indices)
