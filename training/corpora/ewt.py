"""Read the English Web Treebank: PropBank's skeletons joined to Universal Dependencies' words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy_srl.core.propositions import LabeledSentence
from spacy_srl.formats.conll_columns import iter_sentence_blocks, parse_sentence_rows


class SpacedSentence(NamedTuple):
    """A sentence with the whitespace of its original text."""

    sentence: LabeledSentence
    spaces: list[bool]
    """Whether a space follows each word."""
    starts_paragraph: bool


def read_skeleton(path: Path) -> list[list[list[str]]]:
    """Return the rows of each sentence in the skeleton file at `path`."""
    return [rows for _, rows in iter_sentence_blocks(path.read_text(encoding="utf-8").splitlines())]


def fill_skeleton(
    rows: Sequence[Sequence[str]], words: Sequence[str], document: str
) -> LabeledSentence:
    """Insert `words`, which PropBank masks, into the `rows` of a sentence of `document`."""
    return parse_sentence_rows(
        [[document, *row[1:3], word, *row[4:]] for row, word in zip(rows, words, strict=True)]
    )


def _read_conllu(path: Path) -> Iterator[tuple[list[str], list[bool], bool]]:
    """Yield the words, space flags and paragraph start flag of each sentence in a CoNLL-U file."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        words, spaces = [], []
        # A multiword token, such as "don't", has one row with a range of IDs before its words.
        multiword_end_id, multiword_has_space = 0, True
        for line in block.split("\n"):
            word_id, *cells = line.split("\t")
            has_space = bool(cells) and "SpaceAfter=No" not in cells[-1]
            if word_id.isdigit():
                words.append(cells[0])
                if int(word_id) <= multiword_end_id:
                    has_space = int(word_id) == multiword_end_id and multiword_has_space
                spaces.append(has_space)
            elif cells and "-" in word_id:
                multiword_end_id, multiword_has_space = int(word_id.split("-")[1]), has_space
        yield words, spaces, "# newpar" in block


def read_ewt(
    propbank_directory: Path, treebank_directory: Path, split: str, skip_counts: Counter[str]
) -> Iterator[SpacedSentence]:
    """Yield the sentences of `split`. Count those that cannot be joined in `skip_counts`."""
    split_file = propbank_directory / "docs" / "evaluation" / f"ewt.{split}.txt"
    skeleton_directory = propbank_directory / "data" / "google" / "ewt"
    for entry in split_file.read_text(encoding="utf-8").split():
        genre, subdirectory, name = entry.removesuffix(".conllu").split("/")
        skeleton_path = skeleton_directory / genre / subdirectory / f"{name}.gold_skel"
        if not skeleton_path.exists():
            skip_counts["EWT documents without a skeleton"] += 1
            continue
        conllu_path = treebank_directory / "not-to-release" / "sources" / genre / f"{name}.conllu"
        skeletons, texts = read_skeleton(skeleton_path), list(_read_conllu(conllu_path))
        if len(skeletons) != len(texts):
            skip_counts["EWT documents that differ in sentence count"] += 1
            continue
        for rows, (words, spaces, starts_paragraph) in zip(skeletons, texts, strict=True):
            if len(rows) == len(words):
                sentence = fill_skeleton(rows, words, f"{genre}/{name}")
                yield SpacedSentence(sentence, spaces, starts_paragraph)
            else:
                skip_counts["EWT sentences that differ in length"] += 1
