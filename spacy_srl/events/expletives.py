"""Detect an expletive *it*, which refers to nothing."""

import re

from spacy_srl.syntax import pos
from spacy_srl.syntax.function_words import (
    AUXILIARIES,
    BE_FORMS,
    build_phrase_prefixes,
    build_word_set,
)
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_WEATHER_VERB = re.compile(r"(?:rain|snow|hail|sleet|drizzl|thunder|pour)(?:e|e?s|ed|ing)?")
_RAISING_VERB = re.compile(
    r"(?:seem|appear|happen|emerg|transpir|follow|turn|look|matter)(?:e|e?s|ed)?"
)
_ASPECTUAL_WORDS = build_word_set(
    "to going begin begins began begun start starts started stop stops stopped keep keeps kept "
    "continue continues continued"
)
_COPULAS = BE_FORMS | build_word_set(
    "become becomes became becoming remain remains remained seem seems seemed prove proves proved"
)
_AMBIENT_WORDS = build_word_set(
    "cloudy dawn dusk foggy midday midnight noon o'clock rainy snowy stormy sunny windy"
)
_CLAUSE_MARKERS = build_word_set("that whether how why what who")
_SUBJECT_CONTROL_WORDS = build_word_set(
    "able about apt bound certain close committed confident due eager free happy keen likely "
    "pleased prepared proud quick ready reluctant set slow sorry sure unable unlikely unwilling "
    "willing first last aware concerned convinced disappointed hopeful optimistic satisfied worried"
)
"""Predicates whose *it* refers, although an infinitive follows: *It is ready to sell*."""
_ATTITUDE_ADJECTIVES = build_word_set(
    "aware concerned confident convinced disappointed happy hopeful optimistic pleased proud "
    "satisfied sorry sure worried told informed"
)
"""Predicates whose *it* refers, although a finite clause follows: *It is aware that we left*."""
_OBJECT_EXTRAPOSITION_VERB = re.compile(
    r"(?:mak|find|consider|deem|think)(?:e|e?s|ed|ing)?|made|found|thought"
)
_IMPERSONAL_IDIOMS = build_phrase_prefixes(
    "comes to, makes sense to, made sense to, make sense to, goes without saying"
)
_DURATION_NOUNS = build_word_set("second minute hour day week month year decade time long while")
_NOUN_MODIFIER_CUE = re.compile(r"\w{3,}(?:est|ed)|only|second|third|attempt|effort|plan|way")
_MAX_PREDICATE_WORD_COUNT = 10


def _has_extraposed_clause(syntax: ParsedSentence, start: int) -> bool:
    """Return whether the predicate at `start` is followed by a clause that *it* anticipates.

    Examples are *(It is) clear that she left*, *(It is) hard to say*, *(It was) reported that she
    left* and *(It was) Ann who left*. *(It was) forced to close* has none.
    """
    words, pos_codes = syntax.words, syntax.pos_codes
    if pos_codes[start] == pos.GERUND:
        return False
    is_participle = pos_codes[start] in (pos.PAST_PARTICIPLE, pos.FINITE_VERB)
    is_nominal = pos_codes[start] == pos.DETERMINER
    for index in range(start + 1, min(start + _MAX_PREDICATE_WORD_COUNT, len(words))):
        word, previous_word = words[index], words[index - 1]
        if word in _CLAUSE_MARKERS or word == "if":
            is_cleft = (
                word == "who" and words[start] == "the" and pos_codes[index - 1] == pos.PROPER_NOUN
            )
            is_relative = pos_codes[index] == pos.WH_PRONOUN and not is_cleft
            is_relative &= is_nominal or words[start] in ("one", "something", "of")
            is_adjacent = index == start + 1 or not (is_participle or word == "if")
            return is_adjacent and not is_relative and previous_word not in _ATTITUDE_ADJECTIVES
        if pos_codes[index] == pos.TO and pos_codes[index + 1 : index + 2] == pos.BASE_VERB:
            # The infinitive modifies a noun in "It is the largest bank to fail".
            if is_nominal and any(map(_NOUN_MODIFIER_CUE.fullmatch, words[start + 1 : index])):
                return False
            return not is_participle and _SUBJECT_CONTROL_WORDS.isdisjoint(words[start:index])
        if pos_codes[index] in pos.FINITE_VERBS:
            # The complementizer is omitted in "It is thought the ship sank".
            has_subject = index > start + 1 and pos_codes[start] != pos.PREPOSITION
            return has_subject and not is_nominal and words[start] not in _ATTITUDE_ADJECTIVES
        if pos_codes[index] in pos.CONJUNCT_SEPARATORS + pos.WH_ADVERB or (
            pos_codes[index] == pos.PREPOSITION and word not in ("for", "of", "to")
        ):
            return False
    return False


def is_expletive(syntax: ParsedSentence, word_index: int) -> bool:
    """Return whether the word at `word_index` is an *it* that refers to nothing.

    It is in *It rained*, *It seems that she left*, *It is hard to say*, *It took a year to build*
    and *She made it clear that she left*.
    """
    words, pos_codes = syntax.words, syntax.pos_codes
    if words[word_index] != "it" or word_index + 1 == len(words):
        return False
    if _OBJECT_EXTRAPOSITION_VERB.fullmatch(syntax.get_word(word_index - 1)):
        is_predicate = pos_codes[word_index + 1] in (pos.ADJECTIVE, pos.ADVERB)
        if is_predicate and _has_extraposed_clause(syntax, word_index + 1):
            return True
    is_inverted = pos_codes[word_index + 1] not in pos.FINITE_VERBS and "?" in words
    index, has_copula = word_index + 1, is_inverted and syntax.get_word(word_index - 1) in BE_FORMS
    while index + 1 < len(words) and (
        words[index] in AUXILIARIES
        or words[index] in _COPULAS
        or words[index] in _ASPECTUAL_WORDS
        or pos_codes[index] in (pos.ADVERB, pos.QUOTE)
    ):
        has_copula |= words[index] in _COPULAS
        if words[index].startswith("seem") and words[index + 1] in ("that", "as", "like"):
            return True
        index += 1
    word, next_word = words[index], syntax.get_word(index + 1)
    next_code = pos_codes[index + 1 : index + 2]
    if syntax.has_phrase_at(index, _IMPERSONAL_IDIOMS):
        return word != "comes" or syntax.get_word(word_index - 1) == "when"
    if _WEATHER_VERB.fullmatch(word):
        return not word.startswith(("pour", "hail")) or next_code in pos.PUNCTUATION
    if _RAISING_VERB.fullmatch(word) and not has_copula:
        is_clause_next = next_word in _CLAUSE_MARKERS or next_code == pos.PRONOUN
        return is_clause_next or syntax.has_phrase_at(
            index + 1, ("as if ", "as though ", "out that ")
        )
    if word in ("take", "takes", "took", "taken") and not has_copula:
        following = words[index + 1 : index + _MAX_PREDICATE_WORD_COUNT]
        return any(word.removesuffix("s") in _DURATION_NOUNS for word in following[:4]) and (
            not {"to", "for", "before"}.isdisjoint(following) or next_word in ("time", "long")
        )
    return has_copula and (
        not _AMBIENT_WORDS.isdisjoint((word, next_word)) or _has_extraposed_clause(syntax, index)
    )
