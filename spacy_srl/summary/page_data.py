"""Select the counts and sentences that a summary's page shows.

Every count is exact and covers the whole corpus. Only the lists of counts and of sentences are
truncated, and each listed count keeps at least one sentence.
"""

import math
from collections import defaultdict
from itertools import batched, chain
from typing import Any, NamedTuple

from spacy_srl.summary.aggregation import Corpus
from spacy_srl.summary.categories import NON_FACT_CATEGORIES, OMITTED_CATEGORIES, Category
from spacy_srl.summary.extraction import PREDICATE_ROLE
from spacy_srl.summary.tables import ACTOR_ORDER, build_category_filter

type _Row = dict[str, Any]

_MAX_ACTOR_COUNT = 1500
"""The number of actors that have their own view."""
_MAX_ROW_COUNT = 8000
_MAX_EVENT_COUNT = 50_000
_MAX_GROUP_COUNT = 40
_MAX_NAME_COUNT = 20
_MAX_LABEL_LENGTH = 100
_MAX_SENTENCE_LENGTH = 600
_OMITTED_EXAMPLE_INTERVAL = 10
"""An omitted event is sampled this many times less often than a counted one."""

_IS_FACT = build_category_filter(Category.FACT)
_IS_COUNTED = f"NOT {build_category_filter(*OMITTED_CATEGORIES)}"
_HAS_SUBJECT = "subject_id IN (SELECT id FROM page_actors)"
_HAS_OBJECT = "object_id IN (SELECT id FROM page_actors)"
_HAS_BOTH = "subject_id NOT NULL AND object_id NOT NULL"
_HAS_GROUP = "EXISTS (FROM page_groups AS g WHERE g.value IS NOT DISTINCT FROM group_value)"
_PAGE_KEY_BY_COLUMN = {"subject_id": "subject", "object_id": "object", "group_value": "group"}


class _CountList(NamedTuple):
    """The counts of the events that meet `condition`, by category and `columns`."""

    columns: tuple[str, ...]
    condition: str


_COUNT_LISTS = {
    "categories": _CountList((), "true"),
    "subjects": _CountList(("subject_id",), _HAS_SUBJECT),
    "objects": _CountList(("object_id",), f"{_IS_FACT} AND {_HAS_OBJECT}"),
    "lemmas": _CountList(("lemma",), _IS_FACT),
    "subjectLemmas": _CountList(("subject_id", "lemma"), _HAS_SUBJECT),
    "objectLemmas": _CountList(("lemma", "object_id"), f"{_IS_FACT} AND {_HAS_OBJECT}"),
    "pairs": _CountList(("subject_id", "object_id"), f"{_IS_FACT} AND {_HAS_BOTH}"),
    "triples": _CountList(("subject_id", "lemma", "object_id"), f"{_IS_FACT} AND {_HAS_BOTH}"),
    "nonFacts": _CountList(
        ("subject_id", "lemma", "object_id"),
        f"{build_category_filter(*NON_FACT_CATEGORIES)} AND {_HAS_BOTH}",
    ),
}
_GROUP_COUNT_LISTS = {
    "groups": _CountList(("group_value",), f"{_IS_FACT} AND {_HAS_GROUP}"),
    "subjectGroups": _CountList(
        ("subject_id", "group_value"), f"{_IS_FACT} AND {_HAS_SUBJECT} AND {_HAS_GROUP}"
    ),
    "lemmaGroups": _CountList(("lemma", "group_value"), f"{_IS_FACT} AND {_HAS_GROUP}"),
}


def _shorten_label(label: object) -> str:
    text = str(label)
    return text if len(text) <= _MAX_LABEL_LENGTH else f"{text[: _MAX_LABEL_LENGTH - 1]}…"


def _shorten_location(location: str) -> str:
    """Shorten `location` in the middle, because it starts with a file and ends with a line."""
    half = _MAX_LABEL_LENGTH
    return location if len(location) <= 2 * half else f"{location[:half]}…{location[-half:]}"


def _crop_sentence(text: str, highlights: list[int]) -> tuple[str, list[int]]:
    """Return the part of `text` around the predicate, with `highlights` relative to that part."""
    if len(text) <= _MAX_SENTENCE_LENGTH:
        return text, highlights
    spans = list(batched(highlights, 3, strict=True))
    predicate_start = next(start for role, start, _ in spans if role == PREDICATE_ROLE)
    start = max(0, predicate_start - _MAX_SENTENCE_LENGTH // 2)
    end = start + _MAX_SENTENCE_LENGTH
    prefix, suffix = "…" * (start > 0), "…" * (end < len(text))
    return prefix + text[start:end] + suffix, [
        value
        for role, *offsets in spans
        for value in (role, *(min(max(i, start), end) - start + len(prefix) for i in offsets))
    ]


class PageData:
    """Queries `corpus` once, so that `select` can try several sizes."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._database = corpus, corpus.database
        self._database.execute(f"""
            CREATE OR REPLACE TABLE page_actors AS
            FROM actors
            ORDER BY 2 * (subject_count + speech_count) + object_count DESC, id
            LIMIT {_MAX_ACTOR_COUNT};
            CREATE OR REPLACE TABLE page_groups AS
            SELECT group_value AS value FROM events WHERE {_IS_FACT}
            GROUP BY ALL ORDER BY count(*) DESC, value LIMIT {_MAX_GROUP_COUNT}
        """)
        self._count_lists = _COUNT_LISTS | (_GROUP_COUNT_LISTS if corpus.group_by else {})
        self._rows_by_list = {
            name: self._query_counts(count_list) for name, count_list in self._count_lists.items()
        }
        group_rows = self._database.iter_rows("FROM page_groups ORDER BY value")
        self._group_indices = {row["value"]: index for index, row in enumerate(group_rows)}
        self._sample_ids = self._query_sample_ids()
        example_ids = (row["event_id"] for row in chain(*self._rows_by_list.values()))
        self._events = self._query_events({*example_ids, *self._sample_ids})
        self._actors = self._query_actors()
        (self._totals,) = self._database.iter_rows(f"""
            SELECT
                (SELECT count(*) FROM actors) AS actors,
                (SELECT count(*) FROM events) AS events,
                (SELECT count(*) FROM (SELECT DISTINCT group_value FROM events WHERE {_IS_FACT}))
                    AS groups
        """)

    def _query_counts(self, count_list: _CountList) -> list[_Row]:
        """Return the highest counts of `count_list`, each with its best event."""
        columns = ", ".join(["category", *count_list.columns])
        actor_columns = [column for column in count_list.columns if column.endswith("_id")]
        # Among equal counts, those of the main actors are kept.
        tie_breaker = f"least({', '.join(actor_columns)})," if actor_columns else ""
        return list(
            self._database.iter_rows(f"""
                SELECT {columns}, count(*) AS count, get_event_id(min(priority)) AS event_id
                FROM events
                WHERE {count_list.condition}
                GROUP BY {columns}
                ORDER BY count DESC, {tie_breaker} min(priority)
                LIMIT {_MAX_ROW_COUNT + 1}
            """)
        )

    def _query_sample_ids(self) -> list[int]:
        """Return the ids of a pseudorandom sample of events, of which any prefix is a sample."""
        rows = self._database.iter_rows(f"""
            SELECT id FROM events
            ORDER BY hash(sentence_id) / if({_IS_COUNTED}, {_OMITTED_EXAMPLE_INTERVAL}, 1), id
            LIMIT {_MAX_EVENT_COUNT}
        """)
        return [row["id"] for row in rows]

    def _query_events(self, event_ids: set[int]) -> dict[int, _Row]:
        """Return the events `event_ids` with their sentences and their actors' names, by id."""
        self._database.execute("DROP TABLE IF EXISTS page_events")
        self._database.load_table("page_events", {"id": "BIGINT"}, ({"id": i} for i in event_ids))
        events = {}
        for row in self._database.iter_rows("""
            SELECT
                events.*, source, highlights, text, location,
                subjects.name AS subject_name, objects.name AS object_name
            FROM page_events
            JOIN events USING (id)
            JOIN (SELECT id, source, highlights FROM raw_events) USING (id)
            JOIN sentences ON sentences.id = sentence_id
            LEFT JOIN actors AS subjects ON subjects.id = subject_id
            LEFT JOIN actors AS objects ON objects.id = object_id
        """):
            row["text"], row["highlights"] = _crop_sentence(row["text"], row["highlights"])
            events[row["id"]] = row
        return events

    def _query_actors(self) -> list[_Row]:
        """Return the actors that have their own view, with their most frequent names."""
        names_by_actor = defaultdict(list)
        for row in self._database.iter_rows(f"""
            FROM actor_names WHERE actor_id IN (SELECT id FROM page_actors)
            QUALIFY row_number() OVER (
                PARTITION BY actor_id ORDER BY mention_count DESC, text
            ) <= {_MAX_NAME_COUNT}
            ORDER BY mention_count DESC, text
        """):
            names_by_actor[row["actor_id"]].append(_shorten_label(row["text"]))
        return [
            {
                "id": row["id"],
                "name": _shorten_label(row["name"]),
                "kind": row["kind"],
                "documentCount": row["document_count"],
                "names": names_by_actor[row["id"]],
            }
            for row in self._database.iter_rows(f"FROM page_actors ORDER BY {ACTOR_ORDER}")
        ]

    def _encode_cell(self, row: _Row, column: str) -> object:
        """Return the value of `column` in `row`, as the page's scripts compare it."""
        if column == "group_value":
            return self._group_indices.get(row[column])
        return _shorten_label(row[column]) if column == "lemma" else row[column]

    def _encode_events(self, event_ids: set[int]) -> dict[str, Any]:
        """Return the page's `events`, with the `sentences`, `locations` and `names` they index."""
        sentence_indices: dict[tuple[str, int], int] = {}
        location_indices: dict[str, int] = {}
        names: dict[int, str] = {}
        events = []
        for row in map(self._events.__getitem__, sorted(event_ids)):
            location = _shorten_location(row["location"])
            sentence = row["text"], location_indices.setdefault(location, len(location_indices))
            for role in ("subject", "object"):
                if row[f"{role}_id"]:
                    names[row[f"{role}_id"]] = _shorten_label(row[f"{role}_name"])
            columns = ("category", "subject_id", "lemma", "object_id", "group_value", "highlights")
            events.append(
                [
                    *(self._encode_cell(row, column) for column in columns),
                    sentence_indices.setdefault(sentence, len(sentence_indices)),
                    row["source"] and _shorten_label(row["source"]),
                ]
            )
        return {
            "events": events,
            "sentences": list(sentence_indices),
            "locations": list(location_indices),
            "names": names,
        }

    def select(self, fraction: float) -> dict[str, Any]:
        """Return the data that assets/data.js reads, with `fraction` of each maximum size."""
        row_limit = math.ceil(fraction * _MAX_ROW_COUNT)
        lists, event_ids = {}, set()
        for name, rows in self._rows_by_list.items():
            columns = ("category", *self._count_lists[name].columns, "count")
            selected_rows = rows if name in ("categories", "groups") else rows[:row_limit]
            event_ids |= {row["event_id"] for row in selected_rows}
            lists[name] = {
                "keys": [_PAGE_KEY_BY_COLUMN.get(column, column) for column in columns],
                "rows": [[self._encode_cell(row, key) for key in columns] for row in selected_rows],
                "isTruncated": len(rows) > len(selected_rows),
            }
        for event_id in self._sample_ids:
            if len(event_ids) >= fraction * _MAX_EVENT_COUNT:
                break
            event_ids.add(event_id)
        group_by = self._corpus.group_by
        return {
            "totals": self._totals | {"documents": self._corpus.document_count},
            "groupBy": group_by and _shorten_label(group_by),
            "groups": [None if v is None else _shorten_label(v) for v in self._group_indices],
            "actors": self._actors[: math.ceil(min(4 * fraction, 1) * _MAX_ACTOR_COUNT)],
            "rowLimit": row_limit,
            "lists": lists,
            **self._encode_events(event_ids),
        }
