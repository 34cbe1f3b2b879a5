-- What a transaction runs, by name. Nothing outlasts it, so a pooler may give each to another connection.

-- name: schema
SELECT 'schema', set_config('search_path', quote_ident($1), true), ''

-- name: prepare
DO $$
BEGIN
    PERFORM pg_advisory_xact_lock(30224940694135923);
    IF current_schema IS NULL AND current_setting('kalends.create_schema', true) = 'on' THEN
        EXECUTE 'CREATE SCHEMA IF NOT EXISTS ' || current_setting('search_path');
    END IF;
    IF NOT EXISTS (SELECT FROM pg_tables WHERE tablename = 'kalends_version' AND schemaname = current_schema) THEN
        CREATE TABLE kalends_version (version integer NOT NULL);
    END IF;
END $$

-- name: version
SELECT 'version', version::text, '' FROM kalends_version

-- name: shapes
WITH RECURSIVE shapes (shape) AS (
    SELECT min(shape) FROM kalends_filters
    UNION ALL SELECT (SELECT min(shape) FROM kalends_filters WHERE shape > shapes.shape) FROM shapes WHERE shape IS NOT NULL
)
SELECT 'name', shape, '' FROM shapes WHERE shape IS NOT NULL

-- name: lock group
SELECT 'lock', '', '' FROM pg_advisory_xact_lock(hashtext('group of ' || current_schema), hashtext($1))

-- name: members
SELECT 'name', job, '' FROM kalends_records WHERE job_group = $1

-- name: backlog
WITH given AS (SELECT $1::jsonb AS it), due AS (
    SELECT job FROM kalends_records WHERE wake <= (SELECT (it ->> 0)::bigint FROM given)
    UNION SELECT job FROM kalends_records WHERE workers IS NOT NULL
    UNION SELECT job FROM kalends_records WHERE extra IS NOT NULL
    UNION SELECT job FROM kalends_records WHERE held
)
(SELECT 'name', job, '' FROM due LIMIT (SELECT (it ->> 1)::bigint FROM given))
UNION ALL SELECT 'total', count(*)::text, '' FROM due

-- name: page
SELECT 'page', page.job, page.value FROM (SELECT $1::jsonb AS it) given, LATERAL (
    SELECT job, value FROM kalends_records WHERE job >= it ->> 0 AND job < it ->> 1 AND key = 'job' AND handler IS NOT NULL
    ORDER BY job LIMIT (it ->> 2)::bigint
) page

-- name: lock all
LOCK TABLE kalends_records IN EXCLUSIVE MODE

-- name: choose
SELECT * FROM kalends_choose($1::jsonb)

-- name: fetch
SELECT * FROM kalends_fetch($1::jsonb)

-- name: write
SELECT * FROM kalends_write($1::jsonb)

-- name: group
UPDATE kalends_records SET job_group = it ->> 0 FROM (SELECT $1::jsonb AS it) given
WHERE key = 'job' AND job = ANY (ARRAY(SELECT jsonb_array_elements_text(it -> 1)))

-- name: beat
SELECT 'beat', kalends_beat($1)::text, ''

-- name: withdraw
DELETE FROM kalends_leases WHERE worker = $1
