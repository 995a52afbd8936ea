"""Link a surname, an acronym or a variant of a name to a full name elsewhere in the corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NotRequired, TypedDict

from spacy_srl.summary.database import Database
from spacy_srl.summary.place_names import PLACE_NAMES
from spacy_srl.syntax.name_words import NAME_PARTICLES
from spacy_srl.syntax.names import (
    are_conflicting_names,
    is_acronym,
    is_acronym_of,
    is_surname_of,
    split_words,
)

_MAX_DOCUMENT_RATIO = 3
"""A short name that occurs in over this many times as many documents as a full name is probably a
name in its own right, because documents introduce an actor by its full name."""
_MIN_DOMINANT_FRACTION = 0.8
_MIN_DOMINANT_DOCUMENT_COUNT = 10
_COMMON_INITIAL_COUNT = 15
"""About how many letters are in common use as initials."""
_MAX_CHANCE_RATE = 0.1
_NAME_QUERY = """
    SELECT key, name, last_word, document_count, person_count, nonperson_count, is_alias,
        is_abbreviated, is_ambiguous, mention_count
    FROM proper_names
"""


class NameLink(TypedDict):
    """States that the name `key` may denote the actor whose key is `target`."""

    key: str
    target: str
    is_short_form: bool
    """Whether `key` is a surname or an acronym, which each document may use for another actor."""
    is_corpus_wide: bool
    """Whether the link also holds in the documents that do not mention `target`."""
    needs_cooccurrence: NotRequired[bool]
    """Whether `is_corpus_wide` holds only if some document mentions both names."""


@dataclass
class _Name:
    """A row of the table `proper_names`."""

    key: str
    name: str
    last_word: str
    document_count: int
    person_count: int
    nonperson_count: int
    is_alias: bool
    is_abbreviated: bool
    is_ambiguous: bool
    mention_count: int

    @cached_property
    def words(self) -> list[str]:
        """The words of `name`."""
        return split_words(self.name)

    @cached_property
    def key_words(self) -> list[str]:
        """The words of `key`, in lowercase."""
        return self.key.lower().split()

    @property
    def is_person(self) -> bool:
        """Whether titles or pronouns show that this is a person."""
        return self.person_count > self.nonperson_count

    @property
    def is_nonperson(self) -> bool:
        """Whether articles, legal suffixes or pronouns show that this is not a person."""
        return self.nonperson_count > self.person_count

    @property
    def is_bare_surname(self) -> bool:
        """Whether the name has the form of a surname: *Talbot*, *van Dam*."""
        return NAME_PARTICLES.issuperset(self.key_words[:-1])

    @property
    def may_be_person(self) -> bool:
        """Whether this may be a person's full name, unlike *Bank of England*."""
        if self.is_bare_surname or self.is_nonperson or " " not in self.name:
            return False
        return self.is_person or is_surname_of(self.key_words[-1:], self.key_words)

    def is_rare_beside(self, other: _Name) -> bool:
        """Return whether this name is too rare for `other` to be its short form."""
        return other.document_count > _MAX_DOCUMENT_RATIO * self.document_count


def _is_variant_of(name: _Name, longer_name: _Name) -> bool:
    """Return whether `name` omits a middle name of `longer_name`, or has its first initial."""
    first_word, other_first_word = name.key_words[0], longer_name.key_words[0]
    return (
        first_word in (other_first_word, other_first_word[0])
        and len(name.key) < len(longer_name.key)
        and len(name.key_words) <= len(longer_name.key_words)
        and not are_conflicting_names(name.words, longer_name.words)
    )


def _find_variant_targets(full_names: Sequence[_Name]) -> dict[str, _Name]:
    """Map each key in `full_names`, which share a surname, to the only longer name that it fits.

    *Ann Lee* fits *Ann M. Lee*. If the corpus also has *Ann B. Lee*, all three stay apart.
    """
    names_by_start: defaultdict[str, list[_Name]] = defaultdict(list)
    for name in full_names:
        for start in {name.key_words[0], name.key[0]}:
            names_by_start[start].append(name)
    targets: dict[str, _Name] = {}
    for name in sorted(full_names, key=lambda name: -len(name.key)):
        matches = {
            (target := targets.get(other.key, other)).key: target
            for other in names_by_start[name.key_words[0]]
            if _is_variant_of(name, other)
        }
        if len(matches) == 1 and not name.is_alias:
            (targets[name.key],) = matches.values()
    return targets


def _find_dominant_name(candidates: Sequence[_Name]) -> _Name | None:
    """Return the only one of `candidates`, or one that is common and has nearly all mentions."""
    if len(candidates) <= 1:
        return next(iter(candidates), None)
    name = max(candidates, key=attrgetter("mention_count"))
    total_count = sum(candidate.mention_count for candidate in candidates)
    is_dominant = name.mention_count >= _MIN_DOMINANT_FRACTION * total_count
    return name if is_dominant and name.document_count >= _MIN_DOMINANT_DOCUMENT_COUNT else None


def _iter_surname_links(names: Sequence[_Name]) -> Iterator[NameLink]:
    """Yield the links among `names`, which end in one word.

    *Talbot* is *Oren Talbot* throughout the corpus if no other full name competes. The name of a
    place is a surname only in a document that has the full name of a person.
    """
    full_names = [name for name in names if name.may_be_person]
    targets = _find_variant_targets(full_names)
    for name in full_names:
        if target := targets.get(name.key):
            target.document_count += name.document_count
            target.mention_count += name.mention_count
            target.person_count += name.person_count
            yield NameLink(
                key=name.key, target=target.key, is_short_form=False, is_corpus_wide=True
            )
    for surname in names:
        if not surname.is_bare_surname or surname.is_alias or surname.is_nonperson:
            continue
        is_place = surname.last_word in PLACE_NAMES
        candidates = [
            name
            for name in full_names
            if name.key not in targets
            and name.key.endswith(f" {surname.key.lower()}")
            and (name.is_person or not is_place)
        ]
        dominant_name = _find_dominant_name(candidates)
        for name in candidates:
            is_plausible = surname.is_person or not (
                surname.is_ambiguous or name.is_rare_beside(surname)
            )
            yield NameLink(
                key=surname.key,
                target=name.key,
                is_short_form=True,
                is_corpus_wide=name is dominant_name and is_plausible and not is_place,
            )


def _iter_acronym_links(
    acronym: _Name, candidates: Sequence[_Name], name_count: int
) -> Iterator[NameLink]:
    """Yield the links from `acronym` to `candidates`, whose initials it has.

    *NGB* is *National Grain Board* throughout the corpus if no other candidate competes. Among
    `name_count` names of its length, one may fit by chance: then a document must contain both.
    """
    is_chance_unlikely = name_count < _MAX_CHANCE_RATE * _COMMON_INITIAL_COUNT ** len(acronym.key)
    dominant_name = _find_dominant_name(candidates)
    for name in candidates:
        yield NameLink(
            key=acronym.key,
            target=name.key,
            is_short_form=True,
            is_corpus_wide=name is dominant_name,
            needs_cooccurrence=not is_chance_unlikely or name.is_rare_beside(acronym),
        )


def _find_acronyms(name: _Name, acronym_by_letters: dict[str, _Name]) -> list[_Name]:
    """Return the acronyms of `name`. *AP* is not one of *Ann Park*, unless a document says so."""
    is_personal = name.is_person or (len(name.words) == 2 and not name.is_nonperson)
    if is_personal and not name.is_abbreviated:
        return []
    initials = [word[0] for word in name.words if word[0].isalnum()]
    spellings = {"".join(initials).lower(), "".join(filter(str.isupper, initials)).lower()}
    acronyms = filter(None, map(acronym_by_letters.get, spellings))
    return [acronym for acronym in acronyms if is_acronym_of(acronym.name, name.words)]


def iter_name_links(database: Database) -> Iterator[NameLink]:
    """Yield the links among the rows of the table `proper_names`.

    Only the acronyms, their candidates and the names that end in one word are in memory at once.
    """

    def iter_names(clauses: str) -> Iterable[_Name]:
        return (_Name(**row) for row in database.iter_rows(f"{_NAME_QUERY} {clauses}"))

    acronym_by_letters = {
        name.key.lower(): name
        for name in iter_names("WHERE NOT contains(key, ' ') AND NOT is_alias")
        if is_acronym(name.name)
    }
    candidates_by_acronym: defaultdict[str, list[_Name]] = defaultdict(list)
    name_counts: Counter[int] = Counter()
    for _, group in groupby(iter_names("ORDER BY last_word, key"), attrgetter("last_word")):
        names = list(group)
        links = list(_iter_surname_links(names)) if len(names) > 1 else []
        # An acronym is not also a surname: "UK" does not abbreviate "Acme UK".
        yield from (link for link in links if link["key"].lower() not in acronym_by_letters)
        variant_keys = {link["key"] for link in links}
        for name in names:
            name_counts[len(name.key_words)] += not name.is_person
            if name.key not in variant_keys:
                for acronym in _find_acronyms(name, acronym_by_letters):
                    candidates_by_acronym[acronym.key.lower()].append(name)
    for letters, candidates in candidates_by_acronym.items():
        yield from _iter_acronym_links(
            acronym_by_letters[letters], candidates, name_counts[len(letters)]
        )
