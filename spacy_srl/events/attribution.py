"""Rules that detect reported speech and find its source."""

from collections.abc import Sequence

from spacy_srl.events.mention import EventMention
from spacy_srl.propbank.word_classes import (
    BELIEF_PREDICATES,
    DIRECTIVE_PREDICATES,
    REPORTING_PREDICATES,
    SPEECH_PREDICATES,
)
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import CLAIM_PREDICATES, CRITERION_NOUNS
from spacy_srl.syntax.noun_phrases import find_phrase_end, find_semantic_head
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_NON_REPORTING_PREDICATES = DIRECTIVE_PREDICATES | {"get", "have", "make", "mean", "provide"}


def is_reported_by_governor(event: EventMention) -> bool:
    """Return whether the governor of `event` says, thinks or denies it.

    It does in *She said that he left* and *He denied selling it*, but not in *He tried to leave*.
    """
    governor, argument = event.governor, event.governing_argument
    if not governor or not argument or argument is governor.subject or not event.is_complement:
        return False
    if not event.verb_group:
        return governor.lemma in CLAIM_PREDICATES and governor.lemma not in ("believe", "think")
    if not event.is_finite_or_modal:
        return governor.lemma in CLAIM_PREDICATES
    if governor.lemma in REPORTING_PREDICATES:
        return True
    # A predicate that the classes lack reports a clause if it has an agent or an experiencer.
    return (
        governor.lemma not in _NON_REPORTING_PREDICATES
        and argument is governor.object
        and bool(governor.subject and governor.subject.role == "ARG0")
    )


def find_content_noun(syntax: ParsedSentence, event: EventMention) -> int:
    """Return the index of the noun whose content is the clause of `event`, or -1.

    It is *speculation* in *speculation that he left*. *The car that he left* has none.
    """
    if not event.modifies_noun and event.governor:
        return -1
    if "that" not in syntax.words or any(span.reference_index >= 0 for span in event.arguments):
        return -1
    for start, _, label in reversed(syntax.get_enclosing_constituents(event.word_index)):
        if label.startswith("SBAR"):
            has_complementizer = (
                syntax.words[start] == "that" and syntax.pos_codes[start] == pos.PREPOSITION
            )
            follows_noun = start and syntax.pos_codes[start - 1] == pos.COMMON_NOUN
            return start - 1 if has_complementizer and follows_noun else -1
    return -1


def find_according_to_source(syntax: ParsedSentence, event: EventMention) -> ArgumentSpan | None:
    """Return the source that an *according to* phrase gives for `event`.

    It is *police* in *According to police, he left*. *It was built according to plan* has none.
    """
    for start, word in enumerate(syntax.words[:-2]):
        if word != "according" or syntax.words[start + 1] != "to":
            continue
        argument = next((span for span in event.other_arguments if span.start == start), None)
        is_parenthetical = start == 0 or syntax.pos_codes[start - 1] in pos.OPENING_PUNCTUATION
        if not argument and (event.governor or not is_parenthetical):
            continue
        source_start = start + 2
        end = argument.end if argument else find_phrase_end(syntax, source_start)
        if end <= source_start or start < event.word_index < end:
            continue
        if (
            is_parenthetical
            or syntax.words[find_semantic_head(syntax, source_start, end)] not in CRITERION_NOUNS
        ):
            score = argument.score if argument else 1.0
            return ArgumentSpan(source_start, end, "ARGM-ADV", "source", score)
    return None


def find_parenthetical_report(
    syntax: ParsedSentence, mentions: Sequence[EventMention]
) -> EventMention | None:
    """Return the parenthetical reporting verb in `mentions` whose frame lacks the reported clause.

    An example is *said* in *Prices, she said, have risen*.
    """
    pos_codes = syntax.pos_codes
    for mention in mentions:
        subject, group = mention.subject, mention.verb_group
        is_reporting = mention.lemma in SPEECH_PREDICATES or mention.lemma in BELIEF_PREDICATES
        if is_reporting and subject and group and not mention.object:
            start = min(subject.start, group.start)
            end = max(subject.end, mention.word_index + 1)
            is_opened = start > 0 and pos_codes[start - 1] in pos.COMMA_AND_QUOTE
            # The slice is empty at the end of the sentence, which also matches.
            is_closed = pos_codes[end : end + 1] in pos.COMMA_AND_PERIOD
            if group.is_finite and is_opened and is_closed:
                return None if mention.governor else mention
    return None


def is_hearsay(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether `event` is reported without a source in its sentence.

    It is in *He reportedly left*, and in a quotation whose speaker is in another sentence.
    """
    word_index, pos_codes = event.word_index, syntax.pos_codes
    is_in_quotation = pos_codes[0] == pos.QUOTE and pos.QUOTE not in pos_codes[1:word_index]
    if is_in_quotation and not event.governor:
        return True
    start = event.verb_group.start if event.verb_group else word_index
    return not function_words.HEARSAY_ADVERBS.isdisjoint(
        [syntax.words[0], *syntax.words[start : word_index + 2]]
    )
