"""Split a sentence that is too long for the models into overlapping windows.

Each window starts with an abridgment of the words before it: *The ministry denied that the factory,
which makes boats, … pumps,* precedes *polluted the lake*. The models therefore still see the
subject, the negation, the modal and the source. `storage` merges the results of the windows.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from spacy_srl.propbank.word_classes import REPORTING_PREDICATES
from spacy_srl.syntax import function_words
from spacy_srl.syntax.function_words import CONJUNCTIONS, PREPOSITIONS, build_word_set
from spacy_srl.syntax.morphology import generate_lemma_candidates, guess_inflection

MAX_SENTENCE_WORDS = 120
"""The greatest number of words, including punctuation, that the models receive at once."""
MAX_MERGED_WORDS = 1000
"""The greatest number of words whose windows are merged. A longer sentence is truncated."""
MAX_CONTEXT_WORDS = 60
"""The greatest length of an abridgment."""

_NEW_WORD_COUNTS = range(16, 42)
"""The permitted numbers of a window's new words. The models lose a distant subject or negation."""
_SENTENCE_END_SCORE = 2.5
"""The rest of a sentence is one window, unless it has a better split point than a bare comma."""
_MAX_PHRASE_WORDS = 16
_OPENING_WORD_COUNT = 8
_RECENT_WORD_COUNT = 6
"""The number of final words that an abridgment always keeps."""
_SEPARATORS = build_word_set(", ; : --")
_RELATIVE_WORDS = build_word_set("which who whom whose as")
_SUBORDINATORS = build_word_set("that if unless whether where when because although")
_VERB_GROUP_WORDS = (
    function_words.AUXILIARIES - {"'s", "be", "been", "being"} | function_words.NEGATIVE_ADVERBS
)
_PHRASE_OPENERS = _VERB_GROUP_WORDS.union(
    PREPOSITIONS, function_words.DETERMINERS, CONJUNCTIONS, ("to",)
)
"""Words that never end a window, if there is a choice."""
_SUBJECT_PRONOUNS = build_word_set("i we you he she they it there")
_CLAUSE_CONNECTIVES = build_word_set("and but so or because then well now")


def _compute_bracket_depths(words: Sequence[str]) -> list[int]:
    """Return, for each boundary of `words`, the number of pairs of parentheses around it."""
    changes, open_indices = [0] * (len(words) + 1), []
    for index, word in enumerate(words):
        if word == "(":
            open_indices.append(index)
        elif word == ")" and open_indices:
            changes[open_indices.pop() + 1] += 1
            changes[index + 1] -= 1
    return list(accumulate(changes))


def _iter_phrase_starts(words: Sequence[str]) -> Iterator[int]:
    """Yield the start of each phrase of `words`. A phrase includes the separator before it."""
    start, depths = 0, _compute_bracket_depths(words)
    yield start
    for index in range(1, len(words)):
        word, previous_word, length = words[index], words[index - 1], index - start
        follows_connective = previous_word in _SEPARATORS or previous_word in CONJUNCTIONS
        is_boundary = (
            word in _SEPARATORS
            or word == "("
            or depths[index - 1]
            or (
                not follows_connective
                and (
                    word in _RELATIVE_WORDS
                    or word in _SUBORDINATORS
                    or (length > 3 and word in CONJUNCTIONS)
                    or (length > _MAX_PHRASE_WORDS // 2 and word in PREPOSITIONS)
                )
            )
        )
        if not depths[index] and (is_boundary or length >= _MAX_PHRASE_WORDS):
            start = index
            yield start


def _has_governing_verb(phrase: Sequence[str]) -> bool:
    """Return whether `phrase` has an auxiliary, a negator or a verb like *said* or *agrees to*."""
    return not _VERB_GROUP_WORDS.isdisjoint(phrase) or any(
        next_word == "to" or not REPORTING_PREDICATES.isdisjoint(generate_lemma_candidates(word))
        for word, next_word in pairwise([*phrase, ""])
        if guess_inflection(word) in ("ed", "s")
    )


def _score_phrases(phrases: Sequence[Sequence[str]]) -> list[float]:
    """Score how much each of `phrases` matters to the words after the last one.

    The sentence's opening, each verb group, its subject and each subordinator matter most. Later
    verb groups outrank earlier ones, and otherwise a phrase matters more the earlier it is.
    """
    scores = [-index / len(phrases) for index in range(len(phrases))]
    previous_index = 0
    for index, phrase in enumerate(phrases):
        if phrase[0] == "(":
            scores[index] -= 2
            continue
        body = [word for word in phrase if word not in _SEPARATORS and word not in CONJUNCTIONS]
        first_word, second_word, *_ = (*body, "", "")
        is_relative = first_word in _RELATIVE_WORDS or (
            first_word == "that" and second_word in _VERB_GROUP_WORDS
        )
        if is_relative or first_word in _SUBORDINATORS or _has_governing_verb(body):
            has_modal = not function_words.MODALS.isdisjoint(body)
            is_clause = has_modal or first_word == "that"
            scores[index] = (2 if is_relative else 4 + is_clause) + index / len(phrases)
            # The phrase before has the subject, the antecedent or the verb that takes the clause.
            if first_word not in function_words.DETERMINERS | _SUBJECT_PRONOUNS:
                scores[previous_index] = max(scores[previous_index], scores[index] - 1)
        elif phrases[previous_index][-1] in _VERB_GROUP_WORDS:
            # The phrase starts an interruption: *shall not, without consent, …*.
            scores[index] = scores[previous_index] - 1
        previous_index = index
    return [7, *scores[1:]][: len(phrases)]


def select_context(words: Sequence[str]) -> list[int]:
    """Return at most `MAX_CONTEXT_WORDS` indices that abridge the lowercase `words`."""
    if len(words) <= _OPENING_WORD_COUNT + _RECENT_WORD_COUNT:
        return list(range(len(words)))
    starts = list(_iter_phrase_starts(words))
    recent_start = max(start for start in starts if start <= len(words) - _RECENT_WORD_COUNT)
    recent_start = max(recent_start, len(words) - _RECENT_WORD_COUNT - _MAX_PHRASE_WORDS)
    boundaries = [*(start for start in starts if start < recent_start), recent_start]
    spans = [range(start, end) for start, end in pairwise(boundaries)]
    scores = _score_phrases([words[span.start : span.stop] for span in spans])
    indices = list(range(recent_start, len(words)))
    for score, span in sorted(zip(scores, spans, strict=True), key=lambda pair: -pair[0]):
        is_relevant = score > 0 or span.start < _OPENING_WORD_COUNT
        if is_relevant and len(indices) + len(span) <= MAX_CONTEXT_WORDS:
            indices += span
    return sorted(indices)


def _score_split_point(words: Sequence[str], index: int) -> float:
    """Score ending a window before `words[index]`.

    The best point follows strong punctuation, and the next best starts a clause: *and we left*.
    """
    previous_word, word, next_word = words[index - 1 : index + 2]
    if previous_word in (";", ":", ".", "!", "?"):
        return 5
    is_connective_before_subject = word in _CLAUSE_CONNECTIVES and next_word in _SUBJECT_PRONOUNS
    # "It" and "you" may be objects.
    is_bare_subject = (
        word in _SUBJECT_PRONOUNS
        and word not in ("it", "you")
        and previous_word not in _CLAUSE_CONNECTIVES
    )
    return (
        3 * is_connective_before_subject
        + 2 * is_bare_subject
        + 2 * (previous_word == ",")
        + (word in CONJUNCTIONS or word in _RELATIVE_WORDS or word in _SUBORDINATORS)
        + 0.5 * (word in PREPOSITIONS or word == "the")
        - 3 * (previous_word in _PHRASE_OPENERS)
    )


def find_window_length(words: Sequence[str], context_length: int) -> int:
    """Return how many of the lowercase `words` go into a window after `context_length` others.

    `words` is the rest of the sentence, or at least `MAX_SENTENCE_WORDS + 2` words of it.
    """
    max_length = min(MAX_SENTENCE_WORDS - context_length, _NEW_WORD_COUNTS.stop)
    depths = _compute_bracket_depths(words)
    scores: dict[int, float] = {len(words): _SENTENCE_END_SCORE} if len(words) <= max_length else {}
    for index in range(min(max_length, len(words) - 2), _NEW_WORD_COUNTS.start, -1):
        scores[index] = _score_split_point(words, index) - 5 * depths[index]
    return max(scores, key=scores.__getitem__)
