"""A clause that yields a statement, and its tense."""

from dataclasses import dataclass

from spacy_srl.events.clauses import Clause
from spacy_srl.events.mention import EventMention
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan


@dataclass(slots=True)
class AssertedClause:
    """An event that yields a statement, with its clause in the tree."""

    event: EventMention
    clause: Clause
    reporting_clause: AssertedClause | None = None
    """The clause, such as *she said*, to which the statement must be attributed."""
    is_factual: bool = False
    """Whether the clause has no negation, modal, hedge or condition."""
    predicated_subject: WordSpan | None = None
    """If the clause modifies a predicate noun, the subject of that noun: *Ann* in *Ann is a nurse
    who works in Leeds*."""


def is_past_tense(syntax: ParsedSentence, event: EventMention) -> bool:
    """Return whether `event`, or else its nearest finite governor, is in the past tense.

    Both verbs are in *She left, slamming the door*.
    """
    group = event.verb_group
    if not group or not group.is_finite:
        return event.governor is not None and is_past_tense(syntax, event.governor)
    finite_indices = [
        index
        for index in (*group.word_indices, event.word_index)
        if syntax.pos_codes[index] in pos.FINITE_VERBS
    ]
    verb = syntax.words[finite_indices[0] if finite_indices else event.word_index]
    if verb in function_words.AUXILIARIES:
        return verb in function_words.PAST_AUXILIARIES
    return not verb.endswith("s") and verb != event.lemma.partition("_")[0]
