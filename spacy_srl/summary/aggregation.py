"""Stream extracted records into a database, and merge their actors."""

from collections.abc import Iterable
from dataclasses import dataclass

from tqdm import tqdm

from spacy_srl.core.errors import SrlError
from spacy_srl.summary.agent_nouns import AGENT_NOUNS
from spacy_srl.summary.database import Database
from spacy_srl.summary.extraction import ExtractedRecord, RecordExtractor
from spacy_srl.summary.name_links import iter_name_links
from spacy_srl.summary.place_names import PLACE_NAMES

_PARTICIPANT_TYPE = (
    "STRUCT(key VARCHAR, name VARCHAR, text VARCHAR, kind VARCHAR, has_determiner BOOLEAN, "
    "is_alias BOOLEAN)"
)
_EVENT_COLUMNS = {
    "id": "BIGINT",
    "sentence_id": "BIGINT",
    "document_id": "BIGINT",
    "group_value": "VARCHAR",
    "category": "VARCHAR",
    "subject": _PARTICIPANT_TYPE,
    "lemma": "VARCHAR",
    "object": _PARTICIPANT_TYPE,
    "content": "VARCHAR",
    "source": "VARCHAR",
    "score": "DOUBLE",
    "highlights": "INTEGER[]",
}
_SENTENCE_COLUMNS = {"id": "BIGINT", "text": "VARCHAR", "location": "VARCHAR"}
_NAME_COLUMNS = {"document_id": "BIGINT", "key": "VARCHAR", "name": "VARCHAR", "kind": "VARCHAR"}
_ALIAS_COLUMNS = {"key": "VARCHAR", "target": "VARCHAR", "name": "VARCHAR"}
_LINK_COLUMNS = {
    "key": "VARCHAR",
    "target": "VARCHAR",
    "is_short_form": "BOOLEAN",
    "is_corpus_wide": "BOOLEAN",
    "needs_cooccurrence": "BOOLEAN",
}
_SQL_TYPE_BY_GROUP_TYPES = {
    frozenset({bool}): "BOOLEAN",
    frozenset({int}): "BIGINT",
    frozenset({float}): "DOUBLE",
    frozenset({int, float}): "DOUBLE",
}
_MAX_BIGINT = 2**63 - 1


@dataclass(frozen=True)
class Corpus:
    """The tables of actors.sql in `database`, and the metadata of the input."""

    database: Database
    group_by: str | None
    document_count: int


def reject_missing_columns(missing_columns: Iterable[str]) -> None:
    """Raise `SrlError` if there are `missing_columns`."""
    for column in sorted(missing_columns):
        raise SrlError(
            f"No record has a column named {column!r}, which --group-by or --aliases refers to."
        )


def _merge_actors(database: Database, *, show_progress: bool) -> None:
    """Build the tables of actors.sql from the table `raw_events`."""
    with tqdm(
        total=3, desc="Merging actors", leave=False, disable=not show_progress or None
    ) as bar:
        database.run_script("keys.sql")
        bar.update()
        database.load_table("name_links", _LINK_COLUMNS, iter_name_links(database))
        bar.update()
        for table, words in (("place_names", PLACE_NAMES), ("agent_nouns", AGENT_NOUNS)):
            database.execute(f"CREATE TABLE {table} AS SELECT unnest(?) AS key", [list(words)])
        database.run_script("actors.sql")
        bar.update()


def aggregate_records(
    records: Iterable[ExtractedRecord],
    extractor: RecordExtractor,
    *,
    joins_paragraphs: bool,
    show_progress: bool,
) -> Corpus:
    """Load `records`, which `extractor` produced, into a new database.

    If `joins_paragraphs` is true, the paragraphs of a plain text file count as one document.

    Raises:
        SrlError: If there is no record, or no record has one of `extractor.columns`.
    """
    database = Database()
    missing_columns, group_types = extractor.columns, set[type]()
    document_count = sentence_count = event_count = 0
    previous_file = None
    with (
        database.create_table("raw_events", _EVENT_COLUMNS) as write_event,
        database.create_table("sentences", _SENTENCE_COLUMNS) as write_sentence,
        database.create_table("text_names", _NAME_COLUMNS) as write_name,
    ):
        for file, group, columns, sentences, names in tqdm(
            records, unit=" records", disable=not show_progress or None
        ):
            document_count += not (joins_paragraphs and file and file == previous_file)
            previous_file = file
            missing_columns -= columns
            if group is not None:
                is_oversized = isinstance(group, int) and abs(group) > _MAX_BIGINT
                group_types.add(str if is_oversized else type(group))
            for name in names:
                write_name({"document_id": document_count, **name})
            for sentence in sentences:
                sentence_count += 1
                shared_cells = {
                    "sentence_id": sentence_count,
                    "document_id": document_count,
                    "group_value": None if group is None else str(group),
                }
                for event in sentence.pop("events"):
                    event_count += 1
                    write_event({"id": event_count, **shared_cells, **event})
                write_sentence({"id": sentence_count, **sentence})
        if not document_count:
            raise SrlError("The input is empty, so there is nothing to summarize.")
        reject_missing_columns(missing_columns)
    group_type = _SQL_TYPE_BY_GROUP_TYPES.get(frozenset(group_types), "VARCHAR")
    database.execute(f"CREATE MACRO convert_group(value) AS value::{group_type}")
    database.load_table("alias_links", _ALIAS_COLUMNS, extractor.aliases.iter_links())
    _merge_actors(database, show_progress=show_progress)
    return Corpus(database, extractor.group_by, document_count)
