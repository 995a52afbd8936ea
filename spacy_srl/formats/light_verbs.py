"""Light verb frames in the OntoNotes convention: `[ARG0: She] [V: made] [ARG1: the deal]`."""

from collections.abc import Iterator
from dataclasses import replace

from spacy.tokens import Span

from spacy_srl.annotations.frame_serialization import resolve_argument_conflicts
from spacy_srl.annotations.frames import Argument, Frame
from spacy_srl.events.extraction import iter_sentence_events
from spacy_srl.events.mention import EventMention
from spacy_srl.storage.sentence_alignment import get_covering_span
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

type _RoleSpan = tuple[int, int, str]
"""A start word index, an end word index and a role."""

_OBLIQUE_ROLES = ("ARG2", "ARG3", "ARG4")
_LOCATIVE_MARKERS = function_words.build_word_set(
    "at behind beside in inside near next outside under"
)
_VERB_NEGATORS = function_words.NEGATORS | {"never"}


def _relabel_locative(syntax: ParsedSentence, argument: ArgumentSpan) -> ArgumentSpan:
    """Relabel `argument` as ARGM-LOC if it is a location or a path of the noun.

    For the light verb, it is only a modifier: *take a walk in the park*.
    """
    is_locative = argument.name == "location" or (
        argument.role in _OBLIQUE_ROLES and syntax.words[argument.start] in _LOCATIVE_MARKERS
    )
    return replace(argument, role="ARGM-LOC") if is_locative else argument


def _find_noun_phrase(
    syntax: ParsedSentence, event: EventMention, arguments: list[ArgumentSpan]
) -> WordSpan:
    """Return the largest phrase of the noun of `event` that excludes the light verb.

    The phrase ends before the first modifier or instrument in `arguments` that follows the noun.
    """
    start, end = event.predicate_spans[-1]
    noun_index = end - 1
    for phrase_start, phrase_end, label in reversed(syntax.get_enclosing_constituents(noun_index)):
        if phrase_start <= event.word_index < phrase_end or "NP" not in label:
            break
        start, end = phrase_start, phrase_end
    modifier_starts = [
        argument.start
        for argument in arguments
        if argument.start > noun_index and (argument.is_modifier or argument.name == "instrument")
    ]
    end = min([end, *modifier_starts])
    return start, end - (syntax.pos_codes[end - 1] == pos.COMMA)


def _iter_argument_spans(argument: ArgumentSpan, role: str) -> Iterator[_RoleSpan]:
    """Yield `argument` as `role`, followed by its `C-` continuations and its `R-` reference."""
    yield argument.start, argument.end, role
    yield from ((start, end, f"C-{role}") for start, end in argument.continuations)
    if argument.reference_index >= 0:
        yield argument.reference_index, argument.reference_index + 1, f"R-{role}"


def _include_marker(syntax: ParsedSentence, argument: ArgumentSpan, marker: str) -> ArgumentSpan:
    """Extend `argument` over a preceding `marker` (*by* or *of*), which events exclude."""
    return replace(argument, start=argument.start - (syntax.get_word(argument.start - 1) == marker))


def _iter_auxiliary_spans(syntax: ParsedSentence, event: EventMention) -> Iterator[_RoleSpan]:
    """Yield the modals and negators before the verb of `event`. The noun's frame may lack them."""
    group_start = event.verb_group.start if event.verb_group else event.word_index
    for word_index in range(group_start, event.word_index):
        if syntax.pos_codes[word_index] == pos.MODAL:
            yield word_index, word_index + 1, "ARGM-MOD"
        elif event.negated and syntax.words[word_index] in _VERB_NEGATORS:
            yield word_index, word_index + 1, "ARGM-NEG"


def _iter_role_spans(syntax: ParsedSentence, event: EventMention) -> Iterator[_RoleSpan]:
    """Yield the arguments of the light verb of `event`. If two overlap, the first has priority."""
    objects = []
    if event.object:
        objects.append(_include_marker(syntax, event.object, function_words.NOUN_ARGUMENT_MARKER))
    arguments = [
        _relabel_locative(syntax, argument) for argument in (*objects, *event.other_arguments)
    ]
    start, end = _find_noun_phrase(syntax, event, arguments)
    yield start, end, "ARG1"
    if end <= event.word_index and syntax.words[end] in function_words.RELATIVE_PRONOUNS:
        yield end, end + 1, "R-ARG1"
    if event.subject:
        subject = _include_marker(syntax, event.subject, function_words.AGENT_MARKER)
        yield from _iter_argument_spans(subject, "ARG0")
    unused_roles = iter(_OBLIQUE_ROLES)
    for argument in arguments:
        if argument.is_modifier:
            yield from _iter_argument_spans(argument, argument.role)
        elif not start <= argument.start < end and (role := next(unused_roles, None)):
            yield from _iter_argument_spans(argument, role)
    yield from _iter_auxiliary_spans(syntax, event)


def iter_light_verb_frames(span: Span) -> Iterator[Frame]:
    """Yield a frame for each light verb in `span`, with the arguments of its noun."""
    doc = span.doc
    for sentence, events in iter_sentence_events(span):
        for event in events:
            if event.is_light_verb:
                verb_range = sentence.get_char_range(event.word_index, event.word_index + 1)
                verb = get_covering_span(doc, *verb_range)[0]
                arguments = [
                    Argument(role, get_covering_span(doc, *sentence.get_char_range(start, end)))
                    for start, end, role in _iter_role_spans(sentence.syntax, event)
                ]
                yield Frame(verb, event.roleset, resolve_argument_conflicts(verb.i, arguments))
