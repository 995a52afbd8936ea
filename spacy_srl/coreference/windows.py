"""Split a document into the windows of subwords that the encoder reads."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import ceil
from typing import NamedTuple

from spacy_srl.core.ragged import IntArray, compute_offsets
from spacy_srl.ml.neural.subwords import SubwordTokenizer

_MAX_SUBWORDS_PER_WORD = 6
_SENTENCE_ALLOWANCE = 24
"""A window ends at a sentence boundary, so it may exceed an equal share by this many subwords."""


class Window(NamedTuple):
    """The words [`start`, `end`) of a document, as input to the encoder."""

    start: int
    end: int
    codes: list[int]
    """As in `SubwordSequence`, with the start and stop tokens."""
    first_subwords: IntArray
    last_subwords: IntArray
    """Shape [end - start]: the indices in `codes` of each word's first and last subword."""


def iter_windows(
    sentences: Sequence[Sequence[str]], tokenizer: SubwordTokenizer, max_subwords: int
) -> Iterator[Window]:
    """Yield disjoint windows of similar size, each with at most `max_subwords` subwords.

    A window ends inside a sentence only if that sentence does not fit in one.
    """
    word_codes = [
        tokenizer.get_word_codes(word)[:_MAX_SUBWORDS_PER_WORD]
        for word in chain.from_iterable(sentences)
    ]
    subword_offsets = compute_offsets(map(len, word_codes))
    sentence_offsets = compute_offsets(map(len, sentences))
    start = 0
    while start < len(word_codes):
        size = remaining_count = int(subword_offsets[-1] - subword_offsets[start])
        if remaining_count > max_subwords:
            window_count = ceil(remaining_count / (max_subwords - _SENTENCE_ALLOWANCE))
            size = min(max_subwords, remaining_count // window_count + _SENTENCE_ALLOWANCE)
        end = int(subword_offsets.searchsorted(subword_offsets[start] + size, "right")) - 1
        boundary = int(sentence_offsets[sentence_offsets.searchsorted(end, "right") - 1])
        end = boundary if boundary > start else end
        offsets = subword_offsets[start : end + 1] - subword_offsets[start]
        codes = [tokenizer.start_code, *chain(*word_codes[start:end]), tokenizer.stop_code]
        yield Window(start, end, codes, offsets[:-1] + 1, offsets[1:])
        start = end
