
-- The history. SQLite gives a number again if its row was the newest and is deleted, so that row is made blank
-- instead: its outcome is ''.

-- name: runs
SELECT CAST(number AS TEXT) AS a, CAST(time AS TEXT) AS b, value AS c FROM kalends_runs
WHERE number < ? AND outcome <> '' ORDER BY number DESC LIMIT ?

-- name: runs by outcome
SELECT CAST(number AS TEXT) AS a, CAST(time AS TEXT) AS b, value AS c FROM kalends_runs INDEXED BY kalends_runs_outcome
WHERE outcome = ? AND number < ? ORDER BY number DESC LIMIT ?

-- name: runs by job
SELECT CAST(number AS TEXT) AS a, CAST(time AS TEXT) AS b, value AS c FROM kalends_runs WHERE number IN (
    SELECT run.number FROM json_each(?2) AS wanted, kalends_runs AS run WHERE run.number IN (
        SELECT number FROM kalends_runs INDEXED BY kalends_runs_job
        WHERE job = ?1 AND outcome = wanted.value AND number < ?3 ORDER BY number DESC LIMIT ?4
    )
)
ORDER BY number DESC LIMIT ?4

-- name: runs by id
SELECT CAST(number AS TEXT) AS a, CAST(time AS TEXT) AS b, value AS c FROM kalends_runs INDEXED BY kalends_runs_id
WHERE id = ? AND number < ? ORDER BY number DESC LIMIT ?

-- name: withdraw runs
UPDATE kalends_runs INDEXED BY kalends_runs_id SET job = '', id = '', outcome = '', value = ''
WHERE id IN (SELECT value FROM json_each(?)) AND outcome = 'running'

-- name: put run
INSERT INTO kalends_runs VALUES (
    CASE WHEN ?7 IS NOT NULL THEN (
        SELECT number FROM kalends_runs INDEXED BY kalends_runs_id WHERE id = ?2 AND attempt = ?3 AND outcome = 'running'
        ORDER BY number DESC
    ) END,
    ?1, ?2, ?3,
    coalesce((
        SELECT CASE WHEN time - ?4 BETWEEN 0 AND ?8 - 1 THEN time END FROM kalends_runs ORDER BY number DESC LIMIT 1
    ), ?4),
    ?5, ?6
)
ON CONFLICT (number) DO UPDATE SET time = max(time, ?4 + 0), outcome = ?5, value = ?6

-- name: end run
UPDATE kalends_runs INDEXED BY kalends_runs_id SET time = max(time, ?3 + 0), outcome = ?4, value = ?5
WHERE id = ?1 AND attempt = ?2 AND outcome = 'running'

-- name: number
SELECT 'number' AS a, CAST(number AS TEXT) AS b, outcome || ' ' || attempt || ' ' || id AS c
FROM kalends_runs INDEXED BY kalends_runs_id WHERE id = ? AND attempt = ? AND outcome = ? ORDER BY number DESC LIMIT 1

-- name: trim
DELETE FROM kalends_runs WHERE number IN (
    SELECT number FROM kalends_runs INDEXED BY kalends_runs_job WHERE job = ?1
        AND outcome IN ('succeeded', 'failed', 'timeout', 'replaced', 'cancelled', 'interrupted', 'skipped')
    ORDER BY number LIMIT (
        SELECT count(*) FROM (
            SELECT 1 FROM kalends_runs INDEXED BY kalends_runs_job WHERE job = ?1
                AND outcome IN ('succeeded', 'failed', 'timeout', 'replaced', 'cancelled', 'interrupted', 'skipped')
            LIMIT ?3 OFFSET ?2
        )
    )
)

-- name: untrimmed
SELECT 'untrimmed' AS a, ? AS b, '' AS c WHERE changes() >= ? + 0

-- name: expire
DELETE FROM kalends_runs WHERE number IN (
    SELECT number FROM (SELECT number, time, outcome FROM kalends_runs WHERE outcome <> 'running' ORDER BY number LIMIT ?2)
    WHERE (time <= ?1 + 0 OR outcome = '') AND number < (SELECT max(number) FROM kalends_runs)
)

-- name: expire newest
UPDATE kalends_runs SET job = '', id = '', outcome = '', value = ''
WHERE number = (SELECT max(number) FROM kalends_runs) AND outcome NOT IN ('running', '') AND time <= ?

-- name: oldest
SELECT 'oldest' AS a, CAST(time AS TEXT) AS b, '' AS c FROM kalends_runs WHERE outcome NOT IN ('running', '')
ORDER BY number LIMIT 1
