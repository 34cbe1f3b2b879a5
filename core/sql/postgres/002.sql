-- Format version 2. A job's route is on the row of its main record, whose key is 'job'. Times are epoch
-- milliseconds. A transaction is a call or two of the functions below, whose plans the server keeps even behind a
-- pooler that allows no prepared statements. Every row that they give is three texts: what it is, and two values.

-- In the order in which version 1 takes them. Its tables then go, so that a release which is still connected fails.
LOCK TABLE kalends_workers, kalends_handlers, kalends_jobs, kalends_records, kalends_attempts;

-- From `wake`, the time of a run that needs a slot, these are the fields of `Route`. `refused` lists the workers
-- that cannot read the job. Keys are compared as bytes, so that a range of them can be read.
ALTER TABLE kalends_records
    ALTER job TYPE text COLLATE "C", ALTER key TYPE text COLLATE "C",
    ADD wake bigint, ADD alarm bigint, ADD extra text, ADD handler text COLLATE "C", ADD workers text[],
    ADD horizon bigint, ADD held boolean NOT NULL DEFAULT false, ADD refused text[];

CREATE TABLE kalends_filters (
    address text COLLATE "C", job text COLLATE "C", shape text COLLATE "C" NOT NULL, PRIMARY KEY (address, job)
);

-- `basis` is '?' if wake times came from mixed or unknown data.
CREATE TABLE kalends_store (floor bigint NOT NULL, basis text NOT NULL);
INSERT INTO kalends_store SELECT 0, CASE WHEN EXISTS (SELECT FROM kalends_records) THEN '?' ELSE '' END;

-- Leases go by the server's clock. `server` is the start time of the one that last saw the worker, and `steady`
-- is since when the worker has not been cut off itself.
CREATE TABLE kalends_leases (
    worker text PRIMARY KEY, lease interval NOT NULL, seen timestamptz NOT NULL, server timestamptz NOT NULL,
    steady timestamptz NOT NULL
);
CREATE TABLE kalends_offers (
    worker text REFERENCES kalends_leases ON DELETE CASCADE, handler text COLLATE "C", PRIMARY KEY (worker, handler)
);

-- A job of version 1 is rewritten when it is next read. Until then it rings at its old wake time, counts as ahead
-- of any clock, and hears every event. Its attempts belong to the worker with no name, whose lease runs out.
UPDATE kalends_records r SET
    alarm = coalesce((SELECT extract(epoch FROM wake) * 1000 FROM kalends_jobs j WHERE j.job = r.job COLLATE "default"), 0),
    handler = (SELECT handler FROM kalends_jobs j WHERE j.job = r.job COLLATE "default"),
    workers = CASE WHEN job IN (SELECT job FROM kalends_attempts) THEN '{""}'::text[] END,
    horizon = 9007199254740991
WHERE key = 'job';
INSERT INTO kalends_filters SELECT '', job, '[]' FROM kalends_jobs WHERE types IS NOT NULL;
INSERT INTO kalends_leases SELECT '', max(lease), max(seen), pg_postmaster_start_time(), now() FROM kalends_workers
HAVING count(*) > 0;
DROP TABLE kalends_attempts, kalends_handlers, kalends_workers, kalends_jobs;

CREATE INDEX kalends_starts ON kalends_records (wake, job) WHERE wake IS NOT NULL;
CREATE INDEX kalends_starts_by_handler ON kalends_records (handler, wake) WHERE wake IS NOT NULL;
CREATE INDEX kalends_alarms ON kalends_records (alarm) WHERE alarm IS NOT NULL;
CREATE INDEX kalends_extras ON kalends_records (extra) WHERE extra IS NOT NULL;
CREATE INDEX kalends_running ON kalends_records (job) WHERE workers IS NOT NULL;
CREATE INDEX kalends_held ON kalends_records (handler) WHERE held;
CREATE INDEX kalends_filters_job ON kalends_filters (job);
CREATE INDEX kalends_filters_shape ON kalends_filters (shape);

-- Renews a worker's lease, and ends those of silent workers. Time when the database was down or out of reach, or
-- was another server, does not count against them.
CREATE FUNCTION kalends_beat(me text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    since timestamptz;
BEGIN
    UPDATE kalends_leases SET
        steady = CASE WHEN clock_timestamp() - seen > lease / 2 THEN clock_timestamp() ELSE steady END,
        seen = clock_timestamp(), server = pg_postmaster_start_time()
    WHERE worker = me RETURNING steady INTO since;
    UPDATE kalends_leases SET seen = clock_timestamp(), steady = clock_timestamp(), server = pg_postmaster_start_time()
    WHERE worker IN (SELECT worker FROM kalends_leases WHERE server <> pg_postmaster_start_time() FOR UPDATE SKIP LOCKED);
    DELETE FROM kalends_leases WHERE worker IN (
        SELECT worker FROM kalends_leases
        WHERE greatest(seen, since) + lease < clock_timestamp() AND since IS NOT NULL AND server = pg_postmaster_start_time()
        FOR UPDATE SKIP LOCKED
    );
    PERFORM kalends_release(me, NULL);
END $$;

-- Lets the held jobs go ahead that a worker could run: those of these handlers, or of any that it has.
CREATE FUNCTION kalends_release(me text, handlers text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    jobs text[];
BEGIN
    IF handlers IS NULL THEN
        jobs := ARRAY(
            SELECT job FROM kalends_records r WHERE held AND kalends_can_run(me, r.handler, r.refused)
            FOR UPDATE SKIP LOCKED);
    ELSE
        jobs := ARRAY(
            SELECT job FROM kalends_records WHERE held AND handler = ANY (handlers) AND NOT me = ANY (coalesce(refused, '{}'))
            FOR UPDATE SKIP LOCKED);
    END IF;
    UPDATE kalends_records SET held = false, alarm = 0 WHERE job = ANY (jobs) AND key = 'job';
END $$;

-- Any worker may see to a job that has been removed, and so has no handler.
CREATE FUNCTION kalends_can_run(me text, wanted text, refused text[]) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN NOT me = ANY (coalesce(refused, '{}'))
        AND (wanted IS NULL OR EXISTS (SELECT FROM kalends_offers WHERE worker = me AND handler = wanted));
END $$;

-- A worker's first jobs by wake time. It looks along the line, and if that is full of other workers' jobs which
-- are due, at the head of each of its handlers' own lines. A line that is full of their jobs which
-- are not due gives the last of those, as a time to look again.
CREATE FUNCTION kalends_first_starts(me text, through bigint, wanted int, due bigint)
RETURNS TABLE (id text, at bigint) LANGUAGE plpgsql AS $$
DECLARE
    passed int := 0;
    given int := 0;
    mine boolean;
BEGIN
    LOOP
        FOR id, at, mine IN
            SELECT job, wake, kalends_can_run(me, handler, refused) FROM (
                SELECT job, wake, handler, refused FROM kalends_records
                WHERE wake <= through AND (wake, job) > (coalesce(at, -9007199254740991), coalesce(id, ''))
                ORDER BY wake, job LIMIT CASE WHEN passed = 0 THEN wanted ELSE wanted + 20 END
            ) line
        LOOP
            IF mine THEN
                RETURN NEXT;
                given := given + 1;
                IF given >= wanted THEN RETURN; END IF;
            ELSE
                passed := passed + 1;
            END IF;
        END LOOP;
        IF NOT FOUND OR passed = 0 THEN RETURN; END IF;
        EXIT WHEN passed > 20;
    END LOOP;
    IF at > due THEN
        RETURN NEXT;
        RETURN;
    END IF;
    RETURN QUERY
        SELECT head.job::text COLLATE "default", head.wake FROM kalends_offers o, LATERAL (
            SELECT job, wake FROM kalends_records r
            WHERE r.handler = o.handler AND wake <= through AND NOT me = ANY (coalesce(refused, '{}'))
            ORDER BY wake LIMIT wanted
        ) head
        WHERE o.worker = me ORDER BY head.wake LIMIT wanted;
END $$;

-- Locks that wait are taken first and in order of id, so that none can deadlock.
CREATE FUNCTION kalends_choose(want json) RETURNS TABLE (a text, b text, c text) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    asked text[] := ARRAY(SELECT json_array_elements_text(want -> 'named'));
    page text[] := '{}';
    me text := want ->> 'worker';
    present bigint := want ->> 'now';
    starts int := want ->> 'starts';
    offered text[];
    found_starts int;
BEGIN
    IF want -> 'creating' IS NOT NULL THEN
        PERFORM pg_advisory_xact_lock(hashtext(current_schema), hashed) FROM (
            SELECT DISTINCT hashtext(job) AS hashed FROM json_array_elements_text(want -> 'creating') job ORDER BY 1
        ) hashes;
    END IF;
    IF want -> 'addresses' IS NOT NULL THEN
        asked := asked || ARRAY(
            SELECT job COLLATE "default" FROM kalends_filters
            WHERE address = ANY (ARRAY(SELECT json_array_elements_text(want -> 'addresses'))));
    END IF;
    IF want -> 'ahead' IS NOT NULL THEN
        asked := asked || kalends_ahead((want ->> 'ahead')::bigint, (want ->> 'most_ahead')::bigint);
    END IF;
    IF want -> 'after' IS NOT NULL THEN
        page := ARRAY(
            SELECT job FROM kalends_records WHERE job > want ->> 'after' AND key = 'job'
            ORDER BY job LIMIT (want ->> 'page')::bigint);
    END IF;
    IF want -> 'read_only' IS NOT NULL THEN
        RETURN QUERY SELECT 'asked', job COLLATE "default", value FROM kalends_records
            WHERE job = ANY (asked || page) AND key = 'job';
    ELSIF asked <> '{}' OR page <> '{}' THEN
        RETURN QUERY SELECT CASE WHEN job = ANY (page) THEN 'page' ELSE 'asked' END, job COLLATE "default", value
            FROM kalends_records WHERE job = ANY (asked || page) AND key = 'job' ORDER BY job FOR UPDATE;
    END IF;

    IF want -> 'enrol' IS NOT NULL THEN
        -- Only a worker that has been cut off must wait before it takes the others for dead.
        INSERT INTO kalends_leases VALUES (
            me, (want ->> 'lease')::bigint * interval '1 millisecond', clock_timestamp(), pg_postmaster_start_time(),
            CASE WHEN want -> 'returning' IS NULL THEN '-infinity' ELSE clock_timestamp() END
        ) ON CONFLICT DO NOTHING;
    ELSIF me IS NOT NULL AND NOT EXISTS (SELECT FROM kalends_leases WHERE worker = me) THEN
        RETURN QUERY VALUES ('evicted', '', '');
        me := NULL;
    END IF;
    IF me IS NOT NULL THEN
        IF want -> 'offered' IS NOT NULL THEN
            offered := ARRAY(SELECT json_array_elements_text(want -> 'offered'));
            INSERT INTO kalends_offers SELECT me, unnest(offered) ON CONFLICT DO NOTHING;
            PERFORM kalends_release(me, offered);
        END IF;
        IF want -> 'retracted' IS NOT NULL THEN
            DELETE FROM kalends_offers
            WHERE worker = me AND handler = ANY (ARRAY(SELECT json_array_elements_text(want -> 'retracted')));
        END IF;
        IF want -> 'enrol' IS NOT NULL THEN
            PERFORM kalends_beat(me);
        END IF;

        -- Only a worker that has one of a job's runs knows that run to be alive, and so may judge overlap.
        RETURN QUERY SELECT 'due', job COLLATE "default", value FROM kalends_records
            WHERE alarm <= present AND coalesce(me = ANY (workers), kalends_can_run(me, handler, NULL))
                AND NOT me = ANY (coalesce(refused, '{}'))
            ORDER BY alarm LIMIT (want ->> 'alarms')::int FOR UPDATE SKIP LOCKED;
        IF starts > 0 THEN
            -- Every other worker may have locked as many.
            RETURN QUERY SELECT 'start', r.job COLLATE "default", r.value FROM unnest(ARRAY(
                    SELECT id FROM kalends_first_starts(
                        me, (want ->> 'through')::bigint, starts * (SELECT count(*) FROM kalends_leases)::int, present)
                    WITH ORDINALITY GROUP BY id ORDER BY min(ordinality)
                )) id, LATERAL (
                    SELECT job, value FROM kalends_records
                    WHERE job = id AND key = 'job' AND wake + 0 <= (want ->> 'through')::bigint FOR UPDATE SKIP LOCKED
                ) r LIMIT starts;
            GET DIAGNOSTICS found_starts = ROW_COUNT;
            IF found_starts < starts THEN
                RETURN QUERY SELECT 'backfill', job COLLATE "default", value FROM kalends_records
                    WHERE extra = 'backfill' AND kalends_can_run(me, handler, refused)
                    LIMIT starts - found_starts FOR UPDATE SKIP LOCKED;
            END IF;
        END IF;
        IF want -> 'alone' IS NOT NULL THEN
            RETURN QUERY SELECT 'due', job COLLATE "default", value FROM kalends_records
                WHERE extra = 'alone' AND kalends_can_run(me, handler, refused) LIMIT 1 FOR UPDATE SKIP LOCKED;
        END IF;
        IF want -> 'sweep' IS NOT NULL THEN
            RETURN QUERY SELECT * FROM kalends_sweep(me, present);
        END IF;
    END IF;
    RETURN QUERY SELECT 'version', version::text, '' FROM kalends_version
        UNION ALL SELECT 'store', floor::text, basis FROM kalends_store;
END $$;

-- This reads every job, and is asked only at a start, a step of the clock and a rebase.
CREATE FUNCTION kalends_ahead(present bigint, wanted bigint) RETURNS text[] LANGUAGE sql SET enable_seqscan = on AS $$
    SELECT ARRAY(SELECT job COLLATE "default" FROM kalends_records WHERE horizon > present LIMIT wanted)
$$;

-- Dead workers' jobs, a few of the due jobs that no worker can run, and then who is alive.
CREATE FUNCTION kalends_sweep(me text, present bigint) RETURNS TABLE (a text, b text, c text) LANGUAGE plpgsql AS $$
DECLARE
    alive text[] := ARRAY(SELECT worker FROM kalends_leases);
    orphans text[];
BEGIN
    RETURN QUERY SELECT 'due', job COLLATE "default", value FROM kalends_records
        WHERE workers IS NOT NULL AND NOT workers <@ alive AND NOT me = ANY (coalesce(refused, '{}'))
        FOR UPDATE SKIP LOCKED;
    orphans := ARRAY(
        SELECT job FROM (
            SELECT job, handler, refused FROM kalends_records WHERE wake <= present
            UNION ALL SELECT job, handler, refused FROM kalends_records WHERE alarm <= present AND workers IS NULL
            UNION ALL SELECT job, handler, refused FROM kalends_records WHERE extra IS NOT NULL
        ) r
        WHERE CASE WHEN handler IS NULL THEN alive <@ coalesce(refused, '{}') ELSE (
            SELECT true FROM kalends_offers o
            WHERE worker = ANY (alive) AND o.handler = r.handler AND NOT worker = ANY (coalesce(refused, '{}')) LIMIT 1
        ) IS NULL END
        LIMIT 100);
    RETURN QUERY SELECT 'orphan', job COLLATE "default", value FROM kalends_records
        WHERE job = ANY (orphans) AND key = 'job' AND NOT held FOR UPDATE SKIP LOCKED;
    RETURN QUERY SELECT 'alive', worker, '' FROM kalends_leases;
END $$;

CREATE FUNCTION kalends_fetch(ranges json) RETURNS TABLE (a text, b text, c text) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY SELECT (number - 1)::text, r.key COLLATE "default", r.value
        FROM json_array_elements(ranges) WITH ORDINALITY AS given (range, number), LATERAL (
            SELECT key, value FROM kalends_records
            WHERE job = range ->> 0 AND key BETWEEN range ->> 1 AND range ->> 2 ORDER BY key LIMIT (range ->> 3)::bigint
        ) r;
END $$;

-- Writes, and gives a worker its outlook.
CREATE FUNCTION kalends_write(given json) RETURNS TABLE (a text, b text, c text) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    w record;
BEGIN
    SELECT * INTO w FROM json_to_record(given) AS fields (
        jobs json, put json, deleted json, unfiltered text[], filters json, refused json, floor bigint,
        basis_from text, basis_to text, worker text, now bigint
    );
    IF w.jobs IS NOT NULL THEN
        INSERT INTO kalends_records (job, key, value, handler, wake, alarm, extra, workers, horizon, held)
        SELECT job, 'job', value, handler, wake, alarm, extra, workers, horizon, held FROM json_to_recordset(w.jobs) AS jobs (
            job text, value text, handler text, wake bigint, alarm bigint, extra text, workers text[], horizon bigint,
            held boolean
        )
        ON CONFLICT (job, key) DO UPDATE SET
            value = excluded.value, handler = excluded.handler, wake = excluded.wake, alarm = excluded.alarm,
            extra = excluded.extra, workers = excluded.workers, horizon = excluded.horizon, held = excluded.held,
            refused = NULL;
    END IF;
    IF w.put IS NOT NULL THEN
        INSERT INTO kalends_records (job, key, value) SELECT put ->> 0, put ->> 1, put ->> 2 FROM json_array_elements(w.put) put
        ON CONFLICT (job, key) DO UPDATE SET value = excluded.value;
    END IF;
    IF w.deleted IS NOT NULL THEN
        DELETE FROM kalends_records WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM kalends_records WHERE job = gone ->> 0 AND key = gone ->> 1)
            FROM json_array_elements(w.deleted) gone));
    END IF;
    IF w.unfiltered IS NOT NULL THEN
        DELETE FROM kalends_filters WHERE job = ANY (w.unfiltered);
        INSERT INTO kalends_filters SELECT f ->> 0, f ->> 1, f ->> 2 FROM json_array_elements(w.filters) f;
    END IF;
    IF w.refused IS NOT NULL THEN
        UPDATE kalends_records SET refused = array_append(array_remove(refused, w.worker), w.worker)
        WHERE job = ANY (ARRAY(SELECT r ->> 0 FROM json_array_elements(w.refused) r)) AND key = 'job';
        UPDATE kalends_records SET held = true, wake = NULL, alarm = NULL, extra = NULL
        WHERE job = ANY (ARRAY(SELECT r ->> 0 FROM json_array_elements(w.refused) r WHERE (r ->> 1)::boolean)) AND key = 'job';
    END IF;
    IF w.floor IS NOT NULL THEN
        UPDATE kalends_store SET floor = w.floor WHERE floor < w.floor;
    END IF;
    IF w.basis_to IS NOT NULL THEN
        UPDATE kalends_store SET basis = w.basis_to WHERE basis = coalesce(w.basis_from, basis);
    END IF;
    IF w.worker IS NOT NULL THEN
        RETURN QUERY SELECT 'next start', at::text, id FROM kalends_first_starts(w.worker, 9007199254740991, 1, w.now) LIMIT 1;
        -- Past a few of other workers' alarms that are not due, the last of those is a time to look again.
        RETURN QUERY SELECT 'next alarm', alarm::text, '' FROM (
                SELECT alarm, handler, workers, refused, row_number() OVER (ORDER BY alarm ROWS UNBOUNDED PRECEDING) AS place
                FROM kalends_records WHERE alarm IS NOT NULL
            ) line
            WHERE place > 20 AND alarm > w.now OR coalesce(w.worker = ANY (workers), kalends_can_run(w.worker, handler, NULL))
                AND NOT w.worker = ANY (coalesce(refused, '{}'))
            LIMIT 1;
        RETURN QUERY SELECT 'next ' || lane, '', '' FROM unnest('{backfill, alone}'::text[]) lane WHERE (
            SELECT true FROM kalends_records WHERE extra = lane AND kalends_can_run(w.worker, handler, refused) LIMIT 1);
    END IF;
END $$;

UPDATE kalends_version SET version = 2;
