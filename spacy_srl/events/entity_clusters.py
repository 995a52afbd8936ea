"""Match phrases with the mentions of coreference clusters, and choose each cluster's referents."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from spacy_srl.events.doc_index import DocIndex, Phrase
from spacy_srl.events.phrase_names import (
    find_name,
    get_conjuncts,
    get_core,
    get_words,
    is_nominal,
    is_pronominal,
)
from spacy_srl.storage.clusters import CharRange, Cluster, read_clusters
from spacy_srl.syntax.function_words import DETERMINERS, build_word_set
from spacy_srl.syntax.name_words import NAME_PARTICLES, PERSONAL_PRONOUNS
from spacy_srl.syntax.names import are_conflicting_names, is_acronym_of
from spacy_srl.syntax.noun_phrases import find_semantic_head

_PARENTHESES = re.compile(r"\([^()]{1,150}\)")
_QUOTED_TERM = re.compile(r"""["“](?:[Tt]he )?(\w[^"“”]*?)[,.]?["”]""")
_UNINFORMATIVE_WORDS = PERSONAL_PRONOUNS | build_word_set(
    "anybody anyone everybody everyone nobody"
)
_MAX_COMPARED_NAME_COUNT = 20
"""The number of distinct entities in one cluster that a further name is compared with."""


@dataclass(slots=True, eq=False)
class _NamedEntity:
    """The mentions in a cluster whose names are variants of one name."""

    name: list[str]
    """The fullest variant."""
    referent: CharRange
    """The first mention with `name`."""
    mention_count: int = 0

    def has_variant(self, name: list[str]) -> bool:
        """Return whether `name` shortens or extends this entity's name."""
        if is_acronym_of(name[0], self.name) or is_acronym_of(self.name[0], name):
            return True
        keys, known_keys = (
            {word.lower().replace(".", "") for word in words} for words in (name, self.name)
        )
        return not keys.isdisjoint(known_keys) and not are_conflicting_names(name, self.name)

    def is_prefixed_variant(self, variant: list[str]) -> bool:
        """Return whether `variant` is one word followed by this entity's repeated full name.

        Such a word is seldom part of the name: *Spaniard Ida Soler*, or *Free Ida Soler*.
        """
        is_full_name = len(self.name) > 1 and self.name[0].lower() not in NAME_PARTICLES
        return is_full_name and self.mention_count > 1 and variant[1:] == self.name


class ClusterIndex:
    """The coreference clusters of one Doc."""

    def __init__(self, index: DocIndex) -> None:
        self._index = index
        self._clusters = read_clusters(index.doc)
        self._mentions = sorted(
            (*mention, cluster_index)
            for cluster_index, cluster in enumerate(self._clusters)
            for mention in cluster
        )
        self._referents: dict[int, dict[CharRange, CharRange]] = {}

    @property
    def is_empty(self) -> bool:
        """Whether the Doc has no cluster."""
        return not self._mentions

    def find_referent(self, phrase: Phrase) -> CharRange | None:
        """Return the most informative mention of the entity that `phrase` mentions, or None."""
        if self.is_empty or (match := self._match_mention(phrase)) is None:
            return None
        start_char, end_char, cluster_index = match
        if cluster_index not in self._referents:
            self._referents[cluster_index] = self._choose_referents(self._clusters[cluster_index])
        return self._referents[cluster_index].get((start_char, end_char))

    def _match_mention(self, phrase: Phrase) -> tuple[int, int, int] | None:
        """Return the mention that has the same head as `phrase`, with its cluster's index.

        *Ann, who left* matches *Ann*. *Ann's son*, *Ann and Tom* and *Mary Ann* do not.
        """
        sentence, syntax = phrase.sentence, phrase.sentence.syntax
        start_char, end_char = phrase.char_range
        first_index = bisect_left(self._mentions, (start_char,))
        candidates = self._mentions[first_index : bisect_left(self._mentions, (end_char,))]
        for mention in candidates:
            if mention[:2] == (start_char, end_char):
                return mention
        if not candidates or not is_nominal(phrase):
            return None
        head_index = find_semantic_head(syntax, phrase.start, phrase.end)
        is_coordination = bool(get_conjuncts(phrase))
        name = None if is_coordination else find_name(phrase)
        for mention in candidates:
            start, end = sentence.get_word_range(*mention[:2])
            if (
                start <= head_index < end
                and not (name and name.start < start < name.end)
                and not (end - start > 1 and is_pronominal(phrase))
                and find_semantic_head(syntax, start, end) == head_index
                and bool(get_conjuncts(Phrase(sentence, start, end))) == is_coordination
            ):
                return mention
        return None

    def _choose_referents(self, cluster: Cluster) -> dict[CharRange, CharRange]:
        """Map each mention of `cluster` to its referent. A cluster of pronouns has none.

        A name outranks a description, and a full name outranks a surname or an acronym. If the
        cluster has unrelated names, each keeps its own referent, and any other mention takes that
        of the nearest name before it.
        """
        text = self._index.text
        entities: list[_NamedEntity] = []
        entity_by_text: dict[str, _NamedEntity | None] = {}
        named_mentions: list[tuple[CharRange, _NamedEntity]] = []
        term = description = None
        for mention in cluster:
            mention_text = text[slice(*mention)]
            if mention_text not in entity_by_text:
                entity_by_text[mention_text] = None
                if (phrase := self._find_nominal_phrase(mention, mention_text)) is None:
                    continue
                name = None if get_conjuncts(phrase) else find_name(phrase)
                if name is None:
                    description = description or mention
                elif self._is_generic_term(name):
                    term = term or mention
                else:
                    entity_by_text[mention_text] = _add_name(entities, get_words(name), mention)
            if entity := entity_by_text[mention_text]:
                entity.mention_count += 1
                named_mentions.append((mention, entity))
        if not named_mentions:
            referent = term or description
            return dict.fromkeys(cluster, referent) if referent else {}
        named_ranges = [mention for mention, _ in named_mentions]
        return {
            mention: named_mentions[max(bisect_right(named_ranges, mention) - 1, 0)][1].referent
            for mention in cluster
        }

    def _find_nominal_phrase(self, mention: CharRange, mention_text: str) -> Phrase | None:
        """Return the words of `mention`, or None if it is a pronoun or a verb."""
        if mention_text.lower() in _UNINFORMATIVE_WORDS and mention_text not in ("US", "IT"):
            return None
        phrase = self._index.find_phrase(*mention)
        if phrase is None or not is_nominal(phrase):
            return None
        # The core of "I alone" is a pronoun.
        return None if is_pronominal(phrase) or is_pronominal(get_core(phrase)) else phrase

    @cached_property
    def _defined_terms(self) -> set[str]:
        """The lowercase terms that the text quotes in parentheses."""
        definitions = _PARENTHESES.findall(self._index.text)
        return {term.lower() for text in definitions for term in _QUOTED_TERM.findall(text)}

    def _is_generic_term(self, name: Phrase) -> bool:
        """Return whether `name` stands for another name if its cluster has one.

        Examples are *the Bank*, and *Service Provider* after *Acme Ltd ("Service Provider")*.
        """
        has_determiner = name.sentence.syntax.get_word(name.start - 1) in DETERMINERS
        is_one_noun = name.end - name.start == 1 and name.text.istitle()
        return (has_determiner and is_one_noun) or name.text.lower() in self._defined_terms


def _rank_name(name: list[str]) -> tuple[int, bool]:
    """Return a key that prefers the longer name, and then one that is not all in capitals."""
    return len(name), not "".join(name).isupper()


def _add_name(entities: list[_NamedEntity], name: list[str], mention: CharRange) -> _NamedEntity:
    """Return the entity in `entities` that has `name` as a variant, adding one if there is none."""
    for entity in islice(reversed(entities), _MAX_COMPARED_NAME_COUNT):
        if entity.has_variant(name):
            if _rank_name(name) > _rank_name(entity.name) and not entity.is_prefixed_variant(name):
                entity.name, entity.referent = name, mention
            return entity
    entities.append(_NamedEntity(name, mention))
    return entities[-1]
