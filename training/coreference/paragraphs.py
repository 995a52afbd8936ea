"""Select the paragraphs of a directory of text that are worth pseudo-labeling for coreference."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import spacy

from spacy_srl.storage.document_words import read_document_words
from training.coreference.documents import Document

_THIRD_PERSON = re.compile(r"\b([Hh]e|[Ss]he|[Hh]is|[Hh]er|[Hh]im|[Tt]hey|[Tt]heir|[Ii]ts?)\b")
_GENDERED = re.compile(r"\b([Hh]e|[Ss]he|[Hh]is|[Hh]er|[Hh]im)\b")
_MIN_WORDS, _MAX_WORDS = 55, 400
_MIN_WORDS_BY_GENRE = {"chat": 30, "news": 30}


def iter_paragraphs(directory: Path, word_budgets: Mapping[str, int]) -> Iterator[Document]:
    """Yield lines of the `.txt` files in `directory` that have a pronoun and several sentences.

    Those with *he* or *she* come first. `word_budgets` selects and limits the files, by stem.
    """
    nlp = spacy.blank("en")
    for path in sorted(directory.rglob("*.txt")):
        if not (remaining_words := word_budgets.get(path.stem)):
            continue
        min_words = _MIN_WORDS_BY_GENRE.get(path.stem, _MIN_WORDS)
        lines = [
            line
            for line in path.read_text(encoding="utf-8-sig").splitlines()
            if min_words <= line.count(" ") <= _MAX_WORDS and _THIRD_PERSON.search(line)
        ]
        lines.sort(key=lambda line: not _GENDERED.search(line))
        for doc in nlp.pipe(lines):
            sentences = read_document_words(doc).sentences
            if len(sentences) > 1:
                yield Document.from_record({"sentences": sentences})
                remaining_words -= len(doc)
            if remaining_words < 0:
                break
