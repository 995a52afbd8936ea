"""Rules that decide whether the text presents an event as a fact.

The rules reject what the syntax and the governing predicates leave open. The model's `happened`
probability then rejects what depends on meaning, such as a plan in the present tense.
"""

from spacy_srl.events.attribution import is_reported_by_governor
from spacy_srl.events.mention import EventMention
from spacy_srl.propbank import word_classes
from spacy_srl.propbank.roles import PURPOSE_ROLES
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import COPULAS, HEARSAY_NOUNS, HEARSAY_PREDICATES, TRUTH_WORDS
from spacy_srl.syntax.morphology import generate_lemma_candidates, guess_inflection
from spacy_srl.syntax.noun_phrases import find_semantic_head
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_MIN_HAPPENED = 0.5
"""The lowest `happened` probability of a fact that the syntax asserts or entails."""
_MIN_HAPPENED_IF_NOMINAL = 0.6
"""The same for a noun or an adjective, whose syntax leaves the question open."""
_MIN_HAPPENED_IF_PARTICIPLE = 0.7
"""The same for a participle or a gerund: *is responsible for paying*."""
_MIN_HAPPENED_IF_PRESUPPOSED = 0.85
"""The same for a subordinate clause in the present tense, under a clause that is not a fact."""
_NON_FACTUAL_STATUSES = ("question", "command", "conditional")
_ACTUALITY_MODALS = ("have to", "be able to", "used to")
"""Modals that imply their event in the past tense: *had to leave*, *was able to leave*."""
_PAST_MODAL_WORDS = function_words.PAST_AUXILIARIES | {"used", "been"}
_HEDGES = function_words.HEDGES - {"according"}
_NOUN_HEDGES = _HEDGES | function_words.build_word_set(
    "possible potential planned proposed future expected any upcoming attempted"
)
_NOUN_MODIFIER_CODES = pos.NOUN_CHUNK_WORDS + pos.PARTICIPLES
_WH_COMPLEMENTIZERS = ("how", "why", "when", "where", "what", "who")


def _has_hedged_complement(syntax: ParsedSentence, start: int) -> bool:
    """Return whether a hedge at `start` modifies a copula's complement: *was probably a bomb*.

    In *is likely to win* and *is likely that*, the hedge is itself the complement.
    """
    index = start + (syntax.pos_codes[start : start + 1] == pos.QUOTE)
    return syntax.get_word(index) in _HEDGES and syntax.get_word(index + 1) not in (
        "to",
        "that",
        ".",
    )


def _is_hedged(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether a modifier withholds `event`: *allegedly left*, *a possible merger*."""
    words, word_index = syntax.words, event.word_index
    if not event.verb_group:
        start = len(syntax.pos_codes[:word_index].rstrip(_NOUN_MODIFIER_CODES))
        return not _NOUN_HEDGES.isdisjoint(words[start:word_index])
    if not _HEDGES.isdisjoint(words[event.verb_group.start : word_index]):
        return True
    if event.lemma == "be" and _has_hedged_complement(syntax, word_index + 1):
        return True
    return any(
        argument.end == argument.start + 1 and words[argument.start] in _HEDGES
        for argument in event.other_arguments
    )


def _has_open_modal(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether the modal of `event` leaves it open: *must leave*, but not *had to leave*."""
    group = event.verb_group
    if not group or event.modal not in _ACTUALITY_MODALS:
        return bool(event.modal)
    return all(syntax.words[index] not in _PAST_MODAL_WORDS for index in group.word_indices)


def _has_hearsay_source(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether the source of `event` is a rumor: *According to rumors, he left*."""
    source = event.source
    if not source:
        return False
    head = syntax.words[find_semantic_head(syntax, source.start, source.end)]
    # "Reports" is hearsay unless a modifier says whose they are.
    is_unattributed = syntax.words[source.start] in ("reports", "some", "unconfirmed")
    return head.removesuffix("s") in HEARSAY_NOUNS or (head == "reports" and is_unattributed)


def _vouches_for_complement(reporter: EventMention) -> bool:
    """Return whether `reporter` presents what it reports as true.

    *She said* and *she did not realize* do. *She claimed*, *she did not say* and *it is said* do
    not.
    """
    if reporter.lemma in word_classes.FACTIVE_PREDICATES and reporter.negated:
        is_speech = reporter.lemma in word_classes.SPEECH_PREDICATES
        return reporter.is_in_factual_context and not reporter.modal and not is_speech
    is_hearsay = not reporter.subject and reporter.lemma in HEARSAY_PREDICATES
    is_veridical = reporter.lemma in word_classes.VERIDICAL_PREDICATES
    return reporter.is_fact and is_veridical and not is_hearsay


def _suspends_complement(governor: EventMention) -> bool:
    """Return whether the object of `governor` need not happen: *seeks* or *alleges a merger*."""
    return governor.roleset in word_classes.INTENSIONAL_ROLESETS or (
        governor.lemma in word_classes.REPORTING_PREDICATES
        and governor.lemma not in word_classes.VERIDICAL_PREDICATES
    )


def _affirms_clause(syntax: ParsedSentence, governor: EventMention, clause: ArgumentSpan) -> bool:
    """Return whether a copula, an adjective or a noun presents its `clause` as true.

    *It is clear that*, *it is surprising that* and *the truth is that* do. *It is possible that*
    and *the theory is that* do not.
    """
    head_indices = [governor.word_index] + [
        find_semantic_head(syntax, span.start, span.end)
        for span in (governor.subject, governor.object)
        if span and span is not clause and governor.verb_group
    ]
    lemmas = {
        lemma for index in head_indices for lemma in generate_lemma_candidates(syntax.words[index])
    }
    return not (
        lemmas.isdisjoint(TRUTH_WORDS) and lemmas.isdisjoint(word_classes.FACTIVE_PREDICATES)
    )


def _is_entailed_complement(
    syntax: ParsedSentence, event: EventMention, governor: EventMention
) -> bool:
    """Return whether `governor` entails or presupposes `event`, which is in a numbered argument.

    It does in *managed to leave*, *said that he left* and *condemned the attack*.
    """
    group, argument = event.verb_group, event.governing_argument
    assert argument
    if group and group.is_finite and syntax.words[argument.start] in _WH_COMPLEMENTIZERS:
        return governor.is_in_factual_context
    if is_reported_by_governor(event):
        return _vouches_for_complement(governor)
    if group and group.form in pos.INFINITIVES:
        return governor.is_fact and governor.lemma in word_classes.IMPLICATIVE_PREDICATES
    if argument is not governor.subject and _suspends_complement(governor):
        return False
    if event.is_finite and (governor.lemma in COPULAS or not governor.verb_group):
        return governor.is_fact and _affirms_clause(syntax, governor, argument)
    if event.is_finite and governor.lemma in word_classes.DIRECTIVE_PREDICATES:
        return False
    # A noun that names no event, such as "history", passes on the context that it is in.
    is_transparent = not governor.verb_group and not governor.negated
    return governor.is_fact or (is_transparent and not group and governor.is_in_factual_context)


def _is_presupposed(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether a relative or adverbial clause holds even if its main clause does not.

    It does in *Did the man who sold it leave?*, but not in *Pay the man who sells it*.
    """
    word = syntax.words[event.word_index]
    is_past = word in function_words.PAST_AUXILIARIES or guess_inflection(word) == "ed"
    is_certain = (event.frame.record.happened or 0) >= _MIN_HAPPENED_IF_PRESUPPOSED
    return event.is_finite and (is_past or is_certain)


def _has_specific_antecedent(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether the relative clause of `event` describes something that exists.

    It does in *the man who left* and *a man, who left*, but not in *any man who left*.
    """
    for start, _, label in reversed(syntax.get_enclosing_constituents(event.word_index)):
        if label.startswith("SBAR") and syntax.pos_codes[start - 1] == pos.COMMA:
            return True
        if label.startswith("NP"):
            is_definite = syntax.words[start] in function_words.DEFINITE_DETERMINERS
            return is_definite or syntax.pos_codes[start] == pos.PROPER_NOUN
    return True


def _is_in_factual_context(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether the clauses around `event` commit the text to it."""
    governor, argument, group = event.governor, event.governing_argument, event.verb_group
    if event.is_in_condition or _has_hearsay_source(syntax, event):
        return False
    if event.content_noun_index >= 0:
        return syntax.words[event.content_noun_index] in TRUTH_WORDS and (
            not governor or governor.is_in_factual_context
        )
    if event.reporter:
        return _vouches_for_complement(event.reporter)
    if group and group.form == pos.TO and not event.is_complement:
        return False
    if not governor or not argument:
        return True
    if event.modifies_noun:
        return (_is_presupposed(syntax, event) and _has_specific_antecedent(syntax, event)) or (
            governor.is_fact
            and (argument is governor.subject or not _suspends_complement(governor))
        )
    if not argument.is_modifier:
        return _is_entailed_complement(syntax, event, governor)
    if argument.role in PURPOSE_ROLES:
        return False
    return governor.is_fact or (
        governor.is_in_factual_context and (not group or _is_presupposed(syntax, event))
    )


def assign_factuality(syntax: ParsedSentence, event: EventMention) -> None:
    """Set `is_in_factual_context` and `is_fact` of `event`.

    Its status must already be set, and so must the factuality of its governor and its reporter.
    """
    event.is_in_factual_context = _is_in_factual_context(syntax, event) and not _is_hedged(
        syntax, event
    )
    happened = event.frame.record.happened
    if not event.verb_group:
        threshold = _MIN_HAPPENED_IF_NOMINAL if event.is_event else _MIN_HAPPENED
    elif event.verb_group.form in pos.PARTICIPLES:
        threshold = _MIN_HAPPENED_IF_PARTICIPLE
    else:
        threshold = _MIN_HAPPENED
    event.is_fact = (
        event.is_in_factual_context
        and not (event.negated or event.is_alternative or event.status in _NON_FACTUAL_STATUSES)
        and not _has_open_modal(syntax, event)
        and (happened is None or happened >= threshold)
    )
