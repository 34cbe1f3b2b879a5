import type { JobRecord, Routing } from "../engine/index.js";
import type { StoredRecord } from "../host/store.js";
import { createTables, type Query, writeRecords } from "../host/tables.js";

/** The parts of a `DurableObjectStorage` that the scheduler uses. */
export interface DurableStorage {
  readonly sql: { exec(sql: string, ...values: unknown[]): { toArray(): unknown[] } };
  transactionSync<Result>(action: () => Result): Result;
  setAlarm(time: number): Promise<void>;
  deleteAlarm(): Promise<void>;
  sync(): Promise<void>;
}

/** `due` is when the job needs a tick, and `wake` is the same unless the job is `held`. */
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS kalends_routes (
    job TEXT PRIMARY KEY, handler TEXT, due INTEGER, wake INTEGER, running INTEGER NOT NULL, held TEXT
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS kalends_routes_wake ON kalends_routes (wake) WHERE wake IS NOT NULL;
  CREATE INDEX IF NOT EXISTS kalends_routes_running ON kalends_routes (running) WHERE running = 1;
  CREATE INDEX IF NOT EXISTS kalends_routes_held ON kalends_routes (held) WHERE held IS NOT NULL;
  CREATE TABLE IF NOT EXISTS kalends_listeners (
    type TEXT NOT NULL, job TEXT NOT NULL, PRIMARY KEY (type, job)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS kalends_listeners_job ON kalends_listeners (job)`;

/** No event type or handler has the empty name. */
const ANY = "";

/** A Durable Object's records, indexed so that no query reads the jobs it does not concern. @internal */
export class JobTables {
  readonly #query: Query;

  constructor({ sql }: DurableStorage) {
    this.#query = <Row>(text: string, ...values: unknown[]) => sql.exec(text, ...values).toArray() as Row[];
  }

  /** Makes the tables, and lets go the held jobs that this deployment may be able to run. */
  open(handlers: string[]): void {
    createTables(this.#query);
    this.#query(SCHEMA);
    this.#query(
      "UPDATE kalends_routes SET wake = due, held = NULL WHERE held IN (SELECT value FROM json_each(?))",
      JSON.stringify([ANY, ...handlers]),
    );
  }

  records(job: string): StoredRecord[] {
    return this.#query("SELECT job, key, value FROM kalends_records WHERE job = ?", job);
  }

  save(records: readonly JobRecord[], routingOf: (job: string) => Routing | null): void {
    writeRecords(this.#query, records);
    for (const { job, wake } of records.filter(({ key }) => key === "job")) {
      const routing = routingOf(job);
      if (routing) this.#route(job, routing, wake);
      else this.#query("DELETE FROM kalends_routes WHERE job = ?", job);
    }
  }

  #route(job: string, { handler, running, expires }: Routing, wake: Date | null): void {
    const time = (wake ?? expires)?.getTime() ?? null;
    this.#query(
      "REPLACE INTO kalends_routes VALUES (?, ?, ?, ?, ?, NULL)",
      job,
      handler,
      time,
      time,
      Number(running),
    );
  }

  /** Null stands for events of any type. */
  listen(job: string, types: string[] | null): void {
    this.#query("DELETE FROM kalends_listeners WHERE job = ?", job);
    for (const type of types ?? [ANY]) this.#query("REPLACE INTO kalends_listeners VALUES (?, ?)", type, job);
  }

  /** Passes over a job until then, or until a deployment that has its handler (without one: any deployment). */
  hold(job: string, until: number, handler: string = ANY): void {
    this.#query("UPDATE kalends_routes SET wake = ?, held = ? WHERE job = ?", until, handler, job);
  }

  /** Deletes a job without reading it. */
  erase(job: string): void {
    for (const table of ["kalends_records", "kalends_routes", "kalends_listeners"]) {
      this.#query(`DELETE FROM ${table} WHERE job = ?`, job);
    }
  }

  due(now: number, limit: number): string[] {
    return this.#jobs("SELECT job FROM kalends_routes WHERE wake <= ? ORDER BY wake LIMIT ?", now, limit);
  }

  running(): string[] {
    return this.#jobs("SELECT job FROM kalends_routes WHERE running = 1 AND held IS NOT ?", ANY);
  }

  listeners(type: string): string[] {
    return this.#jobs("SELECT DISTINCT job FROM kalends_listeners WHERE type IN (?, ?)", type, ANY);
  }

  /** A negative limit is none. */
  page(after: string, limit: number): string[] {
    const sql = "SELECT job FROM kalends_routes WHERE job > ? AND handler IS NOT NULL ORDER BY job LIMIT ?";
    return this.#jobs(sql, after, limit);
  }

  nextWake(): number | undefined {
    const sql = "SELECT wake FROM kalends_routes WHERE wake IS NOT NULL ORDER BY wake LIMIT 1";
    return this.#query<{ wake: number }>(sql)[0]?.wake;
  }

  #jobs(sql: string, ...values: (string | number)[]): string[] {
    return this.#query<{ job: string }>(sql, ...values).map(({ job }) => job);
  }
}
