
-- The history. A page is asked for in the order of one whole index, so that the planner has no other to prefer.

-- name: runs
SELECT page.number::text, page.time::text, page.value FROM (SELECT $1::jsonb AS it) given, LATERAL (
    SELECT * FROM kalends_runs WHERE number < (it ->> 'before')::bigint ORDER BY number DESC LIMIT (it ->> 'limit')::int
) page ORDER BY page.number DESC

-- name: runs by outcome
SELECT page.number::text, page.time::text, page.value FROM (SELECT $1::jsonb AS it) given, LATERAL (
    SELECT * FROM kalends_runs
    WHERE outcome >= it -> 'outcomes' ->> 0 AND (outcome, number) < (it -> 'outcomes' ->> 0, (it ->> 'before')::bigint)
    ORDER BY outcome DESC, number DESC LIMIT (it ->> 'limit')::int
) page ORDER BY page.number DESC

-- name: runs by job
SELECT page.number::text, page.time::text, page.value FROM (SELECT $1::jsonb AS it) given, LATERAL (
    SELECT run.* FROM jsonb_array_elements_text(it -> 'outcomes') wanted, LATERAL (
        SELECT * FROM kalends_runs
        WHERE job = ANY (ARRAY[it ->> 'job']) AND outcome = wanted AND number < (it ->> 'before')::bigint
        ORDER BY job DESC, outcome DESC, number DESC LIMIT (it ->> 'limit')::int
    ) run ORDER BY number DESC LIMIT (it ->> 'limit')::int
) page ORDER BY page.number DESC

-- name: runs by id
SELECT page.number::text, page.time::text, page.value FROM (SELECT $1::jsonb AS it) given, LATERAL (
    SELECT * FROM kalends_runs WHERE id = it ->> 'id' AND number + 0 < (it ->> 'before')::bigint
    ORDER BY number + 0 DESC LIMIT (it ->> 'limit')::int
) page ORDER BY page.number DESC

-- name: withdraw runs
DELETE FROM kalends_runs WHERE id = ANY (ARRAY(SELECT jsonb_array_elements_text($1::jsonb))) AND outcome || '' = 'running'

-- name: put runs
WITH given AS (SELECT $1::jsonb AS it), entries AS MATERIALIZED (
    SELECT place, r ->> 0 AS job, r ->> 1 AS id, (r ->> 2)::bigint AS attempt, (r ->> 3)::bigint AS time,
        r ->> 4 AS outcome, r ->> 5 AS value,
        CASE WHEN (r ->> 6)::boolean THEN (
            SELECT ctid FROM kalends_runs WHERE id = r ->> 1 AND attempt = (r ->> 2)::bigint AND outcome || '' = 'running' LIMIT 1
        ) END AS started
    FROM given, jsonb_array_elements(it -> 'rows') WITH ORDINALITY AS list (r, place)
), ended AS (
    UPDATE kalends_runs run SET time = greatest(run.time, entries.time), outcome = entries.outcome, value = entries.value
    FROM entries WHERE run.ctid = ANY (ARRAY(SELECT started FROM entries)) AND run.ctid = started
    RETURNING number, run.outcome, run.attempt, run.id
), added AS (
    INSERT INTO kalends_runs (job, id, attempt, time, outcome, value)
    SELECT job, id, attempt, CASE WHEN newest - time BETWEEN 0 AND (it ->> 'step')::bigint - 1 THEN newest ELSE time END, outcome, value
    FROM given, entries, (SELECT (SELECT time FROM kalends_runs ORDER BY number DESC LIMIT 1) AS newest OFFSET 0) latest
    WHERE started IS NULL AND (it ->> 'may_add')::boolean ORDER BY place
    RETURNING number, outcome, attempt, id
)
SELECT 'number', number::text, concat_ws(' ', outcome, attempt, id) FROM (TABLE ended UNION ALL TABLE added) written
WHERE (SELECT (it ->> 'numbers')::boolean FROM given)

-- name: trim
WITH given AS (SELECT $1::jsonb AS it), gone AS (
    DELETE FROM kalends_runs WHERE number = ANY (ARRAY(
        SELECT number FROM kalends_runs WHERE number = ANY (ARRAY(
            SELECT old.number FROM given, jsonb_array_elements_text(it -> 'jobs') trimmed, LATERAL (
                SELECT run.number
                FROM unnest('{succeeded,failed,timeout,replaced,cancelled,interrupted,skipped}'::text[]) ended, LATERAL (
                    SELECT number FROM kalends_runs WHERE job = ANY (ARRAY[trimmed]) AND outcome = ended
                    ORDER BY job, outcome, number LIMIT (it ->> 'most')::int
                ) run ORDER BY number LIMIT (
                    SELECT count(*) FROM (
                        SELECT FROM kalends_runs WHERE job = ANY (ARRAY[trimmed]) AND outcome <> 'running'
                        ORDER BY job, outcome, number OFFSET (it ->> 'count')::int LIMIT (it ->> 'most')::int
                    ) surplus
                )
            ) old
        )) FOR UPDATE SKIP LOCKED
    )) RETURNING job
)
SELECT 'untrimmed', job, '' FROM gone GROUP BY job HAVING count(*) >= (SELECT (it ->> 'most')::int FROM given)

-- name: expire
WITH given AS (SELECT $1::jsonb AS it)
DELETE FROM kalends_runs WHERE number = ANY (ARRAY(
    SELECT number FROM kalends_runs WHERE number = ANY (ARRAY(
        SELECT number FROM kalends_runs WHERE outcome <> 'running' ORDER BY number LIMIT (SELECT (it ->> 1)::int FROM given)
    )) AND time <= (SELECT (it ->> 0)::bigint FROM given) FOR UPDATE SKIP LOCKED
))

-- name: oldest
SELECT 'oldest', time::text, '' FROM kalends_runs WHERE outcome <> 'running' ORDER BY number LIMIT 1
