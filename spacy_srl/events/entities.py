"""Resolve phrases to their referents, and to the entity strings by which they are counted."""

from collections.abc import Sequence
from functools import cached_property

from spacy.tokens import Doc, Span

from spacy_srl.events.coreference import resolve_pronoun
from spacy_srl.events.doc_index import DocIndex, Phrase, get_doc_index
from spacy_srl.events.entity_clusters import ClusterIndex
from spacy_srl.events.expletives import is_expletive
from spacy_srl.events.mention import EventMention
from spacy_srl.events.phrase_names import (
    find_name,
    get_conjuncts,
    get_core,
    is_nominal,
    is_pronominal,
    may_contain_name,
    strip_markers,
)
from spacy_srl.events.speakers import SpeakerFinder
from spacy_srl.storage.clusters import CharRange
from spacy_srl.storage.sentence_view import SentenceView
from spacy_srl.syntax import pos
from spacy_srl.syntax.function_words import build_word_set
from spacy_srl.syntax.name_words import (
    FEMININE_PRONOUNS,
    FIRST_PERSON_PRONOUNS,
    FIRST_PERSON_SINGULAR_PRONOUNS,
    HOLDING_NOUNS,
    MASCULINE_PRONOUNS,
    PERSON_NOUNS,
    SECOND_PERSON_PRONOUNS,
    SUBDIVISION_NOUNS,
    TERRITORY_NOUNS,
)
from spacy_srl.syntax.names import find_acronym_definitions, is_acronym
from spacy_srl.syntax.noun_phrases import find_base_span

_EQUITY_NOUNS = build_word_set(
    "equity holding interest share shareholding shares stake stakes stock"
)
"""The `HOLDING_NOUNS` whose *in* phrase is the party, not a location as in *assets in Peru*."""
_EQUITY_MODIFIERS = build_word_set("% cent controlling equity majority minority ownership percent")
"""Words that make *interest* a holding: *a controlling interest in Acme*."""
_GENDERED_PRONOUNS = MASCULINE_PRONOUNS | FEMININE_PRONOUNS


class EntityResolver:
    """Resolves the phrases of one Doc.

    In its methods, `start` and `end` index the words of `sentence`, and `events` are all the
    events of that sentence.
    """

    def __init__(self, index: DocIndex) -> None:
        self._index = index
        self._clusters = ClusterIndex(index)
        self._referent_phrases: dict[CharRange, Phrase | None] = {}

    def _find_cluster_referent(self, phrase: Phrase) -> Phrase | None:
        """Return the referent that the cluster of `phrase` gives it, or None."""
        if (char_range := self._clusters.find_referent(phrase)) is None:
            return None
        if char_range not in self._referent_phrases:
            self._referent_phrases[char_range] = self._index.find_phrase(*char_range)
        return self._referent_phrases[char_range]

    def find_referent(
        self, sentence: SentenceView, events: Sequence[EventMention], start: int, end: int
    ) -> Phrase | None:
        """Return the most informative mention of what the words refer to, or None if unknown."""
        phrase = strip_markers(Phrase(sentence, start, end))
        if not is_pronominal(phrase):
            return self._find_cluster_referent(phrase)
        if is_expletive(sentence.syntax, phrase.start):
            return None
        is_first_person = sentence.syntax.words[phrase.start] in FIRST_PERSON_SINGULAR_PRONOUNS
        if is_first_person and (referent := self._find_speaker_referent(phrase)):
            return referent
        if referent := self._find_cluster_referent(phrase):
            is_one_person = sentence.syntax.words[phrase.start] in _GENDERED_PRONOUNS
            names = list(filter(find_name, get_conjuncts(referent))) if is_one_person else []
            # "He" cannot be "Ann and Tom", but can be "the singer and actor".
            is_impossible = len(names) > 1 or self._is_excluded_speaker(phrase, referent)
            return None if is_impossible else referent
        span = resolve_pronoun(sentence, events, phrase.start)
        return self._resolve_antecedent(Phrase(sentence, *span)) if span else None

    def _is_excluded_speaker(self, pronoun: Phrase, referent: Phrase) -> bool:
        """Return whether `referent` speaks the quoted `pronoun`, which must denote someone else.

        That holds for *you*, and for *he* or *she* next to a quoted first person. It does not in
        a partial quotation: *Ann said that it "cost her dearly"*.
        """
        sentence, speakers = pronoun.sentence, self._index.get_component(SpeakerFinder)
        words = sentence.syntax.words
        is_other_person = words[pronoun.start] in SECOND_PERSON_PRONOUNS or (
            words[pronoun.start] in _GENDERED_PRONOUNS
            and any(
                word in FIRST_PERSON_PRONOUNS and speakers.is_quoted(sentence, word_index)
                for word_index, word in enumerate(words)
            )
        )
        speaker = is_other_person and self._find_speaker_referent(pronoun)
        return bool(speaker and speaker.char_range == referent.char_range)

    def _find_speaker_referent(self, word: Phrase) -> Phrase | None:
        """Return the referent of the speaker of the quoted `word`, or None."""
        speakers = self._index.get_component(SpeakerFinder)
        if (speaker := speakers.find_first_person(word.sentence, word.start)) is None:
            return None
        sentence, argument = speaker
        return self._resolve_antecedent(Phrase(sentence, argument.start, argument.end))

    def _resolve_antecedent(self, antecedent: Phrase) -> Phrase | None:
        """Return the referent of `antecedent`, or else `antecedent` unless it is a pronoun."""
        referent = self._find_cluster_referent(antecedent)
        return referent or (None if is_pronominal(antecedent) else antecedent)

    def get_core_text(
        self, sentence: SentenceView, events: Sequence[EventMention], start: int, end: int
    ) -> str:
        """Return the text of the core of the words or, for a pronoun, of its referent."""
        phrase = Phrase(sentence, start, end)
        if is_pronominal(phrase):
            phrase = self.find_referent(sentence, events, start, end) or phrase
        return get_core(phrase).text

    def get_entity(
        self, sentence: SentenceView, events: Sequence[EventMention], start: int, end: int
    ) -> str | None:
        """Return the value of `Argument.entity` for the words."""
        phrase = Phrase(sentence, start, end)
        if not is_pronominal(strip_markers(phrase)):
            may_have_party = not self._clusters.is_empty or may_contain_name(phrase)
            if may_have_party and (name := self._find_party(phrase, events)):
                return name
            # The core of "he and two others" is a pronoun.
            core = get_core(phrase)
            return None if is_pronominal(core) else core.text
        referent = self.find_referent(sentence, events, start, end)
        return referent and (self._find_party(referent, ()) or get_core(referent).text)

    @cached_property
    def _name_by_acronym(self) -> dict[str, str]:
        return find_acronym_definitions(self._index.text)

    def _find_name_text(self, phrase: Phrase) -> str | None:
        """Return the name of `phrase`, with an acronym that the Doc defines expanded, or None."""
        if (name := find_name(phrase)) is None:
            return None
        text = name.text
        is_defined = is_acronym(text) and text in self._name_by_acronym
        return self._name_by_acronym[text] if is_defined else text

    def _find_party(self, phrase: Phrase, events: Sequence[EventMention]) -> str | None:
        """Return the name of the party that `phrase` mentions, or None if it has no name."""
        phrase = strip_markers(phrase)
        sentence = phrase.sentence
        if is_pronominal(phrase):
            referent = self.find_referent(sentence, events, phrase.start, phrase.end)
            return referent and self._find_name_text(referent)
        if conjuncts := get_conjuncts(phrase):
            return self._join_conjuncts(conjuncts, events)
        referent = self._find_cluster_referent(phrase)
        if referent and (conjuncts := get_conjuncts(referent)):
            names = self._join_conjuncts(conjuncts, ()) if find_name(conjuncts[0]) else None
            return self._find_name_text(phrase) or names
        name = (referent and self._find_name_text(referent)) or self._find_name_text(phrase)
        return name or self._find_complement_party(phrase, events)

    def _join_conjuncts(
        self, conjuncts: Sequence[Phrase], events: Sequence[EventMention]
    ) -> str | None:
        """Return *Ann Lee and Tom Ray* for *Mayor Ann Lee and Mr Ray*, or None if none is named."""
        names = []
        for conjunct in conjuncts:
            referent = self.find_referent(conjunct.sentence, events, conjunct.start, conjunct.end)
            is_one_entity = referent and not get_conjuncts(referent)
            name = self._find_name_text(referent) if referent and is_one_entity else None
            names.append(name or self._find_name_text(conjunct))
        if not any(names):
            return None
        *texts, last_text = (
            name or get_core(conjunct).text for name, conjunct in zip(names, conjuncts, strict=True)
        )
        last = conjuncts[-1]
        is_disjunction = last.sentence.syntax.get_word(last.start - 1) in ("or", "nor")
        return f"{', '.join(texts)} {'or' if is_disjunction else 'and'} {last_text}"

    def _find_complement_party(self, phrase: Phrase, events: Sequence[EventMention]) -> str | None:
        """Return the entity of a nameless `phrase` that a name in it identifies, or None.

        It is *Acme* for *a stake in Acme*, *the assets of Acme* and *Acme's shares*, and *Cork*
        for *the city of Cork*. An office or a subdivision is a separate entity, so *the mayor of
        Cork* gives *mayor of Cork*.
        """
        sentence, _, end = phrase
        words, pos_codes = sentence.syntax.words, sentence.syntax.pos_codes
        base_span = find_base_span(sentence.syntax, phrase.start, end)
        if base_span is None:
            return None
        start, base_end = base_span
        head, marker = words[base_end - 1], words[base_end] if base_end + 1 < end else ""
        if head in ("all", "most", "some") and marker == "of":
            return self._find_complement_party(Phrase(sentence, base_end + 1, end), events)
        is_holding = head in HOLDING_NOUNS and (
            head != "interest" or not _EQUITY_MODIFIERS.isdisjoint(words[start:base_end])
        )
        is_separate = head in PERSON_NOUNS or head in SUBDIVISION_NOUNS
        if not (is_holding or is_separate or head in TERRITORY_NOUNS) or not is_nominal(phrase):
            return None
        if marker == "of" or (marker == "in" and is_holding and head in _EQUITY_NOUNS):
            complement = Phrase(sentence, base_end + 1, end)
            if not (name := self._find_party(complement, events)):
                return None
            start += words[start] in ("a", "an", "the")
            return f"{sentence.get_text(start, base_end)} of {name}" if is_separate else name
        if head not in ("assets", "shares", "stock"):
            return None
        has_possessive_pronoun = words[start] in ("its", "their")
        possessor_end = pos_codes.find(pos.POSSESSIVE, start + 1, base_end)
        if has_possessive_pronoun or possessor_end > 0:
            return self._find_party(Phrase(sentence, start, max(possessor_end, start + 1)), events)
        return None

    def get_source_entity(
        self, sentence: SentenceView, events: Sequence[EventMention], event: EventMention
    ) -> str | None:
        """Return the entity of the source or speaker of `event`, or None."""
        source = self._index.get_component(SpeakerFinder).find_source(sentence, event)
        if source is None:
            return None
        source_sentence, argument = source
        source_events = events if source_sentence is sentence else ()
        return self.get_entity(source_sentence, source_events, argument.start, argument.end)


def get_entity_resolver(doclike: Doc | Span) -> EntityResolver:
    """Return the `EntityResolver` for the Doc of `doclike`."""
    return get_doc_index(doclike).get_component(EntityResolver)
