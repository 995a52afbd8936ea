"""The `summarize` function, which converts its arguments to input records."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from spacy_srl.core.errors import SrlError
from spacy_srl.jobs.pipeline import PipelineOptions
from spacy_srl.jobs.sources import iter_records
from spacy_srl.jobs.stream import map_labeled_records
from spacy_srl.readers.dispatch import Reader
from spacy_srl.readers.json import build_json_record
from spacy_srl.readers.records import Record, build_text_record
from spacy_srl.summary.aggregation import aggregate_records
from spacy_srl.summary.aliases import Aliases, read_aliases
from spacy_srl.summary.extraction import ExtractedRecord, RecordExtractor
from spacy_srl.summary.result import Summary

type Document = Doc | str | Path | Mapping[str, Any] | tuple[Doc | str, object]


def _build_record(location: str, document: object, text_column: str) -> Record:
    """Return the record of `document`, which is any `Document` but a path."""
    if isinstance(document, Mapping):
        return build_json_record(location, dict(document), text_column)
    fields: dict[str, Any] = {}
    if isinstance(document, tuple) and len(document) == 2:
        document, context = document
        fields = dict(context) if isinstance(context, Mapping) else {"id": context}
    if isinstance(document, Doc):
        return Record(location, document, fields)
    return build_text_record(location, document, fields)


def _iter_document_records(documents: Iterable[Document], reader: Reader) -> Iterator[Record]:
    for number, document in enumerate(documents, 1):
        if isinstance(document, os.PathLike):
            yield from iter_records([Path(document)], reader)
        else:
            yield _build_record(f"document {number}", document, reader.text_column)


def _copy_if_incomplete(record: Record, *, coref: bool) -> Record:
    """Copy a Doc that a component will modify, so that the caller's Doc stays unchanged."""
    is_complete = record.is_labeled and (record.has_clusters or not coref)
    if isinstance(record.text, Doc) and not is_complete:
        record.text = record.text.copy()
    return record


def _raise_errors(
    results: Iterable[tuple[ExtractedRecord | None, str]],
) -> Iterator[ExtractedRecord]:
    for extracted_record, error in results:
        if extracted_record is None:
            raise SrlError(error)
        yield extracted_record


def summarize(
    docs: Document | Iterable[Document],
    *,
    group_by: str | None = None,
    aliases: str | Path | Mapping[str, str] | None = None,
    coref: bool = True,
    text_column: str = "text",
    show_progress: bool = False,
) -> Summary:
    """Count who does what to whom in a corpus, with each actor's names merged.

    Args:
        docs: The documents, which are streamed, or one document. Each is a Doc, a text, a pair of
            either and a dict of columns (as `nlp.pipe(..., as_tuples=True)` yields), a dict of
            columns that include the text, or the `Path` of a file or directory that
            `spacy-srl label` reads or writes. A document without frames is labeled.
        group_by: The column by whose values the counts are divided.
        aliases: A dict from a name to its actor, or a CSV file with the header `name,actor`.
        coref: Whether to run `srl_coref` on each document that has no clusters.
        text_column: The column that contains the text.
        show_progress: Whether to show a progress bar, if standard error is a terminal.

    Returns:
        The summary, which has the tables as lists of rows and writes the page and the graph.

    Raises:
        SrlError: If there is no document, a document cannot be read, `aliases` is malformed, or
            no document has a column that `group_by` or `aliases` names.
    """
    is_pair = isinstance(docs, tuple) and len(docs) == 2 and isinstance(docs[1], Mapping)
    is_single = isinstance(docs, Doc | str | os.PathLike | Mapping) or (
        is_pair and not isinstance(docs[0], Mapping)  # type: ignore[index]
    )
    if hasattr(docs, "columns"):
        raise SrlError('Pass a data frame as rows: summarize(frame.to_dict("records")).')
    documents: Any = [docs] if is_single else docs
    if isinstance(aliases, str | os.PathLike):
        aliases = read_aliases(Path(aliases))
    extractor = RecordExtractor(group_by, Aliases(aliases or {}))
    records = (
        _copy_if_incomplete(record, coref=coref)
        for record in _iter_document_records(
            documents, Reader(text_column=text_column, coref=coref)
        )
    )
    results = map_labeled_records(records, PipelineOptions(coref=coref), extractor, 1)
    corpus = aggregate_records(
        _raise_errors(results),
        extractor,
        joins_paragraphs=True,
        show_progress=show_progress,
    )
    return Summary(corpus)
