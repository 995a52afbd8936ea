"""Rules that find the conjuncts of a field, and copy the field for each of them."""

import re
from dataclasses import replace
from itertools import pairwise

from spacy_srl.events.conjuncts import is_coordinated_name
from spacy_srl.events.constituents import get_category, get_child_nodes, is_conjunction
from spacy_srl.events.plurality import has_plural_suffix
from spacy_srl.openie.extraction import TupleField, strip_punctuation
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.noun_phrases import find_base_span, find_conjuncts
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

MAX_CONJUNCTS = 12
"""A longer coordination is not split, so that the output is not quadratic in sentence length."""
MAX_BINARY_CONJUNCTS = 50
"""The same limit for triples, which repeat fewer words."""
_BARE_NOMINAL_START_CODES = pos.COMMON_NOUN + pos.ADJECTIVE
_GAP_PATTERN = re.compile("[qR]*(?:[,:&][qR]*(?:[MN]+(?=[,:&]))?)+")
"""The POS codes between two conjuncts: separators, and any nouns that are conjuncts too."""
_SHARED_HEAD_PATTERN = re.compile("[IT]?D?((?:[JN],)*[JN],?&[JN])N+(?![JNM&-])")
"""The POS codes of coordinated one-word modifiers and their noun."""
_NOUNS_PATTERN = re.compile(f"[{pos.NOUNS}]+")
_COLORS = function_words.build_word_set("black blue brown gold gray green grey red white yellow")
"""Adjectives that, in a coordination, each describe only a part: *The flag is red and white*."""
_APPOSITIVE_CODES = pos.COMMA + pos.PROPER_NOUN
_PHRASE_CATEGORIES = {
    "PP": "PP",
    "VP": "VP",
    "S": "VP",
    "ADJP": "ADJP",
    f"[{pos.ADJECTIVE}]": "ADJP",
}
"""The categories other than NP whose coordination is split, each with the category it counts as."""


def _may_share_modifiers(syntax: ParsedSentence, conjuncts: list[WordSpan]) -> bool:
    """Return whether the modifiers of the first of `conjuncts` may apply to the others.

    An example is *forged passports and visas*.
    """
    start, end = conjuncts[0]
    start += syntax.words[start] in ("the", "a", "an")
    has_modifiers = bool(syntax.pos_codes[start : end - 1].strip(pos.PROPER_NOUN))
    return has_modifiers and all(
        syntax.pos_codes[index] in _BARE_NOMINAL_START_CODES for index, _ in conjuncts[1:]
    )


def _find_phrase_conjuncts(syntax: ParsedSentence, start: int, end: int) -> list[WordSpan]:
    """Return the coordinated prepositional, adjective or non-finite verb phrases of a span.

    Examples are *in Rome and in Paris*, *small and cheap* and *to buy a van and sell the car*.
    """
    nodes = get_child_nodes(syntax, start, end)
    if len(nodes) == 2 and nodes[0][1] - start == 1 and nodes[1][2].endswith("VP"):
        return _find_phrase_conjuncts(syntax, *nodes[1][:2])
    phrases = [node for node in nodes if not is_conjunction(node) and node[2] != f"[{pos.COMMA}]"]
    categories = {_PHRASE_CATEGORIES.get(get_category(node)) for node in phrases}
    is_separated = all(left[1] < right[0] for left, right in pairwise(phrases))
    if len(phrases) < 2 or len(categories) > 1 or None in categories or not is_separated:
        return []
    is_clause = any(node[2][0] == "S" and not node[2].endswith("VP") for node in phrases)
    if is_clause or syntax.words[start] in _COLORS:
        return []
    if is_conjunction(nodes[-2]):
        return [node[:2] for node in phrases]
    # The tree may nest the last conjuncts of "small, dark and cold".
    last_conjuncts = _find_phrase_conjuncts(syntax, *phrases[-1][:2])
    return [*(node[:2] for node in phrases[:-1]), *last_conjuncts] if last_conjuncts else []


def _find_noun_conjuncts(syntax: ParsedSentence, span: WordSpan, binary: bool) -> list[WordSpan]:
    """Return the coordinated noun phrases in `span`, or [] if they must stay together.

    Unless `binary` is true, they must if they may share a modifier.
    """
    if not find_base_span(syntax, *span):
        return []
    conjuncts = find_conjuncts(syntax, *span)
    if len(conjuncts) == 1 or is_coordinated_name(syntax, conjuncts):
        return []
    has_appositive = syntax.pos_codes[conjuncts[-1][1] : span[1]].startswith(_APPOSITIVE_CODES)
    if has_appositive or (not binary and _may_share_modifiers(syntax, conjuncts)):
        return []
    for (_, start), (end, _) in pairwise(list(conjuncts)):
        if "well" in syntax.words[start:end]:
            continue
        # The tree may lack the node of a conjunct, or of the phrase "by Ann" in "songs by Ann".
        if not _GAP_PATTERN.fullmatch(syntax.pos_codes, start, end):
            return []
        conjuncts += [
            match.span() for match in _NOUNS_PATTERN.finditer(syntax.pos_codes, start, end)
        ]
    return sorted(conjuncts)


def _find_clause_conjuncts(syntax: ParsedSentence, start: int, end: int) -> list[WordSpan]:
    """Return the conjuncts of a complement clause: *that Ann left and that Tom stayed*."""
    nodes = get_child_nodes(syntax, start, end)
    if len(nodes) == 2 and syntax.words[start] == "that":
        nodes = get_child_nodes(syntax, *nodes[1][:2])
    clauses = [node for node in nodes if node[2] != f"[{pos.COMMA}]" and not is_conjunction(node)]
    is_coordination = (
        len(nodes) > 2
        and is_conjunction(nodes[-2])
        and all(get_category(node) in ("S", "SBAR") for node in clauses)
    )
    return [node[:2] for node in clauses] if is_coordination else []


def _find_modifier_conjuncts(syntax: ParsedSentence, start: int, end: int) -> list[WordSpan]:
    """Return the coordinated modifiers of a noun: *oil* and *gas* in *oil and gas prices*."""
    match = _SHARED_HEAD_PATTERN.match(syntax.pos_codes, start, end)
    if not match:
        return []
    indices = [
        i for i in range(*match.span(1)) if syntax.pos_codes[i] not in pos.CONJUNCT_SEPARATORS
    ]
    if syntax.words[indices[0]] in _COLORS or any(
        has_plural_suffix(syntax, i) for i in indices[:-1]
    ):
        return []
    return (
        [(index, index + 1) for index in indices] if syntax.words[indices[-1] - 1] == "and" else []
    )


def find_field_conjuncts(syntax: ParsedSentence, field: TupleField, binary: bool) -> list[WordSpan]:
    """Return the conjuncts of `field`, or [] if it is uncoordinated or cannot be split."""
    start, end = field.span
    if {"and", "well"}.isdisjoint(syntax.words[start:end]):
        return []
    start += syntax.words[start] == "including"
    conjuncts = _find_phrase_conjuncts(syntax, start, end) or _find_noun_conjuncts(
        syntax, (start, end), binary
    )
    if not conjuncts and field.is_core:
        conjuncts = _find_clause_conjuncts(syntax, start, end)
    if not conjuncts and binary:
        conjuncts = _find_modifier_conjuncts(syntax, start, end)
    indices = set(field.word_indices)
    conjuncts = [span for span in conjuncts if not indices.isdisjoint(range(*span))]
    return conjuncts if len(conjuncts) > 1 else []


def split_field(syntax: ParsedSentence, field: TupleField, binary: bool) -> list[TupleField]:
    """Return a copy of `field` for each of its conjuncts, or only `field` if it cannot be split.

    *To Rome and Paris* becomes *to Rome* and *to Paris*.
    """
    indices, conjuncts = field.word_indices, find_field_conjuncts(syntax, field, binary)
    if not conjuncts or len(conjuncts) > (MAX_BINARY_CONJUNCTS if binary else MAX_CONJUNCTS):
        return [field]
    prefix = [i for i in indices if i < conjuncts[0][0] and syntax.words[i] != "both"]
    suffix = [i for i in indices if i >= conjuncts[-1][1]]
    variants = [
        [*prefix, *(i for i in indices if start <= i < end), *suffix] for start, end in conjuncts
    ]
    return [replace(field, word_indices=strip_punctuation(syntax, variant)) for variant in variants]


def has_coordinated_verbs(syntax: ParsedSentence, field: TupleField) -> bool:
    """Return whether `field` is a coordination of verb phrases: *to buy a van and sell the car*."""
    conjuncts = _find_phrase_conjuncts(syntax, *field.span)
    return bool(conjuncts) and syntax.pos_codes[conjuncts[0][0]] in pos.INFINITIVES + pos.GERUND
