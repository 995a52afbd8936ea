"""CoNLL sentences: reads the 2005, 2012 and PropBank-release layouts, and writes the 2012 one."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from spacy_srl.core.errors import FormatError
from spacy_srl.core.propositions import LabeledSentence, LabeledSpan, Proposition
from spacy_srl.core.trees import Constituent, Tree
from spacy_srl.formats.conll_layouts import detect_layout
from spacy_srl.propbank.roles import get_predicate_kind, normalize_role

_logger = logging.getLogger(__name__)
_OPENING_BRACKET = re.compile(r"\(([^(*)]+)")
_TAG_BY_KIND = {"noun": "NN", "adjective": "JJ"}
_DOCUMENT_MARKERS = ("#begin document", "#end document")
_VERB_ROLES = ("V", "C-V")
_ROOT_LABELS = ("TOP", "S1")
_ONTONOTES_ESCAPES = {"/.": ".", "/?": "?", "/-": "-"}


def iter_sentence_blocks(
    lines: Iterable[str], first_line_number: int = 1
) -> Iterator[tuple[int, list[list[str]]]]:
    """Yield the first line number and the rows of cells of each sentence in `lines`."""
    numbered_rows = (
        (line_number, [] if line.startswith(_DOCUMENT_MARKERS) else line.split())
        for line_number, line in enumerate(lines, first_line_number)
    )
    for has_cells, group in groupby(numbered_rows, key=lambda numbered_row: bool(numbered_row[1])):
        if has_cells:
            line_numbers, rows = zip(*group, strict=True)
            yield line_numbers[0], list(rows)


def read_conll(
    lines: Iterable[str], source_name: object, first_line_number: int = 1
) -> Iterator[LabeledSentence]:
    """Yield the sentences in `lines`. Errors state `source_name` and the line number.

    In a file that has only proposition columns, every word is `_`.
    """
    for line_number, rows in iter_sentence_blocks(lines, first_line_number):
        try:
            yield parse_sentence_rows(rows)
        except FormatError as error:
            raise FormatError(f"{source_name}, sentence at line {line_number}: {error}") from None


def parse_sentence_rows(rows: Sequence[Sequence[str]]) -> LabeledSentence:
    """Parse one sentence from `rows`, which has the shape [word_count, column_count]."""
    if len({len(row) for row in rows}) > 1:
        raise FormatError("its rows differ in their number of columns")
    columns = list(zip(*rows, strict=True))
    layout, argument_columns = detect_layout(columns)

    def get_column(index: int | None, default_cell: str = "-") -> Sequence[str]:
        return [default_cell] * len(rows) if index is None else columns[index]

    words, tags = list(get_column(layout.word, "_")), get_column(layout.tag)
    if layout.document is not None:
        words = [_ONTONOTES_ESCAPES.get(word, word) for word in words]
    lemmas, senses = get_column(layout.lemma), get_column(layout.sense)
    predicate_markers = lemmas if layout.sense is None else senses
    propositions = _parse_propositions(argument_columns, tags, lemmas, senses, predicate_markers)
    if len(propositions) < len(argument_columns):
        _logger.warning(
            "Skipped an argument column that has no predicate, in %r.", " ".join(words[:12])
        )
    tree = None
    parse_column = get_column(layout.parse)
    if "(" in "".join(parse_column):
        spans = [span for span in _iter_column_spans(parse_column) if span[2] not in _ROOT_LABELS]
        tree = Tree.from_spans(words, list(tags), spans)
    return LabeledSentence(words, propositions, tree, get_column(layout.document)[0])


def _parse_propositions(
    argument_columns: Sequence[Sequence[str]],
    tags: Sequence[str],
    lemmas: Sequence[str],
    senses: Sequence[str],
    predicate_markers: Sequence[str],
) -> list[Proposition]:
    """Return one proposition per argument column, in the order of the predicates.

    A column without a `(V*)` is assigned to the next word that has no column and whose cell in
    `predicate_markers` is not `-`. If there is no such word, the column is skipped.
    """
    spans_by_column = [list(_iter_column_spans(column)) for column in argument_columns]
    verb_indices_by_column = [
        sorted(i for start, end, role in spans if role in _VERB_ROLES for i in range(start, end))
        for spans in spans_by_column
    ]
    assigned_indices = {i for verb_indices in verb_indices_by_column for i in verb_indices}
    unassigned_verbs = (
        [i]
        for i, marker in enumerate(predicate_markers)
        if marker != "-" and i not in assigned_indices
    )
    propositions: list[Proposition] = []
    for spans, verb_indices in zip(spans_by_column, verb_indices_by_column, strict=True):
        if verb_indices := verb_indices or next(unassigned_verbs, []):
            used_indices = {proposition.predicate_index for proposition in propositions}
            predicate_index = min(
                verb_indices, key=lambda i: (senses[i] == "-", lemmas[i] == "-", i in used_indices)
            )
            roleset = _build_roleset(lemmas[predicate_index], senses[predicate_index])
            kind = get_predicate_kind(roleset, tags[predicate_index])
            particles = [i for i in verb_indices if i != predicate_index]
            arguments = _build_arguments(spans, verb_indices)
            propositions.append(Proposition(predicate_index, roleset, kind, arguments, particles))
    return sorted(propositions, key=lambda proposition: proposition.predicate_index)


def _build_arguments(
    spans: Iterable[Constituent], verb_indices: Iterable[int]
) -> list[LabeledSpan]:
    """Convert `spans` to arguments that overlap neither each other nor `verb_indices`.

    A span that contains the predicate or another argument continues after it as a `C-` argument.
    """
    covered_indices, arguments = set(verb_indices), []
    for start, end, label in spans:
        role = normalize_role(label)
        if role not in _VERB_ROLES and covered_indices.issuperset(range(start, end)):
            _logger.warning("Skipped %r, whose words all have another role in its column.", label)
        for is_covered, group in groupby(range(start, end), covered_indices.__contains__):
            if not is_covered:
                word_indices = list(group)
                arguments.append(LabeledSpan(word_indices[0], word_indices[-1] + 1, role))
                role = f"C-{role.removeprefix('C-')}"
        covered_indices.update(range(start, end))
    return sorted(arguments)


def _build_roleset(lemma: str, sense: str) -> str:
    """Join `lemma` and `sense`, which is a sense number, a full roleset name or `-`."""
    if "." in sense:
        return sense
    return f"{lemma}.{'XX' if sense == '-' else sense}"


def _iter_column_spans(column: Sequence[str]) -> Iterator[Constituent]:
    """Yield the bracketed spans of `column` in the order of their closing brackets."""
    stack: list[tuple[int, str]] = []
    for i, cell in enumerate(column):
        if cell != "*":
            stack += [(i, label) for label in _OPENING_BRACKET.findall(cell)]
            for _ in range(cell.count(")")):
                if not stack:
                    raise FormatError(f"{cell!r} in row {i + 1} closes a bracket that is not open")
                start, label = stack.pop()
                yield start, i + 1, label
    if stack:
        start, label = stack[-1]
        raise FormatError(f"({label} in row {start + 1} is never closed")


def build_verb_spans(proposition: Proposition) -> list[LabeledSpan]:
    """Return the predicate with its adjacent particles as `V`, and each other particle as `C-V`."""
    start = proposition.predicate_index
    end = start + 1
    while end in proposition.particles:
        end += 1
    continuations = [
        LabeledSpan(i, i + 1, "C-V") for i in proposition.particles if not start < i < end
    ]
    return [LabeledSpan(start, end, "V"), *continuations]


def _build_argument_column(proposition: Proposition, word_count: int) -> list[str]:
    """Return the `word_count` cells of the argument column of `proposition`."""
    cells = ["*"] * word_count
    for start, end, role, _ in (*proposition.arguments, *build_verb_spans(proposition)):
        cells[start] = f"({role}{cells[start]}"
        cells[end - 1] += ")"
    return cells


def format_conll_sentence(sentence: LabeledSentence) -> str:
    """Return `sentence` as CoNLL-2012 rows, followed by a blank line."""
    word_count = len(sentence.words)
    # A row can store only one predicate, but a merged token can have several.
    propositions = {
        proposition.predicate_index: proposition for proposition in sentence.propositions
    }
    tags: Sequence[str]
    if sentence.tree:
        tags = sentence.tree.tags
        parse_cells = [
            "".join(f"({label}" for label in opening_labels) + "*" + ")" * closing_count
            for opening_labels, closing_count in zip(*sentence.tree.get_brackets(), strict=True)
        ]
    else:
        # The reader infers the kind of a predicate from its tag.
        tags = [
            _TAG_BY_KIND.get(propositions[i].kind, "VB") if i in propositions else "-"
            for i in range(word_count)
        ]
        parse_cells = ["*"] * word_count
    lemmas, senses = ["-"] * word_count, ["-"] * word_count
    for predicate_index, proposition in propositions.items():
        lemmas[predicate_index], _, senses[predicate_index] = proposition.roleset.rpartition(".")
    argument_columns = [
        _build_argument_column(proposition, word_count) for proposition in propositions.values()
    ]
    lines = []
    for i, word in enumerate(sentence.words):
        row = [sentence.document, "0", str(i), word, tags[i], parse_cells[i], lemmas[i], senses[i]]
        row += ["-", "-", "*", *(column[i] for column in argument_columns), "-"]
        lines.append("\t".join("_".join(cell.split()) or "_" for cell in row) + "\n")
    return "".join(lines) + "\n"


def write_conll(path: Path, sentences: Iterable[LabeledSentence]) -> None:
    """Write `sentences` to `path` as CoNLL-2012 rows, without document headers."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(map(format_conll_sentence, sentences))
