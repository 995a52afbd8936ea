"""Subword tokenization for the encoder. This is the adapter for `tokenizers`."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from spacy_srl.core.ragged import IntArray
from spacy_srl.preprocessing.normalization import CASE_COUNT, get_case_id

TOKENIZER_FILE = "tokenizer.json"
MAX_SUBWORD_COUNT = 510
"""The encoders' maximum input length, excluding the start and stop tokens."""


class SubwordSequence(NamedTuple):
    """The subwords of one sentence."""

    codes: list[int]
    """For each subword, `subword_id * CASE_COUNT + case_id`, with the case ID of its word."""
    positions: list[int]
    """The indices of the start token, each word's last subword (as in benepar) and the stop."""


def _build_encode_function(tokenizer_json: str) -> Callable[..., Any]:
    """Return an `encode` that neither pads nor truncates, and treats "[SEP]" as ordinary text.

    The APIs before and after tokenizers 1.0 are both supported, because transformers requires a
    version below 1.0.
    """
    tokenizer: Any = Tokenizer.from_str(tokenizer_json)
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        return partial(tokenizer.compile().encode, encode_special_tokens=True)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    encode: Callable[..., Any] = tokenizer.encode
    return encode


class SubwordTokenizer:
    """Split words into subwords with the tokenizer in `tokenizer_json`, caching each word."""

    def __init__(self, tokenizer_json: str) -> None:
        self._encode = _build_encode_function(tokenizer_json)
        start_id, stop_id = self._encode("").ids
        self.start_code = CASE_COUNT * start_id
        self.stop_code = CASE_COUNT * stop_id
        self.get_word_codes = lru_cache(maxsize=1 << 16)(self._encode_word)

    def _encode_word(self, word: str) -> tuple[int, ...]:
        """Return the codes of `word`, or those of "*" if the tokenizer discards all of it."""
        subword_ids = self._encode(word, add_special_tokens=False).ids
        case_id = get_case_id(word)
        codes = tuple(CASE_COUNT * subword_id + case_id for subword_id in subword_ids)
        return codes or self._encode_word("*")

    def count_subwords(self, words: Sequence[str]) -> int:
        """Count the subwords of `words`, before truncation and without special tokens."""
        return sum(map(len, map(self.get_word_codes, words)))

    def encode_sentence(self, words: Sequence[str]) -> SubwordSequence:
        """Encode `words`. Beyond `MAX_SUBWORD_COUNT`, each word keeps only its last subwords."""
        word_codes = list(map(self.get_word_codes, words))
        if sum(map(len, word_codes)) > MAX_SUBWORD_COUNT:
            word_codes = [codes[-(MAX_SUBWORD_COUNT // len(words)) :] for codes in word_codes]
        codes = [self.start_code, *chain.from_iterable(word_codes), self.stop_code]
        if "".join(words).isupper():
            # Case carries no information in a sentence that is entirely uppercase.
            codes = [code - code % CASE_COUNT for code in codes]
        positions = [*accumulate(map(len, word_codes), initial=0), len(codes) - 1]
        return SubwordSequence(codes, positions)

    def build_encoder_inputs(
        self, sentences: Sequence[SubwordSequence], padded_length: int
    ) -> dict[str, IntArray]:
        """Return the inputs of encoder.onnx for `sentences`, under their stored names.

        `ids` and `cases` have shape [sentence_count, padded_length]. `positions` has shape
        [row_count], and indexes the flattened `ids`.
        """
        codes = [
            sentence.codes + [self.stop_code] * (padded_length - len(sentence.codes))
            for sentence in sentences
        ]
        subword_ids, case_ids = np.divmod(np.array(codes), CASE_COUNT)
        positions = [
            sentence_index * padded_length + position
            for sentence_index, sentence in enumerate(sentences)
            for position in sentence.positions
        ]
        return {"ids": subword_ids, "cases": case_ids, "positions": np.array(positions)}
