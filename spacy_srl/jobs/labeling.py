"""Conversion of records to Docs, which runs a model only for the annotations that they lack."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_srl.core.error_isolation import map_with_error_isolation
from spacy_srl.core.errors import SrlError
from spacy_srl.formats.analysis import restore_analysis, serialize_analysis
from spacy_srl.formats.json import from_json
from spacy_srl.jobs.pipeline import PipelineOptions, load_coreference_component, load_pipeline
from spacy_srl.readers.paragraph_joining import PARAGRAPHS_KEY
from spacy_srl.readers.records import Record
from spacy_srl.storage.clusters import has_clusters
from spacy_srl.storage.user_data import FRAME_PREFIX, SENTENCE_PREFIX, has_records

type _Result = tuple[Record, Doc | None]
type _DocProcessor = Callable[[Iterable[Doc]], Iterable[Doc]]


def _map_records[Item](
    process: Callable[[Iterable[Item]], Iterable[Doc]], items: Iterable[tuple[Record, Item]]
) -> Iterator[_Result]:
    """Yield each record with the Doc that `process` returns for its item, or set its `error`."""

    def process_pairs(pairs: Iterable[tuple[Record, Item]]) -> Iterable[Doc]:
        return process(item for _, item in pairs)

    for (record, _), result in map_with_error_isolation(process_pairs, items):
        if isinstance(result, Exception):
            record.error = str(result) or repr(result)
        yield record, result if isinstance(result, Doc) and not record.error else None


def _restore_doc(text: str, annotations: dict[str, Any]) -> Doc:
    """Return the Doc of `text` with `annotations`, which may be those of joined paragraphs."""
    if PARAGRAPHS_KEY not in annotations:
        return from_json(annotations | {"text": text})
    docs, start = [], 0
    for length, paragraph_annotations in annotations[PARAGRAPHS_KEY]:
        docs.append(_restore_doc(text[start : start + length], paragraph_annotations))
        start += length
    return Doc.from_docs(docs, ensure_whitespace=False)


def _read_stored_doc(record: Record) -> Doc | None:
    """Return the Doc that the labeled `record` stores. Set `record.error` if it is invalid."""
    if record.error:
        return None
    if isinstance(record.text, Doc):
        return record.text
    try:
        return _restore_doc(record.text, record.annotations or {})
    except SrlError as error:
        record.error = f"the stored frames are invalid: {error}. Pass --relabel to replace them"
        return None


def _update_docs(
    results: Iterable[_Result],
    needs_update: Callable[[Doc], bool],
    load_component: Callable[[], _DocProcessor],
) -> Iterator[_Result]:
    """Yield `results`, after updating each Doc that `needs_update` with `load_component()`."""
    groups = groupby(results, lambda result: result[1] is not None and needs_update(result[1]))
    for is_selected, group in groups:
        if is_selected:
            pairs = ((record, doc) for record, doc in group if doc is not None)
            yield from _map_records(load_component(), pairs)
        else:
            yield from group


def _lacks_parses(doc: Doc) -> bool:
    """Return whether `doc` has frames but no parse, as a JSON record of version 1 has."""
    return has_records(doc, FRAME_PREFIX) and not has_records(doc, SENTENCE_PREFIX)


def _add_parses(nlp: Language, docs: Iterable[Doc]) -> Iterator[Doc]:
    """Give each of `docs` the parses that events and statements need, and keep its frames."""
    for parsed_doc, doc in nlp.pipe(((doc.text, doc) for doc in docs), as_tuples=True):
        restore_analysis(doc, parsed_doc.text, serialize_analysis(parsed_doc))
        yield doc


def _add_frames(records: Iterable[Record], options: PipelineOptions) -> Iterator[_Result]:
    """Read the stored frames of `records`, and label those that have none."""
    is_stored = True

    def uses_stored_frames(record: Record) -> bool:
        # An invalid record continues the current group, so that it does not end a batch.
        nonlocal is_stored
        is_stored = is_stored if record.error else record.is_labeled and not options.relabel
        return is_stored

    for is_stored_group, group in groupby(records, uses_stored_frames):
        if is_stored_group:
            results = ((record, _read_stored_doc(record)) for record in group)
            yield from _update_docs(
                results, _lacks_parses, lambda: partial(_add_parses, load_pipeline(options.config))
            )
        else:
            items = ((record, "" if record.error else record.text) for record in group)
            yield from _map_records(load_pipeline(options.config).pipe, items)


def label_records(records: Iterable[Record], options: PipelineOptions) -> Iterator[_Result]:
    """Yield each of `records` in order, with its Doc, or with None if `record.error` is set.

    Stored frames and clusters are read. A model is loaded only when a record needs it.
    """
    results = _add_frames(records, options)
    if not options.coref:
        return results
    return _update_docs(
        results,
        lambda doc: not has_clusters(doc),
        lambda: load_coreference_component(options.config).pipe,
    )
