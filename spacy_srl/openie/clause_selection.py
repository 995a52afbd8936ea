"""Rules that select the clauses that a sentence entails.

Any other clause is true only as a part of its governor's statement.
"""

from collections.abc import Sequence

from spacy_srl.events.appositions import is_definite
from spacy_srl.events.clauses import Clause, build_clause
from spacy_srl.events.mention import EventMention
from spacy_srl.openie.asserted_clause import AssertedClause, is_past_tense
from spacy_srl.openie.relative_clauses import (
    find_modified_noun,
    find_predicated_subject,
    is_entailed_relative,
)
from spacy_srl.propbank.word_classes import INTENSIONAL_ROLESETS
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.function_words import QUALIFIERS
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_SUBORDINATOR_CODES = ("", pos.PREPOSITION, pos.WH_ADVERB, pos.ADVERB, pos.CONJUNCTION)
"""An adverbial clause starts with one word that has one of these codes, or with no such word."""
_ADVERBIAL_ROLES = ("ARGM-ADV", "ARGM-PRD", "ARGM-TMP", "ARGM-CAU", "ARGM-LOC", "ARGM-MNR")
_NON_CAUSAL_SO_MARKERS = ("so that ", "so long ", "so as ")
_HABITUAL_MARKERS = function_words.build_phrase_prefixes("when, where, once, until")
"""Temporal markers that state a rule unless both clauses are past: *It melts when it is heated*."""
_REPORTED_CLAUSE_OPENERS = frozenset({"that", '"', "``"})


def _find_first_negator(syntax: ParsedSentence, event: EventMention) -> int | None:
    """Return the index of a preverbal negative word in the verb group, subject or object.

    It must be the first word of a subject or object, as in *No juror voted*.
    """
    group_indices = event.verb_group.word_indices if event.verb_group else ()
    argument_starts = [argument.start for argument in (event.subject, event.object) if argument]
    for index in (*argument_starts, *group_indices):
        if index < event.word_index and syntax.words[index] in function_words.NEGATIVE_WORDS:
            return index
    return None


def _is_factual(syntax: ParsedSentence, event: EventMention, clause: Clause) -> bool:
    """Return whether `event` is unqualified: *She left*, but not *She probably left*."""
    if event.negated or event.status not in ("asserted", "reported") or clause.alternatives:
        return False
    word_indices = [
        *(event.verb_group.word_indices if event.verb_group else ()),
        *(start for start, _ in clause.dependents),
        *(argument.start for argument in event.other_arguments),
    ]
    return QUALIFIERS.isdisjoint([syntax.words[index] for index in word_indices])


def _has_ambiguous_negation(syntax: ParsedSentence, event: EventMention, clause: Clause) -> bool:
    """Return whether the negation of an earlier conjunct may or may not apply to `event`.

    An example is *died* in *He never married and died poor*.
    """
    for start, end in clause.dependents:
        if end - start == 1 and function_words.is_negative_word(syntax.words[start]):
            intervening_words = syntax.words[end : event.word_index]
            if "and" in intervening_words and "but" not in intervening_words:
                return True
    return False


def _is_plain_report(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether `event` is like *she said*, and unlike *she falsely said* or *it was said*."""
    group = event.verb_group
    if not group or not group.is_finite or not event.subject:
        return False
    has_manner = any(argument.role == "ARGM-MNR" for argument in event.other_arguments)
    time_starts = [
        argument.start for argument in event.other_arguments if argument.role == "ARGM-TMP"
    ]
    has_only_connectives = all(
        index in time_starts or syntax.has_phrase_at(index, function_words.DISCOURSE_CONNECTIVES)
        for index in group.word_indices
        if syntax.pos_codes[index] == pos.ADVERB
    )
    return not group.is_passive and not has_manner and has_only_connectives


def _is_entailed_adverbial(
    syntax: ParsedSentence, candidate: AssertedClause, start: int, matrix: AssertedClause
) -> bool:
    """Return whether `candidate`, in the adverbial of `matrix` that begins at `start`, is entailed.

    *She left although it rained* entails that it rained. *She left before it rained* does not.
    """
    event, group = candidate.event, candidate.event.verb_group
    assert group
    marker_start = start + (syntax.words[start] == "even")
    marker_codes = syntax.pos_codes[marker_start : min(candidate.clause.start, group.start)]
    if syntax.constituents and marker_codes not in _SUBORDINATOR_CODES:
        return False
    if group.is_finite and syntax.has_phrase_at(start, function_words.CONCESSIVE_MARKERS):
        return True
    is_set_off = start == 0 or syntax.pos_codes[start - 1] == pos.COMMA
    if group.is_finite and is_set_off and syntax.words[start] in ("because", "while"):
        return event.status != "conditional"
    if not (matrix.is_factual or matrix.event.is_fact):
        return False
    if event.status in ("embedded", "modal") and not event.is_fact:
        return False
    if not marker_codes and not group.is_finite:
        return syntax.words[start] not in function_words.PROVISO_WORDS
    if syntax.has_phrase_at(start, function_words.CAUSAL_MARKERS):
        return group.is_finite and not syntax.has_phrase_at(start, _NON_CAUSAL_SO_MARKERS)
    are_both_past = is_past_tense(syntax, event) and is_past_tense(syntax, matrix.event)
    is_episodic = are_both_past or (
        event.is_fact and not syntax.has_phrase_at(start, _HABITUAL_MARKERS)
    )
    return is_episodic and syntax.has_phrase_at(start, function_words.TEMPORAL_MARKERS)


def _is_entailed(
    syntax: ParsedSentence, candidate: AssertedClause, matrix: AssertedClause | None
) -> bool:
    """Return whether `candidate` is a finite main clause or an entailed modifier of `matrix`.

    A complement never is: *He denied that he took it* does not entail that he took it.
    """
    event, argument = candidate.event, candidate.event.governing_argument
    if event.modifies_noun:
        return is_entailed_relative(syntax, candidate, matrix)
    if argument and not argument.is_modifier:
        return False
    if argument and matrix:
        return argument.role in _ADVERBIAL_ROLES and _is_entailed_adverbial(
            syntax, candidate, argument.start, matrix
        )
    is_main_clause = not event.governor and not candidate.clause.enclosing_constituent
    return is_main_clause and event.is_finite_or_modal


def _is_reported_clause(
    syntax: ParsedSentence, candidate: AssertedClause, matrix: AssertedClause
) -> bool:
    """Return whether `candidate` is the whole of what `matrix` reports, or a conjunct of it.

    An example is *he stole a car* in *Police said that he stole a car*.
    """
    event, argument = candidate.event, candidate.event.governing_argument
    if event.governor is not matrix.event or event.modifies_noun:
        return False
    if not argument or argument is not matrix.event.object:
        return False
    if not matrix.is_factual or matrix.reporting_clause:
        return False
    clause_start = candidate.clause.start
    is_whole_conjunct = syntax.has_phrase_before(clause_start, ("and that ",)) or (
        _REPORTED_CLAUSE_OPENERS.issuperset(syntax.words[argument.start : clause_start])
    )
    is_vouched_for = event.is_finite and event.is_in_factual_context and event.source is not None
    return is_whole_conjunct and is_vouched_for and _is_plain_report(syntax, matrix.event)


class _ClauseSelector:
    """Decide which events of the sentence `syntax` yield statements, evaluating each once."""

    def __init__(self, syntax: ParsedSentence) -> None:
        self._syntax = syntax
        self._cache: dict[EventMention, AssertedClause | None] = {}

    def select_clause(self, event: EventMention) -> AssertedClause | None:
        """Return the clause of `event`, or None if it yields no statement."""
        if event not in self._cache:
            self._cache[event] = self._evaluate_event(event)
        return self._cache[event]

    def _evaluate_event(self, event: EventMention) -> AssertedClause | None:
        syntax, group = self._syntax, event.verb_group
        if not group or group.form in pos.INFINITIVES or event.is_in_condition:
            return None
        is_interrogative = group.inverted_subject and "?" in syntax.words[event.word_index :]
        if event.status in ("question", "command") or is_interrogative:
            return None
        if event.is_complement and not event.source:
            return None
        auxiliary_index = min(group.semi_modal_indices, default=event.word_index)
        negator_index = _find_first_negator(syntax, event)
        clause = build_clause(syntax, event.word_index, auxiliary_index, negator_index)
        if clause.follows_alternative or _has_ambiguous_negation(syntax, event, clause):
            return None
        matrix = self._select_matrix_clause(event)
        reporting_clause = matrix.reporting_clause if matrix else None
        is_factual = _is_factual(syntax, event, clause)
        candidate = AssertedClause(event, clause, reporting_clause, is_factual)
        if matrix:
            candidate.predicated_subject = find_predicated_subject(syntax, candidate, matrix)
        if matrix and _is_reported_clause(syntax, candidate, matrix):
            candidate.reporting_clause = matrix
            return candidate
        noun = find_modified_noun(event) if event.modifies_noun else None
        is_presupposed = (
            noun
            and is_definite(syntax, (noun.start, noun.end))
            and syntax.get_word(noun.end) == ","
        )
        if event.governor and event.source and not reporting_clause and not is_presupposed:
            return None
        return candidate if _is_entailed(syntax, candidate, matrix) else None

    def _select_matrix_clause(self, event: EventMention) -> AssertedClause | None:
        """Return the clause of the nearest verb that governs `event`, skipping nouns.

        An intensional noun is not skipped, and has no clause: *plan* in *a plan for a new road*.
        """
        governor = event.governor
        while governor and not governor.verb_group and governor.roleset not in INTENSIONAL_ROLESETS:
            governor = governor.governor
        return self.select_clause(governor) if governor else None


def select_clauses(syntax: ParsedSentence, events: Sequence[EventMention]) -> list[AssertedClause]:
    """Return the clauses of those `events` that yield statements, in order."""
    selector = _ClauseSelector(syntax)
    return [clause for event in events if (clause := selector.select_clause(event))]
