"""Rules for gapping, in which a later conjunct omits its verb: *Tom ate rice and Ann a pie*."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, groupby, pairwise

from spacy_srl.core.trees import Constituent
from spacy_srl.events.appositions import is_proper_name
from spacy_srl.events.constituents import (
    get_categories,
    get_category,
    get_child_nodes,
    is_conjunction,
)
from spacy_srl.openie.extraction import Extraction, TupleField, strip_punctuation
from spacy_srl.syntax import pos
from spacy_srl.syntax.function_words import is_negative_word
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

type _Remnant = list[Constituent]
"""The phrases of a conjunct that has no verb."""

_NAME_AND_NOUN_PATTERN = re.compile("M+[NC]")
"""The POS codes of *Tom salad* or *Spain two*."""
_SEPARATOR_CATEGORIES = tuple(f"[{code}]" for code in pos.CONJUNCT_SEPARATORS + pos.PERIOD)


def _group_conjuncts(nodes: Sequence[Constituent]) -> list[list[Constituent]]:
    """Return the runs of `nodes` between commas, semicolons and conjunctions."""
    groups = groupby(nodes, lambda node: node[2] in _SEPARATOR_CATEGORIES)
    return [list(group) for is_separator, group in groups if not is_separator]


def _is_adjacent_nominal_pair(syntax: ParsedSentence, nodes: Sequence[Constituent]) -> bool:
    """Return whether `nodes` start with two noun phrases that cannot form one.

    *Her brother a salad* does. *Her brother Tom* and *$5 a share* do not.
    """
    if [get_category(node) for node in nodes[:2]] != ["NP", "NP"]:
        return False
    (start, end, _), second = nodes[:2]
    is_rate = syntax.pos_codes[start] in pos.QUANTITIES and syntax.words[second[0]] in ("a", "an")
    is_apposition = is_proper_name(syntax, second[:2]) and not is_proper_name(syntax, (start, end))
    return not (is_rate or is_apposition or syntax.pos_codes[end - 1] == pos.POSSESSIVE)


def _expand_conjunct(syntax: ParsedSentence, nodes: list[Constituent]) -> list[Constituent]:
    """Return the phrases of the conjunct `nodes`, which the tree may wrap in one constituent."""
    if len(nodes) > 1:
        return nodes
    children = get_child_nodes(syntax, *nodes[0][:2])
    return [node for node in children if node[2] != f"[{pos.COMMA}]"] or nodes


def _find_clause_remnants(
    syntax: ParsedSentence, children: Sequence[Constituent], verb_index: int
) -> list[_Remnant]:
    """Return the verbless conjuncts that end `children`, the children of a phrase of the verb.

    An example is *Tom to Rome* in *Ann went to Paris and Tom to Rome*.
    """
    head, *later = (node for node in children if node[1] > verb_index)
    is_bare_verb = head[2].startswith("[")
    if is_bare_verb:
        later = list(dropwhile(lambda node: not is_conjunction(node), later))
    if not later or later[0][2] not in _SEPARATOR_CATEGORIES:
        return []
    start, end = later[0][0], later[-1][1]
    has_conjunction = not {"and", "but", ";"}.isdisjoint(syntax.words[start:end])
    if not has_conjunction or not set(syntax.pos_codes[start:end]).isdisjoint(pos.VERBS):
        return []
    conjuncts = _group_conjuncts(later)
    if not conjuncts or get_category(conjuncts[0][0]) not in ("NP", "S", "FRAG"):
        return []
    if is_bare_verb and len(conjuncts[0]) == 1:
        return []
    return [_expand_conjunct(syntax, conjunct) for conjunct in conjuncts]


def _find_object_remnants(
    syntax: ParsedSentence, field: TupleField, has_named_subject: bool
) -> list[_Remnant]:
    """Return the gapped conjuncts that the tree coordinates with the noun phrase of `field`.

    An example is *her brother a salad* in *Lena ordered soup and her brother a salad*. After a
    named subject, *soup and Tom salad* may be one too, so *Tom salad* is returned undivided.
    """
    start, end = field.span
    for inner_start, inner_end, label in syntax.get_constituents_starting_in(start, start + 2):
        if inner_end != end or get_categories((inner_start, inner_end, label))[-1] != "NP":
            continue
        conjuncts = _group_conjuncts(get_child_nodes(syntax, inner_start, end))[1:]
        remnants = [_expand_conjunct(syntax, conjunct) for conjunct in conjuncts]
        if remnants and all(_is_adjacent_nominal_pair(syntax, nodes) for nodes in remnants):
            return remnants
        if remnants and has_named_subject:
            first_codes = syntax.pos_codes[inner_start : conjuncts[0][0][0]]
            if pos.PROPER_NOUN not in first_codes and all(
                _NAME_AND_NOUN_PATTERN.fullmatch(syntax.pos_codes, nodes[0][0], nodes[-1][1])
                for nodes in conjuncts
            ):
                return [[(nodes[0][0], nodes[-1][1], "NP")] for nodes in conjuncts]
    return []


def _find_split_remnants(syntax: ParsedSentence, fields: Sequence[TupleField]) -> list[_Remnant]:
    """Return a gapped conjunct that the tree divides between two fields with one preposition.

    An example is *Tom to Rome* in *Ann went | to Paris and Tom | to Rome*.
    """
    for left, right in pairwise(fields):
        (start, end), (right_start, right_end) = left.span, right.span
        conjunction_index = syntax.pos_codes.rfind(pos.CONJUNCTION, start, end - 1)
        is_parallel = end == right_start and syntax.words[start] == syntax.words[end]
        if is_parallel and conjunction_index > 0 and syntax.words[start] in ("to", "by", "from"):
            return [[(conjunction_index + 1, end, "NP"), (right_start, right_end, "PP")]]
    return []


def _find_remnants(
    syntax: ParsedSentence, verb_index: int, subject: TupleField, fields: Sequence[TupleField]
) -> list[_Remnant]:
    """Return the gapped conjuncts of the verb at `verb_index`, which `fields` follow."""
    fields_end = max(field.span[1] for field in fields)
    for constituent in reversed(syntax.get_enclosing_constituents(verb_index)):
        start, end, _ = constituent
        if get_categories(constituent)[-1] not in ("S", "VP"):
            break
        remnants = _find_clause_remnants(syntax, get_child_nodes(syntax, start, end), verb_index)
        if remnants:
            return remnants
        if end > fields_end:
            break
    has_named_subject = syntax.pos_codes[subject.span[1] - 1] == pos.PROPER_NOUN
    return _find_object_remnants(syntax, fields[-1], has_named_subject) or _find_split_remnants(
        syntax, fields
    )


def _remove_span(
    syntax: ParsedSentence, fields: Sequence[TupleField], span: WordSpan
) -> list[TupleField]:
    """Return `fields` without the words of `span` and the separators before it."""
    start, end = span
    while syntax.pos_codes[start - 1] in pos.CONJUNCT_SEPARATORS:
        start -= 1
    remainders = (
        strip_punctuation(
            syntax, [index for index in field.word_indices if not start <= index < end]
        )
        for field in fields
    )
    return [
        replace(field, word_indices=indices)
        for field, indices in zip(fields, remainders, strict=True)
        if indices
    ]


def _are_parallel(syntax: ParsedSentence, phrases: _Remnant, fields: Sequence[TupleField]) -> bool:
    """Return whether each of `phrases` has the same preposition as one of `fields`, or none."""
    starts = [[phrase[0] for phrase in phrases], [field.span[0] for field in fields]]
    phrase_markers, field_markers = (
        [syntax.words[i] if syntax.pos_codes[i] in pos.PREPOSITIONS_AND_TO else "" for i in indices]
        for indices in starts
    )
    return phrase_markers == field_markers and not any(phrase[2][0] == "[" for phrase in phrases)


def _resolve_remnant(
    syntax: ParsedSentence,
    remnant: _Remnant,
    extraction: Extraction,
    counterparts: Sequence[TupleField],
) -> Extraction | None:
    """Return `extraction` with the phrases of `remnant` in place of `counterparts`, or None.

    A further noun phrase at the start is the subject: *Ann* in *Tom ate rice and Ann a pie*.
    Otherwise the subject is shared, if the first phrase is like the object: *gave Ann a pen and Tom
    a book*. In *Ann sold shares to Joe and Tom to Sue*, it is not.
    """
    first, subject = remnant[0], extraction.subject
    if get_category(first) == "NP" and _are_parallel(syntax, remnant[1:], counterparts):
        subject, remnant = TupleField(list(range(*first[:2]))), remnant[1:]
    elif not (
        len(remnant) > 1
        and _are_parallel(syntax, remnant, counterparts)
        and counterparts[-1].is_core
        and is_proper_name(syntax, first[:2]) == is_proper_name(syntax, counterparts[0].span)
    ):
        return None
    arguments = [
        replace(counterpart, word_indices=list(range(*phrase[:2])))
        for phrase, counterpart in zip(remnant, counterparts, strict=True)
    ]
    shared = [field for field in extraction.arguments if field not in counterparts]
    return Extraction(subject, extraction.relation, [*arguments, *shared])


def iter_gapped_extractions(
    syntax: ParsedSentence, verb_index: int, extraction: Extraction
) -> Iterator[Extraction]:
    """Yield `extraction` without its gapped conjuncts, and then each one that is unambiguous."""
    subject, later_codes = extraction.subject, syntax.pos_codes[verb_index:]
    postverbal = [field for field in extraction.arguments if field.span[0] > verb_index]
    has_separator = postverbal and (pos.CONJUNCTION in later_codes or pos.COLON in later_codes)
    if not has_separator or not (
        remnants := _find_remnants(syntax, verb_index, subject, postverbal)
    ):
        yield extraction
        return
    start, end = remnants[0][0][0], remnants[-1][-1][1]
    first = replace(extraction, arguments=_remove_span(syntax, extraction.arguments, (start, end)))
    yield first
    counterparts = [field for field in first.arguments if verb_index < field.span[0] < start]
    has_negation = any(map(is_negative_word, syntax.words[start:end]))
    for remnant in remnants if counterparts and not has_negation else ():
        if resolved := _resolve_remnant(syntax, remnant, first, counterparts):
            yield resolved
