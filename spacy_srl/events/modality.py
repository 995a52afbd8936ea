"""Rules that assign the modal, the status and the source of an event."""

from spacy_srl.events.attribution import (
    find_according_to_source,
    find_content_noun,
    is_hearsay,
    is_reported_by_governor,
)
from spacy_srl.events.conditions import HYPOTHETICAL_MARKERS
from spacy_srl.events.mention import EventMention
from spacy_srl.propbank.roles import PURPOSE_ROLES
from spacy_srl.propbank.word_classes import SPEECH_PREDICATES
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import TRUTH_WORDS
from spacy_srl.syntax.function_words import CONDITIONAL_MARKERS, INVERTED_CONDITIONAL_AUXILIARIES
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_ADVERBIAL_ROLES = ("ARGM-ADV", "ARGM-TMP", "ARGM-LOC", "ARGM-DIS", "ARGM-CAU")
_CONDITIONAL_CUES = {marker.split()[-1] for marker in CONDITIONAL_MARKERS}
_DEONTIC_MODALS = ("shall", "must", "may")
_IRREALIS_STATUSES = ("modal", "command", "conditional")


def find_modal(syntax: ParsedSentence, event: EventMention) -> str | None:
    """Return the modals of `event`, joined by spaces: "may have to" for *He may have to pay*.

    A modal that is separated from the verb group, as in a question, comes first.
    """
    modals = list(event.verb_group.modals) if event.verb_group else []
    if event.verb_group and event.verb_group.form == pos.GERUND:
        # A modal cannot govern a bare "-ing" form, whatever its frame says.
        return " ".join(modals) or None
    for argument in event.other_arguments:
        if argument.role == "ARGM-MOD":
            word = syntax.words[argument.start].removesuffix("n't")
            word = function_words.CONTRACTED_MODALS.get(word, word)
            if word in function_words.MODALS and not any(word in modal for modal in modals):
                modals.insert(0, word)
    return " ".join(modals) or None


def _is_embedded_question(
    syntax: ParsedSentence, event: EventMention, clause: ArgumentSpan
) -> bool:
    """Return whether `clause`, the governing argument of `event`, is a question.

    Examples are *She asked whether he left* and *"Did he leave?" she asked*.
    """
    if syntax.words[clause.start] in ("whether", "if"):
        return True
    is_quoted = pos.QUOTE in syntax.pos_codes[max(clause.start - 1, 0) : clause.start + 1]
    return is_quoted and "?" in syntax.words[max(clause.end - 2, event.word_index) : clause.end + 1]


def _is_question(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether `event` is the predicate of a question: *Did the club sell the ground?*"""
    if event.modifies_noun or not event.verb_group:
        return False
    if event.governing_argument:
        return event.is_complement and _is_embedded_question(
            syntax, event, event.governing_argument
        )
    terminator_index = syntax.pos_codes.find(pos.PERIOD, event.word_index)
    if terminator_index > 0 and "?" in syntax.words[terminator_index]:
        # In "He left, but why did he go?", only the last clause is a question.
        questions = [
            (start, end)
            for start, end, label in syntax.get_constituents_starting_in(0, terminator_index)
            if "SQ" in label or "SBARQ" in label
        ]
        return not questions or any(start <= event.word_index < end for start, end in questions)
    if terminator_index >= 0:
        return False
    # Without final punctuation, both the first word and the tree must indicate a question.
    starts_like_question = (
        syntax.words[0] in function_words.AUXILIARIES or syntax.pos_codes[0] in pos.WH_WORDS
    )
    return starts_like_question and any(
        "Q" in label for _, _, label in syntax.get_constituents_starting_in(0, 1)
    )


def _is_command(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether `event` is an imperative: *Close the door*, *Don't go* or *Let's go*."""
    group, subject, governor = event.verb_group, event.subject, event.governor
    if not group or event.modal or event.modifies_noun:
        return False
    if subject and subject.end <= event.word_index:
        is_hortative = syntax.has_phrase_before(subject.end, ("let 's ", "let us "))
        return is_hortative and not (governor and governor.subject)
    auxiliaries = syntax.words[group.start : event.word_index]
    do_form = next((word for word in auxiliaries if word in function_words.DO_FORMS), "")
    if group.form != pos.BASE_VERB and do_form != "do":
        return False
    if event.object and event.object.end <= event.word_index:
        return False
    return not event.governing_argument or bool(
        governor and governor.lemma in SPEECH_PREDICATES and event.is_complement
    )


def _is_condition_on(syntax: ParsedSentence, argument: ArgumentSpan, event: EventMention) -> bool:
    """Return whether `argument` of `event` is a conditional clause.

    Examples are *if it rains*, *had she known* and, if `event` has a modal, *where it applies*.
    """
    if argument.role not in _ADVERBIAL_ROLES or argument.end - argument.start <= 1:
        return False
    first_word = syntax.words[argument.start]
    return (
        syntax.has_phrase_at(argument.start, CONDITIONAL_MARKERS)
        or first_word in INVERTED_CONDITIONAL_AUXILIARIES
        or (first_word == "where" and bool(event.modal))
    )


def _has_condition(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether `event` depends on a condition, as *closes* in *If it rains, it closes*.

    A clause with *even if*, *whether or not* or *as if* leaves the event asserted.
    """
    if any(syntax.has_phrase_at(start, HYPOTHETICAL_MARKERS) for start, _ in event.conditions):
        return True
    return bool(event.other_arguments) and any(
        _is_condition_on(syntax, argument, event)
        and syntax.words[argument.start] not in ("even", "whether")
        and not syntax.has_phrase_at(argument.start, ("as if ", "as though "))
        for argument in event.other_arguments
    )


def _modifies_generic_noun(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether the relative clause of `event` acts as a condition.

    It does in *Anyone who cheats is expelled* and in *A tenant who leaves must pay*.
    """
    nouns = (span for span in (event.subject, event.object) if span)
    noun = next((span for span in nouns if span.end <= event.word_index), None)
    determiner = syntax.words[noun.start] if noun else ""
    return determiner in function_words.GENERIC_QUANTIFIERS or (
        determiner in ("a", "an")
        and bool(event.governor and event.governor.modal in _DEONTIC_MODALS)
    )


def _is_conditional_clause(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether the clause of `event` is a condition.

    Examples are *If it rains*, *Had she known* and *when he returns* in *Pay when he returns*.
    """
    argument, governor, group = event.governing_argument, event.governor, event.verb_group
    inverted_subject = group and not event.negated and group.inverted_subject
    if (
        inverted_subject
        and syntax.words[inverted_subject[0] - 1] in INVERTED_CONDITIONAL_AUXILIARIES
    ):
        return "?" not in syntax.words
    if event.modifies_noun:
        return _modifies_generic_noun(syntax, event)
    if argument and governor:
        return _is_condition_on(syntax, argument, governor) or (
            governor.status in _IRREALIS_STATUSES
            and argument.role in _ADVERBIAL_ROLES
            and syntax.has_phrase_at(argument.start, function_words.CONDITIONAL_TEMPORAL_MARKERS)
            and event.is_finite
        )
    return not _CONDITIONAL_CUES.isdisjoint(syntax.words[: event.word_index]) and any(
        label.startswith("SBAR") and syntax.has_phrase_at(start, CONDITIONAL_MARKERS)
        for start, _, label in syntax.get_enclosing_constituents(event.word_index)
    )


def _is_embedded(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether `event` is mentioned without being asserted.

    *Sell* is embedded in *She plans to sell* and in *a plan for selling*, but not in *She left
    after selling*.
    """
    group, argument, governor = event.verb_group, event.governing_argument, event.governor
    if group and group.form == pos.TO:
        return True
    if group and group.form == pos.GERUND and group.start:
        previous_index = group.start - 1
        if syntax.pos_codes[previous_index] in pos.PREPOSITIONS_AND_TO:
            return syntax.words[previous_index] not in function_words.FACTIVE_PREPOSITIONS
    if not argument or not governor or event.modifies_noun:
        return False
    if argument.is_modifier:
        return argument.role in PURPOSE_ROLES
    return bool(group) or argument is not governor.subject


def _inherit_status(event: EventMention) -> str:
    """Return the status that `event` takes from its governor.

    A relative or finite adverbial clause is presupposed, even in a question or under a modal:
    *sold* in *Did the man who sold it leave?* A non-finite phrase is asserted only if its governor
    is.
    """
    governor = event.governor
    if governor is None:
        return "asserted"
    if governor.status in ("asserted", "reported"):
        return governor.status
    if event.modifies_noun or event.is_finite_or_modal:
        return "reported" if event.source else "asserted"
    return "embedded"


def _classify_status(syntax: ParsedSentence, event: EventMention, is_reported: bool) -> str:
    """Return the first status that applies to `event`, in order of precedence."""
    if _is_question(syntax, event):
        return "question"
    if _is_command(syntax, event):
        return "command"
    if not is_reported and not event.modal and _is_embedded(syntax, event):
        return "embedded"
    if event.is_in_condition or _has_condition(syntax, event):
        return "conditional"
    if event.modal:
        return "modal"
    return "reported" if is_reported else _inherit_status(event)


def assign_status(
    syntax: ParsedSentence, event: EventMention, parenthetical: EventMention | None
) -> None:
    """Set the `status`, `source` and `is_in_condition` of `event`.

    Those of its governor must already be set. `parenthetical` is the sentence's parenthetical
    reporting verb, if it has one.
    """
    governor = event.governor
    is_reported = is_reported_by_governor(event)
    if governor:
        event.source = governor.subject if is_reported else governor.source
    elif parenthetical and parenthetical is not event:
        event.source, event.reporter, is_reported = parenthetical.subject, parenthetical, True
    if not is_reported and event.is_finite:
        event.content_noun_index = find_content_noun(syntax, event)
        is_reported = (
            noun := syntax.get_word(event.content_noun_index)
        ) != "" and noun not in TRUTH_WORDS
    if "according" in syntax.words and (source := find_according_to_source(syntax, event)):
        event.source, is_reported = source, True
    inherits_condition = bool(governor and governor.is_in_condition)
    event.is_in_condition |= inherits_condition or _is_conditional_clause(syntax, event)
    event.status = _classify_status(syntax, event, is_reported)
    if event.status == "asserted" and is_hearsay(syntax, event):
        event.status = "reported"
