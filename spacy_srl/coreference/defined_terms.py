"""Find the terms that a contract defines for its parties: *Acme Ltd ("the Supplier")*."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy_srl.syntax.name_words import LEGAL_SUFFIXES
from spacy_srl.syntax.parsed_sentence import WordSpan

_MAX_DEFINITION_WORDS = 14
_MAX_DESCRIPTION_WORDS = 60
"""The length of *a Delaware corporation with offices at ...*, between a name and its term."""
_DEFINITION_WORDS = frozenset(
    "the hereinafter hereafter herein referred to as called known below , or also".split()
)
_QUOTES = frozenset("\"'")
_NAME_JOINERS = frozenset({"&", "-", "of"})
_PARTY_INTRODUCERS = frozenset("between and by among whereas . , : ; )".split())
_DESCRIPTION_STARTS = frozenset("a an of having with whose located residing".split())


class DefinedTerm(NamedTuple):
    """The `words` of a term, the span that defines it, and the `party` that it denotes."""

    words: tuple[str, ...]
    end: int
    party: WordSpan


def iter_defined_terms(words: Sequence[str]) -> Iterator[DefinedTerm]:
    """Yield each capitalized term that is quoted in parentheses after a party's name."""
    limit = 0
    for index, word in enumerate(words):
        if word == "(" and ")" in (following := words[index : index + _MAX_DEFINITION_WORDS]):
            end = index + following.index(")")
            if terms := _parse_terms(words[index + 1 : end]):
                party = _find_party(words, max(limit, index - _MAX_DESCRIPTION_WORDS), index)
                if party:
                    yield from (DefinedTerm(term, end, party) for term in terms)
                limit = end + 1


def _parse_terms(words: Sequence[str]) -> list[tuple[str, ...]]:
    """Return the quoted terms in `words`: *hereinafter "Acme" or the "Supplier"*.

    Any other word, as in *collectively, the "Parties"*, makes the result empty.
    """
    terms: list[tuple[str, ...]] = []
    term: list[str] | None = None
    for word in words:
        if word in _QUOTES:
            terms += [tuple(term)] if term else []
            term = [] if term is None else None
        elif term is not None and not word.islower() and word.lower() != "the":
            term += [word] if word != "," else []
        elif word.lower() not in _DEFINITION_WORDS:
            return []
    return terms


def _is_legal_suffix(word: str) -> bool:
    return (word[0].isupper() and word.lower().rstrip(".") in LEGAL_SUFFIXES) or word == "plc"


def _find_name_start(words: Sequence[str], limit: int, end: int) -> int:
    """Return the start of the capitalized words that end at `end`, which is at least `limit`."""
    start = end
    for index in range(end - 1, limit - 1, -1):
        word = words[index]
        if word.lower() in ("between", "and", "by", "among", "the"):
            break
        if word[0].isupper() or word == "plc":
            start = index
        elif (word == "of" and not (index > limit and words[index - 1][0].isupper())) or (
            word not in _NAME_JOINERS and not (word == "," and _is_legal_suffix(words[index + 1]))
        ):
            break
    return start


def _find_party(words: Sequence[str], limit: int, end: int) -> WordSpan | None:
    """Return the party's name in `words[limit:end]`, or None.

    That is a company's name that a description or the term follows, or else a name that directly
    precedes the term and is not part of a description: *between Ann Lee ("the Tenant")*.
    """
    for name_end in range(limit + 2, end + 1):
        if _is_legal_suffix(words[name_end - 1]):
            after = name_end + (words[name_end] == ".")
            after += words[after] == ","
            start = _find_name_start(words, limit, name_end)
            is_described = words[after].lower() in _DESCRIPTION_STARTS or words[after] == "("
            if is_described and start < name_end - 1 and _starts_party(words, start):
                return start, name_end
    start = _find_name_start(words, limit, end)
    return (start, end) if start < end and _starts_party(words, start) else None


def _starts_party(words: Sequence[str], index: int) -> bool:
    """Return whether a party can start at `index`, unlike in *the goods of Acme Ltd*."""
    previous_word = words[index - 1].lower() if index else "."
    return words[index].lower() != "this" and previous_word in _PARTY_INTRODUCERS
