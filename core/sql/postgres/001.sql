-- Format version 1. Every store is made by all the numbered files in turn, so none of them may change.

INSERT INTO kalends_version VALUES (1);
CREATE TABLE kalends_records (job text, key text, value text NOT NULL, PRIMARY KEY (job, key));
CREATE TABLE kalends_jobs (job text PRIMARY KEY, wake timestamptz, handler text, types text[]);
CREATE TABLE kalends_workers (worker uuid PRIMARY KEY, seen timestamptz NOT NULL, lease interval NOT NULL);
CREATE TABLE kalends_handlers (worker uuid, handler text);
CREATE TABLE kalends_attempts (run text, attempt bigint, job text NOT NULL, worker uuid NOT NULL);
