/** Checks the arguments of hosts. Times and durations are read by the core, as they are in documents. */

import { Capture } from "../capture.js";
import type { DurationLike, TimeLike } from "../documents.js";
import { KalendsError, kindOf, messageOf } from "../error.js";
import { Schedule } from "../schedule.js";
import { wasm } from "../wasm.js";

export function toEpoch(time: TimeLike): number {
  const at = typeof time === "number" ? new Date(time) : time;
  return Number(new Schedule({ at }).prev("9999-12-31T23:59:59.999Z"));
}

/** A number is milliseconds already. Months take their length from `from`. */
export function toMilliseconds(duration: DurationLike | number, from: number): number {
  if (typeof duration === "number") {
    if (duration >= 0) return duration;
    throw new KalendsError("out_of_range", `a duration must be 0 or more, not ${duration}`);
  }
  return wasm().addDuration(from, new Capture(undefined).of(duration)) - from;
}

export function toConcurrency(concurrency: unknown = 10): number {
  if (typeof concurrency === "number" && concurrency >= 1 && Math.floor(concurrency) === concurrency) {
    return concurrency;
  }
  const message = `concurrency must be a whole number that is 1 or more, not ${messageOf(concurrency)}`;
  throw new KalendsError("invalid", message);
}

function toFunction<Callable>(value: Callable, what: string): Callable {
  if (typeof value === "function") return value;
  throw new KalendsError("invalid", `${what} must be a function, not ${kindOf(value)}`);
}

export function toListener<Callable>(value: Callable | undefined, what: string): Callable | undefined {
  return value === undefined || value === null ? undefined : toFunction(value, what);
}

export function toHandler<Callable>(value: Callable, what: string): Callable {
  if (!Object.prototype.toString.call(value).endsWith("GeneratorFunction]")) return toFunction(value, what);
  throw new KalendsError("invalid", `${what} must not be a generator, as calling one runs none of its code`);
}

export function toHandlers<Callable>(
  handlers: Readonly<Record<string, Callable>> = {},
): Map<string, Callable> {
  if (typeof handlers !== "object" || handlers === null || Symbol.iterator in handlers) {
    throw new KalendsError("invalid", `handlers must be an object of functions, not ${kindOf(handlers)}`);
  }
  const entries = Object.entries(handlers);
  return new Map(entries.map(([name, handler]) => [name, toHandler(handler, `the handler "${name}"`)]));
}

export function withMethods<Value>(value: Value, what: string, ...methods: (keyof Value & string)[]): Value {
  for (const method of methods) toFunction(value?.[method], `the ${what}'s ${method}`);
  return value;
}
