import type { EngineOptions, Run } from "../engine/index.js";
import type { NoticeListener } from "./notices.js";

declare global {
  /** So that these types also check in a project that has neither the DOM's nor Node's. */
  interface AbortSignal {}
}

export interface HandlerContext {
  /** Aborts with a `KalendsError` whose code is `timeout`, `replaced` or `stopped`. */
  readonly signal: AbortSignal;
}

/** Does a job's work. It has succeeded if it returns or resolves, and failed if it throws or rejects. */
// biome-ignore lint/suspicious/noExplicitAny: each handler declares the payload that it expects
export type Handler<Context = HandlerContext> = (run: Run<any>, context: Context) => unknown;

/** The options that every host takes. */
export interface HostOptions<Context> extends Pick<EngineOptions, "calendars" | "limits"> {
  /** By the name in a job's `handler`, which defaults to its `id`. */
  readonly handlers?: Readonly<Record<string, Handler<Context>>> | undefined;
  /** The most handlers in progress at once. Default: 10. */
  readonly concurrency?: number | undefined;
  /** Is told of everything that was dropped or went wrong. Default: it goes to `console.error`. */
  readonly onNotice?: NoticeListener | undefined;
}
