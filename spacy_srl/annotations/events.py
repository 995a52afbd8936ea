"""The public `Event` class, which maps the output of the event rules onto a Doc's tokens."""

from dataclasses import dataclass

from spacy.tokens import Doc, Span

from spacy_srl.annotations.frame_serialization import build_frame
from spacy_srl.annotations.frames import Argument, Frame
from spacy_srl.events.doc_index import get_doc_index
from spacy_srl.events.extraction import (
    contains_event,
    get_condition_text,
    get_predicate_text,
    iter_sentence_events,
)
from spacy_srl.events.mention import EventMention
from spacy_srl.events.speakers import SpeakerFinder
from spacy_srl.storage.sentence_alignment import get_covering_span
from spacy_srl.storage.sentence_view import ArgumentSpan, SentenceView


@dataclass(frozen=True, slots=True, repr=False)
class Event:
    """An action or state that the text mentions, as returned by `doc._.srl_events`.

    Attributes:
        frame: The frame that holds the semantic roles. For a light verb construction, such as
            *make a decision*, this is the noun's frame.
        predicate: The text of the predicate, including its particles and a light verb's noun.
        lemma: The lemma of the predicate's roleset, such as "decide" for *make a decision*.
        subject: The logical subject, which is the agent even in a passive clause, or None.
        object: The logical object, or None.
        negated: Whether the event is negated.
        modal: The modal, such as "must", "have to" or "be allowed to", or None.
        status: One of "asserted", "question", "command", "conditional", "modal", "reported" and
            "embedded".
        source: The argument that says, thinks or denies the event, or None.
        parent: The nearest event that contains this one in an argument, or None.
        is_fact: Whether the text presents the event as having happened. A negated, denied,
            rumored, intended or conditional event is not a fact.
        condition: The text of the conditions and exceptions that limit the event, or None.
        is_alternative: Whether the event is one of several that *or* joins.
    """

    frame: Frame
    predicate: str
    lemma: str
    subject: Argument | None
    object: Argument | None
    negated: bool
    modal: str | None
    status: str
    source: Argument | None
    parent: Event | None
    is_fact: bool
    condition: str | None
    is_alternative: bool

    @property
    def happened(self) -> float | None:
        """The probability that the text presents the event as having happened.

        It is None if the model does not predict factuality.
        """
        return self.frame.happened

    def __hash__(self) -> int:
        return hash((self.frame.predicate.idx, self.predicate))

    def __repr__(self) -> str:
        subject_text, object_text = (
            " ".join(argument.text.split()) if argument else "-"
            for argument in (self.subject, self.object)
        )
        labels = f"{self.status}, negated" if self.negated else self.status
        return f"{subject_text} | {self.predicate} | {object_text} ({labels})"


def _build_event_frame(doc: Doc, text: str, sentence: SentenceView, mention: EventMention) -> Frame:
    """Build the public frame of `mention`. `text` is the text of `doc`, or empty if not cached."""
    record = mention.frame.record
    frame = build_frame(doc, text, record)
    if frame is None:
        # The retokenizer merged the predicate and all of its arguments into one token.
        word_index = mention.frame.predicate_index
        token = get_covering_span(doc, *sentence.get_char_range(word_index, word_index + 1))[0]
        return Frame(token, record.roleset, [], record.kind, record.score, happened=record.happened)
    return frame


def _build_events(
    doc: Doc,
    text: str,
    speakers: SpeakerFinder,
    sentence: SentenceView,
    mentions: list[EventMention],
) -> list[Event]:
    """Build one `Event` for each of `mentions`. Events with the same parent share that object."""
    cache: dict[EventMention, Event] = {}

    def build_argument(view: SentenceView, argument: ArgumentSpan | None) -> Argument | None:
        if argument is None:
            return None
        span = get_covering_span(doc, *view.get_char_range(argument.start, argument.end))
        return Argument(argument.role, span, argument.score, argument.name)

    def build_event(mention: EventMention) -> Event:
        if mention not in cache:
            source = speakers.find_source(sentence, mention)
            cache[mention] = Event(
                _build_event_frame(doc, text, sentence, mention),
                get_predicate_text(sentence, mention),
                mention.lemma.replace("_", " "),
                build_argument(sentence, mention.subject),
                build_argument(sentence, mention.object),
                mention.negated,
                mention.modal,
                mention.status,
                build_argument(*source) if source else None,
                build_event(mention.parent) if mention.parent else None,
                mention.is_fact,
                get_condition_text(sentence, mention),
                mention.is_alternative,
            )
        return cache[mention]

    return list(map(build_event, mentions))


def read_events(doclike: Doc | Span) -> list[Event]:
    """Return the events whose predicate lies in `doclike`, in text order."""
    text = doclike.text if isinstance(doclike, Doc) else ""
    index = get_doc_index(doclike)
    speakers = index.get_component(SpeakerFinder)
    return [
        event
        for sentence, mentions in iter_sentence_events(doclike, index)
        for mention, event in zip(
            mentions, _build_events(doclike.doc, text, speakers, sentence, mentions), strict=True
        )
        if contains_event(doclike, sentence, mention)
    ]
