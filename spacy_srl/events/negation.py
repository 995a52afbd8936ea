"""Rules that detect negation outside the verb group of an event."""

from spacy_srl.events.mention import EventMention
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.noun_phrases import find_base_end, skip_leading_markers
from spacy_srl.syntax.parsed_sentence import ParsedSentence
from spacy_srl.syntax.verb_groups import is_true_negation

_NEGATION_CUES = (
    function_words.NEGATIVE_QUANTIFIERS
    | function_words.NEGATIVE_ADVERBS
    | {"without", "instead", "rather"}
)
_NEGATIVE_ADVERBIAL_LENGTH = 3
"""The word count of an adverbial such as *in no event*."""


def has_negation_cue(syntax: ParsedSentence) -> bool:
    """Return whether `syntax` has a negative word. Most sentences do not, and skip these rules."""
    return not _NEGATION_CUES.isdisjoint(syntax.words)


def _is_negative_phrase(syntax: ParsedSentence, argument: ArgumentSpan) -> bool:
    """Return whether `argument` is a negatively quantified phrase.

    *No senator* and *to nobody* are. The clause *no senator came* and the label *No 5* are not.
    """
    start = skip_leading_markers(syntax, argument.start, argument.end)
    first_word = syntax.words[start]
    if first_word not in function_words.NEGATIVE_QUANTIFIERS or not is_true_negation(syntax, start):
        return False
    is_single_word = argument.end == start + 1
    if first_word == "no" and (is_single_word or syntax.pos_codes[start + 1] == pos.NUMBER):
        return syntax.get_word(start + 1) == "one"
    for _, end, label in syntax.get_constituents_starting_in(argument.start, start + 1):
        if end == argument.end:
            return not label.startswith(("S", "VP"))
    return bool(find_base_end(syntax, start, argument.end)) or first_word in ("not", "nowhere")


def is_negative_adverbial(syntax: ParsedSentence, start: int) -> bool:
    """Return whether the phrase at `start` negates its clause: *in no event*, not *at no cost*."""
    return syntax.has_phrase_at(start, function_words.NEGATIVE_ADVERBIALS) or (
        syntax.get_word(start + 1) == "no"
        and syntax.get_word(start + 2) in function_words.NEGATIVE_ADVERBIAL_NOUNS
    )


def is_contrasted(syntax: ParsedSentence, negator_index: int, verb_index: int) -> bool:
    """Return whether *but* ends the scope of the word at `negator_index` before `verb_index`.

    In *They will not sell but lease*, *not* does not negate *lease*.
    """
    return "but" in syntax.words[negator_index:verb_index]


def _is_in_same_clause(event: EventMention, argument: ArgumentSpan) -> bool:
    """Return whether `argument` is in the clause of `event` rather than in a higher clause.

    In *No senator who voted resigned*, *No senator* negates *resigned* but not *voted*.
    """
    if argument.reference_index >= 0 or (event.modifies_noun and argument.end <= event.word_index):
        return False
    clause = event.governing_argument
    return (
        clause is None or clause.start <= argument.start < clause.end or bool(clause.continuations)
    )


def _find_noun_chunk_start(syntax: ParsedSentence, noun_index: int) -> int:
    """Return the start index of the chunk around `noun_index`, or that of a *no* inside it."""
    start = noun_index
    while (
        start
        and syntax.pos_codes[start - 1] in pos.NOUN_CHUNK_WORDS
        and syntax.words[start] != "no"
    ):
        start -= 1
    return start


def _is_negated_by_left_context(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether the words before `event` negate it.

    Examples are *without paying*, *no increase* and *In no event may he pay*.
    """
    group = event.verb_group
    start = group.start if group else _find_noun_chunk_start(syntax, event.predicate_spans[0][0])
    if syntax.has_phrase_before(start, function_words.NEGATIVE_PREPOSITIONS):
        return not event.is_finite
    if event.is_light_verb or event.kind == "noun":
        noun_start = event.predicate_spans[-1][0] if event.is_light_verb else start
        if noun_start < start:
            # The noun is the subject of a passive: "No payment was made".
            noun_start = _find_noun_chunk_start(syntax, noun_start)
        if syntax.words[noun_start] == "no" and is_true_negation(syntax, noun_start):
            return True
    if not event.verb_group or not event.verb_group.inverted_subject:
        return False
    auxiliary_index = event.verb_group.inverted_subject[0] - 1
    return any(
        is_negative_adverbial(syntax, adverbial_start)
        for adverbial_start in (0, auxiliary_index - _NEGATIVE_ADVERBIAL_LENGTH)
        if 0 <= adverbial_start < auxiliary_index
    )


def _is_negated_outside_group(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether an argument or the left context negates `event`, as in *No one came*."""
    has_semi_modal = bool(event.verb_group and event.verb_group.semi_modal_indices)
    for argument in event.arguments:
        start = argument.start
        if argument.role == "ARGM-NEG":
            if (
                not has_semi_modal
                and is_true_negation(syntax, start)
                and not is_contrasted(syntax, start, event.word_index)
            ):
                return True
        elif argument.role == "ARGM-MOD":
            if start and syntax.words[start - 1] == "nor":
                return True
        elif argument.is_modifier:
            if is_negative_adverbial(syntax, start):
                return True
        elif _is_in_same_clause(event, argument) and _is_negative_phrase(syntax, argument):
            return True
    return _is_negated_by_left_context(syntax, event)


def is_negated(syntax: ParsedSentence, event: EventMention, has_cue: bool) -> bool:
    """Return whether `event` is negated. `has_cue` is the result of `has_negation_cue`.

    *She is prohibited from leaving* is negated, and *No one is prohibited from leaving* is not.
    """
    group = event.verb_group
    has_negator = bool(group and group.is_negated) or (
        (has_cue or "ARGM-NEG" in [argument.role for argument in event.other_arguments])
        and _is_negated_outside_group(syntax, event)
    )
    return has_negator != bool(group and group.has_negative_modal)
