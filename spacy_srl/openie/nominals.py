"""Rules for what a noun phrase states without a verb: appositions, locations and examples."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy_srl.events.appositions import (
    Apposition,
    is_proper_name,
    iter_parentheticals,
    iter_titles,
    match_appositive,
)
from spacy_srl.events.constituents import get_category
from spacy_srl.events.mention import EventMention
from spacy_srl.events.plurality import is_plural
from spacy_srl.openie.extraction import Extraction, TupleField, strip_punctuation
from spacy_srl.propbank.word_classes import SPEECH_PREDICATES
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import NON_PERSON_NAME_HEADS, TEMPORAL_NOUNS
from spacy_srl.syntax.noun_phrases import find_noun_phrase_ending_at
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_EXAMPLE_MARKERS = function_words.build_phrase_prefixes("including, such as")
_LOCATION_PATTERN = re.compile("(D?M+)(?=[,I](M+))")
"""The POS codes of a name that is followed by a comma or a preposition, and another name."""
_VENUE_NOUNS = NON_PERSON_NAME_HEADS - {"act", "award", "cup", "day", "medal", "prize", "trophy"}


class NominalExtraction(NamedTuple):
    """An extraction that has no event, and the lemma of the verb that it implies."""

    extraction: Extraction
    lemma: str


def _is_reported_opinion(
    syntax: ParsedSentence, events: Sequence[EventMention], apposition: Apposition
) -> bool:
    """Return whether `apposition` is in reported speech and its subject is not a name.

    *He said the plan, a disaster, had failed* does not entail that the plan is a disaster.
    """
    is_reported = any(
        event.object.start <= apposition.subject[0] < event.object.end
        for event in events
        if event.lemma in SPEECH_PREDICATES and event.object
    )
    return is_reported and not is_proper_name(syntax, apposition.subject)


def _is_misparsed_subject(events: Sequence[EventMention], apposition: Apposition) -> bool:
    """Return whether a frame has the second phrase of `apposition` as its subject.

    The frame overrides the tree in *Under the rules, a license is needed*.
    """
    second_start = max(apposition.subject[0], apposition.description[0])
    return any(
        event.subject and event.subject.start == second_start and not event.modifies_noun
        for event in events
    )


def _build_field(syntax: ParsedSentence, span: WordSpan) -> TupleField:
    return TupleField(strip_punctuation(syntax, range(*span)), is_core=True)


def _iter_appositions(
    syntax: ParsedSentence, events: Sequence[EventMention]
) -> Iterator[Apposition]:
    """Yield the appositives and titles that the sentence asserts: *Ann, the mayor*, *Mayor Ann*."""
    appositives = [
        apposition
        for parenthetical in iter_parentheticals(syntax)
        if (apposition := match_appositive(syntax, parenthetical))
        and not _is_misparsed_subject(events, apposition)
    ]
    for apposition in (*appositives, *iter_titles(syntax)):
        if not _is_reported_opinion(syntax, events, apposition):
            yield apposition


def _iter_examples(syntax: ParsedSentence, events: Sequence[EventMention]) -> Iterator[Extraction]:
    """Yield an extraction for each list of examples: *firms | such as | Acme and Orvex*.

    The clause around it must be a fact, as it is not in *She wants three tools, including a saw*.
    """
    for index, word in enumerate(syntax.words):
        if word not in ("including", "such") or not syntax.has_phrase_at(index, _EXAMPLE_MARKERS):
            continue
        example_start = index + 1 + (word == "such")
        noun = find_noun_phrase_ending_at(syntax, index) if index else None
        phrases = syntax.get_constituents_starting_in(index, index + 1)
        if not noun or not phrases or get_category(phrases[0]) != "PP":
            continue
        end = phrases[0][1]
        is_in_fact = any(
            event.is_fact and event.verb_group and argument.start <= noun[0] < argument.end
            for event in events
            for argument in event.arguments
        )
        is_nominal = (
            example_start < end
            and syntax.pos_codes[example_start] in pos.NOUN_CHUNK_WORDS + pos.QUANTITIES + pos.QUOTE
        )
        if is_in_fact and is_nominal and is_plural(syntax, noun):
            relation = TupleField(list(range(index, example_start)))
            yield Extraction(
                _build_field(syntax, noun), relation, [_build_field(syntax, (example_start, end))]
            )


def _iter_locations(syntax: ParsedSentence) -> Iterator[Extraction]:
    """Yield an extraction for each named location inside another.

    Examples are *in Cork, Ireland* and *Usher Hall in Edinburgh*, but not *Ann Lee in Paris*.
    """
    pos_codes = syntax.pos_codes
    for match in _LOCATION_PATTERN.finditer(pos_codes):
        (_, separator_index), container = match.span(1), match.span(2)
        noun = find_noun_phrase_ending_at(syntax, separator_index)
        if not noun or syntax.words[container[0]] in TEMPORAL_NOUNS:
            continue
        start, end = max(noun[0], match.start()), container[1]
        is_one_phrase = any(
            node[1] >= end and node[2].startswith("NP")
            for node in syntax.get_constituents_starting_in(noun[0], start + 1)
        )
        if pos_codes[separator_index] == pos.COMMA:
            is_list = (
                pos.CONJUNCTION in pos_codes[end : end + 2]
                or pos_codes[end : end + 2] == pos.COMMA + pos.PROPER_NOUN
            )
            is_location = syntax.get_word(start - 1) in ("in", "near") and not is_list
            is_location &= syntax.words[start] not in TEMPORAL_NOUNS
        else:
            head = syntax.words[separator_index - 1]
            is_location = syntax.words[separator_index] == "in" and head in _VENUE_NOUNS
        is_location &= syntax.pos_codes[start - 1 : start] not in (pos.ADJECTIVE, pos.HYPHEN)
        is_whole_name = pos_codes[end : end + 1] not in (
            pos.POSSESSIVE,
            pos.COMMON_NOUN,
            pos.HYPHEN,
        )
        if is_location and is_one_phrase and is_whole_name:
            fields = [_build_field(syntax, container)]
            subject = _build_field(syntax, (start, separator_index))
            yield Extraction(subject, TupleField([], "is", implicit_last_word="in"), fields)


def iter_nominal_extractions(
    syntax: ParsedSentence, events: Sequence[EventMention]
) -> Iterator[NominalExtraction]:
    """Yield the extractions of the appositions, titles, locations and examples in `syntax`."""
    for subject, description in _iter_appositions(syntax, events):
        is_title = syntax.pos_codes[subject[0]] == pos.QUOTE
        copula = TupleField([], "are" if is_plural(syntax, subject) and not is_title else "is")
        fields = [_build_field(syntax, description)]
        yield NominalExtraction(Extraction(_build_field(syntax, subject), copula, fields), "be")
    for extraction in _iter_locations(syntax):
        yield NominalExtraction(extraction, "be")
    for extraction in _iter_examples(syntax, events):
        yield NominalExtraction(extraction, "include")
