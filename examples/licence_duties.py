"""List who must, may or may not do what in a contract: `python licence_duties.py FILE`."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc, Token

from spacy_srl import Argument, Event

FORCES = {
    **dict.fromkeys(("shall", "must", "will"), ("must", "may not")),
    **dict.fromkeys(("may", "can", "be allowed to"), ("may", "may not")),
    **dict.fromkeys(("have to", "need to", "need"), ("must", "need not")),
}
"""The force of each modal in an affirmative event and in a negated event."""
COMMITMENT_LEMMAS = {"agree", "commit", "covenant", "promise", "undertake"}
"""Predicates that make their infinitive a duty: *agrees to pay*."""
WARRANTY_LEMMAS = {"represent", "warrant"}
ASSENT_LEMMAS = COMMITMENT_LEMMAS | WARRANTY_LEMMAS | {"accept", "acknowledge", "understand"}
"""Predicates that pass on the duties in their clause: *agrees that it will pay*."""
PARTY_LEMMAS = ASSENT_LEMMAS - {"represent"} | {
    *("assign", "deliver", "disclose", "grant", "indemnify", "notify", "pay", "reimburse"),
    *("sell", "send", "submit"),
}
"""What only a party does. The agents of these predicates are the parties of a contract."""
STATE_LEMMAS = {"become", "deem", "have", "incur", "mean", "own", "remain", "suffer"}
NON_AGENT_NAMES = {"experiencer", "patient", "pivot", "recipient", "theme"}
POSITIVE_FORMS = {"neither": "Either", "no": "Any", "nor": "or"}
MAX_PARTY_TOKENS = 5
UNSTATED_PARTY = "(unstated)"

PARTY_PATTERN = re.compile(r"(?i:part(y|ies)|you|we)|[A-Z]\w{3,}(or|ee)s?")
QUALIFIED_PARTY_PATTERN = re.compile(
    r"(?i)\b(an?|and|any|both|each|either|or|such|the)\b|part(y|ies)$"
)
PARTICIPLE_PATTERN = re.compile(r"\w{2,}[^e]ed|\w{3,}ing")
LIABILITY_PATTERN = re.compile(r"(?i).{0,30}\b(responsib|liab)")
OWNERSHIP_PATTERN = re.compile(r"(?i).{0,30}\b(ownership|title|rights)\b")
VERB_SEPARATOR_PATTERN = re.compile(r"[,\s]*((and/or|and|or|nor)\s+)?(\w+ly\s+|otherwise\s+)?")
CONJUNCTION_PATTERN = re.compile(
    r"([,;\n]|\b(and|or|nor|but))(\W+(not|to|that|otherwise|\w+ly|\(\w{1,4}))*\W*$"
)
ADJACENT_OBJECT_PATTERN = re.compile(r"\s+(harmless\s+)?")
INCOMPLETE_PATTERN = re.compile(r"\b(against|for|from|of|on|with)$")
"""A complement that ends in a preposition."""
LATER_VERB_PATTERN = re.compile(r"\b(against|for|from|of|on|with),? (and|or) \w+ (?!any|all)")
SENTENCE_REST_PATTERN = re.compile(r"[^.;]{1,400}")
CLAUSE_END_PATTERN = re.compile(
    r"([\s,.:]|\b(and|or|nor|but|shall|will|must|may|not|otherwise|that|to)\b|\(\w{1,4}\))+$"
)
"""The punctuation, conjunctions, modals and list markers before the next verb."""


class Duty(NamedTuple):
    """A duty, a right or a prohibition."""

    party: str
    force: str
    action: str
    condition: str
    event: Event

    def __str__(self) -> str:
        return " ".join(" | ".join(filter(None, self[:4])).split())


def get_verb(event: Event) -> Token:
    """Return the verb of `event`. The frame of *give notice* is that of its noun."""
    light_verb = event.frame.get("ARGM-LVB")
    return light_verb.span[0] if light_verb else event.frame.predicate


def find_modal(event: Event) -> str:
    """Return the modal that gives `event` its force, or "" if it is not in a main clause."""
    parent, modal = event.parent, re.sub(r"^(shall|will) ", "", event.modal or "")
    if not parent:
        return modal
    # Any other parent only describes something: "such fees as the court may fix".
    if parent.lemma not in ASSENT_LEMMAS or parent.negated or parent.parent:
        return ""
    if parent.lemma in WARRANTY_LEMMAS and modal in ("be allowed to", "can"):
        return ""
    is_commitment = parent.lemma in COMMITMENT_LEMMAS and event.status in (
        "embedded",
        "conditional",
    )
    verb = get_verb(event)
    is_infinitive = verb.i > get_verb(parent).i and not PARTICIPLE_PATTERN.fullmatch(verb.lower_)
    return modal or ("shall" if is_commitment and is_infinitive else "")


def find_force(event: Event) -> str | None:
    """Return "must", "may", "may not" or "need not", or None if `event` states no duty or right."""
    modal, object_text = find_modal(event), event.object.text if event.object else ""
    is_in_condition = event.status == "conditional" and not event.condition
    is_state = (
        event.lemma in STATE_LEMMAS
        or get_verb(event).lower_ == "have"
        or (event.lemma == "retain" and OWNERSHIP_PATTERN.match(object_text))
    )
    if modal not in FORCES or is_in_condition or is_state:
        return None
    force = FORCES[modal][event.negated]
    if event.lemma in ("be", "assume", "bear") and LIABILITY_PATTERN.match(object_text):
        return {"must": "must", "may not": "need not"}.get(force)
    # "May" is only a possibility if its subject does not act: "You may experience delays".
    is_possibility = (
        modal in ("may", "can") and event.subject and event.subject.name in NON_AGENT_NAMES
    )
    return None if is_possibility or event.lemma == "be" else force


def get_head_word(argument: Argument) -> str:
    """Return the word that identifies `argument`, or the name that its pronoun refers to."""
    return argument.referent[-1].text if argument.referent else argument.head.text


def find_party_words(events: Sequence[Event]) -> set[str]:
    """Return the capitalized head words of the agents that act as parties in `events`."""
    return {
        word
        for event in events
        if event.lemma in PARTY_LEMMAS and event.subject and event.subject.role == "ARG0"
        if (word := get_head_word(event.subject))[0].isupper()
    }


def find_party(event: Event, party_words: set[str]) -> str | None:
    """Return the party that `event` binds, or None if its subject is not one of `party_words`."""
    if not (subject := event.subject):
        is_passive_duty = event.lemma in PARTY_LEMMAS and event.object and event.modal
        return UNSTATED_PARTY if is_passive_duty else None
    is_actor = subject.role == "ARG0" or event.lemma == "be"
    is_in_relative_clause = any(
        argument.role.startswith("R-") for argument in event.frame.arguments
    )
    follows_as = subject.span.start and subject.span[0].nbor(-1).lower_ == "as"
    if not is_actor or is_in_relative_clause or follows_as:
        return None
    if not PARTY_PATTERN.fullmatch(word := get_head_word(subject)) and word not in party_words:
        return None
    is_whole = len(subject.span) <= MAX_PARTY_TOKENS or len(subject.conjuncts) > 1
    party = subject.referent or (subject.span if is_whole else subject.core)
    # The force already contains the negation of "neither party".
    return " ".join(POSITIVE_FORMS.get(word.lower(), word) for word in party.text.split())


def find_clause_end(text: str, event: Event, later_events: Sequence[Event]) -> int:
    """Return the offset in `text` at which the clause of `event` ends.

    `later_events` are the verbs that follow it in its sentence. The clause includes a later verb
    that completes it: *defend her against, and hold her harmless from, any claim*.
    """
    verb, end = get_verb(event), event.frame.sentence.end_char
    start = verb.idx + len(verb)
    min_end = max(start, event.object.span.end_char if event.object else 0)
    if text[end - 1] not in '.;"”)' and (rest := SENTENCE_REST_PATTERN.match(text, end)):
        # A page break interrupts the sentence.
        end = rest.end()
    is_passive, series_end = bool(event.object and event.object.span.end <= verb.i), start
    for other in later_events:
        if other.parent != event.parent or not (other.modal or find_modal(other)):
            continue
        other_verb = get_verb(other)
        if not is_passive and VERB_SEPARATOR_PATTERN.fullmatch(text, series_end, other_verb.idx):
            series_end = other_verb.idx + len(other_verb)
            continue
        starts = [argument.span.start_char for argument in other.frame.arguments]
        clause_start = min([other_verb.idx, *(offset for offset in starts if offset >= start)])
        words = text[start:clause_start]
        is_complete = (
            clause_start >= min_end
            and words.count("(") <= words.count(")")
            and not INCOMPLETE_PATTERN.search(CLAUSE_END_PATTERN.sub("", words))
            and not (other.object and other.object.text in ("it", "them"))
        )
        if is_complete and CONJUNCTION_PATTERN.search(words):
            end = clause_start
            break
    # A semicolon ends the clause, unless it is inside a list of objects.
    semicolon = text.find(";", min_end, end)
    return end if semicolon < 0 or ":" in text[start:semicolon] else semicolon


def find_complement(text: str, event: Event, later_events: Sequence[Event]) -> tuple[str, int]:
    """Return the words of `text` after the verb of `event`, and where its own clause ends.

    In *shall copy and sell it*, both verbs have the complement *it*.
    """
    verb = get_verb(event)
    start, end = verb.idx + len(verb), find_clause_end(text, event, later_events)
    for index, other in enumerate(later_events):
        other_verb = get_verb(other)
        if not VERB_SEPARATOR_PATTERN.fullmatch(text, start, other_verb.idx):
            break
        start = other_verb.idx + len(other_verb)
        if not event.object or not other.object or event.object.span != other.object.span:
            break
        if ADJACENT_OBJECT_PATTERN.fullmatch(text, start, other.object.span.start_char):
            complement, _ = find_complement(text, other, later_events[index + 1 :])
            if not LATER_VERB_PATTERN.search(complement):
                # In "indemnify and hold her harmless", the adjective belongs to the last verb.
                return complement.replace("harmless ", ""), verb.idx
    complement = " ".join(text[verb.idx + len(verb) : end].split())
    agents = [f"by {event.subject.text}"] if event.subject else []
    for phrase in filter(None, [*agents, *(event.condition or "").split("; ")]):
        complement = complement.replace(phrase, "")
    return CLAUSE_END_PATTERN.sub("", complement), end


def format_action(event: Event, complement: str) -> str:
    """Return the action of `event` in the active voice, with any earlier time or manner."""
    verb = get_verb(event)
    words = [verb.text]
    if event.object and event.object.span.end <= verb.i:
        words = [event.lemma, event.object.text]
    elif event.frame.predicate.i < verb.i:
        words = [event.lemma]
    modifiers = [
        f"({argument.text})"
        for argument in event.frame.arguments
        if argument.role in ("ARGM-TMP", "ARGM-MNR")
        and argument.span.end <= verb.i
        and " ".join(argument.text.split()) not in f"then {event.condition}"
    ]
    return " ".join([*words, complement, *modifiers]).replace(" ,", ",").replace(",,", ",")


def iter_duties(doc: Doc) -> Iterator[Duty]:
    """Yield the duties in `doc`, with each party as its sentence words it."""
    text = doc.text
    events = [event for event in doc._.srl_events if event.frame.kind == "verb" or event.modal]
    party_words = find_party_words(events)
    for _, group in groupby(events, lambda event: event.frame.sentence.start):
        sentence_events, previous, previous_end = list(group), None, 0
        for index, event in enumerate(sentence_events):
            if (force := find_force(event)) and (party := find_party(event, party_words)):
                key = party, force, event.condition
                if key == previous and get_verb(event).idx < previous_end:
                    # The previous action already includes this verb.
                    continue
                complement, previous_end = find_complement(
                    text, event, sentence_events[index + 1 :]
                )
                previous = key
                if force == "must" and event.is_alternative:
                    force = "must (or an alternative)"
                yield Duty(
                    party, force, format_action(event, complement), event.condition or "", event
                )


def remove_heading(party: str, party_counts: Counter[str]) -> str:
    """Return `party` without a heading that precedes it on its line: *Payment Party B*."""
    words = party.split()
    suffixes = [" ".join(words[start:]) for start in range(len(words))]
    is_qualified = QUALIFIED_PARTY_PATTERN.search(party)
    return party if is_qualified else max(suffixes, key=party_counts.__getitem__)


def find_duties(doc: Doc) -> list[Duty]:
    """Return each duty, right and prohibition of a party in the labeled `doc`."""
    duties = list(iter_duties(doc))
    party_counts = Counter(duty.party for duty in duties)
    return [duty._replace(party=remove_heading(duty.party, party_counts)) for duty in duties]


if __name__ == "__main__":
    nlp = spacy.blank("en")
    nlp.add_pipe("srl")
    print(*find_duties(nlp(Path(sys.argv[1]).read_text(encoding="utf-8"))), sep="\n")
