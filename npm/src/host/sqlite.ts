import type { DatabaseSync, StatementSync } from "node:sqlite";
import type { JobRecord } from "../engine/index.js";
import { KalendsError, kindOf } from "../error.js";
import { messageOf } from "../host.js";
import type { Store, StoredRecord } from "./store.js";
import { createTables, type Query, writeRecords } from "./tables.js";

const SQLITE_BUSY = 5;

/** A file's path, or its `file:` URL object. */
export type Path = string | { readonly href: string; readonly protocol: string };

/** @internal */
export function isPath(value: unknown): value is Path {
  return typeof value === "string" || value instanceof URL;
}

/** Absolute, so that a handler which changes directory cannot move the store. */
function locate(path: Path): string {
  if (typeof path !== "string") return process.getBuiltinModule("node:url").fileURLToPath(path.href);
  return path === ":memory:" ? path : process.getBuiltinModule("node:path").resolve(path);
}

/** A SQLite file, through `node:sqlite`. It is locked from `load` until `close`, or until the process dies. */
export class SqliteStore implements Store {
  #path: Path;
  readonly #statements = new Map<string, StatementSync>();
  #database: DatabaseSync | undefined;

  constructor(path: Path) {
    if (!isPath(path) || String(path).trim() === "") {
      throw new KalendsError(
        "invalid",
        `expected the path of a file, not ${path === "" ? '""' : kindOf(path)}`,
      );
    }
    if (typeof path === "string" ? /^[a-z][a-z\d+]+:\/\//i.test(path) : path.protocol !== "file:") {
      throw new KalendsError("unsupported", "a store is the path of a SQLite file, not a URL", {
        hint: "for a file: URL, give a URL object; for another database, an object with load and commit",
      });
    }
    this.#path = path;
  }

  load(): StoredRecord[] {
    try {
      this.#open();
      return this.#query("SELECT job, key, value FROM kalends_records");
    } catch (error) {
      this.close();
      throw this.#explain(error);
    }
  }

  commit(records: readonly JobRecord[]): void {
    this.#transaction(() => writeRecords(this.#query, records));
  }

  close(): void {
    this.#statements.clear();
    this.#database?.close();
    this.#database = undefined;
  }

  #open(): DatabaseSync {
    if (this.#database) return this.#database;
    // Unlike an import, this is hidden from the bundlers of browser and Worker code.
    const sqlite = globalThis.process?.getBuiltinModule?.("node:sqlite");
    if (!sqlite) throw new KalendsError("unsupported", "the SQLite store needs node:sqlite, from Node 22.13");
    this.#path = locate(this.#path);
    const folder = process.getBuiltinModule("node:path").dirname(this.#path);
    process.getBuiltinModule("node:fs").mkdirSync(folder, { recursive: true });
    const database = new sqlite.DatabaseSync(this.#path);
    this.#database = database;
    database.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    this.#transaction(() => createTables(this.#query));
    return database;
  }

  readonly #query: Query = <Row>(sql: string, ...values: (string | number | null)[]) => {
    const statement = this.#statements.get(sql) ?? this.#open().prepare(sql);
    this.#statements.set(sql, statement);
    return statement.all(...values) as Row[];
  };

  #transaction(write: () => void): void {
    this.#query("BEGIN EXCLUSIVE");
    try {
      write();
      this.#query("COMMIT");
    } catch (error) {
      try {
        this.#query("ROLLBACK");
      } catch {
        // After some faults, a full disk among them, SQLite has rolled back by itself.
      }
      throw error;
    }
  }

  #explain(cause: unknown): KalendsError {
    if (cause instanceof KalendsError) return cause;
    if ((cause as { errcode?: number }).errcode !== SQLITE_BUSY) {
      return new KalendsError("store_failed", `cannot open ${this.#path}: ${messageOf(cause)}`, { cause });
    }
    return new KalendsError("store_locked", `${this.#path} is in use by another scheduler or program`, {
      hint: "stop the other one, or give each its own file",
      cause,
    });
  }
}
