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
SELECT 'shape', shape, '' FROM shapes WHERE shape IS NOT NULL

-- name: choose
SELECT * FROM kalends_choose($1::jsonb)

-- name: fetch
SELECT * FROM kalends_fetch($1::jsonb)

-- name: write
SELECT * FROM kalends_write($1::jsonb)

-- name: beat
SELECT 'beat', kalends_beat($1)::text, ''

-- name: withdraw
DELETE FROM kalends_leases WHERE worker = $1
