"""Export of events as flat rows of subject, predicate and object."""

from collections.abc import Iterator, Sequence
from itertools import product, starmap
from typing import Any

from spacy.tokens import Doc, Span

from spacy_srl.annotations.accessors import Selection, iter_merged_doclikes
from spacy_srl.events.conjuncts import is_disjunction, split_participant
from spacy_srl.events.doc_index import get_doc_index
from spacy_srl.events.entities import EntityResolver
from spacy_srl.events.extraction import (
    contains_event,
    get_condition_text,
    get_predicate_text,
    iter_sentence_events,
)
from spacy_srl.events.mention import EventMention
from spacy_srl.events.speakers import SpeakerFinder
from spacy_srl.storage.sentence_view import ArgumentSpan, SentenceView
from spacy_srl.syntax.parsed_sentence import WordSpan

TRIPLE_COLUMNS = (
    "subject", "predicate", "object", "negated", "modal", "time", "place", "other",
    "roleset", "kind", "score", "start", "sentence",
    "lemma", "status", "source", "parent", "happened", "subject_core", "object_core",
    "subject_start", "subject_end", "object_start", "object_end", "sentence_start",
    "is_fact", "condition", "is_alternative", "parent_start",
    "subject_entity", "object_entity", "source_entity",
)  # fmt: skip

type _ParticipantCells = tuple[str | None, str | None, str | None, int | None, int | None]
"""The text, the core, the entity, the start and end offsets of a subject or an object."""

_MISSING_PARTICIPANT: list[_ParticipantCells] = [(None, None, None, None, None)]
_ROLES_IN_DEDICATED_COLUMNS = ("ARGM-NEG", "ARGM-MOD", "ARGM-LVB")


def _get_argument_text(sentence: SentenceView, argument: ArgumentSpan) -> str:
    """Return the text of `argument`, joined with that of its continuations."""
    if not argument.continuations:
        return sentence.get_text(argument.start, argument.end)
    spans = ((argument.start, argument.end), *argument.continuations)
    return " ".join([sentence.get_text(*span) for span in spans])


class _TripleBuilder:
    """Builds the rows for the `events` of one `sentence`."""

    def __init__(
        self,
        resolver: EntityResolver,
        speakers: SpeakerFinder,
        sentence: SentenceView,
        events: Sequence[EventMention],
    ) -> None:
        self.resolver = resolver
        self.speakers = speakers
        self.sentence = sentence
        self.events = events
        self.sentence_text = " ".join(sentence.text.split())
        self._cells_by_span: dict[WordSpan, _ParticipantCells] = {}

    def get_start(self, event: EventMention) -> int:
        """Return the offset in the Doc's text at which the predicate of `event` starts."""
        return self.sentence.char_offset + self.sentence.starts[event.predicate_spans[0][0]]

    def get_span_cells(self, start: int, end: int) -> _ParticipantCells:
        """Return the cells of the words from `start` to `end`, which events often share."""
        if cells := self._cells_by_span.get((start, end)):
            return cells
        sentence = self.sentence
        char_range = sentence.get_char_range(start, end)
        if sentence.syntax.words[start] == "'s" and end == start + 1:
            # The clitic of *let's* is the pronoun *us*.
            return "us", "us", None, *char_range
        cells = self._cells_by_span[start, end] = (
            sentence.get_text(start, end),
            self.resolver.get_core_text(sentence, self.events, start, end),
            self.resolver.get_entity(sentence, self.events, start, end),
            *char_range,
        )
        return cells

    def build_participant_cells(
        self, event: EventMention, argument: ArgumentSpan | None, split_conjuncts: bool
    ) -> list[_ParticipantCells]:
        """Return the cells of `argument`, or of each conjunct if `split_conjuncts` is true."""
        if argument is None:
            return _MISSING_PARTICIPANT
        if split_conjuncts and (
            conjuncts := split_participant(self.sentence.syntax, event, argument)
        ):
            return list(starmap(self.get_span_cells, conjuncts))
        cells = self.get_span_cells(argument.start, argument.end)
        if argument.continuations:
            return [(_get_argument_text(self.sentence, argument), *cells[1:])]
        return [cells]

    def build_modifier_cells(
        self, event: EventMention
    ) -> tuple[str | None, str | None, str | None]:
        """Return the `time`, `place` and `other` cells of `event`."""
        times, locations, others = [], [], []
        for argument in event.other_arguments:
            if argument.role == "ARGM-TMP":
                times.append(_get_argument_text(self.sentence, argument))
            elif argument.name == "location" or argument.role == "ARGM-LOC":
                locations.append(_get_argument_text(self.sentence, argument))
            elif argument.role not in _ROLES_IN_DEDICATED_COLUMNS:
                others.append(f"{argument.name}: {_get_argument_text(self.sentence, argument)}")
        return "; ".join(times) or None, "; ".join(locations) or None, "; ".join(others) or None

    def build_rows(self, event: EventMention, split_conjuncts: bool) -> list[dict[str, Any]]:
        """Return one row for each pair of a subject and an object of `event`."""
        sentence, record, parent = self.sentence, event.frame.record, event.parent
        time, location, other = (
            self.build_modifier_cells(event) if event.other_arguments else (None, None, None)
        )
        score = record.score
        for argument in (event.subject, event.object):
            score = min(score, argument.score) if argument else score
        subjects = self.build_participant_cells(event, event.subject, split_conjuncts)
        objects = self.build_participant_cells(event, event.object, split_conjuncts)
        # A row for one conjunct of "Ann or Tom left" is not claimed by itself.
        is_disjunct = (
            split_conjuncts
            and not event.negated
            and any(
                argument and len(cells) > 1 and is_disjunction(sentence.syntax, argument)
                for argument, cells in ((event.subject, subjects), (event.object, objects))
            )
        )
        source = self.speakers.find_source(sentence, event)
        return [
            {
                "subject": subject_text,
                "predicate": get_predicate_text(sentence, event),
                "object": object_text,
                "negated": event.negated,
                "modal": event.modal,
                "time": time,
                "place": location,
                "other": other,
                "roleset": event.roleset,
                "kind": event.kind,
                "score": score,
                "start": self.get_start(event),
                "sentence": self.sentence_text,
                "lemma": event.lemma.replace("_", " "),
                "status": event.status,
                "source": source and _get_argument_text(*source),
                "parent": parent and parent.lemma.replace("_", " "),
                "happened": record.happened,
                "subject_core": subject_core,
                "object_core": object_core,
                "subject_start": subject_start,
                "subject_end": subject_end,
                "object_start": object_start,
                "object_end": object_end,
                "sentence_start": sentence.char_offset,
                "is_fact": event.is_fact and not is_disjunct,
                "condition": get_condition_text(sentence, event),
                "is_alternative": event.is_alternative or is_disjunct,
                "parent_start": parent and self.get_start(parent),
                "subject_entity": subject_entity,
                "object_entity": object_entity,
                "source_entity": source
                and self.resolver.get_source_entity(sentence, self.events, event),
            }
            for (
                (subject_text, subject_core, subject_entity, subject_start, subject_end),
                (object_text, object_core, object_entity, object_start, object_end),
            ) in product(subjects, objects)
        ]


def iter_event_rows(
    doclike: Doc | Span, split_conjuncts: bool
) -> Iterator[tuple[SentenceView, EventMention, dict[str, Any]]]:
    """Yield each row for the events in `doclike`, after its sentence and its event."""
    index = get_doc_index(doclike)
    resolver, speakers = index.get_component(EntityResolver), index.get_component(SpeakerFinder)
    for sentence, events in iter_sentence_events(doclike, index):
        builder = _TripleBuilder(resolver, speakers, sentence, events)
        for event in events:
            if contains_event(doclike, sentence, event):
                for row in builder.build_rows(event, split_conjuncts):
                    yield sentence, event, row


def to_triples(text: Selection, *, split: bool = False) -> list[dict[str, Any]]:
    """Convert events to flat rows of subject, predicate and object.

    Args:
        text: A labeled Doc, a span, a frame or an event, or an iterable of these.
        split: Whether to return a row for each pair of conjuncts of the subject and the object.
            A clause, a name and the subject of a collective verb are not split.

    Returns:
        One dict per event. Its keys are `subject`, `predicate`, `object`, `negated`, `modal`,
        `time`, `place`, `other`, `roleset`, `kind`, `score`, `start`, `sentence`, `lemma`,
        `status`, `source`, `parent`, `happened`, `subject_core`, `object_core`, `subject_start`,
        `subject_end`, `object_start`, `object_end`, `sentence_start`, `is_fact`, `condition`,
        `is_alternative`, `parent_start`, `subject_entity`, `object_entity` and `source_entity`.

    Raises:
        SrlError: If `text` is not labeled.
    """
    return [
        row
        for doclike in iter_merged_doclikes(text)
        for _, _, row in iter_event_rows(doclike, split)
    ]
