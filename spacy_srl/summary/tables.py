"""The SQL query of each table of a summary."""

from typing import Literal

from spacy_srl.summary.categories import NON_FACT_CATEGORIES, Category

type TableName = Literal["triples", "actors", "actions", "objects", "speech", "non_facts"]

ACTOR_ORDER = """
    kind = 'thing' OR subject_count + speech_count = 0,
    subject_count + speech_count DESC, object_count DESC, id
"""
"""The ranking of actors, in which things follow the people and organizations that act."""
_MAX_LISTED_NAME_COUNT = 50
_ACTORS_QUERY = f"""
    SELECT
        name AS actor, subject_count, object_count, speech_count, non_fact_count, document_count,
        kind, names
    FROM actors
    JOIN (
        SELECT actor_id AS id, string_agg(text, '; ' ORDER BY rank) AS names
        FROM (
            SELECT *, row_number() OVER (
                PARTITION BY actor_id ORDER BY mention_count DESC, text
            ) AS rank
            FROM actor_names
        )
        WHERE rank <= {_MAX_LISTED_NAME_COUNT}
        GROUP BY actor_id
    ) USING (id)
    ORDER BY {ACTOR_ORDER}
"""
_EXPRESSION_BY_KEY = {
    "subject_id": "subjects.name AS subject",
    "object_id": "objects.name AS object",
}
_JOIN_BY_KEY = {
    "subject_id": "LEFT JOIN actors AS subjects ON subjects.id = subject_id",
    "object_id": "LEFT JOIN actors AS objects ON objects.id = object_id",
}
_OUTPUT_COLUMNS = frozenset(
    "status subject speaker lemma object content count document_count example location".split()
)


def build_category_filter(*categories: Category) -> str:
    """Return the SQL condition that an event is in one of `categories`."""
    return f"category IN {[category.value for category in categories]}"


def get_group_column(group_by: str) -> str:
    """Return the output column for `group_by`, which has the prefix `input_` if it collides."""
    return f"input_{group_by}" if group_by.lower() in _OUTPUT_COLUMNS else group_by


def _build_count_query(
    keys: list[str],
    condition: str,
    group_by: str | None,
    *,
    source: str = "events",
    expression_by_key: dict[str, str] | None = None,
) -> str:
    """Return the query that counts the rows of `source` that meet `condition`, by `keys`."""
    expressions = _EXPRESSION_BY_KEY | (expression_by_key or {})
    if group_by:
        quoted_name = get_group_column(group_by).replace('"', '""')
        keys, expressions["group_value"] = [*keys, "group_value"], f'group_value AS "{quoted_name}"'
    key_list = ", ".join(keys)
    return f"""
        WITH document_counts AS (
            SELECT {key_list}, count(*) AS n, min(priority) AS priority
            FROM {source}
            WHERE {condition}
            GROUP BY {key_list}, document_id
        ), counts AS (
            SELECT {key_list}, sum(n)::BIGINT AS n, count(*) AS documents, min(priority) AS priority
            FROM document_counts
            GROUP BY {key_list}
        )
        SELECT
            {", ".join(expressions.get(key, f"counts.{key}") for key in keys)},
            n AS count, documents AS document_count, text AS example, location
        FROM counts
        JOIN (SELECT priority, sentence_id FROM events) USING (priority)
        JOIN sentences ON sentences.id = sentence_id
        {" ".join(_JOIN_BY_KEY.get(key, "") for key in keys)}
        ORDER BY n DESC, documents DESC, {", ".join(f"counts.{key}" for key in keys)}
    """


def build_table_query(table: TableName, group_by: str | None) -> str:
    """Return the query for `table`, which has a row for each value of `group_by`."""
    is_fact = build_category_filter(Category.FACT)
    triple = ["subject_id", "lemma", "object_id"]
    match table:
        case "actors":
            return _ACTORS_QUERY
        case "triples":
            return _build_count_query(triple, is_fact, group_by)
        case "actions":
            return _build_count_query(triple[:2], f"{is_fact} AND subject_id NOT NULL", group_by)
        case "objects":
            return _build_count_query(triple[1:], f"{is_fact} AND object_id NOT NULL", group_by)
        case "speech":
            return _build_count_query(
                ["subject_id", "lemma", "content"],
                build_category_filter(Category.SPEECH),
                group_by,
                source="events JOIN (SELECT id, content FROM raw_events) USING (id)",
                expression_by_key={"subject_id": "subjects.name AS speaker"},
            )
        case "non_facts":
            return _build_count_query(
                ["category", *triple],
                build_category_filter(*NON_FACT_CATEGORIES),
                group_by,
                expression_by_key={"category": "category AS status"},
            )
