-- Format version 1. Every store is made by all the numbered files in turn, so none of them may change.

CREATE TABLE kalends_records (
    job TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, wake INTEGER, PRIMARY KEY (job, key)
) WITHOUT ROWID;

INSERT INTO kalends_version VALUES (1);
