import type { AsyncLocalStorage } from "node:async_hooks";
import type { Attempt, Run } from "../engine/index.js";
import { KalendsError } from "../error.js";

const REASONS = {
  timeout: "ran past its timeout",
  replaced: "was replaced by a later run",
  stopped: "was interrupted because the scheduler is stopping",
};

function abortReason(code: keyof typeof REASONS, { id }: Attempt): KalendsError {
  return new KalendsError(code, `${id} ${REASONS[code]}`);
}

/** Absent if the handler returned. */
export type Failure = { readonly error: unknown; readonly aborted: boolean } | undefined;

const keyOf = ({ id, attempt }: Attempt) => `${attempt} ${id}`;

let callers: AsyncLocalStorage<AbortController> | undefined;

/** Follows a handler across its awaits. Browsers cannot. */
function trackCallers(): typeof callers {
  const hooks = globalThis.process?.getBuiltinModule?.("node:async_hooks");
  callers ??= hooks && new hooks.AsyncLocalStorage();
  return callers;
}

/** The handlers in progress, each of which takes up one slot. */
export class Attempts {
  readonly #live = new Map<string, { run: Run; controller: AbortController }>();
  #whenEmpty: (() => void)[] = [];

  get size(): number {
    return this.#live.size;
  }

  runs(): Run[] {
    return Array.from(this.#live.values(), ({ run }) => run);
  }

  includesCaller(): boolean {
    const caller = callers?.getStore();
    return [...this.#live.values()].some(({ controller }) => controller === caller);
  }

  /** Calls the handler, and then `ended` unless the attempt has been abandoned. */
  async launch(
    run: Run,
    handler: (signal: AbortSignal) => unknown,
    ended: (failure: Failure) => void,
  ): Promise<void> {
    const controller = new AbortController();
    this.#live.set(keyOf(run), { run, controller });
    let failure: Failure;
    try {
      // The rest of the tick's runs take their slots before any handler can call back into the scheduler.
      await undefined;
      const tracker = trackCallers();
      await (tracker ? tracker.run(controller, handler, controller.signal) : handler(controller.signal));
    } catch (error) {
      failure = { error: error ?? new Error(`${error} was thrown`), aborted: controller.signal.aborted };
    }
    // After a rebase, a later attempt may have the same id and number.
    if (this.#live.get(keyOf(run))?.controller !== controller) return;
    this.#free(run);
    ended(failure);
  }

  /** Aborts an attempt and frees its slot, so that a handler which never settles blocks nothing. */
  abandon(attempt: Attempt, reason: keyof typeof REASONS): boolean {
    const live = this.#live.get(keyOf(attempt));
    if (!live) return false;
    this.#free(attempt);
    live.controller.abort(abortReason(reason, attempt));
    return true;
  }

  /** Asks every handler to end, and still listens for how it does. */
  interrupt(): void {
    for (const { run, controller } of this.#live.values()) controller.abort(abortReason("stopped", run));
  }

  async emptied(): Promise<void> {
    if (this.size > 0) await new Promise<void>((resolve) => this.#whenEmpty.push(resolve));
  }

  #free(attempt: Attempt): void {
    this.#live.delete(keyOf(attempt));
    if (this.size === 0) for (const resolve of this.#whenEmpty.splice(0)) resolve();
  }
}
