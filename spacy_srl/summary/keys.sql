-- Collect the evidence for merging names. The inputs are `raw_events` and `text_names`.

CREATE MACRO is_name(kind) AS kind NOT IN ('role', 'thing');

CREATE VIEW mentions AS
SELECT document_id, unnest(subject) FROM raw_events WHERE subject IS NOT NULL
UNION ALL
SELECT document_id, unnest(object) FROM raw_events WHERE object IS NOT NULL
UNION ALL
SELECT document_id, key, name, name, kind, false, false FROM text_names;

CREATE TABLE spellings AS
SELECT
    key, name, text, kind, is_alias,
    count(*) AS mention_count,
    bool_or(has_determiner) AS has_determiner
FROM mentions
GROUP BY ALL;

CREATE TABLE document_keys AS
SELECT DISTINCT document_id, key FROM mentions WHERE is_name(kind);

CREATE TABLE keys AS
SELECT *
FROM (
    SELECT
        key,
        sum(mention_count)::BIGINT AS mention_count,
        sum(mention_count * (kind = 'person')::INT)::BIGINT AS person_count,
        sum(mention_count * (kind = 'nonperson')::INT)::BIGINT AS nonperson_count,
        2 * sum(mention_count * is_name(kind)::INT) > sum(mention_count) AS is_named,
        bool_or(has_determiner) AS has_determiner,
        bool_or(is_alias) AS is_alias,
        -- Some document gave both this name and an acronym of it.
        bool_or(text != name AND regexp_full_match(text, '[A-Z.&]+')) AS is_abbreviated,
        bool_or(name != lower(name)) AS is_capitalized
    FROM spellings
    GROUP BY key
)
LEFT JOIN (SELECT key, count(*) AS document_count FROM document_keys GROUP BY key) USING (key);

CREATE TABLE proper_names AS
SELECT
    *,
    regexp_extract(lower(key), '[^ ]*$') AS last_word,
    -- The word is also a common noun, or the given name of a person: "Baker", "John".
    lower(key) IN (
        SELECT key FROM keys WHERE NOT is_capitalized
        UNION ALL
        SELECT split_part(key, ' ', 1) FROM keys WHERE person_count > 0 AND contains(key, ' ')
    ) AS is_ambiguous
FROM keys
JOIN (
    SELECT key, name
    FROM (SELECT key, name, sum(mention_count) AS n FROM spellings WHERE is_name(kind) GROUP BY ALL)
    QUALIFY row_number() OVER (PARTITION BY key ORDER BY n DESC, name) = 1
) USING (key)
WHERE is_named;
