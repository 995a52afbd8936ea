"""Rules that divide an argument into a marker, a minimal noun phrase and its modifiers."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from spacy_srl.core.trees import Constituent
from spacy_srl.events.appositions import is_proper_name
from spacy_srl.events.constituents import (
    get_categories,
    get_category,
    get_child_nodes,
    is_conjunction,
)
from spacy_srl.events.plurality import has_plural_suffix
from spacy_srl.openie.extraction import TupleField, strip_punctuation
from spacy_srl.openie.word_lists import RANKING_WORDS, RELATIONAL_NOUNS
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.content_words import PERSON_ROLE_NOUNS
from spacy_srl.syntax.noun_phrases import find_base_end
from spacy_srl.syntax.parsed_sentence import ParsedSentence

_MARKER_PATTERN = re.compile("&?(?:R*[JGE]?R*[ITrw])*")
"""The POS codes of prepositions and what leads up to them: *mainly in*, *proud of*, *due to*."""
_VERB_PATTERN = re.compile("R*[BGE](?:R*[GE])*r?")
"""The POS codes of a non-finite verb with its adverbs, auxiliaries and particle."""
_RANK_PATTERN = re.compile(r"\w{3,}est|\d+(?:st|nd|rd|th)")
_BOUND_PHRASES = function_words.build_phrase_prefixes(
    "more than, less than, fewer than, at least, at most, as many as, as much as"
)
_COMPLEX_PREPOSITION_ENDS = ("of", "to", "with")
_COMPLEMENT_PREPOSITIONS = ("of", "than", "as", "between")
_CLAUSE_CATEGORIES = ("SBAR", "VP", "ADJP", "RRC")

type _Postmodifier = tuple[str, list[int]]
"""The category and the word indices of a phrase that follows a noun."""


class Complement(NamedTuple):
    """An argument, divided into the words that join the relation and those that remain."""

    field: TupleField
    marker: list[int]
    """The leading preposition, subordinator or adjective with its preposition. It may be empty."""
    verb: list[int]
    """The non-finite verb that follows the marker, if there is one."""
    remainder: list[int]


class Link(NamedTuple):
    """A modifier of a noun, and the words of the noun phrase that lead up to it."""

    head: list[int]
    modifier: Complement


class ReducedPhrase(NamedTuple):
    """A noun phrase without the modifiers that can be omitted."""

    word_indices: list[int]
    links: list[Link]
    """The modifiers whose own object is worth a triple."""
    is_complete: bool = True
    """Whether the phrase is worth a triple apart from its `links`. *Front of the mill* is not."""


def _starts_noun_phrase(syntax: ParsedSentence, index: int, end: int) -> bool:
    """Return whether a noun phrase or quantity starts at `index` and ends by `end`."""
    return syntax.has_phrase_at(index, _BOUND_PHRASES) or any(
        node[1] <= end and not {"NP", "QP"}.isdisjoint(get_categories(node))
        for node in syntax.get_constituents_starting_in(index, index + 1)
    )


def parse_complement(syntax: ParsedSentence, field: TupleField) -> Complement:
    """Divide `field`: *by selling the van* has the marker *by* and the verb *selling*."""
    indices, end = field.word_indices, field.span[1]
    if syntax.words[indices[0]] in ("and", "but") and len(indices) > 1:
        indices = indices[1:]
    if syntax.words[indices[0]] == "that" and syntax.pos_codes[indices[0]] == pos.PREPOSITION:
        return Complement(field, indices[:1], [], strip_punctuation(syntax, indices[1:]))
    codes = "".join([syntax.pos_codes[index] for index in indices])
    limit = next(
        (i for i, index in enumerate(indices) if _starts_noun_phrase(syntax, index, end)),
        len(indices),
    )
    marker = _MARKER_PATTERN.match(codes, 0, limit)
    marker_end = marker.end() if marker else 0
    verb = _VERB_PATTERN.match(codes, marker_end, limit)
    verb_end = verb.end() if verb else marker_end
    # The participle of "makes | recycled paper" is a modifier.
    is_modifier = field.is_core and codes.startswith(pos.PAST_PARTICIPLE) and codes[-1] in pos.NOUNS
    is_modifier &= not marker_end and not codes.strip(pos.PAST_PARTICIPLE + pos.NOUN_CHUNK_WORDS)
    if is_modifier or codes[verb_end : verb_end + 1] in (pos.CONJUNCTION, pos.COMMA, pos.HYPHEN):
        verb_end = marker_end
    remainder = strip_punctuation(syntax, indices[verb_end:])
    return Complement(field, indices[:marker_end], indices[marker_end:verb_end], remainder)


def _is_restricted(syntax: ParsedSentence, word_indices: Sequence[int]) -> bool:
    """Return whether the noun phrase has another meaning without its modifiers.

    Examples are *the largest town in Kent* and *all workers who struck*.
    """
    return syntax.words[word_indices[0]] in function_words.RESTRICTIVE_QUANTIFIERS or any(
        syntax.words[index] in RANKING_WORDS
        or (
            syntax.pos_codes[index] == pos.ADJECTIVE
            and _RANK_PATTERN.fullmatch(syntax.words[index])
        )
        for index in word_indices
        if syntax.pos_codes[index] != pos.PROPER_NOUN
    )


def _continues_name(syntax: ParsedSentence, head_index: int, modifier: Complement) -> bool:
    """Return whether `modifier` is part of a name: *Bank of England*, not *Mayor of Cork*."""
    return (
        syntax.pos_codes[head_index] == pos.PROPER_NOUN
        and syntax.words[head_index] not in PERSON_ROLE_NOUNS
        and syntax.words[modifier.marker[0]] in ("of", "for")
        and is_proper_name(syntax, TupleField(modifier.remainder).span)
    )


def _names_class(syntax: ParsedSentence, word_indices: Sequence[int]) -> bool:
    """Return whether a predicate noun is true without its *of* phrase.

    *A statue* and *the mayor* are. *A type* and *the result* are not.
    """
    noun = syntax.words[word_indices[-1]]
    is_indefinite = syntax.words[word_indices[0]] in ("a", "an")
    return noun not in RELATIONAL_NOUNS and (is_indefinite or noun in PERSON_ROLE_NOUNS)


def _iter_postmodifiers(
    syntax: ParsedSentence, start: int, head_end: int, end: int
) -> Iterator[Constituent]:
    """Yield the widest phrases and the bare words from `head_end` to `end` in a noun phrase."""
    for node in get_child_nodes(syntax, start, end):
        if node[0] < head_end < node[1]:
            yield from _iter_postmodifiers(syntax, node[0], head_end, node[1])
        elif node[0] >= head_end and node[2] == f"[{pos.PREPOSITION}]":
            # The tree lacks the node of this prepositional phrase.
            yield node[0], end, "PP"
            return
        elif node[0] >= head_end:
            yield node


class PhraseReducer:
    """Reduces the noun phrases of one sentence.

    `asserted_indices` are the indices of the verbs that have their own statements.
    """

    def __init__(self, syntax: ParsedSentence, asserted_indices: Collection[int]) -> None:
        self._syntax = syntax
        self._asserted_indices = asserted_indices

    def has_own_statement(self, word_indices: Sequence[int]) -> bool:
        """Return whether the first main verb in `word_indices` has its own statement."""
        syntax = self._syntax
        for index in word_indices:
            if index in self._asserted_indices:
                return True
            is_auxiliary = syntax.words[index] in function_words.AUXILIARIES
            if syntax.pos_codes[index] in pos.MAIN_VERBS and not is_auxiliary:
                break
        return False

    def _is_omissible(self, category: str, indices: list[int], has_domain: bool) -> bool:
        """Return whether a noun keeps its reference without the postmodifier at `indices`.

        It does without a clause that has its own statement, and without what a comma sets off,
        except for the rest of a name or date: *Cork, Ireland*.
        """
        syntax = self._syntax
        if category in _CLAUSE_CATEGORIES and not has_domain and self.has_own_statement(indices):
            return True
        is_qualified = any(syntax.words[index] in function_words.QUALIFIERS for index in indices)
        if is_qualified or syntax.pos_codes[indices[0] - 1] not in pos.COMMA + pos.COLON:
            return False
        code, previous_codes = syntax.pos_codes[indices[0]], syntax.pos_codes[: indices[0] - 1]
        is_name = code == pos.PROPER_NOUN or (
            code == pos.NUMBER and pos.NUMBER in previous_codes[-2:]
        )
        return category in (*_CLAUSE_CATEGORIES, "PRN") or (category == "NP" and not is_name)

    def _split_phrase(self, word_indices: list[int]) -> tuple[list[int], list[_Postmodifier]]:
        """Return the base noun phrase, and those of its postmodifiers that cannot be omitted."""
        syntax, start, end = self._syntax, word_indices[0], word_indices[-1] + 1
        base_end = find_base_end(syntax, start, end) or end
        base = [index for index in word_indices if index < base_end]
        nodes = list(_iter_postmodifiers(syntax, start, base_end, end)) if base_end < end else []
        is_inside_quotation = syntax.pos_codes.count(pos.QUOTE, start, base_end) % 2
        if (
            is_inside_quotation
            or any(map(is_conjunction, nodes))
            or "well" in syntax.words[base_end:end]
        ):
            return word_indices, []
        has_domain = _is_restricted(syntax, base)
        modifiers = (
            (get_category(node), [index for index in word_indices if node[0] <= index < node[1]])
            for node in nodes
        )
        return base, [
            (category, indices)
            for category, indices in modifiers
            if indices and not self._is_omissible(category, indices, has_domain)
        ]

    def reduce_subject(self, word_indices: list[int]) -> list[int]:
        """Remove the omissible modifiers of a subject: *the ship that sank* becomes *the ship*."""
        head, modifiers = self._split_phrase(word_indices)
        for category, indices in modifiers:
            if category != "PP" or self._syntax.pos_codes[indices[0] - 1] != pos.COMMA:
                head = [*head, *indices]
        return strip_punctuation(self._syntax, head)

    def _parse_link(self, head: list[int], category: str, indices: list[int]) -> Link | None:
        """Return the link for a prepositional or infinitival postmodifier of `head`, or None."""
        modifier = parse_complement(self._syntax, TupleField(indices))
        is_phrase = category == "PP" or (category in ("S", "SBAR") and bool(modifier.verb))
        if not (is_phrase and modifier.remainder and (modifier.marker or modifier.verb)):
            return None
        if modifier.marker and _continues_name(self._syntax, head[-1], modifier):
            return None
        return Link(strip_punctuation(self._syntax, head), modifier)

    def _attach_of_phrase(self, link: Link, is_predicate: bool) -> ReducedPhrase:
        """Reduce a noun with an *of* phrase, which stays in the phrase.

        It is also a link if the noun `is_predicate`, or if it is a name: *the mayor of | Cork*.
        """
        syntax, (head, modifier) = self._syntax, link
        prefix, inner = [*head, *modifier.marker], self.reduce_object(modifier.remainder, False, "")
        indices = [
            *prefix,
            *(modifier.remainder if _is_restricted(syntax, head) else inner.word_indices),
        ]
        is_quantity = (
            syntax.words[head[-1]] in function_words.QUANTIFIERS
            or syntax.pos_codes[head[-1]] == pos.NUMBER
        )
        is_name = is_proper_name(syntax, TupleField(modifier.remainder).span)
        if is_predicate or (is_name and not is_quantity):
            return ReducedPhrase(indices, [link], not is_predicate)
        links = [
            Link([*prefix, *inner_link.head], inner_link.modifier) for inner_link in inner.links
        ]
        return ReducedPhrase(indices, links)

    def reduce_object(
        self, word_indices: list[int], is_predicate: bool, marker: str
    ) -> ReducedPhrase:
        """Reduce the noun phrase at `word_indices`, which follows the preposition `marker`.

        *A mill in Kent* becomes *a mill*, with a link to *in Kent*. `is_predicate` is true after a
        copula or *as*.
        """
        syntax, links, is_complete = self._syntax, [], True
        head, modifiers = self._split_phrase(word_indices)
        base, has_domain = head, _is_restricted(syntax, head)
        for category, indices in modifiers:
            link, preposition = self._parse_link(head, category, indices), syntax.words[indices[0]]
            is_complex_preposition = (
                (marker not in ("", "as") or (is_predicate and preposition == "to"))
                and [syntax.pos_codes[index] for index in head] == [pos.COMMON_NOUN]
                and not has_plural_suffix(syntax, head[0])
                and preposition in _COMPLEX_PREPOSITION_ENDS
            )
            if category == f"[{pos.COMMA}]":
                continue
            if not link:
                follows_comma = head[-1] == indices[0] - 2 and syntax.words[indices[0] - 1] == ","
                head = [*head, *([indices[0] - 1] if follows_comma else []), *indices]
            elif preposition == "of" and not is_complex_preposition and not link.modifier.verb:
                head, inner_links, is_complete = self._attach_of_phrase(link, is_predicate)
                links += inner_links
            else:
                links.append(link)
                is_required = has_domain or is_complex_preposition or category != "PP"
                if is_required or preposition in _COMPLEMENT_PREPOSITIONS:
                    head, is_complete = [*head, *indices], False
        if is_predicate and not is_complete and not has_domain and _names_class(syntax, base):
            return ReducedPhrase(strip_punctuation(syntax, base), links)
        return ReducedPhrase(strip_punctuation(syntax, head), links, is_complete)
