import type { JobRecord } from "../engine/index.js";
import { KalendsError } from "../error.js";
import { messageOf } from "../host.js";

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
      if (record.value === null) this.#records.delete(recordKey(record));
      else this.#records.set(recordKey(record), record);
    }
  }
}

/** @internal */
export function recordKey({ job, key }: StoredRecord): string {
  return `${job.length} ${job}${key}`;
}

/** @internal */
export function storeError(cause: unknown): KalendsError {
  if (cause instanceof KalendsError) return cause;
  return new KalendsError("store_failed", `the store failed: ${messageOf(cause)}`, { cause });
}
