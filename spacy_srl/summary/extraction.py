"""Convert a labeled Doc to the plain records that the summary counts. It runs in the workers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from spacy.tokens import Doc

from spacy_srl.events.conjuncts import split_participant
from spacy_srl.events.doc_index import Phrase, get_doc_index
from spacy_srl.events.entities import EntityResolver
from spacy_srl.events.extraction import iter_sentence_events
from spacy_srl.events.mention import EventMention
from spacy_srl.events.phrase_names import get_conjuncts, is_pronominal, strip_markers
from spacy_srl.events.speakers import SpeakerFinder
from spacy_srl.formats.fields import get_record_name
from spacy_srl.propbank.word_classes import COLLECTIVE_ROLESETS
from spacy_srl.readers.records import Record, matches_column_name
from spacy_srl.storage.sentence_view import ArgumentSpan, SentenceView
from spacy_srl.summary.aliases import Aliases
from spacy_srl.summary.categories import OMITTED_CATEGORIES, Category, classify_event, is_state
from spacy_srl.summary.participants import (
    NonActor,
    Participant,
    ParticipantKind,
    build_key,
    build_participant,
    iter_sentence_names,
)
from spacy_srl.syntax.parsed_sentence import WordSpan

type GroupValue = str | int | float | bool | None

_SUBJECT_ROLE, PREDICATE_ROLE, _OBJECT_ROLE = range(3)
"""The role codes in `highlights`, which are indices of `ROLES` in assets/sentences.js."""


class _Slot(NamedTuple):
    """The subject or object of an event, or one of its conjuncts."""

    spans: Sequence[WordSpan]
    participant: Participant | NonActor | None

    @property
    def actor(self) -> Participant | None:
        """`participant`, if it is an actor."""
        return self.participant if isinstance(self.participant, dict) else None


class ExtractedRecord(NamedTuple):
    """The `sentences` of one input record, each with its `text`, `location` and `events`."""

    file: str | None
    """The plain text file of which the record is a paragraph."""
    group: GroupValue
    columns: set[str]
    """The requested input columns that the record has."""
    sentences: list[dict[str, Any]]
    names: list[dict[str, Any]]
    """Every proper name in the record, with its `key` and `kind`."""


def _convert_group_value(value: object) -> GroupValue:
    """Return `value` as a JSON scalar. NaN and an empty string are missing values."""
    if value is None or value != value or value == "":
        return None
    return value if isinstance(value, str | int | float) else str(value)


def _get_spans(argument: ArgumentSpan | None) -> list[WordSpan]:
    return [(argument.start, argument.end), *argument.continuations] if argument else []


def _get_display_text(sentence: SentenceView) -> str:
    """Return the words of `sentence` on one line. A list item has its stem but no other item."""
    word_count = len(sentence.starts)
    while sentence.includes_later_items(word_count):
        word_count -= 1
    return sentence.get_text(0, word_count)


def _get_display_range(sentence: SentenceView, start: int, end: int) -> tuple[int, int]:
    """Return the range of the words [`start`, `end`) in `_get_display_text(sentence)`."""
    while end - start > 1 and sentence.includes_later_items(end):
        end -= 1
    end_offset = len(sentence.get_text(0, end))
    return end_offset - len(sentence.get_text(start, end)), end_offset


class _EventConverter:
    """Converts the events of `doc`, whose input columns are `fields`."""

    def __init__(self, doc: Doc, aliases: Aliases, fields: Mapping[str, Any]) -> None:
        index = get_doc_index(doc)
        self._resolver = index.get_component(EntityResolver)
        self._speakers = index.get_component(SpeakerFinder)
        self._aliases = aliases
        self._fields = fields
        self.names: set[tuple[str, ParticipantKind]] = set()
        """The proper names in the sentences so far, with their kinds."""
        self._surnames: set[str] = set()

    def add_names(self, sentence: SentenceView) -> None:
        """Add the proper names of `sentence` to `names`."""
        for name, kind in iter_sentence_names(sentence):
            self.names.add((name, kind))
            if " " in name and kind != "nonperson":
                self._surnames.add(name.rpartition(" ")[2])

    def _iter_participants(
        self, mention: Phrase, events: Sequence[EventMention]
    ) -> Iterator[Participant | NonActor]:
        """Yield the actor of `mention`, or each actor of a *they* that refers to a coordination."""
        mention = strip_markers(mention)
        sentence, start, end = mention
        is_pronoun = is_pronominal(mention)
        if is_pronoun:
            participant = self._aliases.resolve_pronoun(sentence.syntax.words[start], self._fields)
            # A quoted "I" is not the record's speaker.
            if participant and not self._speakers.is_quoted(sentence, start):
                yield participant
                return
        referent = self._resolver.find_referent(sentence, events, start, end)
        if is_pronoun and referent and (conjuncts := get_conjuncts(referent)):
            for conjunct in conjuncts:
                conjunct_referent = self._resolver.find_referent(
                    conjunct.sentence, (), *conjunct[1:]
                )
                yield self._build_participant(conjunct, conjunct_referent, ())
        else:
            yield self._build_participant(mention, referent, events)

    def _build_participant(
        self, mention: Phrase, referent: Phrase | None, events: Sequence[EventMention]
    ) -> Participant | NonActor:
        entity = self._resolver.get_entity(mention.sentence, events, mention.start, mention.end)
        result = build_participant(mention, referent, entity, self._surnames)
        return result if isinstance(result, str) else self._aliases.apply(result, self._fields)

    def _build_slots(
        self,
        sentence: SentenceView,
        events: Sequence[EventMention],
        event: EventMention,
        argument: ArgumentSpan | None,
    ) -> list[_Slot]:
        """Return one slot for each conjunct of `argument`, which belongs to `event`."""
        if argument is None or is_state(event):
            return [_Slot(_get_spans(argument), None)]
        phrase = Phrase(sentence, argument.start, argument.end)
        if event.roleset in COLLECTIVE_ROLESETS:
            # In "Ann and Tom met", each takes part, although neither meets alone.
            conjuncts = get_conjuncts(phrase)
        else:
            spans = split_participant(sentence.syntax, event, argument)
            conjuncts = [Phrase(sentence, *span) for span in spans]
        return [
            _Slot([(mention.start, mention.end), *argument.continuations], participant)
            for mention in conjuncts or [phrase]
            for participant in self._iter_participants(mention, events)
        ]

    def iter_event_records(
        self, sentence: SentenceView, events: Sequence[EventMention], event: EventMention
    ) -> Iterator[dict[str, Any]]:
        """Yield a record of `event` for each pair of a subject conjunct and an object conjunct."""
        subjects = self._build_slots(sentence, events, event, event.subject)
        objects = self._build_slots(sentence, events, event, event.object)
        has_nominal_object = bool(objects[0].actor)
        base_category = classify_event(
            sentence.syntax, events, event, has_nominal_object=has_nominal_object
        )
        is_counted = base_category not in OMITTED_CATEGORIES
        if base_category == Category.SPEECH:
            objects = [_Slot(_get_spans(event.object), None)]
        score = min(
            [event.frame.record.score]
            + [argument.score for argument in (event.subject, event.object) if argument]
        )
        source = self._resolver.get_source_entity(sentence, events, event) if is_counted else None
        for subject, object_ in product(subjects, objects):
            category = base_category
            if is_counted and not (subject.actor or object_.actor):
                has_pronoun = "pronoun" in (subject.participant, object_.participant)
                category = Category.PRONOUN if has_pronoun else Category.NO_ACTOR
            spans_by_role = {
                _SUBJECT_ROLE: subject.spans,
                PREDICATE_ROLE: event.predicate_spans,
                _OBJECT_ROLE: object_.spans,
            }
            content = category == Category.SPEECH and [
                sentence.get_text(*span) for span in object_.spans
            ]
            yield {
                "category": category.value,
                "subject": subject.actor if is_counted else None,
                "lemma": event.lemma.replace("_", " "),
                "object": object_.actor if is_counted else None,
                "content": " ".join(content) if content else None,
                "source": source,
                "score": score,
                "highlights": [
                    value
                    for role, spans in spans_by_role.items()
                    for span in spans
                    for value in (role, *_get_display_range(sentence, *span))
                ],
            }


@dataclass(frozen=True)
class RecordExtractor:
    """A picklable function from a record and its Doc to an `ExtractedRecord`."""

    group_by: str | None
    aliases: Aliases

    @property
    def columns(self) -> set[str]:
        """The input columns that `group_by` and `aliases` name."""
        return self.aliases.columns | ({self.group_by} if self.group_by else set())

    def select_fields(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Return the value in `fields` of each of `columns`. An exact match takes precedence."""
        return {
            column: fields.get(column, value)
            for column in self.columns
            for name, value in fields.items()
            if matches_column_name(name, column)
        }

    def __call__(self, record: Record, doc: Doc) -> ExtractedRecord:
        fields, text = self.select_fields(record.fields), record.plain_text
        converter = _EventConverter(doc, self.aliases, fields)
        file = str(record.fields["file"]) if record.is_paragraph else None
        location = record.location
        if record_name := get_record_name(record.fields, ""):
            location = f"{location} ({record_name})"
        line_number, line_offset = record.fields["line"] if file else 0, 0
        sentences = []
        for sentence, events in iter_sentence_events(doc):
            converter.add_names(sentence)
            if not events:
                continue
            if file:
                offset = sentence.char_offset + sentence.starts[sentence.stem_word_count]
                line_number += text.count("\n", line_offset, offset)
                line_offset, location = max(offset, line_offset), f"{file}:{line_number}"
            event_records = [
                event_record
                for event in events
                for event_record in converter.iter_event_records(sentence, events, event)
            ]
            sentences.append(
                {"text": _get_display_text(sentence), "location": location, "events": event_records}
            )
        group = _convert_group_value(fields.get(self.group_by or ""))
        name_rows = [
            {"key": key, "name": name, "kind": kind}
            for name, kind in converter.names
            if (key := build_key(name, is_proper=True))
        ]
        return ExtractedRecord(file, group, set(fields), sentences, name_rows)
