"""Rules that decide whether a coordinated subject or object stands for each of its conjuncts."""

from collections.abc import Sequence

from spacy_srl.events.mention import EventMention
from spacy_srl.propbank.word_classes import COLLECTIVE_ROLESETS
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import (
    COMPANY_SUFFIXES,
    COORDINATED_NAME_LAST_WORDS,
    ORGANIZATION_NOUNS,
)
from spacy_srl.syntax.noun_phrases import find_conjuncts
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_NAME_FINAL_WORDS = COMPANY_SUFFIXES | {"company", "corporation", "group", "limited", "llp", "sons"}


def is_coordinated_name(syntax: ParsedSentence, conjuncts: Sequence[WordSpan]) -> bool:
    """Return whether `conjuncts` form one name.

    *Pike and Lowell Inc*, *Antigua and Barbuda* and *"War and Peace"* do. *Pike Ltd and Lowell
    Inc* does not.
    """
    start, second_start, end = conjuncts[0][0], conjuncts[1][0], conjuncts[-1][1]
    is_quoted = syntax.pos_codes.count(pos.QUOTE, max(start - 1, 0), second_start) % 2 == 1
    last_word = syntax.words[end - 1].rstrip(".")
    if is_quoted or last_word in COORDINATED_NAME_LAST_WORDS:
        return True
    return last_word in _NAME_FINAL_WORDS and all(
        syntax.pos_codes[slice(*conjunct)] == pos.PROPER_NOUN
        and syntax.words[conjunct[0]] not in ORGANIZATION_NOUNS
        for conjunct in conjuncts[:-1]
    )


def is_disjunction(syntax: ParsedSentence, argument: ArgumentSpan) -> bool:
    """Return whether *or* joins the last conjunct of `argument`: *Ann, Tom or Sue*."""
    last_start, _ = find_conjuncts(syntax, argument.start, argument.end)[-1]
    return syntax.get_word(last_start - 1) in function_words.DISJUNCTIONS


def _is_clause(syntax: ParsedSentence, argument: ArgumentSpan, conjuncts: list[WordSpan]) -> bool:
    """Return whether `argument` is a clause that only starts with `conjuncts`.

    An example is *nurses and porters are scarce*.
    """
    for _, end, label in syntax.get_constituents_starting_in(argument.start, argument.start + 1):
        if end == argument.end:
            return label.startswith(("S", "VP"))
    remainder = syntax.pos_codes[conjuncts[-1][1] : argument.end].lstrip(pos.ADVERB)
    return remainder.startswith(tuple(pos.VERBS + pos.TO))


def _is_one_participant(
    syntax: ParsedSentence, event: EventMention, argument: ArgumentSpan
) -> bool:
    """Return whether the verb of `event` treats its coordinated `argument` as one participant.

    It does in *Marks and Spencer has closed* and *Ann and Tom married*.
    """
    group = event.verb_group
    has_singular_verb = (
        group
        and argument.end == group.start
        and syntax.words[group.start] in function_words.SINGULAR_VERBS
    )
    if has_singular_verb and not is_disjunction(syntax, argument):
        return True
    if event.roleset not in COLLECTIVE_ROLESETS:
        return False
    has_partner = any(not other.is_modifier for other in event.other_arguments)
    return not has_partner and not (event.subject and event.object)


def split_participant(
    syntax: ParsedSentence, event: EventMention, argument: ArgumentSpan
) -> list[WordSpan]:
    """Return the conjuncts of `argument` of `event`, or [] if it is one participant."""
    if argument.continuations:
        return []
    conjuncts = find_conjuncts(syntax, argument.start, argument.end)
    is_whole = (
        len(conjuncts) == 1
        or _is_clause(syntax, argument, conjuncts)
        or is_coordinated_name(syntax, conjuncts)
        or _is_one_participant(syntax, event, argument)
    )
    return [] if is_whole else conjuncts
