"""Uncertainty sampling: selection of the sentences in which the model expects the most errors."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import sqrt

from spacy.tokens import Doc
from tqdm import tqdm

from spacy_srl.annotations.doc_conversion import get_passages
from spacy_srl.annotations.frames import Frame
from spacy_srl.formats.json import to_json
from spacy_srl.jobs.pipeline import PipelineOptions
from spacy_srl.jobs.stream import map_labeled_records
from spacy_srl.readers.records import Record


def compute_uncertainty(frames: Sequence[Frame]) -> float:
    """Return the expected number of errors in `frames`, divided by the square root of their count.

    The plain sum would favor the longest sentences, and the mean would favor the shortest.
    """
    scores = [frame.score for frame in frames]
    scores += [argument.score for frame in frames for argument in frame.arguments]
    return (len(scores) - sum(scores)) / sqrt(len(frames))


def _score_sentences(record: Record, doc: Doc) -> list[tuple[float, Record]]:
    """Return the uncertainty and a new record for each sentence of `doc` that has frames.

    If `record` is from plain text, each new record has the line number and the offset of its
    sentence. If `record` has stored frames, each new record has those of its sentence.
    """
    scored_sentences = []
    is_stored = record.annotations is not None
    text, line_number, cursor = doc.text, record.fields.get("line", 0), 0
    for span, frames in get_passages(doc):
        sentence_record = replace(record, text=span.text, annotations=None)
        if is_stored and frames:
            sentence_record.annotations = to_json(span)
        if record.is_paragraph:
            line_number += text.count("\n", cursor, span.start_char)
            cursor = span.start_char
            sentence_record.location = f"{record.location.rpartition(':')[0]}:{line_number}"
            offset = record.fields["offset"] + cursor
            sentence_record.fields = record.fields | {"line": line_number, "offset": offset}
        if frames:
            scored_sentences.append((compute_uncertainty(frames), sentence_record))
    return scored_sentences


def select_uncertain_sentences(
    records: Iterable[Record], options: PipelineOptions, sentence_count: int, process_count: int
) -> Iterator[Record]:
    """Yield the errors in `records`, and then `sentence_count` distinct sentences.

    The sentences are in order of decreasing uncertainty. Only `sentence_count` of them are kept in
    memory at a time.
    """
    # The negated position breaks ties in favor of the earlier sentence.
    heap: list[tuple[float, int, Record]] = []
    selected_texts: set[str] = set()
    position = 0
    results = map_labeled_records(
        records, replace(options, coref=False), _score_sentences, process_count
    )
    for scored_sentences, error in tqdm(results, unit=" records", disable=None):
        if error:
            yield Record("", error=error)
        for uncertainty, sentence in scored_sentences or ():
            position += 1
            if sentence.plain_text not in selected_texts:
                selected_texts.add(sentence.plain_text)
                heapq.heappush(heap, (uncertainty, -position, sentence))
            if len(heap) > sentence_count:
                selected_texts.remove(heapq.heappop(heap)[2].plain_text)
    yield from (sentence for *_, sentence in sorted(heap, reverse=True))
