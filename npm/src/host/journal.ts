import type { Engine, JobRecord } from "../engine/index.js";
import type { Reporter } from "./notices.js";
import { recordKey, type Store, storeError } from "./store.js";

/** Keeps a store in step with an engine. Calls take turns, and changes that arrive together share a commit. */
export class Journal {
  readonly #engine: Engine;
  readonly #store: Store | undefined;
  readonly #reporter: Reporter;
  readonly #now: () => number;
  /** What the engine has handed over and the store has yet to accept. */
  readonly #unsaved = new Map<string, JobRecord>();
  #lastTurn: Promise<unknown> = Promise.resolve();
  #nextCommit: Promise<void> | undefined;
  #loaded = false;
  #outage: Error | undefined;

  constructor(engine: Engine, store: Store | undefined, reporter: Reporter, now: () => number) {
    this.#engine = engine;
    this.#store = store;
    this.#reporter = reporter;
    this.#now = now;
  }

  /** Calls `action` once the engine holds what the store does. */
  read<Result>(action: () => Result): Promise<Result> {
    return this.#inTurn(async () => {
      await this.#load();
      return action();
    });
  }

  /** Calls `action` and commits what it changed. It is not called while earlier changes cannot be saved. */
  async write<Result>(action: () => Result): Promise<Result> {
    const result = await this.#inTurn(async () => {
      await this.#load();
      if (this.#outage) await this.#commit();
      return action();
    });
    this.#nextCommit ??= this.#inTurn(() => {
      this.#nextCommit = undefined;
      return this.#commit();
    });
    await this.#nextCommit;
    return result;
  }

  /** Commits, and lets go of the store even if that fails. */
  close(): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#loaded) return;
      try {
        await this.#commit();
      } finally {
        this.#loaded = false;
        await this.#store?.close?.();
      }
    });
  }

  #inTurn<Result>(action: () => Promise<Result>): Promise<Result> {
    const turn = this.#lastTurn.then(action);
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }

  async #load(): Promise<void> {
    if (this.#loaded || !this.#store) return;
    try {
      const records = await this.#store.load();
      this.#engine.unload();
      this.#engine.load(records);
      this.#engine.recover(this.#now());
    } catch (error) {
      await this.#store.close?.();
      throw storeError(error);
    }
    this.#unsaved.clear();
    this.#outage = undefined;
    this.#loaded = true;
  }

  async #commit(): Promise<void> {
    if (!this.#store) return;
    if (!this.#loaded) {
      // `close` has had the last try at these changes.
      if (this.#outage) throw this.#outage;
      return;
    }
    for (const record of this.#engine.changes()) this.#unsaved.set(recordKey(record), record);
    if (this.#unsaved.size === 0) return;
    try {
      await this.#store.commit([...this.#unsaved.values()]);
    } catch (cause) {
      const error = storeError(cause);
      if (!this.#outage) this.#reporter.fault("store", error.message, cause);
      this.#outage = error;
      throw error;
    }
    this.#unsaved.clear();
    this.#outage = undefined;
  }
}
