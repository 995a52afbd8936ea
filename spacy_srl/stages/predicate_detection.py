"""Predicate detection, which the papers omit because they assume gold predicates."""

import re
from collections.abc import Collection, Iterable, Iterator

from spacy_srl.core.batch import Batch, Predicates
from spacy_srl.core.probabilities import round_probabilities
from spacy_srl.core.ragged import FloatArray
from spacy_srl.propbank.lexicon import Lexicon
from spacy_srl.propbank.roles import PREDICATE_KINDS

_LATIN_LETTER = re.compile("[A-Za-z]")
_LIGHT_VERB_WINDOW = 10
"""The noun of a light verb is nearly always within this many words of it."""
_WordPosition = tuple[int, int]
"""A sentence index and a word index."""


def _find_words_near_light_verbs(
    batch: Batch, verb_positions: Iterable[_WordPosition], lexicon: Lexicon
) -> set[_WordPosition]:
    """Return the positions around those of `verb_positions` that have a light verb roleset."""
    positions = set()
    for sentence_index, word_index in verb_positions:
        senses = lexicon.find_senses(batch.words.sentences[sentence_index], word_index)
        if any(lexicon.rolesets[sense.roleset_id].endswith(".LV") for sense in senses):
            window = range(word_index - _LIGHT_VERB_WINDOW, word_index + _LIGHT_VERB_WINDOW + 1)
            positions |= {(sentence_index, index) for index in window}
    return positions


def _iter_predicate_candidates(
    batch: Batch, probabilities: FloatArray
) -> Iterator[tuple[_WordPosition, str, float | None]]:
    """Yield the position, most probable kind and score of each candidate predicate, in order.

    The candidates of a sentence are its given predicates, whose score is None, or else its words
    that score above 0.5. `probabilities` has shape [word_count, 1 + kind_count].
    """
    predicate_probabilities = round_probabilities(1 - probabilities[:, 0])
    offsets = batch.words.offsets
    given_predicates = {
        sentence_index: word_indices
        for sentence_index, word_indices in enumerate(batch.given_predicates)
        if word_indices is not None
    }
    flat_indices = (predicate_probabilities > 0.5).nonzero()[0]
    sentence_indices = offsets.searchsorted(flat_indices, "right") - 1
    detected_positions = zip(
        sentence_indices.tolist(), (flat_indices - offsets[sentence_indices]).tolist(), strict=True
    )
    positions = [position for position in detected_positions if position[0] not in given_predicates]
    positions += [
        (sentence_index, word_index)
        for sentence_index, word_indices in given_predicates.items()
        for word_index in word_indices
    ]
    kind_ids, scores = probabilities[:, 1:].argmax(1).tolist(), predicate_probabilities.tolist()
    sentence_offsets = offsets.tolist()
    for sentence_index, word_index in sorted(positions):
        flat_index = sentence_offsets[sentence_index] + word_index
        score = None if sentence_index in given_predicates else scores[flat_index]
        yield (sentence_index, word_index), PREDICATE_KINDS[kind_ids[flat_index]], score


def select_predicates(
    batch: Batch, probabilities: FloatArray, kinds: Collection[str], lexicon: Lexicon
) -> Predicates:
    """Return each sentence's given predicates, or else its detected predicates of `kinds`.

    If `kinds` has verbs but not nouns, the nouns near a possible light verb are selected too,
    because such a noun carries the verb's arguments.

    `probabilities` has shape [word_count, 1 + kind_count], over all the words of `batch`. Column 0
    is the probability of no predicate, and the others follow `PREDICATE_KINDS`.
    """
    candidates = list(_iter_predicate_candidates(batch, probabilities))
    near_light_verbs: set[_WordPosition] = set()
    if "verb" in kinds and "noun" not in kinds:
        verb_positions = (position for position, kind, _ in candidates if kind == "verb")
        near_light_verbs = _find_words_near_light_verbs(batch, verb_positions, lexicon)
    rows = []
    for position, kind, score in candidates:
        sentence_index, word_index = position
        words = batch.words.sentences[sentence_index]
        if kind == "auxiliary" and not lexicon.find_senses(words, word_index, kind):
            kind = "verb"
        is_requested = kind in kinds or (kind == "noun" and position in near_light_verbs)
        if score is None or (is_requested and _LATIN_LETTER.search(words[word_index])):
            rows.append((sentence_index, word_index, kind, score or 1.0, "", None))
    return Predicates.from_rows(rows)
