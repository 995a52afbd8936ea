"""The mutable record that the event rules fill in."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy_srl.storage.sentence_view import ArgumentSpan, StoredFrame
from spacy_srl.syntax.parsed_sentence import WordSpan
from spacy_srl.syntax.verb_groups import VerbGroup


@dataclass(slots=True, eq=False)
class EventMention:
    """A predicate and its analysis. All indices count the words of its sentence.

    A mention whose `is_event` is false is not output, but it still governs the mentions inside
    its arguments.
    """

    frame: StoredFrame
    """In a light verb construction, this is the noun's frame if the noun has one."""
    word_index: int
    """The index of the verb if there is one, or else of the noun or adjective."""
    kind: str
    roleset: str
    lemma: str
    predicate_spans: list[WordSpan]
    """The predicate word, followed by its particles and a light verb's noun phrase."""
    other_arguments: list[ArgumentSpan]
    """The arguments that have not been assigned to `subject` or `object`."""
    verb_group: VerbGroup | None = None
    is_event: bool = True
    is_light_verb: bool = False
    is_idiom: bool = False
    subject: ArgumentSpan | None = None
    object: ArgumentSpan | None = None
    negated: bool = False
    modal: str | None = None
    status: str = "asserted"
    source: ArgumentSpan | None = None
    is_fact: bool = False
    is_alternative: bool = False
    conditions: Sequence[WordSpan] = ()
    """The conditions and exceptions that limit the event, in text order."""
    governor: EventMention | None = None
    """The predicate that has the smallest argument around this one."""
    governing_argument: ArgumentSpan | None = None
    """The argument of `governor` that contains this predicate."""
    modifies_noun: bool = False
    """Whether the predicate heads a relative clause or a participial modifier of a noun."""
    content_noun_index: int = -1
    """The index of the frameless noun whose content this is, as in *rumors that he left*, or -1."""
    reporter: EventMention | None = None
    """The parenthetical verb that reports this main clause: *Prices, she said, have risen*."""
    is_in_factual_context: bool = False
    """Whether the surrounding clauses commit the text to this one, whatever its own modality."""
    is_in_condition: bool = False
    """Whether the predicate is inside a conditional clause, at any depth."""

    @property
    def arguments(self) -> list[ArgumentSpan]:
        """The subject and the object, followed by `other_arguments`."""
        return [span for span in (self.subject, self.object, *self.other_arguments) if span]

    @property
    def lacks_noun_frame(self) -> bool:
        """Whether this is a light verb whose noun has no frame, as when only verbs are labeled."""
        return self.is_light_verb and self.frame.predicate_index == self.word_index

    @property
    def is_finite(self) -> bool:
        """Whether the verb group starts with a tensed verb or a modal auxiliary."""
        return bool(self.verb_group and self.verb_group.is_finite)

    @property
    def is_finite_or_modal(self) -> bool:
        """Whether the verb group is finite or has a modal, including one such as *have to*."""
        return bool(self.verb_group and (self.verb_group.is_finite or self.modal))

    @property
    def is_complement(self) -> bool:
        """Whether the predicate is in a numbered argument of `governor` and modifies no noun."""
        argument = self.governing_argument
        return bool(argument and not argument.is_modifier and not self.modifies_noun)

    @property
    def parent(self) -> EventMention | None:
        """The nearest governor that is an event."""
        governor = self.governor
        while governor and not governor.is_event:
            governor = governor.governor
        return governor


def merge_arguments(
    arguments: Sequence[ArgumentSpan], candidates: Sequence[ArgumentSpan]
) -> list[ArgumentSpan]:
    """Return `arguments` and the `candidates` that overlap none of them, in text order."""
    disjoint = [
        candidate
        for candidate in candidates
        if all(candidate.end <= span.start or span.end <= candidate.start for span in arguments)
    ]
    return sorted([*arguments, *disjoint], key=lambda argument: argument.start)
