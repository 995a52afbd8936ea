"""Extract the proper name from a mention, and compare names.

A mention is a sequence of words in their original case. Its part-of-speech codes are optional.
Without them every capitalized word counts as a proper noun, even at the start of a sentence.
"""

import re
from collections.abc import Sequence
from typing import Literal

from spacy_srl.syntax import name_words
from spacy_srl.syntax.name_locator import (
    NAME_JOINERS,
    POSSESSIVE_MARKERS,
    NameLocator,
    normalize_words,
)
from spacy_srl.syntax.name_words import INSTITUTION_NOUNS
from spacy_srl.syntax.parsed_sentence import WordSpan

type Gender = Literal["masculine", "feminine"]

_WORD = re.compile(r"['\u2019]s\b|\w(?:[\w.&]|['\u2019](?!s\b)(?=\w))*|\S")
_UNABBREVIATED_WORDS = NAME_JOINERS | name_words.NAME_PREPOSITIONS | POSSESSIVE_MARKERS | {"the"}
_ACRONYM_DEFINITION = re.compile(r"""\((?:the )?["“]?([A-Z][\w.&]{1,11})["”]?\)""")
_MAX_ACRONYM_NAME_CHARS = 120


def split_words(text: str) -> list[str]:
    """Split the mention `text` into the words that the functions of this module take."""
    return _WORD.findall(text)


def find_name_span(words: Sequence[str], pos_codes: str | None = None) -> WordSpan | None:
    """Return the range of `words` that is the name of the mention's referent, or None.

    The name has no title, article, possessive marker or legal suffix. It is *Oren Talbot* in
    *Finance Minister Oren Talbot's* and in *the minister, Oren Talbot*. *The president of France*,
    *Acme's owner* and *Ann and Tom* have no name.

    Args:
        words: The words of the mention, in their original case.
        pos_codes: One code of `spacy_srl.syntax.pos` for each word, if they are known.
    """
    if not words:
        return None
    locator = NameLocator(words, pos_codes)
    return locator.find_head_name(0) or locator.find_appositive_name()


def get_name(words: Sequence[str], pos_codes: str | None = None) -> tuple[str, ...]:
    """Return the `words` that `find_name_span` selects. The result is empty if there is no name."""
    name_span = find_name_span(words, pos_codes)
    return tuple(words[slice(*name_span)]) if name_span else ()


def get_gender(words: Sequence[str]) -> Gender | None:
    """Return the gender that a pronoun (*him*) or a title (*Mrs Lee*) gives a mention, or None."""
    keys = normalize_words(words)
    if len(keys) == 1:
        if keys[0] in name_words.MASCULINE_PRONOUNS:
            return "masculine"
        return "feminine" if keys[0] in name_words.FEMININE_PRONOUNS else None
    name_span = find_name_span(words)
    title = keys[name_span[0] - 1] if name_span and name_span[0] else ""
    if title in name_words.MASCULINE_TITLES:
        return "masculine"
    return "feminine" if title in name_words.FEMININE_TITLES else None


def is_acronym(word: str) -> bool:
    """Return whether `word` has the form of an acronym: *NGB*, *U.N.*, *DoJ* or *S&P*."""
    capital_count = sum(map(str.isupper, word))
    return 2 <= capital_count <= 8 and sum(map(str.islower, word)) * 2 <= capital_count


def is_acronym_of(acronym: str, name: Sequence[str]) -> bool:
    """Return whether `acronym` consists of the initials of the words of `name`.

    Function words may be omitted, so both *DoJ* and *DJ* abbreviate *Department of Justice*.
    """
    if len(name) < 2 or not is_acronym(acronym):
        return False
    letters = [letter for letter in acronym.lower() if letter.isalnum()]
    matched_counts = {0}
    for word in name:
        key = word.lower()
        initials = list(key.replace(".", "") if is_acronym(word) else key[0])
        matched_counts = {
            count + len(initials)
            for count in matched_counts
            if letters[count : count + len(initials)] == initials
        } | (matched_counts if key in _UNABBREVIATED_WORDS or not key[0].isalnum() else set())
    return len(letters) in matched_counts


def find_acronym_definitions(text: str) -> dict[str, str]:
    """Map each acronym that `text` defines to its name: *the National Grain Board (NGB)*."""
    name_by_acronym: dict[str, str] = {}
    for definition in _ACRONYM_DEFINITION.finditer(text):
        end, acronym = definition.start(), definition[1]
        if acronym in name_by_acronym:
            continue
        matches = list(_WORD.finditer(text, max(end - _MAX_ACRONYM_NAME_CHARS, 0), end))
        words = [match[0] for match in matches]
        for start in reversed(range(len(words))[-2 * len(acronym) :]):
            if words[start][0] == acronym[0] and is_acronym_of(acronym, words[start:]):
                name_end = start + NameLocator(words[start:], None).trim_end(0, len(words) - start)
                name = text[matches[start].start() : matches[name_end - 1].end()]
                name_by_acronym[acronym] = " ".join(name.split())
                break
    return name_by_acronym


def _get_name_keys(name: Sequence[str]) -> list[str]:
    """Return the normalized words of `name`, without punctuation and *Jr*."""
    keys = [key.replace(".", "") for key in normalize_words(name) if key[:1].isalnum()]
    return keys[:-1] if len(keys) > 1 and keys[-1] in name_words.GENERATIONAL_SUFFIXES else keys


def is_surname_of(surname: Sequence[str], full_name: Sequence[str]) -> bool:
    """Return whether `surname` ends the longer, personal name `full_name`.

    *Talbot* ends *Oren Talbot*, and *van Dam* ends *Ida van Dam*. *England* is not the surname of
    *Bank of England*, nor *Korea* that of *North Korea*.
    """
    surname_keys, keys = _get_name_keys(surname), _get_name_keys(full_name)
    if not 0 < len(surname_keys) < len(keys) or keys[-len(surname_keys) :] != surname_keys:
        return False
    return (
        keys[-1] not in INSTITUTION_NOUNS
        and keys[0] not in name_words.REGION_MODIFIERS
        and name_words.NAME_PREPOSITIONS.isdisjoint(keys)
        and "and" not in keys
    )


def _is_same_given_name(first: str, second: str) -> bool:
    """Return whether one given name is the other, its initial or its start: *Chris(topher)*."""
    shorter, longer = sorted((first, second), key=len)
    return longer.startswith(shorter) and (len(shorter) == 1 or len(longer) - len(shorter) != 1)


def are_conflicting_names(first: Sequence[str], second: Sequence[str]) -> bool:
    """Return whether `first` and `second` are full names that cannot denote one entity.

    *Ann Lee* conflicts with *Tom Lee* and *Ann Ray*, but not with *Lee*, *A. Lee* or *Ann M. Lee*.
    A name of one word conflicts with none, because it may be a nickname or an acronym.
    """
    shorter, longer = sorted((_get_name_keys(first), _get_name_keys(second)), key=len)
    if len(shorter) < 2:
        return False
    suffixes = {name[-1].lower()[0] for name in (first, second) if name[-1][:2] in ("Jr", "Sr")}
    if len(suffixes) > 1:
        return True
    remaining_keys = iter(longer)
    if all(key in remaining_keys for key in shorter):
        return False
    return shorter[-1] != longer[-1] or not (
        _is_same_given_name(shorter[0], longer[0])
        and (len(shorter) == 2 or all(map(_is_same_given_name, shorter, longer, strict=False)))
    )
