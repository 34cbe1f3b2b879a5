-- What a transaction runs, by name. Every row that comes back is three texts: what it is, and two values.
-- A Durable Object allows at most five terms in one compound SELECT.

-- name: prepare
CREATE TABLE IF NOT EXISTS kalends_version (version INTEGER NOT NULL)

-- name: version
SELECT 'version' AS a, CAST(version AS TEXT) AS b, '' AS c FROM kalends_version

-- name: facts
SELECT 'version' AS a, CAST(version AS TEXT) AS b, '' AS c FROM kalends_version
UNION ALL SELECT 'store', CAST(floor AS TEXT), basis FROM kalends_store
UNION ALL SELECT 'worker', coalesce(worker, ''), '' FROM kalends_store

-- name: shapes
WITH RECURSIVE shapes (shape) AS (
    SELECT min(shape) FROM kalends_filters
    UNION ALL SELECT (SELECT min(shape) FROM kalends_filters WHERE shape > shapes.shape) FROM shapes WHERE shape IS NOT NULL
)
SELECT 'name' AS a, shape AS b, '' AS c FROM shapes WHERE shape IS NOT NULL

-- name: members
SELECT 'name' AS a, job AS b, '' AS c FROM kalends_records INDEXED BY kalends_groups WHERE job_group = ?

-- name: backlog
WITH due AS (
    SELECT job FROM kalends_records INDEXED BY kalends_starts WHERE wake <= ?1
    UNION SELECT job FROM kalends_records INDEXED BY kalends_alarms WHERE running = 1 AND alarm IS NOT NULL
    UNION SELECT job FROM kalends_records INDEXED BY kalends_extras WHERE extra IS NOT NULL
    UNION SELECT job FROM kalends_records INDEXED BY kalends_held WHERE held IS NOT NULL
)
SELECT * FROM (SELECT 'name' AS a, job AS b, '' AS c FROM due LIMIT ?2)
UNION ALL SELECT 'total', CAST(count(*) AS TEXT), '' FROM due

-- name: enrol
UPDATE kalends_store SET worker = ?

-- name: release all
UPDATE kalends_records INDEXED BY kalends_held SET held = NULL, alarm = 0 WHERE held IS NOT NULL

-- name: release refused
UPDATE kalends_records INDEXED BY kalends_held SET held = NULL, alarm = 0 WHERE held IS NOT NULL AND held NOT IN ('', ?)

-- name: release unhandled
UPDATE kalends_records INDEXED BY kalends_held SET held = NULL, alarm = 0
WHERE held IS NOT NULL AND held = '' AND handler IN (SELECT value FROM json_each(?))

-- name: named
SELECT 'asked' AS a, job AS b, CAST(value AS TEXT) AS c FROM kalends_records
WHERE key = 'job' AND job IN (SELECT value FROM json_each(?))

-- name: listening
SELECT 'asked' AS a, job AS b, CAST(value AS TEXT) AS c FROM kalends_records
WHERE key = 'job' AND job IN (SELECT job FROM kalends_filters WHERE address IN (SELECT value FROM json_each(?)))

-- name: page
SELECT 'page' AS a, job AS b, CAST(value AS TEXT) AS c FROM kalends_records
WHERE job >= ? AND job < ? AND key = 'job' AND handler IS NOT NULL ORDER BY job LIMIT ?

-- name: ahead
SELECT 'asked' AS a, job AS b, CAST(value AS TEXT) AS c FROM kalends_records WHERE horizon > ? LIMIT ?

-- name: starts
SELECT 'start' AS a, job AS b, CAST(value AS TEXT) AS c FROM kalends_records INDEXED BY kalends_starts
WHERE wake <= ? ORDER BY wake, job LIMIT ?

-- name: alarms
SELECT 'due' AS a, job AS b, CAST(value AS TEXT) AS c FROM kalends_records INDEXED BY kalends_alarms
WHERE running IN (0, 1) AND alarm <= ? LIMIT ?

-- name: extras
SELECT ? AS a, job AS b, CAST(value AS TEXT) AS c FROM kalends_records INDEXED BY kalends_extras WHERE extra = ? LIMIT ?

-- name: running
SELECT 'due' AS a, job AS b, CAST(value AS TEXT) AS c FROM kalends_records INDEXED BY kalends_alarms
WHERE running = 1 AND alarm IS NOT NULL

-- name: fetch
SELECT ? AS a, key AS b, CAST(value AS TEXT) AS c FROM kalends_records
WHERE job = ? AND key BETWEEN ? AND ? ORDER BY key LIMIT ?

-- name: put job
INSERT INTO kalends_records (job, key, value, handler, wake, alarm, extra, running, horizon, held)
VALUES (?, 'job', ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (job, key) DO UPDATE SET
    value = excluded.value, handler = excluded.handler, wake = excluded.wake, alarm = excluded.alarm,
    extra = excluded.extra, running = excluded.running, horizon = excluded.horizon, held = excluded.held

-- name: group
UPDATE kalends_records SET job_group = ? WHERE key = 'job' AND job IN (SELECT value FROM json_each(?))

-- name: put
INSERT INTO kalends_records (job, key, value) VALUES (?, ?, ?) ON CONFLICT (job, key) DO UPDATE SET value = excluded.value

-- name: delete
DELETE FROM kalends_records WHERE job = ? AND key = ?

-- name: delete filters
DELETE FROM kalends_filters WHERE job = ?

-- name: put filter
INSERT INTO kalends_filters VALUES (?, ?, ?)

-- name: refuse
UPDATE kalends_records SET held = ?, wake = NULL, alarm = NULL, extra = NULL WHERE job = ? AND key = 'job'

-- name: floor
UPDATE kalends_store SET floor = max(floor, CAST(? AS INTEGER))

-- name: basis
UPDATE kalends_store SET basis = ? WHERE basis = coalesce(?, basis)

-- name: outlook
SELECT * FROM (
    SELECT 'next start' AS a, CAST(wake AS TEXT) AS b, job AS c FROM kalends_records INDEXED BY kalends_starts
    WHERE wake IS NOT NULL ORDER BY wake LIMIT 1
)
UNION ALL SELECT * FROM (
    SELECT 'next alarm', CAST(alarm AS TEXT), '' FROM kalends_records INDEXED BY kalends_alarms
    WHERE running = 0 AND alarm IS NOT NULL ORDER BY alarm LIMIT 1
)
UNION ALL SELECT * FROM (
    SELECT 'next alarm', CAST(alarm AS TEXT), '' FROM kalends_records INDEXED BY kalends_alarms
    WHERE running = 1 AND alarm IS NOT NULL ORDER BY alarm LIMIT 1
)
UNION ALL SELECT * FROM (
    SELECT 'next backfill', '', '' WHERE EXISTS (SELECT 1 FROM kalends_records WHERE extra = 'backfill')
    UNION ALL SELECT 'next alone', '', '' WHERE EXISTS (SELECT 1 FROM kalends_records WHERE extra = 'alone')
    UNION ALL SELECT 'next held', '', '' WHERE EXISTS (SELECT 1 FROM kalends_records INDEXED BY kalends_held WHERE held IS NOT NULL)
)

-- name: all
SELECT job AS a, key AS b, CAST(value AS TEXT) AS c FROM kalends_records
UNION ALL SELECT '', 'store', '{"version":2,"data":{"requested":' || floor || '}}' FROM kalends_store WHERE floor > 0

-- name: put unrouted
REPLACE INTO kalends_records (job, key, value, handler, alarm, running, horizon, job_group)
VALUES (?1, 'job', ?2, ?3, 0, 1, 9007199254740991, CASE WHEN json_valid(?2) THEN json_extract(?2, '$.data.group') END)

-- name: floor record
UPDATE kalends_store SET floor = max(floor, json_extract(?, '$.data.requested'))
