"""Rules that decide whether a relative clause or a participle is entailed, and about what."""

import re

from spacy_srl.events.appositions import is_definite, is_proper_name
from spacy_srl.events.clauses import Clause
from spacy_srl.events.constituents import get_category
from spacy_srl.events.expletives import is_expletive
from spacy_srl.events.mention import EventMention
from spacy_srl.events.plurality import has_plural_suffix, is_plural
from spacy_srl.openie.asserted_clause import AssertedClause, is_past_tense
from spacy_srl.openie.word_lists import CLAUSE_COMMENT_WORDS
from spacy_srl.propbank.word_classes import INTENSIONAL_ROLESETS
from spacy_srl.storage.sentence_view import ArgumentSpan
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.function_words import QUALIFIERS
from spacy_srl.syntax.noun_phrases import find_semantic_head
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_RELATIVIZER_CODES = (
    pos.WH_PRONOUN,  # which
    pos.PREPOSITION,  # that, when it is tagged as a complementizer
    pos.PREPOSITION + pos.WH_PRONOUN,  # in which
    pos.TO + pos.WH_PRONOUN,  # to whom
    pos.WH_ADVERB,  # where
)
_RELATIVIZER_PATTERN = re.compile(f"[{pos.OPENING_PUNCTUATION}]*(?:{'|'.join(_RELATIVIZER_CODES)})")
_IDENTITY_COPULAS = ("be", "become", "remain")


def _is_sentential_relative(
    syntax: ParsedSentence, event: EventMention, noun: ArgumentSpan
) -> bool:
    """Return whether *which* refers to the preceding clause rather than to `noun`.

    It does in *He kept the money, which is wrong*.
    """
    pronoun_index, verb_index = noun.reference_index, event.word_index
    if syntax.get_word(pronoun_index) != "which":
        return False
    if pos.COMMA not in syntax.pos_codes[noun.end : pronoun_index]:
        return False
    predicate_words = [event.lemma, *syntax.words[verb_index + 1 : verb_index + 3]]
    is_comment = not CLAUSE_COMMENT_WORDS.isdisjoint(predicate_words)
    argument = event.governing_argument
    return is_comment or bool(argument and argument.start == pronoun_index)


def find_modified_noun(event: EventMention) -> ArgumentSpan | None:
    """Return the noun that `event` modifies: *the ship* in *the ship that sank*."""
    preverbal = [argument for argument in event.arguments if argument.end <= event.word_index]
    relativized = [argument for argument in preverbal if argument.reference_index >= 0]
    return min(relativized or preverbal, key=lambda argument: argument.start, default=None)


def _entails_existence(
    syntax: ParsedSentence,
    matrix: AssertedClause,
    argument: ArgumentSpan | None,
    noun: ArgumentSpan,
) -> bool:
    """Return whether `matrix` entails that `noun`, which is inside its `argument`, exists.

    *She hired a nurse* does. *She seeks a nurse* does not.
    """
    leading_words = syntax.words[argument.start : noun.start] if argument else []
    is_intensional = matrix.event.roleset in INTENSIONAL_ROLESETS
    return matrix.is_factual and not is_intensional and QUALIFIERS.isdisjoint(leading_words)


def _has_specific_referent(
    syntax: ParsedSentence, event: EventMention, matrix_event: EventMention, noun: ArgumentSpan
) -> bool:
    """Return whether the restrictive clause of `event` is about a specific `noun`.

    *Students who cheat are expelled* is generic, and does not entail that students cheat.
    """
    if event.modal or event.negated or noun.is_modifier:
        return False
    span, argument = (noun.start, noun.end), event.governing_argument
    is_past, is_matrix_past = is_past_tense(syntax, event), is_past_tense(syntax, matrix_event)
    if is_past and is_definite(syntax, span):
        return True
    precedes_matrix_verb = argument and argument.end <= matrix_event.word_index
    if precedes_matrix_verb:
        return is_past and is_matrix_past and not is_plural(syntax, span)
    return is_matrix_past or (
        not is_plural(syntax, span) and (event.is_finite or is_definite(syntax, span))
    )


def _is_specific_fact(
    syntax: ParsedSentence, event: EventMention, noun: ArgumentSpan, is_nonrestrictive: bool
) -> bool:
    """Return whether `event` is a fact about a particular `noun`, whatever clause contains it.

    Examples are *the army that he raised* and *a bill signed by Ann*, but not *goods sold abroad*.
    """
    governor, group = event.governor, event.verb_group
    if not (event.is_fact and governor and group):
        return False
    has_definite_noun = is_definite(syntax, (noun.start, noun.end))
    exists = has_definite_noun or (
        governor.is_fact and governor.roleset not in INTENSIONAL_ROLESETS
    )
    has_name_or_number = any(
        not {pos.PROPER_NOUN, pos.NUMBER}.isdisjoint(
            syntax.pos_codes[argument.start : argument.end]
        )
        for argument in event.arguments
    )
    is_past = group.is_finite and is_past_tense(syntax, event)
    is_anchored = has_name_or_number and (has_definite_noun or not group.is_finite)
    return exists and (is_nonrestrictive or is_past or is_anchored)


def _is_adjacent_to_noun(syntax: ParsedSentence, clause: Clause, noun: ArgumentSpan) -> bool:
    """Return whether at most a relative pronoun and its preposition separate `noun` and `clause`.

    More does in *whose dog died*, *none of which sank* and *who, she says, left*.
    """
    pos_codes, parent = syntax.pos_codes, clause.enclosing_constituent
    if noun.reference_index >= 0 and not _RELATIVIZER_PATTERN.match(pos_codes, noun.end):
        return False
    if not parent:
        return not syntax.constituents and "whose" not in syntax.words
    parent_start = parent[0]
    if get_category(parent) == "SBAR" and parent_start < clause.start:
        relativizer = pos_codes[parent_start : clause.start].strip(pos.COMMA_AND_QUOTE)
        intervening_codes = pos_codes[noun.end : parent_start].strip(pos.OPENING_PUNCTUATION)
        return not intervening_codes and relativizer in _RELATIVIZER_CODES
    intervening_codes = pos_codes[noun.end : clause.start].strip(pos.OPENING_PUNCTUATION)
    return not intervening_codes and clause.start >= noun.end


def find_predicated_subject(
    syntax: ParsedSentence, candidate: AssertedClause, matrix: AssertedClause
) -> WordSpan | None:
    """Return the subject of `matrix` if `candidate` says more about it through a predicate noun.

    *The Bergs are farmers who grow barley* entails that the Bergs grow barley. *It was Ann who
    left* and *The problem is pupils who cheat* say no such thing about their subjects.
    """
    event, argument = candidate.event, candidate.event.governing_argument
    noun, subject = find_modified_noun(event), matrix.clause.subject or matrix.predicated_subject
    if not (event.modifies_noun and noun and subject and argument) or candidate.clause.subject:
        return None
    if event.governor is not matrix.event or matrix.event.lemma not in _IDENTITY_COPULAS:
        return None
    span = noun.start, noun.end
    is_predicate_noun = not argument.is_modifier and (
        matrix.event.word_index < argument.start == noun.start
        and syntax.pos_codes[noun.start] not in pos.PREPOSITIONS_AND_TO
    )
    if not is_predicate_noun or not matrix.is_factual or is_proper_name(syntax, span):
        return None
    if syntax.words[subject[0]] == "there" or is_expletive(syntax, subject[0]):
        return None
    head_index = find_semantic_head(syntax, *span)
    agrees = has_plural_suffix(syntax, head_index) == (
        syntax.words[matrix.event.word_index] in ("are", "were") or is_plural(syntax, subject)
    )
    return subject if agrees or syntax.words[noun.start] in ("a", "an") else None


def _is_fragment_head(syntax: ParsedSentence, noun: ArgumentSpan) -> bool:
    """Return whether `noun` heads a sentence without a verb: *Elderly woman who has asthma*."""
    root = syntax.constituents[0] if syntax.constituents else None
    is_fragment = (
        root is not None and get_category(root) in ("NP", "FRAG") and "?" not in syntax.words
    )
    return is_fragment and not syntax.pos_codes[: noun.start].strip(pos.PUNCTUATION + pos.OTHER)


def is_entailed_relative(
    syntax: ParsedSentence, candidate: AssertedClause, matrix: AssertedClause | None
) -> bool:
    """Return whether `candidate`, a relative clause or participle, describes an existing entity.

    *The ship, which was built in 1990, sank* entails that the ship was built in 1990.
    """
    event = candidate.event
    noun = find_modified_noun(event)
    if not noun or not event.verb_group or event.status == "embedded":
        return False
    if not _is_adjacent_to_noun(syntax, candidate.clause, noun):
        return False
    if _is_sentential_relative(syntax, event, noun):
        return False
    first_word = syntax.words[noun.start]
    if first_word in function_words.RESTRICTIVE_QUANTIFIERS or first_word in QUALIFIERS:
        return False
    is_nonrestrictive = pos.COMMA in syntax.pos_codes[noun.end - 1 : noun.end + 2]
    if is_nonrestrictive and is_definite(syntax, (noun.start, noun.end)):
        return True
    if candidate.predicated_subject:
        return True
    if not event.governor and _is_fragment_head(syntax, noun):
        # A bare plural is a generic heading: "Students who cheat".
        is_finite_generic = event.is_finite and has_plural_suffix(
            syntax, find_semantic_head(syntax, noun.start, noun.end)
        )
        return not is_finite_generic or is_past_tense(syntax, event)
    if _is_specific_fact(syntax, event, noun, is_nonrestrictive):
        return True
    if not matrix or not _entails_existence(syntax, matrix, event.governing_argument, noun):
        return False
    return is_nonrestrictive or _has_specific_referent(syntax, event, matrix.event, noun)
