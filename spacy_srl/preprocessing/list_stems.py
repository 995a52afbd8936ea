"""Decide whether a list item forms one sentence with the stem that introduces the list.

In these functions, `stem` is the lowercase words of the stem without its final colon or dash, and
`item` is the words of the item after its marker, in their original case.
"""

import re
from collections.abc import Sequence

from spacy_srl.syntax import function_words
from spacy_srl.syntax.function_words import build_word_set
from spacy_srl.syntax.morphology import generate_lemma_candidates, guess_inflection

STEM_TERMINATORS = build_word_set(": -- - ...")
BASE_VERB_GOVERNORS = (
    function_words.MODALS | function_words.NEGATORS | build_word_set("to never cannot")
)
"""Words that a verb in its base form must follow."""
_ITEM_SEPARATORS = build_word_set("; ,")
_SUBJECT_PRONOUNS = build_word_set("i we you he she it they who which")
_SUBORDINATORS = build_word_set("that if unless when where whether because until while")
_SKIPPED_ADVERBS = function_words.ADVERBS - function_words.NEGATORS - {"never"} | build_word_set(
    "either both neither hereby further otherwise first"
)
_VERBS_ENDING_IN_LY = build_word_set("apply supply comply imply rely")
_CATAPHORIC_WORDS = build_word_set("following follows below these here what how why")
"""A stem with one of these words is complete without its list: *as follows*, *what we did*."""
_PLACEHOLDER = re.compile(
    r" (?:do|perform|take|undertake|carry out|engage in) (?:(?:any|either|all|each) of )?"
    r"the following(?: (?:things|acts|actions|activities|steps|duties|tasks))?$"
)
_ENUMERATING_VERBS = build_word_set("include mean comprise contain cover require exclude involve")


def is_possible_list_stem(line: str) -> bool:
    """Return whether a list could complete the text `line`: *We need:* or *The Tenant shall*."""
    line = line.rstrip().rstrip("*_").lower()
    return line.endswith(tuple(":-\u2013\u2014")) or line.rpartition(" ")[2] in BASE_VERB_GOVERNORS


def find_governing_word(stem: Sequence[str]) -> str:
    """Return the last word of `stem` before any adverbs and parentheticals.

    *Shall not, without consent, directly* gives *not*.
    """
    end = len(stem)
    while end > 1 and (stem[end - 1] in _SKIPPED_ADVERBS or stem[end - 1].endswith("ly")):
        if stem[end - 1] in _VERBS_ENDING_IN_LY:
            break
        end -= 1
    for index in range(1, end):
        starts_parenthetical = stem[index] in ",(" or stem[index] in function_words.PREPOSITIONS
        extends_to_end = stem[end - 1] in ",)" or "," not in stem[index + 1 : end]
        if starts_parenthetical and extends_to_end and stem[index - 1] in BASE_VERB_GOVERNORS:
            return stem[index - 1]
    return stem[end - 1]


def count_placeholder_words(stem: Sequence[str]) -> int:
    """Count the final words of `stem` that only stand for the items.

    In *shall not do any of the following*, those are the five words from *do* onward.
    """
    match = _PLACEHOLDER.search(" ".join(stem[-12:]))
    return len(match[0].split()) if match else 0


def is_sentence(item: Sequence[str]) -> bool:
    """Return whether `item` is capitalized and punctuated like a sentence."""
    return item[0][0].isupper() and item[-1] in ".!?"


def is_stem_completion(stem: Sequence[str], item: Sequence[str]) -> bool:
    """Return whether `stem` is incomplete and `item` supplies the missing words.

    *Keep a dog* completes *The Tenant shall not*.
    """
    governing_word, first_word = find_governing_word(stem), item[0].lower()
    has_subject = first_word in function_words.DETERMINERS or first_word in function_words.PRONOUNS
    if has_subject and is_sentence(item):
        return False
    if governing_word in BASE_VERB_GOVERNORS or governing_word in _SUBJECT_PRONOUNS:
        return True
    inflection = guess_inflection(first_word)
    if governing_word in function_words.AUXILIARIES:
        return inflection in ("ed", "ing") and _CATAPHORIC_WORDS.isdisjoint(stem)
    if governing_word in _SUBORDINATORS or governing_word in function_words.PREPOSITIONS:
        return not is_sentence(item) or (inflection == "ing" and governing_word != "that")
    starts_verb_phrase = (
        first_word in function_words.AUXILIARIES
        or first_word in ("to", "not")
        or inflection == "ed"
    )
    is_stem_complete = len(stem) < 2 or not _CATAPHORIC_WORDS.isdisjoint(stem)
    return starts_verb_phrase and item[0].islower() and not is_stem_complete


def is_clausal_completion(stem: Sequence[str], item: Sequence[str]) -> bool:
    """Return whether `item` completes `stem` with a verb phrase or a clause, not a noun phrase.

    *Keep a dog* does so after *The Tenant agrees to*, but *the rent* does not after *refers to*.
    """
    if not item or not is_stem_completion(stem, item):
        return False
    governing_word = find_governing_word(stem)
    if governing_word in _SUBORDINATORS:
        return True
    if governing_word in function_words.PREPOSITIONS:
        return guess_inflection(item[0].lower()) == "ing"
    return item[0].lower() not in function_words.DETERMINERS


def is_stem_continuation(stem: Sequence[str], item: Sequence[str]) -> bool:
    """Return whether `item` continues the sentence after the colon of a possibly complete `stem`.

    *Water and heating* continues *The rent includes:*.
    """
    if len(stem) < 2 or not _CATAPHORIC_WORDS.isdisjoint(stem) or is_sentence(item):
        return False
    ends_in_enumerating_verb = stem[-1] in function_words.BE_FORMS or (
        not _ENUMERATING_VERBS.isdisjoint(generate_lemma_candidates(stem[-1]))
    )
    is_punctuated_as_phrase = item[0].islower() and not _ITEM_SEPARATORS.isdisjoint(item[-2:])
    return ends_in_enumerating_verb or is_punctuated_as_phrase
