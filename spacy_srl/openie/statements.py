"""The statements of a sentence, from its entailed clauses and its noun phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from spacy_srl.events.mention import EventMention
from spacy_srl.openie.asserted_clause import AssertedClause
from spacy_srl.openie.binarization import Binarizer
from spacy_srl.openie.clause_selection import select_clauses
from spacy_srl.openie.coordination import allows_split, split_coordination
from spacy_srl.openie.extraction import Extraction, TupleField
from spacy_srl.openie.field_conjuncts import has_coordinated_verbs, split_field
from spacy_srl.openie.gapping import iter_gapped_extractions
from spacy_srl.openie.minimization import Minimizer
from spacy_srl.openie.nominals import iter_nominal_extractions
from spacy_srl.openie.tuple_builder import (
    build_extraction,
    move_infinitive_to_relation,
    move_preposition_to_relation,
)
from spacy_srl.propbank.word_classes import INTRANSITIVE_ROLESETS, SPEECH_PREDICATES
from spacy_srl.storage.sentence_view import SentenceView
from spacy_srl.syntax import function_words
from spacy_srl.syntax.function_words import QUALIFIERS, UNAMBIGUOUS_CONDITIONAL_MARKERS
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_CONDITIONAL_CUES = {marker.split()[0] for marker in UNAMBIGUOUS_CONDITIONAL_MARKERS}


class Statement(NamedTuple):
    """An extraction and its origin."""

    word_index: int
    """The index of the verb, or of the first word of the argument if there is no verb."""
    lemma: str
    extraction: Extraction
    event: EventMention | None = None
    """The event of the main verb, or None if the sentence only implies the verb."""


def _find_condition_starts(syntax: ParsedSentence) -> list[int]:
    """Return the start index of each conditional marker, such as *if* or *as long as*."""
    return [
        index
        for index, word in enumerate(syntax.words)
        if word in _CONDITIONAL_CUES
        and syntax.has_phrase_at(index, UNAMBIGUOUS_CONDITIONAL_MARKERS)
    ]


class _StatementBuilder:
    """Build the statements of `sentence`, given all of its `events`."""

    def __init__(
        self, sentence: SentenceView, events: Sequence[EventMention], binary: bool
    ) -> None:
        self._sentence, self._syntax, self._events = sentence, sentence.syntax, events
        self._clauses = select_clauses(self._syntax, events)
        self._minimizer = Minimizer(self._syntax, self._clauses, binary)
        self._condition_starts = _find_condition_starts(self._syntax)
        asserted_indices = {asserted.event.word_index for asserted in self._clauses}
        self._binarizer = Binarizer(self._syntax, events, asserted_indices) if binary else None

    def iter_clause_statements(self) -> Iterator[Statement]:
        """Yield the statements of the entailed clauses."""
        for asserted in self._clauses:
            for extraction in self._iter_extractions(asserted):
                event = asserted.event
                yield Statement(event.word_index, event.lemma, extraction, event)

    def iter_nominal_statements(self) -> Iterator[Statement]:
        """Yield the statements that have no verb: *Ann, the mayor* gives *Ann | is | the mayor*."""
        syntax, binarizer = self._syntax, self._binarizer
        for extraction, lemma in iter_nominal_extractions(syntax, self._events):
            minimal = self._minimizer.minimize(extraction)
            (argument,) = minimal.arguments
            is_distributive = minimal.relation.implicit_word != "are"
            is_split = is_distributive and allows_split(syntax, argument.word_indices)
            for field in split_field(syntax, argument, bool(binarizer)) if is_split else [argument]:
                variant = replace(minimal, arguments=[field])
                for triple in binarizer.iter_nominal_triples(variant) if binarizer else [variant]:
                    yield Statement(argument.word_indices[0], lemma, triple)

    def _build_minimal_extraction(self, asserted: AssertedClause) -> Extraction | None:
        """Build the extraction of `asserted` without its removable modifiers."""
        extraction = build_extraction(self._syntax, asserted)
        event = asserted.event
        if (
            extraction
            and extraction.arguments
            and not event.object
            and any(other.reporter is event for other in self._events)
        ):
            # The parenthetical verb of "Prices, she said, have risen" reports all the other words.
            indices = sorted({i for field in extraction.arguments for i in field.word_indices})
            extraction.arguments = [TupleField(indices, is_core=True)]
        return extraction and self._minimizer.minimize(extraction)

    def _build_attribution(self, asserted: AssertedClause) -> TupleField | None:
        """Build the field, such as *she said*, that attributes `asserted` to its source."""
        reporting_clause = asserted.reporting_clause
        report = self._build_minimal_extraction(reporting_clause) if reporting_clause else None
        if report is None:
            return None
        return TupleField([*report.subject.word_indices, *report.relation.word_indices])

    def _preserves_meaning(self, asserted: AssertedClause, extraction: Extraction) -> bool:
        """Return whether `extraction` keeps its attribution, negation and preceding conditions.

        This final check does not rely on the parse. Without a tree, `extraction` must contain
        every qualifier in the sentence.
        """
        syntax, event, word_indices = self._syntax, asserted.event, extraction.get_word_indices()
        words = {syntax.words[index] for index in word_indices}
        reporting_clause = asserted.reporting_clause
        if reporting_clause and reporting_clause.event.word_index not in word_indices:
            return False
        if not event.modifies_noun and any(
            start < event.word_index and start not in word_indices
            for start in self._condition_starts
        ):
            return False
        if not syntax.constituents and not QUALIFIERS.intersection(syntax.words) <= words:
            return False
        is_prohibition = event.modal == "be allowed to" and not (
            event.verb_group and event.verb_group.is_negated
        )
        return (
            not event.negated or is_prohibition or any(map(function_words.is_negative_word, words))
        )

    def _iter_variants(
        self, verbs: list[EventMention], extraction: Extraction
    ) -> Iterator[Extraction]:
        """Yield `extraction` for each conjunct, with its non-finite verbs in the relation.

        `verbs` are the events that the relation already contains.
        """
        syntax, binary = self._syntax, bool(self._binarizer)
        if extraction.arguments and has_coordinated_verbs(syntax, extraction.arguments[0]):
            variants = split_coordination(syntax, verbs, extraction, binary)
            if len(variants) == 1:
                yield extraction
                return
        else:
            variants = [extraction]
        for variant in variants:
            if moved := move_infinitive_to_relation(syntax, variant, self._events):
                yield from self._iter_variants([*verbs, moved[1]], moved[0])
            else:
                yield from split_coordination(syntax, verbs, variant, binary)

    def _iter_extractions(self, asserted: AssertedClause) -> Iterator[Extraction]:
        """Yield the final extractions of `asserted`."""
        syntax, event = self._syntax, asserted.event
        extraction = self._build_minimal_extraction(asserted)
        if extraction is None:
            return
        is_report = event.lemma in SPEECH_PREDICATES and event.roleset not in INTRANSITIVE_ROLESETS
        if is_report and not extraction.arguments:
            return
        attribution = self._build_attribution(asserted)
        if attribution and attribution.word_indices[-1] in extraction.get_word_indices():
            attribution = None
        attributions = [attribution] if attribution else []
        attributed = replace(extraction, arguments=[*extraction.arguments, *attributions])
        if not self._preserves_meaning(asserted, attributed):
            return
        argument_ends = (field.span[1] for field in extraction.arguments)
        if any(map(self._sentence.includes_later_items, argument_ends)):
            if not asserted.reporting_clause and not self._binarizer:
                yield extraction
            return
        for conjunct in iter_gapped_extractions(syntax, event.word_index, extraction):
            for variant in self._iter_variants([event], conjunct):
                if self._binarizer:
                    yield from self._binarizer.iter_triples(variant, event)
                else:
                    moved = move_preposition_to_relation(syntax, variant)
                    yield replace(moved, arguments=[*moved.arguments, *attributions])


def extract_statements(
    sentence: SentenceView, events: Sequence[EventMention], binary: bool = False
) -> list[Statement]:
    """Return the statements of `sentence` in text order, given all of its `events`.

    If `binary` is true, each statement is a minimal triple.
    """
    builder = _StatementBuilder(sentence, events, binary)
    statements = [*builder.iter_clause_statements(), *builder.iter_nominal_statements()]
    unique = {
        tuple([tuple(field.word_indices) for field in statement.extraction.fields]): statement
        for statement in statements
    }
    return sorted(unique.values(), key=lambda statement: statement.word_index)
