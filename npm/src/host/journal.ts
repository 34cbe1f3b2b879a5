import { toList } from "../engine/engine.js";
import type { Engine, JobRecord, Notice, Run } from "../engine/index.js";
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
  /** What the store has or is owed, by job and key: the state to go back to if a run cannot start. */
  readonly #staged = new Map<string, Map<string, JobRecord>>();
  /** Set while a claim is being committed. */
  #deferred: (() => void)[] | undefined;
  readonly #held: Notice[] = [];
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

  /**
   * Calls `tick`, commits, and gives its runs. If that fails, or they are no longer `wanted`, their jobs go back
   * to how they were, so that the wait is plain downtime and costs no attempt.
   */
  claim(tick: () => Run[], wanted: () => boolean): Promise<Run[]> {
    return this.#inTurn(async () => {
      await this.#load();
      if (this.#outage) await this.#commit();
      if (!wanted()) return [];
      if (!this.#store) return tick();
      this.#stage(this.#engine.changes());
      this.#held.push(...this.#engine.notices());
      const runs = tick();
      const jobs = new Set(runs.map(({ job }) => job));
      const before = this.#recordsOf(jobs);
      const notices = this.#engine.notices();
      let kept = false;
      this.#deferred = [];
      try {
        await this.#commit();
        kept = wanted();
        return kept ? runs : [];
      } finally {
        if (!kept) this.#restore(jobs, before);
        this.#endClaim(kept ? notices : notices.filter(({ job }) => job === null || !jobs.has(job)));
      }
    });
  }

  /** Changes the engine out of turn, as soon as no claim could take the change back with its own. */
  apply(change: () => void): void {
    if (this.#deferred) this.#deferred.push(change);
    else change();
  }

  /** Drains the engine's notices, less those of claims that were taken back. */
  notices(): Notice[] {
    return [...this.#held.splice(0), ...this.#engine.notices()];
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

  #endClaim(notices: Notice[]): void {
    const deferred = this.#deferred ?? [];
    this.#deferred = undefined;
    this.#held.push(...notices);
    for (const change of deferred) change();
  }

  #restore(jobs: Set<string>, before: JobRecord[]): void {
    this.#engine.unload(jobs);
    this.#engine.load(before);
    // A commit that threw may still have been saved, so the next one writes over it.
    this.#stage(this.#recordsOf(jobs).map((record) => ({ ...record, value: null, wake: null })));
    this.#stage(before);
  }

  #stage(records: JobRecord[]): void {
    for (const record of records) {
      this.#unsaved.set(recordKey(record), record);
      this.#remember(record);
    }
  }

  #remember(record: JobRecord): void {
    const keys = this.#staged.get(record.job) ?? new Map<string, JobRecord>();
    if (record.value === null) keys.delete(record.key);
    else keys.set(record.key, record);
    if (keys.size > 0) this.#staged.set(record.job, keys);
    else this.#staged.delete(record.job);
  }

  #recordsOf(jobs: Set<string>): JobRecord[] {
    return [...jobs].flatMap((job) => [...(this.#staged.get(job)?.values() ?? [])]);
  }

  async #load(): Promise<void> {
    if (this.#loaded || !this.#store) return;
    try {
      const records = toList(await this.#store.load(), "records");
      this.#engine.unload();
      this.#engine.load(records);
      this.#engine.recover(this.#now());
      this.#staged.clear();
      for (const { job, key, value } of records) this.#remember({ job, key, value, wake: null });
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
    this.#stage(this.#engine.changes());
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
