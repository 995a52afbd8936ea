"""Rules that divide an extraction into minimal (subject, relation, object) triples."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from spacy_srl.events.mention import EventMention
from spacy_srl.openie.complements import Complement, PhraseReducer, parse_complement
from spacy_srl.openie.coordination import allows_split
from spacy_srl.openie.extraction import Extraction, TupleField
from spacy_srl.openie.field_conjuncts import split_field
from spacy_srl.openie.tuple_builder import split_at_arguments
from spacy_srl.openie.word_lists import NEGATIVE_PREDICATES
from spacy_srl.propbank.word_classes import INTRANSITIVE_ROLESETS
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import COPULAS, TEMPORAL_NOUNS
from spacy_srl.syntax.parsed_sentence import ParsedSentence

MAX_RELATION_LENGTH = 12
"""An optional triple whose relation has more words is omitted."""
_MAX_TIME_PHRASE_LENGTH = 4
_QUALIFYING_ADVERBS = function_words.QUALIFIERS - {"instead", "rather"}
_ADVERB_CODES = pos.ADVERB + pos.PARTICLE + pos.HYPHEN + pos.CONJUNCTION
_REQUIRED_WORDS = function_words.HEDGES | function_words.PROVISO_WORDS | {"or", "nor", "only"}

type _Pair = tuple[list[int], TupleField]
"""The word indices of a relation, and its object."""


class Binarizer:
    """Divides the extractions of the sentence `syntax`, given all of its `events`.

    `asserted_indices` are the indices of the verbs that have their own statements.
    """

    def __init__(
        self,
        syntax: ParsedSentence,
        events: Sequence[EventMention],
        asserted_indices: Collection[int],
    ) -> None:
        self._syntax = syntax
        self._event_by_index = {event.word_index: event for event in events if event.verb_group}
        self._reducer = PhraseReducer(syntax, asserted_indices)

    def _get_lemma(self, index: int) -> str:
        """Return the lemma of the predicate at `index`, or else the word."""
        event = self._event_by_index.get(index)
        return event.lemma if event else self._syntax.words[index]

    def _has_negation(self, word_indices: Sequence[int]) -> bool:
        words = self._syntax.words
        return any(function_words.is_negative_word(words[index]) for index in word_indices)

    def _is_clause(self, complement: Complement) -> bool:
        """Return whether the remainder of `complement` is a clause, by its frames or the tree."""
        indices = complement.remainder
        events = (self._event_by_index.get(index) for index in indices)
        first_finite = next((event for event in events if event and event.is_finite), None)
        if first_finite and not first_finite.modifies_noun:
            return True
        start = indices[0] + (self._syntax.pos_codes[indices[0]] == pos.QUOTE)
        return any(
            label[0] == "S" and end >= indices[-1] - 1 and not label.endswith("VP")
            for _, end, label in self._syntax.get_constituents_starting_in(start, start + 1)
        )

    def _is_qualifier(self, complement: Complement, event: EventMention | None) -> bool:
        """Return whether `complement` is a condition or hedge, which every triple must keep."""
        start = complement.field.word_indices[0]
        word = self._syntax.words[start]
        if complement.field.is_core and function_words.is_negative_word(word):
            return True
        is_bound = word in ("almost", "nearly", "only") and len(complement.field.word_indices) > 1
        if word in _REQUIRED_WORDS and not is_bound and word != "until":
            return not complement.field.is_core or word in ("if", "or")
        return event is not None and any(span[0] <= start < span[1] for span in event.conditions)

    def _split_verb_phrase(self, complement: Complement) -> list[TupleField]:
        """Return the fields that follow the non-finite verb of `complement`."""
        for index in reversed(complement.verb):
            if event := self._event_by_index.get(index):
                return split_at_arguments(self._syntax, complement.remainder, event)
        return [TupleField(complement.remainder, is_core=True)]

    def _split_small_clause(self, field: TupleField) -> list[TupleField]:
        """Split an infinitive from its subject in `field`: *allows | them | to leave*."""
        indices = field.word_indices
        for position, index in enumerate(indices):
            event = self._event_by_index.get(index + 1)
            if not (field.is_core and position and event and self._syntax.words[index] == "to"):
                continue
            if any(span.start <= indices[0] and span.end == index for span in event.arguments):
                parts = indices[:position], indices[position:]
                return [replace(field, word_indices=part) for part in parts]
        return [field]

    def _is_separate(self, field: TupleField, event: EventMention) -> bool:
        """Return whether `field` is the source of `event`, or a statement of its own.

        Examples are *according to Ann*, *she said*, and *flooding it* in *It burst, flooding it*.
        """
        (start, end), source = field.span, event.source
        if field.is_core and self._syntax.pos_codes[start] != pos.WH_PRONOUN:
            return False
        if source and start <= source.start < end:
            return True
        is_clause = (
            self._syntax.pos_codes[start:end].lstrip(pos.ADVERB)[:1]
            in pos.PARTICIPLES + pos.WH_PRONOUN
        )
        return is_clause and self._reducer.has_own_statement(field.word_indices)

    def _iter_verb_pairs(
        self, relation: list[int], complement: Complement, is_exact: bool
    ) -> Iterator[_Pair]:
        """Yield the pairs of a non-finite `complement`: *left to buy | a van*, *hoped | to go*."""
        field, marker, verb, remainder = complement
        fields = self._split_verb_phrase(complement) if remainder else []
        if pairs := list(self._iter_pairs([*relation, *marker, *verb], fields, is_exact)):
            yield from pairs
        elif [self._syntax.words[index] for index in marker] == ["to"]:
            yield relation, field
        else:
            yield [*relation, *marker], TupleField([*verb, *remainder])

    def _iter_noun_pairs(self, relation: list[int], complement: Complement) -> Iterator[_Pair]:
        """Yield the pairs of a nominal `complement`: *has | a mill* and *has a mill in | Kent*."""
        marker = " ".join([self._syntax.words[index] for index in complement.marker])
        is_copula = not relation or any(self._get_lemma(i) in COPULAS for i in relation[-2:])
        is_predicate = marker == "as" or (is_copula and not marker)
        phrase = self._reducer.reduce_object(complement.remainder, is_predicate, marker)
        relation = [*relation, *complement.marker]
        pairs = [
            pair
            for head, modifier in phrase.links
            for pair in self._iter_conjunct_pairs([*relation, *head], modifier, False)
            if len(pair[0]) <= MAX_RELATION_LENGTH
        ]
        if phrase.word_indices and (phrase.is_complete or not pairs):
            yield relation, TupleField(phrase.word_indices)
        yield from pairs

    def _iter_complement_pairs(
        self, relation: list[int], complement: Complement, is_exact: bool
    ) -> Iterator[_Pair]:
        """Yield the pairs of `complement`. If `is_exact`, there is one, which omits no word."""
        field, marker, verb, remainder = complement
        if field.implicit_word or not (remainder or verb):
            yield relation, field
        elif verb:
            yield from self._iter_verb_pairs(relation, complement, is_exact)
        elif is_exact or self._is_clause(complement):
            yield [*relation, *marker], TupleField(remainder)
        else:
            yield from self._iter_noun_pairs(relation, complement)

    def _iter_conjunct_pairs(
        self,
        relation: list[int],
        complement: Complement,
        is_exact: bool,
        is_distributive: bool = True,
    ) -> Iterator[_Pair]:
        """Yield the pairs of `complement`, or of each of its conjuncts if `is_distributive`."""
        syntax, field = self._syntax, complement.field
        is_exact |= self._has_negation(complement.marker) or any(
            syntax.words[index] in NEGATIVE_PREDICATES for index in complement.marker
        )
        is_split = is_distributive and not is_exact and allows_split(syntax, field.word_indices)
        conjuncts = split_field(syntax, field, binary=True) if is_split else [field]
        for conjunct in conjuncts:
            parsed = complement if conjunct is field else parse_complement(syntax, conjunct)
            yield from self._iter_complement_pairs(relation, parsed, is_exact)

    def _reduce_complement(self, complement: Complement, is_exact: bool) -> list[int]:
        """Return the words with which `complement` appears in the relation of a later one."""
        if is_exact or complement.verb or not complement.remainder or self._is_clause(complement):
            return complement.field.word_indices
        phrase = self._reducer.reduce_object(complement.remainder, False, "")
        return [*complement.marker, *phrase.word_indices]

    def _is_predicative(self, complement: Complement) -> bool:
        """Return whether the core argument before `complement` is incomplete without it.

        Examples are *gave him | a book*, *urged him | to leave* and *saw him | as a friend*.
        """
        marker_words = [self._syntax.words[index] for index in complement.marker]
        return complement.field.is_core and (
            marker_words in ([], ["as"], ["that"]) or bool(complement.verb)
        )

    def _is_informative(self, complement: Complement) -> bool:
        """Return whether the modifier `complement` is worth a triple, unlike *however* or *on*.

        A clause is not if it is long or has its own statement. A phrase without a preposition
        must be a time or a quantity: *last year*.
        """
        syntax, indices = self._syntax, complement.field.word_indices
        if complement.field.implicit_word or complement.verb:
            return True
        if not complement.remainder:
            return False
        if self._is_clause(complement):
            is_short = len(indices) <= MAX_RELATION_LENGTH
            return (
                is_short
                and bool(complement.marker)
                and not self._reducer.has_own_statement(indices)
            )
        return bool(complement.marker) or any(
            syntax.words[index] in TEMPORAL_NOUNS
            or (syntax.pos_codes[index] == pos.NUMBER and index > 1)
            for index in indices[:_MAX_TIME_PHRASE_LENGTH]
        )

    def _find_required_complements(
        self, complements: Sequence[Complement], position: int
    ) -> list[Complement]:
        """Return the `complements` that the relation of the one at `position` must contain.

        These are the earlier core arguments and, for a modifier, the direct objects. The agent is
        omitted, and *to* needs its *from*: *rose from 2% to | 3%*.
        """
        words, complement = self._syntax.words, complements[position]
        is_core = complement.field.is_core
        required = []
        for index, other in enumerate(complements):
            markers = [words[part.marker[0]] if part.marker else "" for part in (other, complement)]
            if index < position:
                is_required = other.field.is_core and (
                    not other.marker
                    or self._is_predicative(complement)
                    or (not is_core and markers[0] != function_words.AGENT_MARKER)
                )
                is_required |= markers == ["from", "to"] and index == position - 1
            else:
                is_required = not is_core and other.field.is_core and not other.marker
            if is_required:
                required.append(other)
        return required

    def _absorb_adverbs(
        self, relation: list[int], fields: Sequence[TupleField], is_exact: bool
    ) -> tuple[list[int], list[TupleField]]:
        """Return `relation` with the particles and hedges among `fields`, and the other fields.

        Any other adverb is omitted unless `is_exact`, or unless it is the sole field.
        """
        syntax, remaining, omitted = self._syntax, [], []
        for field in fields:
            indices = field.word_indices
            codes = {syntax.pos_codes[index] for index in indices}
            is_particle = codes <= set(pos.PARTICLE + pos.PREPOSITIONS_AND_TO) or (
                field.is_core and len(fields) > 1 and codes == {pos.ADVERB}
            )
            if not is_particle and (field.is_core or not codes <= set(_ADVERB_CODES)):
                remaining.append(field)
            elif is_particle:
                relation = (
                    [*relation, *indices] if relation and indices[0] > relation[0] else relation
                )
            elif is_exact or any(syntax.words[index] in _QUALIFYING_ADVERBS for index in indices):
                relation = [*relation, *indices]
            elif relation and indices[0] > relation[-1]:
                omitted.append(replace(field, is_core=True))
        return relation, remaining or omitted[:1]

    def _iter_pairs(
        self,
        relation: list[int],
        fields: Sequence[TupleField],
        is_exact: bool,
        event: EventMention | None = None,
    ) -> Iterator[_Pair]:
        """Yield the pairs of the verb that ends `relation` and has the arguments `fields`.

        `event` is given for the main verb, whose coordinated core arguments are already split.
        """
        lemmas = [self._get_lemma(i) for i in relation if i in self._event_by_index]
        has_exact_objects = not NEGATIVE_PREDICATES.isdisjoint(lemmas)
        is_exact |= not NEGATIVE_PREDICATES.isdisjoint(lemmas[:-1])
        fields = [part for field in fields for part in self._split_small_clause(field)]
        relation, fields = self._absorb_adverbs(relation, fields, is_exact)
        complements = [parse_complement(self._syntax, field) for field in fields]
        is_exact |= self._has_negation(relation)
        if complements and (is_exact or any(self._is_qualifier(c, event) for c in complements)):
            indices = [index for field in fields[:-1] for index in field.word_indices]
            yield from self._iter_complement_pairs([*relation, *indices], complements[-1], True)
            return
        for position, complement in enumerate(complements):
            is_core = complement.field.is_core
            if is_core and any(map(self._is_predicative, complements[position + 1 :])):
                continue
            if not is_core and not self._is_informative(complement):
                continue
            required = self._find_required_complements(complements, position)
            if not is_core and any(
                other.remainder and self._is_clause(other) for other in required
            ):
                # In "said he left | today", the modifier would seem to belong to the clause.
                continue
            indices = [
                index
                for other in required
                for index in self._reduce_complement(other, has_exact_objects)
            ]
            pairs = self._iter_conjunct_pairs(
                [*relation, *indices],
                complement,
                is_exact=is_core and has_exact_objects,
                is_distributive=not (is_core and event),
            )
            yield from (pair for pair in pairs if is_core or len(pair[0]) <= MAX_RELATION_LENGTH)

    def _promote_existential_subject(self, extraction: Extraction) -> Extraction:
        """Rewrite *there | are | ports on the coast* as *ports | are | on the coast*."""
        first = next((field for field in extraction.arguments if field.is_core), None)
        if first is None or parse_complement(self._syntax, first).marker:
            return extraction
        others = [field for field in extraction.arguments if field is not first]
        phrase = self._reducer.reduce_object(first.word_indices, False, "")
        links = [link for link in phrase.links if link.head == phrase.word_indices]
        fields = [*(link.modifier.field for link in links), *others]
        return Extraction(TupleField(phrase.word_indices), extraction.relation, fields)

    def _needs_auxiliary(self, event: EventMention, next_indices: Sequence[int]) -> bool:
        """Return whether a passive participle could be read as active before `next_indices`.

        *Named | Tom* and *moved in | May* could. *Built in | May* and *moved by | Ann* could not.
        """
        if (
            not next_indices
            or self._syntax.pos_codes[next_indices[0]] not in pos.PREPOSITIONS_AND_TO
        ):
            return True
        has_agent = self._syntax.words[next_indices[0]] == function_words.AGENT_MARKER
        return event.roleset in INTRANSITIVE_ROLESETS and not has_agent

    def iter_triples(self, extraction: Extraction, event: EventMention) -> Iterator[Extraction]:
        """Yield the triples of `extraction`, whose main verb is that of `event`."""
        syntax, subject_indices = self._syntax, extraction.subject.word_indices
        if [syntax.words[index] for index in subject_indices] == ["there"]:
            extraction = self._promote_existential_subject(extraction)
        subject = TupleField(self._reducer.reduce_subject(extraction.subject.word_indices))
        is_exact = event.negated or self._has_negation(subject.word_indices[:1])
        relation, relation_length = extraction.relation, len(extraction.relation.word_indices)
        fields = [field for field in extraction.arguments if not self._is_separate(field, event)]
        for indices, field in self._iter_pairs(relation.word_indices, fields, is_exact, event):
            has_auxiliary = self._needs_auxiliary(event, indices[relation_length:])
            auxiliary = relation.implicit_word if has_auxiliary else ""
            yield Extraction(
                subject,
                TupleField(indices, auxiliary, implicit_last_word=field.implicit_word),
                [TupleField(field.word_indices)],
            )

    def iter_nominal_triples(self, extraction: Extraction) -> Iterator[Extraction]:
        """Yield the triples of `extraction`, which has no verb and one noun phrase as argument."""
        (field,), relation = extraction.arguments, extraction.relation
        subject = TupleField(self._reducer.reduce_subject(extraction.subject.word_indices))
        complement = Complement(field, [], [], field.word_indices)
        for indices, object_ in self._iter_noun_pairs(relation.word_indices, complement):
            yield Extraction(subject, replace(relation, word_indices=indices), [object_])
