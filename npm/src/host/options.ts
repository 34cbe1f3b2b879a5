import { refuseUnknown } from "../arguments.js";
import type { EngineOptions, Run } from "../engine/index.js";
import type { HistoryOptions, RunListener } from "./history.js";
import type { NoticeListener } from "./notices.js";

declare global {
  /** So that these types also check in a project that has neither the DOM's nor Node's. */
  interface AbortSignal {}
}

export interface HandlerContext {
  /** Aborts with a `KalendsError` whose code is `timeout`, `replaced`, `cancelled` or `stopped`. */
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
  /** Gets an attempt's record when it starts, and again when it ends. */
  readonly onRun?: RunListener | undefined;
  /** How much `runs` can list. Default: 30 days and 1,000 records a job, but none in a Durable Object. */
  readonly history?: boolean | HistoryOptions | undefined;
  /** The zone of the jobs whose schedules name none: an IANA name, or `local`. Default: UTC. */
  readonly timezone?: string | undefined;
}

const SHARED = ["handlers", "concurrency", "onNotice", "onRun", "history", "timezone", "calendars", "limits"];

/** Refuses any option but these and every host's. @internal */
export function refuseOthers(options: object, ...own: string[]): void {
  const known = [...own, ...SHARED];
  const unknown = Object.entries(options).filter(([key]) => !known.includes(key));
  refuseUnknown(Object.fromEntries(unknown), `${known.slice(0, -1).join(", ")} and ${known.at(-1)}`);
}
