/** The SQLite layout of records. Files written from Python, and Durable Objects, have the same one. */

import type { JobRecord } from "../engine/index.js";
import { KalendsError } from "../error.js";

/** Runs one statement and returns its rows. */
export type Query = <Row>(sql: string, ...values: (string | number | null)[]) => Row[];

const VERSION = 1;

export function createTables(query: Query): void {
  query("CREATE TABLE IF NOT EXISTS kalends_version (version INTEGER NOT NULL)");
  const [found] = query<{ version: number }>("SELECT version FROM kalends_version");
  if (found?.version === VERSION) return;
  if (found) {
    const message = `the store has layout version ${found.version}, and this release reads ${VERSION}`;
    throw new KalendsError("store_version", message, { hint: "upgrade Kalends to open it" });
  }
  query("INSERT INTO kalends_version VALUES (?)", VERSION);
  query(`CREATE TABLE kalends_records (
    job TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, wake INTEGER, PRIMARY KEY (job, key)
  ) WITHOUT ROWID`);
}

export function writeRecords(query: Query, records: readonly JobRecord[]): void {
  for (const { job, key, value, wake } of records) {
    if (value === null) query("DELETE FROM kalends_records WHERE job = ? AND key = ?", job, key);
    else query("REPLACE INTO kalends_records VALUES (?, ?, ?, ?)", job, key, value, wake?.getTime() ?? null);
  }
}
