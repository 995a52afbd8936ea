"""Export of open information extraction statements as dicts and as flat rows."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from spacy.tokens import Doc, Span

from spacy_srl.annotations.accessors import Selection, iter_merged_doclikes
from spacy_srl.events.entities import EntityResolver, get_entity_resolver
from spacy_srl.events.extraction import contains_event, contains_word, iter_sentence_events
from spacy_srl.events.mention import EventMention
from spacy_srl.events.speakers import SpeakerFinder, get_speaker_finder
from spacy_srl.openie.extraction import TupleField
from spacy_srl.openie.statements import Statement, extract_statements
from spacy_srl.storage.sentence_view import SentenceView
from spacy_srl.syntax.function_words import CONTRACTED_AUXILIARIES

STATEMENT_COLUMNS = (
    "subject", "relation", "arguments", "score", "sentence", "sentence_start",
    "lemma", "negated", "status", "source", "is_fact", "subject_entity",
    "subject_start", "subject_end", "argument_offsets",
)  # fmt: skip

_NOMINAL_STATEMENT_SCORE = 0.5
"""The fixed score of a statement without a verb, which no model scores."""


def _render_field(sentence: SentenceView, field: TupleField) -> str:
    """Return the source text of `field`, with one space wherever it skips words."""
    # Consecutive word indices have the same difference from their position in the field.
    groups = groupby(enumerate(field.word_indices), lambda pair: pair[1] - pair[0])
    runs = (list(run) for _, run in groups)
    texts = [sentence.get_text(run[0][1], run[-1][1] + 1) for run in runs]
    return " ".join(filter(None, [field.implicit_word, *texts, field.implicit_last_word]))


def _render_relation(sentence: SentenceView, field: TupleField) -> str:
    """Return the text of the relation `field`, expanding a leading contraction such as *'ll*."""
    first_word, space, remainder = _render_field(sentence, field).partition(" ")
    expanded_word = CONTRACTED_AUXILIARIES.get(first_word.replace("\u2019", "'"), first_word)
    return expanded_word + space + remainder


def _compute_score(event: EventMention) -> float:
    """Return the lowest score of the predicate, subject and object of `event`, as for a triple."""
    scores = [argument.score for argument in (event.subject, event.object) if argument]
    return min([float(event.frame.record.score), *scores])


def _serialize_modality(
    sentence: SentenceView, statement: Statement, speakers: SpeakerFinder
) -> dict[str, Any]:
    """Return the values from `lemma` to `is_fact`, which are those of the statement's event."""
    if event := statement.event:
        source = speakers.find_source(sentence, event)
        negated, status, is_fact = event.negated, event.status, event.is_fact
    else:
        source = speakers.find_speaker(sentence, statement.word_index)
        is_quoted = speakers.is_quoted(sentence, statement.word_index)
        negated, status = False, "reported" if is_quoted else "asserted"
        is_fact = not sentence.is_truncated and (bool(source) or not is_quoted)
    return {
        "lemma": statement.lemma.replace("_", " "),
        "negated": negated,
        "status": status,
        "source": source and source[0].get_text(source[1].start, source[1].end),
        "is_fact": is_fact,
    }


def _serialize_statement(
    sentence: SentenceView,
    events: Sequence[EventMention],
    statement: Statement,
    resolver: EntityResolver,
    speakers: SpeakerFinder,
) -> dict[str, Any]:
    """Return `statement` as an item of the result of `to_statements`."""
    event, extraction = statement.event, statement.extraction
    subject_span = extraction.subject.span
    subject_start, subject_end = sentence.get_char_range(*subject_span)
    return {
        "subject": _render_field(sentence, extraction.subject),
        "relation": _render_relation(sentence, extraction.relation),
        "arguments": [_render_field(sentence, field) for field in extraction.arguments],
        "score": _compute_score(event) if event else _NOMINAL_STATEMENT_SCORE,
        **_serialize_modality(sentence, statement, speakers),
        "subject_entity": resolver.get_entity(sentence, events, *subject_span),
        "subject_start": subject_start,
        "subject_end": subject_end,
        "argument_offsets": [
            list(sentence.get_char_range(*field.span)) for field in extraction.arguments
        ],
    }


def _iter_statements(
    doclike: Doc | Span, binary: bool
) -> Iterator[tuple[SentenceView, dict[str, Any]]]:
    """Yield each statement whose verb is in `doclike`, together with its sentence."""
    resolver, speakers = get_entity_resolver(doclike), get_speaker_finder(doclike)
    for sentence, events in iter_sentence_events(doclike):
        for statement in extract_statements(sentence, events, binary):
            if (
                contains_event(doclike, sentence, statement.event)
                if statement.event
                else contains_word(doclike, sentence, statement.word_index)
            ):
                yield (
                    sentence,
                    _serialize_statement(sentence, events, statement, resolver, speakers),
                )


def to_statements(text: Selection, *, binary: bool = False) -> list[dict[str, Any]]:
    """Extract the short clauses that the text entails, as in open information extraction.

    Args:
        text: A labeled Doc, a span, a frame or an event, or an iterable of these. A span selects
            the statements whose verb is in it.
        binary: Whether to divide each statement into minimal triples, which have exactly one item
            in `arguments`. *Sold the van to Ann* gives *sold | the van* and *sold the van to |
            Ann*.

    Returns:
        One dict per statement, in text order. Its keys are `subject`, `relation`, `arguments`,
        `score`, `lemma`, `negated`, `status`, `source`, `is_fact`, `subject_entity`,
        `subject_start`, `subject_end` and `argument_offsets`.

    Raises:
        SrlError: If `text` is not labeled.
    """
    return [
        statement
        for doclike in iter_merged_doclikes(text)
        for _, statement in _iter_statements(doclike, binary)
    ]


def build_statement_rows(doclike: Doc | Span, *, binary: bool = False) -> list[dict[str, Any]]:
    """Return a row of `STATEMENT_COLUMNS` per statement, with its lists joined by `; `."""
    rows = []
    for sentence, statement in _iter_statements(doclike, binary):
        offsets = [f"{start}:{end}" for start, end in statement["argument_offsets"]]
        cells = statement | {
            "arguments": "; ".join(statement["arguments"]),
            "argument_offsets": "; ".join(offsets),
            "sentence": " ".join(sentence.text.split()),
            "sentence_start": sentence.char_offset,
        }
        rows.append({column: cells[column] for column in STATEMENT_COLUMNS})
    return rows
