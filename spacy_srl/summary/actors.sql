-- Merge keys into actors, and build the tables `actors`, `actor_names` and `events`.
-- The inputs are the tables of keys.sql, `name_links`, `alias_links`, `place_names`, `agent_nouns`
-- and the macro `convert_group`.

-- A name that may be a capitalized common noun joins it: "the Tenant", "Farmers". "Apple" does not
-- join "the apple".
CREATE TABLE case_links AS
SELECT proper.key, common.key AS target
FROM keys AS proper
JOIN keys AS common ON common.key = lower(proper.key) AND common.key != proper.key
WHERE NOT proper.is_alias AND proper.person_count = 0
    AND proper.key NOT IN (SELECT key FROM name_links WHERE is_corpus_wide)
    AND common.key NOT IN (FROM place_names)
    AND (
        proper.has_determiner OR NOT common.has_determiner OR ends_with(proper.key, 's')
        OR common.key IN (FROM agent_nouns)
    );

-- A plural joins its singular if the corpus has that. A plural name needs a capitalized common
-- noun: "Democrats" joins "a Democrat", and "Williams" does not join "William".
CREATE TABLE plural_links AS
SELECT plural.key, min(singular.key) AS target
FROM (FROM keys WHERE regexp_matches(key, '[^su]s$|[Mmr]en$')) AS plural
JOIN (
    VALUES
        ('s', ''), ('ses', 's'), ('xes', 'x'), ('zes', 'z'), ('ches', 'ch'), ('shes', 'sh'),
        ('oes', 'o'), ('ies', 'y'), ('ses', 'sis'), ('lves', 'lf'), ('ieves', 'ief'),
        ('ives', 'ife'), ('men', 'man'), ('children', 'child')
) AS rules(suffix, replacement) ON ends_with(lower(plural.key), suffix)
JOIN keys AS singular ON singular.key = lower(left(plural.key, -length(suffix))) || replacement
WHERE NOT plural.is_alias AND NOT singular.is_named AND (singular.is_capitalized OR NOT plural.is_named)
GROUP BY plural.key;

UPDATE name_links SET is_corpus_wide = false
WHERE needs_cooccurrence AND (key, target) NOT IN (
    SELECT (key, target)
    FROM (FROM name_links WHERE needs_cooccurrence AND is_corpus_wide)
    JOIN document_keys USING (key)
    SEMI JOIN (SELECT document_id, key AS target FROM document_keys) USING (document_id, target)
);

CREATE TABLE corpus_links AS
SELECT
    keys.key,
    coalesce(name_links.target, plural_links.target, case_links.target) AS target,
    coalesce(name_links.is_short_form, false) AS is_short_form
FROM keys
LEFT JOIN (FROM name_links WHERE is_corpus_wide) AS name_links USING (key)
LEFT JOIN case_links USING (key)
LEFT JOIN plural_links ON plural_links.key = coalesce(case_links.target, keys.key)
WHERE coalesce(name_links.target, plural_links.target, case_links.target) IS NOT NULL;

-- A surname or an acronym joins the only fitting full name of its own document.
CREATE TABLE document_links AS
WITH document_targets AS (
    SELECT document_id, coalesce(target, key) AS target
    FROM document_keys LEFT JOIN (FROM corpus_links WHERE NOT is_short_form) USING (key)
)
SELECT document_id, key, min(target) AS target
FROM document_targets
JOIN (FROM name_links WHERE is_short_form) USING (target)
SEMI JOIN document_keys USING (document_id, key)
GROUP BY ALL
HAVING min(target) = max(target);

-- The most frequent variant of each full name: "Ann Lee" rather than "Ann Mary Lee".
CREATE TABLE full_names AS
SELECT coalesce(target, key) AS full_key, name
FROM proper_names LEFT JOIN (FROM corpus_links WHERE NOT is_short_form) USING (key)
QUALIFY row_number() OVER (PARTITION BY full_key ORDER BY mention_count DESC, key) = 1;

CREATE TABLE merged_mentions AS
WITH participants AS (
    SELECT id, document_id, true AS is_subject, unnest(subject) FROM raw_events WHERE subject IS NOT NULL
    UNION ALL
    SELECT id, document_id, false, unnest(object) FROM raw_events WHERE object IS NOT NULL
)
SELECT
    id, is_subject, text, kind, is_alias OR alias_links.key IS NOT NULL AS is_alias,
    coalesce(alias_links.target, document_links.target, corpus_links.target, participants.key)
        AS actor_key,
    coalesce(alias_links.name, full_names.name, participants.name) AS name
FROM participants
LEFT JOIN corpus_links USING (key)
LEFT JOIN document_links USING (document_id, key)
LEFT JOIN full_names
    ON full_key = coalesce(document_links.target, if(is_short_form, corpus_links.target, NULL))
LEFT JOIN alias_links ON alias_links.key = coalesce(document_links.target, corpus_links.target);

-- An actor is called by its alias, or else by its most frequent full name.
CREATE TABLE key_names AS
SELECT
    actor_key, name, sum(n) OVER actor AS mention_count,
    CASE
        WHEN 2 * sum(named_count) OVER actor > sum(n) OVER actor THEN 'name'
        WHEN sum(role_count) OVER actor > 0 THEN 'role'
        ELSE 'thing'
    END AS kind
FROM (
    SELECT
        actor_key, name, count(*) AS n,
        count_if(is_name(kind)) AS named_count, count_if(kind = 'role') AS role_count,
        bool_or(is_alias) AS is_alias
    FROM merged_mentions
    GROUP BY ALL
)
WINDOW actor AS (PARTITION BY actor_key)
QUALIFY row_number() OVER (
    PARTITION BY actor_key ORDER BY is_alias DESC, n DESC, name DESC
) = 1;

-- Names are the identifiers in the output, so keys with one name are one actor. An actor with more
-- mentions has a lower `id`.
CREATE TABLE actor_ids AS
SELECT row_number() OVER (ORDER BY sum(mention_count) DESC, name)::INT AS id, name, min(kind) AS kind
FROM key_names
GROUP BY name;

CREATE TABLE participants AS
SELECT merged_mentions.id AS event_id, is_subject, actor_ids.id AS actor_id, text
FROM merged_mentions
JOIN key_names USING (actor_key)
JOIN actor_ids ON actor_ids.name = key_names.name;

CREATE TABLE actor_names AS
SELECT actor_id, text, count(*) AS mention_count FROM participants GROUP BY ALL;

-- `priority` is unique, and is lowest for the event that the model is most confident of.
CREATE TABLE events AS
SELECT
    id, ((1000 - 1000 * score)::BIGINT << 40) + id AS priority,
    sentence_id, document_id, convert_group(group_value) AS group_value, category,
    subjects.actor_id AS subject_id, lemma, objects.actor_id AS object_id
FROM raw_events
LEFT JOIN (SELECT event_id, actor_id FROM participants WHERE is_subject) AS subjects
    ON subjects.event_id = id
LEFT JOIN (SELECT event_id, actor_id FROM participants WHERE NOT is_subject) AS objects
    ON objects.event_id = id;

CREATE MACRO get_event_id(priority) AS priority & ((1::BIGINT << 40) - 1);

CREATE TABLE actors AS
WITH roles AS (
    SELECT subject_id AS id, document_id, category, true AS is_subject FROM events
    UNION ALL
    SELECT object_id, document_id, category, false FROM events
), document_counts AS (
    SELECT
        id,
        count_if(category = 'fact' AND is_subject) AS subject_count,
        count_if(category = 'fact' AND NOT is_subject) AS object_count,
        count_if(category = 'speech') AS speech_count,
        count_if(category NOT IN ('fact', 'speech')) AS non_fact_count
    FROM roles
    WHERE id IS NOT NULL
    GROUP BY id, document_id
)
SELECT *
FROM actor_ids
JOIN (
    SELECT
        id,
        sum(COLUMNS('_count'))::BIGINT,
        count_if(subject_count + object_count + speech_count > 0)::BIGINT AS document_count
    FROM document_counts
    GROUP BY id
) USING (id);

DROP TABLE merged_mentions;
DROP TABLE participants;
DROP TABLE spellings;
