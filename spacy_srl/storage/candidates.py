"""Encode and decode candidate records, which hold a sentence's predicates and candidates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

from spacy.tokens import Doc

from spacy_srl.core.batch import Batch, CandidateRow, Candidates, Predicates
from spacy_srl.storage import user_data
from spacy_srl.storage.sentence_alignment import AlignedSentence
from spacy_srl.storage.user_data import CANDIDATES_PREFIX, Record, compute_checksum


class PredicateEntry(NamedTuple):
    """A predicate in a candidate record, which stores the fields in this order.

    In the record of a joint model, the candidates of each member follow these fields.
    """

    word_index: int
    kind: str
    score: float
    roleset: str
    candidates: Sequence[CandidateRow]

    @classmethod
    def from_stored(cls, stored_entry: Sequence[Any]) -> Self:
        """Decode `stored_entry`, ignoring the candidates of a joint model's members."""
        return cls(*stored_entry[: len(cls._fields)])


def write_candidate_record(doc: Doc, text: str, sentence: AlignedSentence) -> None:
    """Store `sentence.candidate_record` in `doc`, whose text is `text`."""
    checksum = compute_checksum(text[sentence.start_char : sentence.end_char])
    record = {**sentence.candidate_record, "check": checksum}
    user_data.put_record(doc, CANDIDATES_PREFIX, sentence.start_char, checksum, record)


def read_candidate_records(doc: Doc, text: str, sentences: Sequence[AlignedSentence]) -> None:
    """Set the `candidate_record` of each of `sentences`. It is empty if `doc` stores none."""
    records = {
        (char_offset, record["check"]): record
        for char_offset, record in user_data.iter_records(doc, CANDIDATES_PREFIX)
    }
    for sentence in sentences:
        checksum = compute_checksum(text[sentence.start_char : sentence.end_char])
        sentence.candidate_record = records.get((sentence.start_char, checksum), {})


def build_candidate_records(batch: Batch) -> list[Record]:
    """Return a candidate record for each sentence of `batch`."""
    records: list[dict[str, Any]] = [
        {"predicates": [], "happened": [], "calibration": batch.candidates.calibration}
        for _ in batch.words.sentences
    ]
    positions = batch.get_predicate_positions()
    tables = [
        (candidates.to_rows(), candidates.spans.get_predicate_slices(len(positions)))
        for candidates in (batch.candidates, *batch.candidates.member_candidates)
    ]
    predicates = zip(positions, *batch.predicates[2:], strict=True)
    for index, ((sentence_index, word_index), *attributes, happened) in enumerate(predicates):
        candidate_rows = (rows[slices[index]] for rows, slices in tables)
        records[sentence_index]["predicates"].append((word_index, *attributes, *candidate_rows))
        records[sentence_index]["happened"].append((word_index, happened))
    return list(records)


def add_stored_candidates(batch: Batch, records: Sequence[Record]) -> Batch:
    """Return `batch` with the predicates and candidates in `records`, one for each sentence.

    All `records` must have the same calibration. If a predicate has no candidates for a member of
    a joint model, that member takes the pooled candidates.
    """
    predicate_rows, predicate_tables = [], []
    for sentence_index, record in enumerate(records):
        happened = dict(record["happened"])
        for word_index, kind, score, roleset, *tables in record["predicates"]:
            predicate_rows.append(
                (sentence_index, word_index, kind, score, roleset, happened.get(word_index))
            )
            predicate_tables.append(tables)
    pooled_candidates, *member_candidates = (
        Candidates.from_rows(
            [tables[index] if index < len(tables) else tables[0] for tables in predicate_tables]
        )
        for index in range(max(map(len, predicate_tables), default=1))
    )
    candidates = replace(
        pooled_candidates,
        calibration=get_calibration(records[0]),
        member_candidates=member_candidates,
    )
    predicates = Predicates.from_rows(predicate_rows)
    return batch.replace_predicates(predicates).replace_candidates(candidates)


def get_calibration(record: Record) -> tuple[float, ...] | None:
    """Return the calibration of the classifier that produced `record`, or None if it is unknown."""
    calibration = record.get("calibration")
    return None if calibration is None else tuple(calibration)
