/** One connection to a SQLite file, and its run lock. Python's scheduler uses both in the same way. */

import type { DatabaseSync, StatementSync } from "node:sqlite";
import { KalendsError, messageOf } from "../error.js";
import type { Statement } from "./backend.js";
import type { Path } from "./sqlite.js";

const SQLITE_BUSY = 5;
const IN_MEMORY = ":memory:";

/** Unlike an import, this is hidden from the bundlers of browser and Worker code. */
const builtin: typeof process.getBuiltinModule = (name: string) => {
  const found = globalThis.process?.getBuiltinModule?.(name);
  if (found) return found as never;
  throw new KalendsError("unsupported", "the SQLite store needs node:sqlite, from Node 22.13");
};

export function isBusy(error: unknown): boolean {
  return ((error as { errcode?: number }).errcode ?? 0) % 256 === SQLITE_BUSY;
}

/** Absolute, so that a handler which changes directory cannot move the store. */
function locate(path: Path): string {
  if (typeof path !== "string") return builtin("node:url").fileURLToPath(path.href);
  if (path === IN_MEMORY) return path;
  return builtin("node:path").resolve(path.replace(/^~(?=$|[/\\])/, () => builtin("node:os").homedir()));
}

export class SqliteFile {
  #path: Path;
  readonly #statements = new Map<string, StatementSync>();
  #database: DatabaseSync | undefined;
  #lock: DatabaseSync | undefined;
  /** The file that the connection's log is in, once it has one. */
  #log: bigint | undefined;

  constructor(path: Path) {
    this.#path = path;
  }

  get isLocked(): boolean {
    return this.#lock !== undefined;
  }

  run([sql, parameters]: Statement): object[] {
    const statement = this.#statements.get(sql) ?? this.#open().prepare(sql);
    this.#statements.set(sql, statement);
    const rows = statement.all(...parameters);
    if (sql === "COMMIT") this.#log ??= this.#findLog();
    return rows;
  }

  rollBack(): void {
    try {
      this.#database?.exec("ROLLBACK");
    } catch {
      // None had begun, or after a full disk, say, SQLite has rolled back by itself.
    }
  }

  /**
   * A process that copies the file loses its POSIX locks on it. Another then takes itself for the last user, and
   * deletes the log as it closes. What was written to that log afterwards would be lost.
   */
  reopenIfCutOff(): void {
    if (this.#log !== undefined && this.#log !== this.#findLog()) this.close();
  }

  /** The lock is SQLite's own, on a file of its own, so it ends with the process however that ends. */
  lock(): void {
    this.unlock();
    if (this.#path === IN_MEMORY) return;
    this.#open();
    const path = `${builtin("node:fs").realpathSync(this.#path as string)}-lock`;
    this.#lock = this.#connect(path, "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  }

  unlock(): void {
    this.#lock?.close();
    this.#lock = undefined;
  }

  close(): void {
    this.#statements.clear();
    this.#database?.close();
    [this.#database, this.#log] = [undefined, undefined];
  }

  refusal(holder: string, cause: unknown): KalendsError {
    return new KalendsError("store_locked", `${this.#path} is in use by ${holder}`, {
      hint: "one scheduler at a time runs a SQLite file's jobs; others may change them without starting",
      cause,
    });
  }

  #findLog(): bigint | undefined {
    return builtin("node:fs").statSync(`${this.#path}-wal`, { bigint: true, throwIfNoEntry: false })?.ino;
  }

  #open(): DatabaseSync {
    if (this.#database) return this.#database;
    const path = locate(this.#path);
    this.#path = path;
    builtin("node:fs").mkdirSync(builtin("node:path").dirname(path), { recursive: true });
    this.#database = this.#connect(path, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    return this.#database;
  }

  #connect(path: string, setUp: string): DatabaseSync {
    const { DatabaseSync } = builtin("node:sqlite");
    let database: DatabaseSync | undefined;
    try {
      database = new DatabaseSync(path);
      database.exec(setUp);
      return database;
    } catch (cause) {
      database?.close();
      if (isBusy(cause)) throw cause;
      throw new KalendsError("store_failed", `cannot open ${path}: ${messageOf(cause)}`, { cause });
    }
  }
}
