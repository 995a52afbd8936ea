"""Extract the model's words from a Doc's tokens."""

from collections.abc import Sequence
from functools import cache

from spacy_srl.ml.model_archive import BUNDLED_MODELS_DIRECTORY
from spacy_srl.ml.neural.subwords import TOKENIZER_FILE, SubwordTokenizer
from spacy_srl.preprocessing.word_alignment import Word, align_words
from spacy_srl.propbank.lexicon import load_default_lexicon


@cache
def _load_default_tokenizer() -> SubwordTokenizer:
    """Load the subword tokenizer of the bundled neural model."""
    path = BUNDLED_MODELS_DIRECTORY / "neural" / TOKENIZER_FILE
    return SubwordTokenizer(path.read_text(encoding="utf-8"))


def _is_known_word(word: str) -> bool:
    """Return whether `word` has a roleset or is frequent enough to be a single subword."""
    return (
        bool(load_default_lexicon().get_pos_bits(word))
        or _load_default_tokenizer().count_subwords([word]) == 1
    )


def extract_words(text: str, token_starts: Sequence[int], token_ends: Sequence[int]) -> list[Word]:
    """Return the words in the tokens that lie at `token_starts` and `token_ends` in `text`."""
    return align_words(text, token_starts, token_ends, _is_known_word)
