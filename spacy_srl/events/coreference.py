"""High-precision pronoun resolution within one sentence, which needs no coreference model."""

from collections.abc import Sequence

from spacy_srl.events.arguments import find_antecedent
from spacy_srl.events.mention import EventMention
from spacy_srl.events.plurality import is_plural
from spacy_srl.storage.sentence_view import ArgumentSpan, SentenceView
from spacy_srl.syntax import pos
from spacy_srl.syntax.content_words import (
    ORGANIZATION_NOUNS,
    SPEAKER_ACTION_PREDICATES,
    SPOKESPERSON_NOUNS,
)
from spacy_srl.syntax.name_words import FEMININE_TITLES, MASCULINE_TITLES
from spacy_srl.syntax.noun_phrases import find_base_span, find_semantic_head
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_PRONOUN_BY_TITLE = dict.fromkeys(MASCULINE_TITLES, "he") | dict.fromkeys(FEMININE_TITLES, "she")


def _agrees_with_speaker(
    syntax: ParsedSentence, speaker: ArgumentSpan, event: EventMention, pronoun: str
) -> bool:
    """Return whether `pronoun` agrees with `speaker` and is unlikely to refer to anyone else.

    It does in *Northway Inc said it bought the quarry*, but not in *Her lawyer said she left*.
    """
    base_span = find_base_span(syntax, speaker.start, speaker.end)
    if base_span is None or syntax.pos_codes[base_span[1] - 1] not in pos.NOUNS:
        return False
    head_index = find_semantic_head(syntax, *base_span)
    head = syntax.words[head_index]
    words = [word.rstrip(".") for word in syntax.words[slice(*base_span)]]
    is_plural_speaker = is_plural(syntax, (speaker.start, speaker.end))
    is_active = bool(event.verb_group and not event.verb_group.is_passive)
    is_speaker_action = is_active and event.lemma in SPEAKER_ACTION_PREDICATES
    if pronoun == "they":
        is_spokesperson = head.removesuffix("s") in SPOKESPERSON_NOUNS
        return is_plural_speaker and is_speaker_action and not is_spokesperson
    if is_plural_speaker or head in SPOKESPERSON_NOUNS:
        return False
    is_organization = words[-1] in ORGANIZATION_NOUNS or head in ORGANIZATION_NOUNS
    honorific_pronoun = next(filter(None, map(_PRONOUN_BY_TITLE.get, words[:-1])), None)
    if pronoun == "it":
        # "It" is a dummy subject in "it takes time".
        is_agent = bool(event.subject and event.subject.role == "ARG0") and event.lemma != "take"
        is_untitled_name = syntax.pos_codes[head_index] == pos.PROPER_NOUN and not honorific_pronoun
        return (is_organization and (is_agent or is_speaker_action)) or (
            is_untitled_name and is_speaker_action
        )
    return not is_organization and honorific_pronoun in (None, pronoun)


def _find_coreferent_speaker(
    syntax: ParsedSentence, event: EventMention, pronoun_index: int
) -> ArgumentSpan | None:
    """Return the source of `event` if its subject, the word at `pronoun_index`, refers to it.

    It does in *Ann said she left* and *"I left," Ann said*, but not in *Ann told Sue she left*.
    """
    governor, clause, source = event.governor, event.governing_argument, event.source
    if not governor or not clause or not source or source is not governor.subject:
        return None
    if not clause.start <= pronoun_index < event.word_index or event.modifies_noun:
        return None
    pronoun = syntax.words[pronoun_index]
    if pos.QUOTE in syntax.pos_codes[max(clause.start - 1, 0) : pronoun_index]:
        return source if pronoun == "i" else None
    has_addressee = governor.object is not clause or any(
        not argument.is_modifier for argument in governor.other_arguments
    )
    has_closer_noun = not set(syntax.pos_codes[clause.start : pronoun_index]).isdisjoint(pos.NOUNS)
    if pronoun not in ("it", "he", "she", "they") or has_addressee or has_closer_noun:
        return None
    return source if _agrees_with_speaker(syntax, source, event, pronoun) else None


def resolve_pronoun(
    sentence: SentenceView, events: Sequence[EventMention], word_index: int
) -> WordSpan | None:
    """Return the span of `sentence` that the pronoun at `word_index` refers to, or None.

    Only relative pronouns and the subjects of reported clauses are resolved.
    """
    syntax = sentence.syntax
    for event in events:
        for argument in event.arguments:
            if argument.reference_index == word_index:
                return argument.start, argument.end
            is_whole_argument = argument.start == word_index == argument.end - 1
            if is_whole_argument and (
                speaker := _find_coreferent_speaker(syntax, event, word_index)
            ):
                is_pronoun = syntax.pos_codes[speaker.start : speaker.end] == pos.PRONOUN
                return None if is_pronoun else (speaker.start, speaker.end)
    return find_antecedent(syntax, word_index, word_index + 1)
