-- Format version 2. A job's route is on the row of its main record, whose key is 'job'.

-- With `wake`, the time of a run that needs a slot, these are the fields of `Route`. `held` is '' while the job
-- waits for a handler, or else names the reader that could not read it.
ALTER TABLE kalends_records ADD COLUMN alarm INTEGER;

ALTER TABLE kalends_records ADD COLUMN extra TEXT;

ALTER TABLE kalends_records ADD COLUMN handler TEXT;

ALTER TABLE kalends_records ADD COLUMN running INTEGER NOT NULL DEFAULT 0;

ALTER TABLE kalends_records ADD COLUMN horizon INTEGER;

ALTER TABLE kalends_records ADD COLUMN held TEXT;

CREATE TABLE kalends_filters (
    address TEXT NOT NULL, job TEXT NOT NULL, shape TEXT NOT NULL, PRIMARY KEY (address, job)
) WITHOUT ROWID;

-- `worker` is the latest holder of the run lock. `basis` is '?' if wake times came from mixed or unknown data.
CREATE TABLE kalends_store (floor INTEGER NOT NULL, basis TEXT NOT NULL, worker TEXT);

INSERT INTO kalends_store SELECT 0, CASE WHEN EXISTS (SELECT 1 FROM kalends_records) THEN '?' ELSE '' END, NULL;

-- A job of version 1 is rewritten when it is next read. Until then it rings at its old wake time, counts as ahead
-- of any clock, and hears every event.
UPDATE kalends_records SET
    wake = NULL,
    running = instr(value, '"running":') > 0 OR EXISTS (
        SELECT 1 FROM kalends_records AS run WHERE run.job = kalends_records.job AND run.key > 'run/' AND run.key < 'run0'
    ),
    alarm = coalesce(wake, 0),
    horizon = 9007199254740991,
    handler = CASE
        WHEN NOT json_valid(value) THEN job
        WHEN json_extract(value, '$.data.removed') THEN NULL
        ELSE coalesce(json_extract(value, '$.data.document.handler'), job)
    END
WHERE key = 'job';

INSERT INTO kalends_filters SELECT '', job, '[]' FROM kalends_records WHERE key = 'job' AND instr(value, '"on":') > 0;

-- A Durable Object's own indexes.
DROP TABLE IF EXISTS kalends_routes;

DROP TABLE IF EXISTS kalends_listeners;

-- A Durable Object pays for each entry that is written, so a job is in one of the first two at a time.
CREATE INDEX kalends_starts ON kalends_records (wake) WHERE wake IS NOT NULL;

CREATE INDEX kalends_alarms ON kalends_records (running, alarm) WHERE alarm IS NOT NULL;

CREATE INDEX kalends_extras ON kalends_records (extra) WHERE extra IS NOT NULL;

CREATE INDEX kalends_held ON kalends_records (handler) WHERE held IS NOT NULL;

CREATE INDEX kalends_filters_job ON kalends_filters (job);

CREATE INDEX kalends_filters_shape ON kalends_filters (shape);

-- The group that `sync` put a job in, and the history, whose columns are those of `RunRow`.
ALTER TABLE kalends_records ADD COLUMN job_group TEXT;

CREATE INDEX kalends_groups ON kalends_records (job_group) WHERE job_group IS NOT NULL;

CREATE TABLE kalends_runs (
    number INTEGER PRIMARY KEY, job TEXT NOT NULL, id TEXT NOT NULL, attempt INTEGER NOT NULL, time INTEGER NOT NULL,
    outcome TEXT NOT NULL, value TEXT NOT NULL
);

CREATE INDEX kalends_runs_job ON kalends_runs (job, outcome);

CREATE INDEX kalends_runs_outcome ON kalends_runs (outcome);

CREATE INDEX kalends_runs_id ON kalends_runs (id);

UPDATE kalends_version SET version = 2;
