"""Assign each event to one category, so that the counts of the categories add up."""

from collections.abc import Sequence
from enum import StrEnum

from spacy_srl.events.mention import EventMention
from spacy_srl.propbank.word_classes import SPEECH_PREDICATES
from spacy_srl.syntax import pos
from spacy_srl.syntax.function_words import build_word_set
from spacy_srl.syntax.parsed_sentence import ParsedSentence


class Category(StrEnum):
    """How an event is counted. The values are shown to the user."""

    FACT = "fact"
    SPEECH = "speech"
    DENIED = "denied"
    REFUSED = "refused"
    PLANNED = "planned"
    UNCONFIRMED = "unconfirmed"
    STATE = "state"
    ASPECT = "aspect"
    COMPOUND = "compound"
    PRONOUN = "pronoun"
    NO_ACTOR = "no_actor"


NON_FACT_CATEGORIES = (Category.DENIED, Category.REFUSED, Category.PLANNED, Category.UNCONFIRMED)
OMITTED_CATEGORIES = (
    Category.STATE,
    Category.ASPECT,
    Category.COMPOUND,
    Category.PRONOUN,
    Category.NO_ACTOR,
)
DESCRIPTION_BY_CATEGORY = {
    Category.FACT: "The text presents it as having happened.",
    Category.SPEECH: "An actor says something. It is listed under the speaker.",
    Category.DENIED: "The text or a source says that it did not or will not happen.",
    Category.REFUSED: "An actor refused or failed to do it.",
    Category.PLANNED: "It is planned, promised or predicted.",
    Category.UNCONFIRMED: "It is only possible, alleged, conditional, demanded or asked about.",
    Category.STATE: "The predicate is be, have or an adjective, so it is a state, not an action.",
    Category.ASPECT: "It is began or continued before another verb, which is counted instead.",
    Category.COMPOUND: "It is a compound noun, such as press release, whose roles are unreliable.",
    Category.PRONOUN: "Its only participant, or its speaker, is a pronoun that was not resolved.",
    Category.NO_ACTOR: "It names no actor: only a clause, an amount, or speech without a speaker.",
}

_STATE_PREDICATES = build_word_set("appear be become consist contain have include remain seem")
_ASPECTUAL_PREDICATES = build_word_set("begin continue go_on keep proceed start")
_CORE_SPEECH_PREDICATES = build_word_set("comment reply report say state tell tweet")
"""Predicates of speech whatever their object. Others need a clause: *added that*, not *a tax*."""
_DENIAL_PREDICATES = build_word_set("deny dispute disprove refute")
_REFUSAL_PREDICATES = build_word_set("decline fail neglect refrain refuse reject rule_out")
_PLAN_PREDICATES = build_word_set(
    "agree aim commit decide due expect hope intend offer plan pledge prepare promise propose "
    "schedule seek set threaten vow want"
)
_FUTURE_MODALS = ("will", "be going to", "be about to", "be to")


def _classify_non_fact(event: EventMention) -> Category:
    """Return why `event` is not a fact.

    *Did not sell* and *denied selling* are denied, *refused to sell* is refused, and *will sell*
    and *plans to sell* are planned. *Does not plan to sell* and *might sell* are unconfirmed.
    """
    governor = event.governor if event.is_complement else None
    governor_lemma = governor.lemma if governor and not governor.negated else ""
    if event.status in ("question", "command", "conditional"):
        return Category.UNCONFIRMED
    if governor_lemma in _DENIAL_PREDICATES:
        return Category.UNCONFIRMED if event.negated else Category.DENIED
    if event.negated:
        is_plain = not event.modal or event.modal in _FUTURE_MODALS
        return Category.DENIED if is_plain else Category.UNCONFIRMED
    if governor_lemma in _REFUSAL_PREDICATES:
        return Category.REFUSED
    is_reported_future = event.modal == "would" and event.source is not None
    is_planned = event.modal in _FUTURE_MODALS or is_reported_future
    return (
        Category.PLANNED
        if is_planned or governor_lemma in _PLAN_PREDICATES
        else Category.UNCONFIRMED
    )


def is_state(event: EventMention) -> bool:
    """Return whether `event` describes a state: *is a farmer*, *has a mill*, *seems tired*."""
    return event.kind == "adjective" or event.lemma in _STATE_PREDICATES


def _is_aspectual(event: EventMention, events: Sequence[EventMention]) -> bool:
    """Return whether `event` only gives the phase of another of `events`: *began to rise*."""
    return event.lemma in _ASPECTUAL_PREDICATES and any(
        other.governor is event and other.is_complement and other.verb_group and not other.is_finite
        for other in events
    )


def _is_compound_noun(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether the only participant of `event` is the noun that modifies it.

    *A press release* names a kind of thing, and does not say that the press released something.
    """
    participants = [argument for argument in (event.subject, event.object) if argument]
    return (
        event.kind == "noun"
        and not event.is_light_verb
        and len(participants) == 1
        and participants[0].end == event.word_index
        and syntax.pos_codes[event.word_index - 1] in pos.NOUNS
    )


def _is_speech(syntax: ParsedSentence, event: EventMention, has_nominal_object: bool) -> bool:
    """Return whether `event` reports words, as *continued, "It is late"* does.

    *Continued to work* and *announced a plan* are actions.
    """
    if event.lemma in _CORE_SPEECH_PREDICATES:
        return True
    if event.lemma not in SPEECH_PREDICATES or not event.object or has_nominal_object:
        return False
    codes, start, end = syntax.pos_codes, event.object.start, event.object.end
    is_quoted = pos.QUOTE in codes[max(start - 1, 0) : start + 1]
    has_finite_verb = not set(codes[start:end]).isdisjoint(pos.FINITE_VERBS)
    return is_quoted or (has_finite_verb and codes[start] not in pos.TO_AND_GERUND)


def classify_event(
    syntax: ParsedSentence,
    events: Sequence[EventMention],
    event: EventMention,
    *,
    has_nominal_object: bool,
) -> Category:
    """Return the category of `event`, one of the sentence's `events`, if it names an actor."""
    if is_state(event):
        return Category.STATE
    if _is_compound_noun(syntax, event):
        return Category.COMPOUND
    if not event.is_fact:
        return _classify_non_fact(event)
    if _is_aspectual(event, events):
        return Category.ASPECT
    return Category.SPEECH if _is_speech(syntax, event, has_nominal_object) else Category.FACT
