import { toRecordFields } from "../engine/engine.js";
import type { JobRecord } from "../engine/index.js";
import { toRecords } from "../engine/results.js";
import { type Backend, performAll } from "./backend.js";

export type StoredRecord = Omit<JobRecord, "wake">;

/** Where a scheduler keeps its jobs. One scheduler uses a store at a time, and never overlaps two calls. */
export interface Store {
  /** Every record. It is the first call, and the first again after `close`. */
  load(): Iterable<StoredRecord> | Promise<Iterable<StoredRecord>>;
  /** Saves all of the records or none. Each replaces the one with its `job` and `key`; a null `value` deletes it. */
  commit(records: readonly JobRecord[]): unknown;
  close?(): unknown;
}

/** Keeps records for as long as the object lives. Give one to two schedulers in turn to test a restart. */
export class MemoryStore implements Store {
  readonly #records = new Map<string, JobRecord>();

  load(): JobRecord[] {
    return [...this.#records.values()];
  }

  commit(records: readonly JobRecord[]): void {
    for (const record of records) {
      const key = `${record.job.length} ${record.job}${record.key}`;
      if (record.value === null) this.#records.delete(key);
      else this.#records.set(key, record);
    }
  }
}

/** @internal */
export function customBackend(store: Store): Backend {
  return {
    kind: "custom",
    transact: (step) =>
      performAll(step, async (command) => {
        if (command[0] === "load") return toRecordFields(await store.load());
        await (command[0] === "commit" ? store.commit(toRecords(command[1])) : store.close?.());
        return undefined;
      }),
  };
}
