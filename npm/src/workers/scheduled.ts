import { toOptions } from "../arguments.js";
import type { JobDocument } from "../engine/index.js";
import { KalendsError, kindOf } from "../error.js";
import { systemClock } from "../host/clock.js";
import { Loop } from "../host/loop.js";
import type { SchedulerNotice } from "../host/notices.js";
import { Operations } from "../host/operations.js";
import { type HandlerContext, type HostOptions, refuseOthers } from "../host/options.js";
import { toConcurrency, toHandlers, toListener } from "../host/values.js";
import { Schedule } from "../schedule.js";
import { WORKER_LIMITS } from "./limits.js";

interface Controller {
  readonly cron: string;
  readonly scheduledTime: number;
  noRetry?(): void;
}

interface ExecutionContext {
  waitUntil(promise: Promise<unknown>): void;
}

export interface ScheduledContext<Env> extends HandlerContext {
  readonly env: Env;
  readonly ctx: ExecutionContext;
}

export interface ScheduledOptions<Env> extends Omit<HostOptions<ScheduledContext<Env>>, "history"> {
  /** The jobs, or a function that gives those of one firing. */
  readonly jobs:
    | readonly JobDocument[]
    | ((env: Env, controller: Controller) => readonly JobDocument[] | Promise<readonly JobDocument[]>);
}

const NEED_STATE = ["after", "on", "retry", "jitter", "phase"] as const;

/**
 * Makes a Worker's `scheduled` handler, which runs the occurrences that fell since its cron trigger's previous
 * firing. It keeps no state: the runs of a firing that the platform drops are lost, and a repeated firing
 * repeats them. If any job fails, it rejects once the others have run.
 */
export function scheduled<Env = unknown>(
  options: ScheduledOptions<Env>,
): (controller: Controller, env: Env, ctx: ExecutionContext) => Promise<void> {
  const given = toOptions(options, "{ jobs, handlers }");
  const { jobs, handlers: named, concurrency, onNotice, onRun, limits } = given;
  refuseOthers(given, "jobs");
  if (((given as HostOptions<never>).history ?? false) !== false) {
    throw new KalendsError("unsupported", "a history needs stored state", {
      path: "history",
      hint: "use onRun, or DurableScheduler",
    });
  }
  const handlers = toHandlers(named);
  toConcurrency(concurrency);
  toListener(onNotice, "onNotice");
  toListener(onRun, "onRun");
  const check = (job: JobDocument, ids: Set<string>) => checkStateless(job, ids, handlers);
  if (typeof jobs !== "function") {
    const ids = new Set<string>();
    for (const job of toList(jobs)) check(job, ids);
  }

  return async (controller, env, ctx) => {
    const [previous, firing] = windowOf(controller);
    const documents = toList(typeof jobs === "function" ? await jobs(env, controller) : jobs);
    const faults: unknown[] = [];
    const screen = ({ kind, error, message }: SchedulerNotice) => {
      if (kind === "threw") faults.push(error);
      if (kind === "error" || kind === "timeout") faults.push(new Error(message));
      // Every firing adds its jobs anew, so one whose last run is past would be reported each time.
      return kind !== "never";
    };
    // The jobs are added as of the previous firing.
    const clock = { ...systemClock(), now: () => previous };
    const keep = (listening: Promise<unknown>) => ctx?.waitUntil?.(listening);
    const loop = new Loop<ScheduledContext<Env>>(
      { backend: { kind: "stateless" }, clock, context: { env, ctx }, screen, keep },
      { ...given, limits: { ...WORKER_LIMITS, ...limits } },
    );
    const [operations, ids] = [new Operations(loop), new Set<string>()];
    const add = async (job: JobDocument) => {
      check(job, ids);
      await operations.add(job);
    };
    await Promise.all(documents.map((job) => add(job).catch((error) => faults.push(error))));
    await loop.ask((driver) => driver.runDue(firing)).finally(() => loop.free());
    if (faults.length > 0) {
      // The other jobs have run, and a second delivery of this firing would repeat them.
      controller.noRetry?.();
      throw new AggregateError(
        faults,
        `${faults.length} of this firing's jobs or runs failed; first: ${faults[0]}`,
      );
    }
  };
}

/** Both ends are occurrences of the trigger, so that windows meet exactly even if `scheduledTime` is late. */
function windowOf({ cron, scheduledTime }: Controller): [previous: number, firing: number] {
  if (!cron) {
    throw new KalendsError("invalid", "the scheduled event has no cron expression", {
      hint: "when testing with wrangler dev, add ?cron=... to the URL",
    });
  }
  const trigger = new Schedule({ cron, dialect: "cloudflare" });
  const firing = trigger.prev(Number(scheduledTime) + 1);
  const previous = firing && trigger.prev(firing);
  if (!firing || !previous) throw new KalendsError("invalid", `the trigger "${cron}" has no previous firing`);
  return [previous.getTime(), firing.getTime()];
}

function toList(jobs: readonly JobDocument[] | undefined): readonly JobDocument[] {
  if (Array.isArray(jobs)) return jobs;
  throw new KalendsError("invalid", `jobs must be a list of job documents, not ${kindOf(jobs)}`);
}

/** Refuses what would wait for a later firing, which could not remember it. */
function checkStateless(job: JobDocument, ids: Set<string>, handlers: ReadonlyMap<string, unknown>): void {
  if (typeof job?.id !== "string") throw new KalendsError("invalid", "each job needs an id");
  const key = NEED_STATE.find((key) => job[key] !== undefined && job[key] !== null);
  if (key) {
    throw new KalendsError("unsupported", `the job "${job.id}" has "${key}", which needs stored state`, {
      path: key,
      hint: "use DurableScheduler",
    });
  }
  const handler = job.handler ?? job.id;
  if (!handlers.has(handler)) throw new KalendsError("invalid", `no handler is named "${handler}"`);
  if (ids.has(job.id)) throw new KalendsError("invalid", `two jobs have the id "${job.id}"`);
  ids.add(job.id);
}
