import type { Engine, Run } from "../engine/index.js";
import { KalendsError } from "../error.js";
import { messageOf } from "../host.js";
import { Attempts, type Failure } from "./attempts.js";
import {
  backoff,
  type Clock,
  LONGEST_SLEEP,
  LONGEST_TIMER,
  realTimers,
  systemClock,
  within,
} from "./clock.js";
import { Journal } from "./journal.js";
import { type NoticeListener, Reporter } from "./notices.js";
import type { Store } from "./store.js";

interface Parts {
  readonly engine: Engine;
  readonly clock: Clock;
  readonly store: Store | undefined;
  readonly concurrency: number;
  readonly onNotice: NoticeListener | undefined;
  readonly call: (run: Run, signal: AbortSignal) => unknown;
}

/** One `runDue` call. */
interface Round {
  /** It ends when nothing that was due by this time is left. */
  readonly due: number;
  /** The caller gave the time, so it stands still. */
  readonly fixed: boolean;
  readonly started: Run[];
  readonly end: () => void;
  error?: unknown;
  /** A run has timed out, which took its job past a fixed time. */
  overran?: boolean;
}

/** Passes that follow one another by promises alone would starve the program's I/O. */
const PASSES_BETWEEN_PAUSES = 16;

/** The loop of a host: tick, commit, call the handlers, report their ends, sleep. */
export class Dispatcher {
  readonly journal: Journal;
  readonly #parts: Parts;
  readonly #engine: Engine;
  readonly #reporter: Reporter;
  readonly #attempts = new Attempts();
  #started = false;
  #round: Round | undefined;
  #working: Promise<void> | undefined;
  #woken = false;
  #cancelTimer: (() => void) | undefined;
  #failures = 0;
  #streak = { passes: 0, since: 0 };

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#engine = parts.engine;
    this.#reporter = new Reporter(parts.onNotice, () => this.now());
    this.journal = new Journal(parts.engine, parts.store, this.#reporter, () => this.now());
  }

  get started(): boolean {
    return this.#started;
  }

  get isCalledByHandler(): boolean {
    return this.#attempts.includesCaller();
  }

  now(): number {
    return this.#round?.fixed ? this.#round.due : this.#parts.clock.now();
  }

  async start(): Promise<void> {
    this.#started = true;
    this.#streak.passes = 0;
    try {
      await this.journal.read(() => this.wake());
    } catch (error) {
      this.#started = false;
      throw error;
    }
  }

  async runDue(now: number | undefined): Promise<Run[]> {
    let end = () => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    const round: Round = { due: now ?? this.now(), fixed: now !== undefined, started: [], end };
    this.#round = round;
    this.#streak.passes = 0;
    this.wake();
    await ended;
    if (round.error) throw round.error;
    return round.started;
  }

  async stop(grace: number, timeout: number): Promise<void> {
    const round = this.#round;
    this.#started = false;
    this.#round = undefined;
    this.#cancelTimer?.();
    await this.#working;
    // Real time counts too, so that stopping cannot hang on a simulated clock that nobody advances.
    const clocks = [this.#parts.clock, realTimers];
    if (grace > 0) await within(this.#attempts.emptied(), grace, clocks);
    this.#attempts.interrupt();
    await within(this.#attempts.emptied(), timeout, clocks);
    for (const run of this.#attempts.runs()) {
      this.#attempts.abandon(run, "stopped");
      this.#engine.release(run, this.now());
    }
    this.wake();
    await this.journal.close().finally(round?.end);
  }

  /** Says that the engine has changed. */
  wake(): void {
    this.#report();
    this.#woken = true;
    if (this.#working || !this.#active) return;
    this.#working = this.#work();
    this.#parts.clock.watch?.(this.#working, "scheduler");
  }

  get #active(): boolean {
    return this.#started || this.#round !== undefined;
  }

  async #work(): Promise<void> {
    this.#cancelTimer?.();
    do {
      await this.#pauseAfterStreak();
      this.#woken = false;
      if (this.#active) await this.#pass();
    } while (this.#woken && this.#active);
    this.#working = undefined;
    if (this.#round && this.#attempts.size === 0) {
      this.#round.end();
      this.#round = undefined;
    }
    if (this.#active) this.#sleep();
  }

  async #pauseAfterStreak(): Promise<void> {
    const now = this.#parts.clock.now();
    if (this.#streak.passes++ === 0) this.#streak.since = now;
    // A clock that has not moved is a fake one, whose timers may never fire.
    if (this.#streak.passes <= PASSES_BETWEEN_PAUSES || now === this.#streak.since) return;
    await within(new Promise(() => {}), 0, [systemClock, realTimers]);
    this.#streak.passes = 0;
  }

  async #pass(): Promise<void> {
    const began = this.now();
    let runs: Run[] = [];
    try {
      runs = await this.journal.claim(
        () => this.#tick(this.#freeSlots()),
        () => this.#active,
      );
      this.#failures = 0;
    } catch (error) {
      this.#fail(error);
    }
    for (const run of runs) this.#launch(run);
    this.#report();
    // A job's `batch` may have ended the tick with slots to spare, or a fake clock have moved with no timer set.
    const mayHaveMore = runs.length > 0 || (this.#failures === 0 && this.now() > began);
    const wake = mayHaveMore && this.#freeSlots() > 0 && this.#engine.nextWake();
    if (wake && wake.getTime() <= this.now()) this.#woken = true;
  }

  #freeSlots(): number {
    const round = this.#round;
    if (round && (round.error || (this.#engine.nextWake()?.getTime() ?? round.due) > round.due)) return 0;
    return this.#parts.concurrency - this.#attempts.size;
  }

  #tick(limit: number): Run[] {
    const runs = this.#engine.tick(this.now(), limit);
    for (const abort of this.#engine.aborts()) {
      if (this.#attempts.abandon(abort, abort.reason)) this.#woken = true;
    }
    return runs;
  }

  #fail(error: unknown): void {
    this.#failures++;
    if (this.#round) this.#round.error ??= error;
    if (error instanceof KalendsError && error.code === "store_failed") {
      // Timeouts and replacements do not wait for the store, and a claim that was taken back may have had some.
      this.#tick(0);
    } else if (!this.#round) {
      this.#reporter.fault("error", messageOf(error), error);
    }
  }

  #launch(run: Run): void {
    this.#round?.started.push(run);
    const cancelTimeout = this.#round?.fixed ? this.#timeOutOnClock(run) : undefined;
    const work = this.#attempts.launch(
      run,
      (signal) => {
        if (cancelTimeout) signal.addEventListener("abort", cancelTimeout);
        return this.#parts.call({ ...run }, signal);
      },
      (failure) => {
        cancelTimeout?.();
        this.#finish(run, failure);
      },
    );
    this.#parts.clock.watch?.(work, "handler");
  }

  /** While its time stands still, the engine never reaches a deadline. */
  #timeOutOnClock(run: Run): (() => void) | undefined {
    if (!run.deadline) return undefined;
    const deadline = run.deadline.getTime();
    const timeOut = () => {
      if (!this.#attempts.abandon(run, "timeout")) return;
      if (this.#round) this.#round.overran = true;
      this.journal.apply(() => this.#engine.finish(run, deadline + 1));
      this.wake();
    };
    return this.#parts.clock.setTimer(timeOut, Math.min(deadline - run.start.getTime(), LONGEST_TIMER));
  }

  #report(): void {
    const notices = this.journal.notices();
    this.#reporter.send(this.#round?.overran ? notices.filter(({ kind }) => kind !== "clock") : notices);
  }

  #finish(run: Run, failure: Failure): void {
    const now = this.now();
    this.journal.apply(() =>
      failure?.aborted ? this.#engine.release(run, now) : this.#engine.finish(run, now, failure?.error),
    );
    if (failure && !failure.aborted) this.#reporter.threw(run, failure.error);
    // While stopping there are no passes, and the process may be killed before the slowest handler ends.
    if (!this.#active) this.journal.write(() => {}).catch(() => {});
    this.wake();
  }

  #nextPass(): Date | null {
    if (this.#failures === 0 && this.#freeSlots() > 0) return this.#engine.nextWake();
    return this.#attempts.size > 0 ? this.#engine.nextDeadline() : null;
  }

  #sleep(): void {
    const wake = this.#nextPass();
    const { clock } = this.#parts;
    const delay = Math.min(
      wake ? Math.max(wake.getTime() - this.now(), 1) : Number.POSITIVE_INFINITY,
      this.#failures > 0 ? backoff(this.#failures) : (clock.longestSleep ?? LONGEST_SLEEP),
    );
    this.#cancelTimer = clock.setTimer(() => {
      this.#streak.passes = 0;
      this.wake();
    }, delay);
  }
}
