import { toRecordFields } from "../engine/engine.js";
import type { JobRecord } from "../engine/index.js";
import { KalendsError, kindOf } from "../error.js";
import { wasm } from "../wasm.js";
import {
  type Backend,
  type Command,
  performAll,
  type Step,
  storeError,
  toResponse,
  toStatements,
} from "./backend.js";
import { realTime } from "./clock.js";
import { isBusy, SqliteFile } from "./sqlite-file.js";
import type { Store, StoredRecord } from "./store.js";

/** How long to wait for another process's transaction, and for a runner that may only be starting too. */
const PATIENCE = { file: 5000, lock: 200 };

/** A file's path, or its `file:` URL object. */
export type Path = string | { readonly href: string; readonly protocol: string };

/** @internal */
export function isPath(value: unknown): value is Path {
  return typeof value === "string" || value instanceof URL;
}

/**
 * A SQLite file, through `node:sqlite`. A scheduler reads it job by job. `load` and `commit` are for copying its
 * records, or for a host of your own, and hold the run lock until `close`.
 */
export class SqliteStore implements Store {
  readonly #path: Path;
  readonly #file: SqliteFile;

  constructor(path: Path) {
    if (!isPath(path) || String(path).trim() === "") {
      throw new KalendsError(
        "invalid",
        `expected the path of a file, not ${path === "" ? '""' : kindOf(path)}`,
      );
    }
    if (typeof path === "string" ? /^[a-z][a-z\d+]+:\/\//i.test(path) : path.protocol !== "file:") {
      throw new KalendsError("unsupported", "a SQLite store is the path of a file, not a URL", {
        hint: "for a file: URL, give a URL object; for another database, a postgresql:// URL or an object with load and commit",
      });
    }
    this.#path = path;
    this.#file = new SqliteFile(path);
  }

  load(): StoredRecord[] {
    const rows = this.#exchange() as { a: string; b: string; c: string }[];
    return rows.map(({ a: job, b: key, c: value }) => ({ job, key, value }));
  }

  commit(records: readonly JobRecord[]): void {
    this.#exchange(toRecordFields(records));
  }

  close(): void {
    this.#file.unlock();
    this.#file.close();
  }

  /** A scheduler's own way to the file. @internal */
  backend(): Backend {
    return new SqliteBackend(new SqliteFile(this.#path));
  }

  #exchange(records?: unknown[]): object[] {
    const file = this.#file;
    const run = (rows?: string) =>
      toStatements(wasm().sqliteRecords(rows, records)).flatMap((statement) => file.run(statement));
    try {
      if (!file.isLocked) file.lock();
      return run(toResponse(run()));
    } catch (error) {
      file.rollBack();
      throw isBusy(error) ? file.refusal("another scheduler or program", error) : storeError(error);
    }
  }
}

class SqliteBackend implements Backend {
  readonly kind = "sqlite";
  readonly #file: SqliteFile;
  #isBrokenOff = false;

  constructor(file: SqliteFile) {
    this.#file = file;
  }

  async transact(step: Step): Promise<void> {
    this.#isBrokenOff = false;
    this.#file.reopenIfCutOff();
    try {
      await performAll(step, (command) => this.#perform(command));
    } catch (error) {
      this.#file.rollBack();
      throw error;
    }
  }

  disconnect(): void {
    this.#isBrokenOff = true;
  }

  async #perform([name, statements]: Command): Promise<string | undefined> {
    const file = this.#file;
    if (name === "lock") await this.#patiently(() => file.lock(), PATIENCE.lock, "another scheduler");
    if (name === "unlock") file.unlock();
    if (name === "close") file.close();
    if (name !== "run") return undefined;
    const [left, rows] = [toStatements(statements as string).reverse(), [] as object[][]];
    const runRest = () => {
      for (let next = left.at(-1); next; next = left.at(-1)) {
        rows.push(file.run(next));
        left.pop();
      }
    };
    await this.#patiently(runRest, PATIENCE.file, "another program's transaction");
    return toResponse(rows.flat());
  }

  /** SQLite's own wait would block the event loop, and is too coarse to find a gap between a runner's commits. */
  async #patiently(action: () => void, patience: number, holder: string): Promise<void> {
    for (const end = realTime.now() + patience; ; ) {
      try {
        return action();
      } catch (error) {
        if (!isBusy(error)) throw error;
        if (this.#isBrokenOff || realTime.now() > end) throw this.#file.refusal(holder, error);
      }
      await new Promise<void>((resolve) => realTime.setTimer(resolve, 1 + Math.random() * 4));
    }
  }
}
