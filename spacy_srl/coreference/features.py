"""The surface features of a pair of mentions: their distance, and which of their words match.

`compute_mention_keys` and `compute_pair_features` use only indexing and operators that NumPy and
PyTorch share, so that training and inference run the same code.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from spacy_srl.core.ragged import IntArray

MAX_MENTION_WIDTH = 30
_DISTANCE_BUCKET_COUNT, _SENTENCE_BUCKET_COUNT, _MATCH_TYPE_COUNT = 22, 8, 9
_NESTED_MATCH_TYPE = 8
FEATURE_COUNT = 2 * _DISTANCE_BUCKET_COUNT + _SENTENCE_BUCKET_COUNT + _MATCH_TYPE_COUNT
DISTANCE_BUCKETS: IntArray = (
    (2 * np.log2(np.arange(1500) + 1.001)).astype(np.int64).clip(max=_DISTANCE_BUCKET_COUNT - 1)
)
"""The bucket of each distance in words. Longer distances share the last one."""

# The model's weights depend on these three tables.
_IGNORED_WORDS = frozenset("the a an 's ' \" -".split())
_MODIFIER_STARTS = frozenset(
    "of in on at for from to with by about that who whom whose which where when as between "
    ", ( : ; --".split()
)
PRONOUN_LEMMAS = {
    form: forms.split()[0]
    for forms in (
        "i me my mine myself",
        "we us our ours ourselves",
        "you your yours yourself yourselves",
        "he him his himself",
        "she her hers herself",
        "it its itself",
        "they them their theirs themselves",
    )
    for form in forms.split()
}

type Array = Any
"""An integer array of NumPy or PyTorch."""


class WordFeatures(NamedTuple):
    """Arrays of shape [word_count]. The last three hold word indices."""

    hashes: Array
    """Equal for the forms of a pronoun, and 0 for a word that matching ignores."""
    hash_sums: Array
    sentence_ids: Array
    sentence_ends: Array
    next_modifiers: Array
    """The next word that starts a postmodifier, such as "of" or "who"."""
    previous_content_words: Array
    next_content_words: Array
    """The nearest word with a hash, which may be the word itself."""


class MentionKeys(NamedTuple):
    """Arrays with one entry for each mention."""

    first_words: Array
    last_words: Array
    head_words: Array
    """Word indices. The head is the last word before any postmodifier."""
    sentence_ids: Array
    text_hashes: Array
    head_hashes: Array
    first_hashes: Array

    def select(self, index: Any) -> MentionKeys:
        """Apply `index` to every array."""
        return MentionKeys(*(array[index] for array in self))


def fold_case(word: str) -> str:
    """Return `word` in lower case, unless it is an acronym that would then be a pronoun."""
    return word if word in ("US", "IT") else word.lower()


@lru_cache(maxsize=1 << 16)
def _describe_word(word: str) -> tuple[int, bool]:
    """Return the hash of `word`, and whether it starts a postmodifier."""
    word = fold_case(word)
    checksum = zlib.crc32(PRONOUN_LEMMAS.get(word, word).encode())
    return 0 if word in _IGNORED_WORDS else 1 + checksum, word in _MODIFIER_STARTS


def compute_word_features(sentences: Sequence[Sequence[str]]) -> WordFeatures:
    """Compute the features of the words of `sentences`, of which there must be at least one."""
    descriptions = list(map(_describe_word, chain.from_iterable(sentences)))
    hashes, starts_modifier = np.array(descriptions, np.int64).T
    word_count, lengths = len(hashes), list(map(len, sentences))
    indices = np.arange(word_count)

    def find_next(mask: IntArray, default: int) -> IntArray:
        return np.minimum.accumulate(np.where(mask, indices, default)[::-1])[::-1]

    return WordFeatures(
        hashes,
        hashes.cumsum(),
        np.arange(len(lengths)).repeat(lengths),
        np.cumsum(lengths).repeat(lengths),
        np.append(find_next(starts_modifier, word_count)[1:], word_count),
        np.maximum.accumulate(np.where(hashes, indices, 0)),
        find_next(hashes, word_count - 1),
    )


def compute_mention_keys(words: WordFeatures, first_words: Array, last_words: Array) -> MentionKeys:
    """Describe the mentions that run from `first_words` to `last_words`, inclusive."""
    head_limits = (words.next_modifiers[first_words] - 1).clip(first_words, last_words)
    head_words = words.previous_content_words[head_limits].clip(first_words, last_words)
    return MentionKeys(
        first_words,
        last_words,
        head_words,
        words.sentence_ids[first_words],
        words.hash_sums[last_words] - words.hash_sums[first_words] + words.hashes[first_words],
        words.hashes[head_words],
        words.hashes[words.next_content_words[first_words]],
    )


def compute_pair_features(
    anaphors: MentionKeys, antecedents: MentionKeys, distance_buckets: Array = DISTANCE_BUCKETS
) -> list[Array]:
    """Return three arrays of IDs below `FEATURE_COUNT`, of shape [..., anaphors, antecedents].

    They are the distance in words, the distance in sentences and the type of match.
    `distance_buckets` is `DISTANCE_BUCKETS`, in the array type of the keys.
    """
    rows, columns = anaphors.select(np.s_[..., None]), antecedents.select(np.s_[..., None, :])
    shares_first_word = (
        (rows.first_hashes == columns.first_hashes)
        | (rows.head_hashes == columns.first_hashes)
        | (rows.first_hashes == columns.head_hashes)
    )
    match_types = (
        4 * (rows.text_hashes == columns.text_hashes)
        + 2 * (rows.head_hashes == columns.head_hashes)
        + shares_first_word
    )
    distances = (rows.first_words - columns.first_words).clip(0, len(distance_buckets) - 1)
    # Distance matters less to mentions that share a word, so they have their own buckets.
    word_distances = distance_buckets[distances] + _DISTANCE_BUCKET_COUNT * (match_types > 0)
    is_nested = rows.first_words <= columns.last_words
    match_types = match_types + is_nested * (_NESTED_MATCH_TYPE - match_types)
    sentence_distances = rows.sentence_ids - columns.sentence_ids
    return [
        word_distances,
        sentence_distances.clip(0, _SENTENCE_BUCKET_COUNT - 1) + 2 * _DISTANCE_BUCKET_COUNT,
        match_types + (FEATURE_COUNT - _MATCH_TYPE_COUNT),
    ]
