"""Rules that remove the modifiers that do not qualify a clause, or that get their own statement."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from spacy_srl.events.appositions import iter_parentheticals, iter_titles, match_appositive
from spacy_srl.events.constituents import get_category
from spacy_srl.openie.asserted_clause import AssertedClause
from spacy_srl.openie.extraction import Extraction, TupleField, strip_punctuation
from spacy_srl.syntax import function_words, pos
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_MAX_SUBORDINATOR_LENGTH = 2
_BRACKETS_PATTERN = re.compile(r"(?<=[Mq])\([^()]+\)|(?<=N)\([^()]{2,}\)")
"""The POS codes of a bracketed phrase after a noun, other than a label: *subsection (2)*."""


class RemovableModifier(NamedTuple):
    """Words that a field may omit, provided that it contains the word at `noun_index`."""

    word_indices: range
    noun_index: int


def _include_commas(syntax: ParsedSentence, start: int, end: int) -> range:
    """Return the range from `start` to `end`, with the commas that set it off."""
    if syntax.get_word(start - 1) != ",":
        return range(start, end)
    return range(start - 1, end + (syntax.get_word(end) == ","))


def _iter_removable_parentheticals(syntax: ParsedSentence) -> Iterator[RemovableModifier]:
    """Yield each non-restrictive clause and each appositive that describes its noun.

    Examples are *, who left,* in *Ann, who left, won* and *, the mayor,* in *Ann, the mayor, won*.
    """
    for parenthetical in iter_parentheticals(syntax):
        start, end, _ = parenthetical.modifier
        codes = syntax.pos_codes[start:end]
        is_clause = get_category(parenthetical.modifier) == "VP" or (
            codes.lstrip(pos.PREPOSITIONS_AND_TO)[:1] in pos.WH_WORDS
        )
        apposition = match_appositive(syntax, parenthetical)
        if not function_words.QUALIFIERS.isdisjoint(syntax.words[start:end]):
            continue
        if is_clause or (apposition and apposition.subject == parenthetical.noun):
            yield RemovableModifier(_include_commas(syntax, start, end), parenthetical.noun[1] - 1)


def _iter_descriptions(syntax: ParsedSentence) -> Iterator[RemovableModifier]:
    """Yield the words that only describe a name: *the mayor,* in *the mayor, Ann*.

    So do a title, and a phrase in brackets.
    """
    for parenthetical in iter_parentheticals(syntax):
        apposition = match_appositive(syntax, parenthetical)
        if apposition and apposition.description == parenthetical.noun:
            start, end = apposition.subject
            yield RemovableModifier(range(parenthetical.noun[0], start), end - 1)
    for (_, end), title in iter_titles(syntax):
        yield RemovableModifier(range(*title), end - 1)
    for match in _BRACKETS_PATTERN.finditer(syntax.pos_codes):
        if function_words.QUALIFIERS.isdisjoint(syntax.words[slice(*match.span())]):
            yield RemovableModifier(range(*match.span()), match.start() - 1)


def _find_removable_adverbials(
    syntax: ParsedSentence, clauses: Iterable[AssertedClause]
) -> set[WordSpan]:
    """Return the spans of the adverbial `clauses` that do not restrict their matrix clause.

    Examples are *although it rained*, and *flooding the town* in *It burst, flooding the town*.
    """
    removable = set()
    for asserted in clauses:
        argument = asserted.event.governing_argument
        if not argument or not argument.is_modifier:
            continue
        start = argument.start
        if asserted.clause.start > start + _MAX_SUBORDINATOR_LENGTH:
            continue
        is_concessive = syntax.has_phrase_at(start, function_words.CONCESSIVE_MARKERS)
        is_set_off = syntax.get_word(start - 1) == "," and (
            start == asserted.event.word_index or syntax.words[start] in ("while", "which")
        )
        if is_concessive or (is_set_off and asserted.is_factual):
            removable.add(TupleField(strip_punctuation(syntax, range(start, argument.end))).span)
    return removable


class Minimizer:
    """Shortens the extractions of the sentence `syntax`, in which `clauses` have statements.

    If `binary` is true, it also reduces a noun phrase to its name.
    """

    def __init__(
        self, syntax: ParsedSentence, clauses: Sequence[AssertedClause], binary: bool
    ) -> None:
        self._syntax = syntax
        self._parentheticals = list(_iter_removable_parentheticals(syntax))
        if binary:
            self._parentheticals += _iter_descriptions(syntax)
        self._adverbials = _find_removable_adverbials(syntax, clauses)

    def _remove_parentheticals(self, field: TupleField) -> TupleField:
        word_indices = field.word_indices
        for modifier in self._parentheticals:
            if modifier.noun_index in word_indices:
                remaining = [index for index in word_indices if index not in modifier.word_indices]
                word_indices = strip_punctuation(self._syntax, remaining)
        return replace(field, word_indices=word_indices) if word_indices else field

    def minimize(self, extraction: Extraction) -> Extraction:
        """Return `extraction` without its removable parentheticals and adverbials."""
        arguments = [
            self._remove_parentheticals(field)
            for field in extraction.arguments
            if field.is_core or field.span not in self._adverbials
        ]
        subject = self._remove_parentheticals(extraction.subject)
        return Extraction(subject, extraction.relation, arguments)
