"""The word indices that make up a statement, before they are rendered as text."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy_srl.syntax import pos
from spacy_srl.syntax.parsed_sentence import ParsedSentence, WordSpan

_BRACKET_CODES = pos.OPEN_BRACKET + pos.CLOSE_BRACKET
_SEPARATOR_CODES = pos.COMMA + pos.COLON + pos.PERIOD


@dataclass(slots=True)
class TupleField:
    """The subject, the relation or one argument of an extraction."""

    word_indices: list[int]
    implicit_word: str = ""
    """A leading word that the sentence omits, such as *was* in *the bridge built in May*."""
    is_core: bool = False
    """Whether the field is a numbered argument rather than a modifier."""
    implicit_last_word: str = ""
    """A preposition that ends a relation and that the sentence has elsewhere or implies."""

    @property
    def span(self) -> WordSpan:
        """The smallest span that contains all the words."""
        return min(self.word_indices), max(self.word_indices) + 1


@dataclass(slots=True)
class Extraction:
    """A tuple of a subject, a relation and any number of arguments."""

    subject: TupleField
    relation: TupleField
    arguments: list[TupleField]

    @property
    def fields(self) -> list[TupleField]:
        """The subject, the relation and the arguments, in that order."""
        return [self.subject, self.relation, *self.arguments]

    def get_word_indices(self) -> list[int]:
        """Return the word indices of all fields, in field order."""
        return [index for field in self.fields for index in field.word_indices]


def _is_stray_punctuation(syntax: ParsedSentence, word_indices: Sequence[int], index: int) -> bool:
    """Return whether the word at `index` is a separator, or is unpaired in `word_indices`."""
    code = syntax.pos_codes[index]
    if code == pos.QUOTE:
        return sum(syntax.pos_codes[i] == pos.QUOTE for i in word_indices) % 2 == 1
    if code in _BRACKET_CODES:
        text = "".join([syntax.words[i] for i in word_indices])
        return text.count("(") != text.count(")")
    return code in _SEPARATOR_CODES


def strip_punctuation(syntax: ParsedSentence, word_indices: Sequence[int]) -> list[int]:
    """Return `word_indices` without separators, unpaired quotes and brackets at either end."""
    stripped = list(word_indices)
    # Stripping the start can unpair a quote or bracket at the end.
    for position in (-1, 0, -1):
        while stripped and _is_stray_punctuation(syntax, stripped, stripped[position]):
            stripped.pop(position)
    return stripped
