"""A Doc's words as a model of the whole document reads them: each once, in text order."""

from typing import NamedTuple

from spacy.tokens import Doc

from spacy_srl.storage.sentence_alignment import segment_sentences


class DocumentWords(NamedTuple):
    """The normalized words of each sentence, and the character offsets of all the words."""

    sentences: list[list[str]]
    offsets: list[tuple[int, int]]


def read_document_words(doc: Doc) -> DocumentWords:
    """Segment `doc`, omitting the words that a sentence repeats, such as the stem of a list."""
    document, position = DocumentWords([], []), 0
    for sentence in segment_sentences(doc, doc.text):
        words = []
        for word, start, end in zip(sentence.words, sentence.starts, sentence.ends, strict=True):
            if start >= position:
                words.append(word)
                document.offsets.append((start, end))
                position = end
        if words:
            document.sentences.append(words)
    return document
