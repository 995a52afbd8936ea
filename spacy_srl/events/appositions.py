"""Appositives, titles and the other parenthetical modifiers of a noun phrase."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from spacy_srl.core.trees import Constituent
from spacy_srl.events.constituents import get_categories, get_category
from spacy_srl.events.plurality import has_plural_suffix
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import (
    NON_PERSON_NAME_HEADS,
    OFFICE_TITLES,
    PERSON_ROLE_NOUNS,
    TEMPORAL_NOUNS,
)
from spacy_srl.syntax.noun_phrases import find_semantic_head, get_children
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_NAME_PATTERN = re.compile(f"{pos.PROPER_NOUN}(?:{pos.HYPHEN}?{pos.PROPER_NOUN})*")
_TITLE_PATTERN = re.compile(
    f"(?:[{pos.PAST_PARTICIPLE}{pos.ADVERB}{pos.NOUN_CHUNK_WORDS}]"
    f"|{pos.MODAL}{pos.HYPHEN}{pos.BASE_VERB}"  # would-be
    f"|{pos.CONJUNCTION}(?=[{pos.ADJECTIVE}{pos.NOUNS}]))*"
)
_FULL_NAME_AND_CONJUNCTION = pos.PROPER_NOUN * 2 + pos.CONJUNCTION
_DESCRIPTION_START_CODES = pos.DETERMINER + pos.NUMBER


class Parenthetical(NamedTuple):
    """A noun phrase and the modifier that follows it after a comma."""

    noun: WordSpan
    modifier: Constituent


class Apposition(NamedTuple):
    """An entity and a noun phrase that says who or what it is."""

    subject: WordSpan
    description: WordSpan


def iter_parentheticals(syntax: ParsedSentence) -> Iterator[Parenthetical]:
    """Yield the parentheticals of `syntax`, skipping coordinations.

    Examples are *Ann, who left*, *Ann, born in May* and *Ann, the mayor*.
    """
    pos_codes = syntax.pos_codes
    if pos.COMMA not in pos_codes:
        return
    for constituent in syntax.constituents:
        start, end, _ = constituent
        if pos.COMMA not in pos_codes[start:end] or get_categories(constituent)[-1] != "NP":
            continue
        children = get_children(syntax, start, end)
        if len(children) < 2 or get_category(children[0]) != "NP":
            continue
        noun, modifier, *later_children = children
        is_coordination = "NP" in map(get_category, later_children) or any(
            pos.CONJUNCTION in pos_codes[left[1] : right[0]] or get_category(right) == "CONJP"
            for left, right in pairwise(children)
        )
        if pos_codes[noun[1] : modifier[0]].strip(pos.QUOTE) == pos.COMMA and not is_coordination:
            yield Parenthetical(noun[:2], modifier)


def is_proper_name(syntax: ParsedSentence, span: WordSpan) -> bool:
    """Return whether the noun phrase at `span` is a name: *Ann Lee*, but not *the Mayor*."""
    head_index = find_semantic_head(syntax, *span)
    return (
        syntax.pos_codes[head_index] == pos.PROPER_NOUN
        and syntax.words[head_index] not in PERSON_ROLE_NOUNS
    )


def is_definite(syntax: ParsedSentence, span: WordSpan) -> bool:
    """Return whether the noun phrase at `span` presupposes its referent, even under *if* or *not*.

    *The ship* and *Ann* do. *A ship* does not.
    """
    has_definite_determiner = syntax.words[span[0]] in function_words.DEFINITE_DETERMINERS
    return has_definite_determiner or is_proper_name(syntax, span)


def _is_quoted(syntax: ParsedSentence, word_index: int) -> bool:
    return syntax.pos_codes.count(pos.QUOTE, 0, word_index) % 2 == 1


def _can_denote_entity(syntax: ParsedSentence, span: WordSpan) -> bool:
    """Return whether `span` can denote an entity, unlike *Monday*, *5%* or *none of them*."""
    start, head_index = span[0], find_semantic_head(syntax, *span)
    first_word = syntax.words[start]
    if (
        first_word in function_words.QUALIFIERS
        or first_word in function_words.RESTRICTIVE_QUANTIFIERS
    ):
        return False
    is_temporal = syntax.words[head_index].rstrip(".") in TEMPORAL_NOUNS
    if is_temporal or syntax.pos_codes[start] == pos.ADVERB:
        return False
    return syntax.pos_codes[head_index] in pos.NOUNS or syntax.has_phrase_at(start, "one of ")


def match_appositive(syntax: ParsedSentence, parenthetical: Parenthetical) -> Apposition | None:
    """Return the apposition that `parenthetical` expresses, or None.

    *Ann, the mayor* and *the mayor, Ann* express one. *Cork, Ireland* does not.
    """
    left, right, pos_codes = parenthetical.noun, parenthetical.modifier[:2], syntax.pos_codes
    if get_category(parenthetical.modifier) != "NP" or _is_quoted(syntax, right[0]):
        return None
    if not (_can_denote_entity(syntax, left) and _can_denote_entity(syntax, right)):
        return None
    if is_proper_name(syntax, right) and pos_codes[right[0]] != pos.DETERMINER:
        is_location = (
            pos_codes[left[1] - 1] == pos.PROPER_NOUN and pos_codes[left[0]] != pos.DETERMINER
        )
        is_list_item = left[1] - left[0] == 1 and syntax.words[left[0]] not in PERSON_ROLE_NOUNS
        is_description = not (is_location or is_list_item or is_proper_name(syntax, left))
        return Apposition(right, left) if is_description else None
    is_description = is_proper_name(syntax, left) or (
        is_definite(syntax, left) and pos_codes[right[0]] in _DESCRIPTION_START_CODES
    )
    return Apposition(left, right) if is_description else None


def _is_title(syntax: ParsedSentence, word_index: int) -> bool:
    """Return whether the word at `word_index` can end a title: *President*, *secretary general*."""
    word = syntax.get_word(word_index).rstrip(".")
    if word == "general":
        return syntax.get_word(word_index - 1) in PERSON_ROLE_NOUNS
    return word in OFFICE_TITLES or (
        word in PERSON_ROLE_NOUNS and syntax.pos_codes[word_index] == pos.COMMON_NOUN
    )


def _find_title_span(syntax: ParsedSentence, name: WordSpan) -> WordSpan | None:
    """Return all the words before `name` in its noun phrase, so that *former* is not lost."""
    pos_codes, (name_start, name_end) = syntax.pos_codes, name
    for start, end, label in syntax.get_enclosing_constituents(name_start - 1):
        is_possessive = pos_codes[end - 1] == pos.POSSESSIVE
        title_codes = pos_codes[start:name_start]
        if (
            end - is_possessive == name_end
            and "NP" in label
            and _TITLE_PATTERN.fullmatch(title_codes)
            and _FULL_NAME_AND_CONJUNCTION not in title_codes
        ):
            return start, name_start
    return None


def _follows_description(syntax: ParsedSentence, start: int, end: int) -> bool:
    """Return whether a singular common noun describes the full name from `start` to `end`.

    Examples are *keyboardist Ann Lee* and *the hotel chain Orvex Group*, but not *on day Ten*.
    """
    noun_index = start - 1
    return (
        end - start > 1
        and start > 0
        and syntax.pos_codes[noun_index] == pos.COMMON_NOUN
        and not has_plural_suffix(syntax, noun_index)
        and syntax.words[noun_index] not in TEMPORAL_NOUNS
        and not syntax.words[noun_index].endswith(("name", "title"))
    )


def iter_titles(syntax: ParsedSentence) -> Iterator[Apposition]:
    """Yield an apposition for each name that has a title, as in *former president Ann Lee*."""
    for match in _NAME_PATTERN.finditer(syntax.pos_codes):
        start, end = match.span()
        title_ends = [index + 1 for index in range(start - 1, end) if _is_title(syntax, index)]
        name_start = title_ends[-1] if title_ends else start
        if name_start == end or syntax.pos_codes[name_start] != pos.PROPER_NOUN:
            continue
        is_person = syntax.words[end - 1].rstrip(".") not in NON_PERSON_NAME_HEADS
        has_title = is_person if title_ends else _follows_description(syntax, start, end)
        title = _find_title_span(syntax, (name_start, end)) if has_title else None
        # Without a known title, "a" or "and" suggests a compound: "a 50th anniversary Bus Trip".
        if title and (title_ends or {"a", "an", "and"}.isdisjoint(syntax.words[slice(*title)])):
            yield Apposition((name_start, end), title)
