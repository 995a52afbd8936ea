"""Detection of the column layout of a CoNLL sentence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from spacy_srl.core.errors import FormatError

_BRACKET_CELL = re.compile(r"(\([^(*)]+)*\*[^(*]*")


class ColumnLayout(NamedTuple):
    """The index of each column, or None if the layout does not have that column."""

    lemma: int
    word: int | None = None
    sense: int | None = None
    tag: int | None = None
    parse: int | None = None
    document: int | None = None


# The PropBank release has the same first eight columns.
_CONLL_2012_LAYOUT = ColumnLayout(document=0, word=3, tag=4, parse=5, lemma=6, sense=7)
# The key is the number of columns before the arguments, and whether column 1 holds named entities.
_CONLL_2005_LAYOUTS = {
    (1, False): ColumnLayout(lemma=0),
    (2, False): ColumnLayout(word=0, lemma=1),
    (3, False): ColumnLayout(word=0, sense=1, lemma=2),
    (5, False): ColumnLayout(word=0, tag=1, parse=2, lemma=4),
    (6, False): ColumnLayout(word=0, tag=1, parse=2, sense=4, lemma=5),
    (7, False): ColumnLayout(word=0, tag=1, parse=4, lemma=6),
    (8, False): ColumnLayout(word=0, tag=1, parse=4, sense=6, lemma=7),
    (5, True): ColumnLayout(word=0, tag=2, parse=3, lemma=4),
    (6, True): ColumnLayout(word=0, tag=2, parse=3, sense=4, lemma=5),
    (7, True): ColumnLayout(word=0, tag=2, parse=5, lemma=6),
    (8, True): ColumnLayout(word=0, tag=2, parse=5, sense=6, lemma=7),
}


def _is_bracket_column(column: Sequence[str]) -> bool:
    """Return whether every cell of `column` has a form such as `*`, `(ARG0*` or `*)`."""
    return all(cell == "*" or _BRACKET_CELL.fullmatch(cell) for cell in column)


def detect_layout(columns: Sequence[Sequence[str]]) -> tuple[ColumnLayout, Sequence[Sequence[str]]]:
    """Return the layout of `columns`, and the argument columns.

    Detection uses only the form of the cells, so it does not depend on the sentence's words.
    """
    column_count = len(columns)
    if column_count > 7 and all(cell.isdigit() for cell in columns[2]):
        # The arguments of the PropBank release start where CoNLL-2012 has the word sense.
        if all(map(_is_bracket_column, columns[8:])):
            return _CONLL_2012_LAYOUT, columns[8:]
        if column_count > 11 and "*" not in "".join(columns[-1]):
            return _CONLL_2012_LAYOUT, columns[11:-1]
    else:
        argument_start = next(
            (i + 1 for i in range(column_count - 1, 0, -1) if not _is_bracket_column(columns[i])), 1
        )
        has_early_entities = argument_start > 3 and _is_bracket_column(columns[1])
        layout = _CONLL_2005_LAYOUTS.get((argument_start, has_early_entities))
        if layout and "(V*" not in "".join(columns[layout.lemma]):
            return layout, columns[argument_start:]
    raise FormatError(f"its {column_count} columns match neither CoNLL-2005 nor CoNLL-2012")
