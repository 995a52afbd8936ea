"""The tokenizer of the pipelines that the CLI, `label_batch` and the AllenNLP predictor create."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from spacy_srl.preprocessing.tokenization import LONG_RUN, iter_token_offsets
from spacy_srl.storage.user_data import get_token_offsets
from spacy_srl.storage.words import extract_words


class WordTokenizer:
    """Wraps `tokenizer` to run in linear time, and to split multiword tokens such as DON'T."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def __call__(self, text: str) -> Doc:
        """Return `text` as a Doc in which no token contains more than one word."""
        doc: Doc | None = None if LONG_RUN.search(text) else self._tokenizer(text)
        starts, ends = self._compute_token_offsets(text) if doc is None else get_token_offsets(doc)
        token_boundaries = {*starts, *ends}
        split_offsets = {
            char_offset
            for left, right in pairwise(extract_words(text, starts, ends))
            if right.start not in token_boundaries or left.end not in token_boundaries
            for char_offset in (left.end, right.start)
        }
        if doc is not None and not split_offsets:
            return doc
        return self._build_doc(text, sorted({*token_boundaries, *split_offsets, len(text)}))

    def _compute_token_offsets(self, text: str) -> tuple[list[int], list[int]]:
        """Return the start offsets and the end offsets of the tokens of `text`, in linear time."""
        offsets = list(chain.from_iterable(iter_token_offsets(self._tokenizer, text)))
        return offsets[::2], offsets[1::2]

    def _build_doc(self, text: str, boundaries: list[int]) -> Doc:
        """Split `text` at `boundaries`. Each segment is a token, or a token's trailing space."""
        words: list[str] = []
        spaces: list[bool] = []
        for start, end in pairwise(boundaries):
            if text[start:end] == " " and words and not spaces[-1] and not words[-1].isspace():
                spaces[-1] = True
            else:
                words.append(text[start:end])
                spaces.append(False)
        return Doc(self._tokenizer.vocab, words, spaces)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        """Tokenize `texts`. `batch_size` is part of spaCy's interface, and is ignored."""
        return map(self, texts)

    def __getattr__(self, name: str) -> Any:
        """Delegate the rules and the serialization methods to the wrapped tokenizer."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._tokenizer, name)


def install_word_tokenizer(nlp: Language) -> Language:
    """Wrap the tokenizer of `nlp` unless it has a custom class, and return `nlp`."""
    if type(nlp.tokenizer) is Tokenizer:
        nlp.tokenizer = WordTokenizer(nlp.tokenizer)
    return nlp


def create_blank_pipeline() -> Language:
    """Return a new blank English pipeline with a `WordTokenizer`."""
    return install_word_tokenizer(spacy.blank("en"))
