/** Checks the types of query arguments and reduces them to numbers and text. The core judges their values. */

import type { Summary } from "./documents.js";
import { KalendsError, kindOf, tagOf } from "./error.js";
import type { DescribeOptions, LintOptions } from "./explanations.js";
import { toLocale } from "./locale.js";

/** The ISO text of a Temporal value (native or polyfilled); undefined for any other object. */
export function temporalText(value: object, tag = tagOf(value)): string | undefined {
  switch (tag) {
    case "Temporal.ZonedDateTime":
      return String((value as { toInstant(): unknown }).toInstant());
    case "Temporal.PlainDate":
    case "Temporal.PlainDateTime":
      return String((value as { withCalendar(id: string): unknown }).withCalendar("iso8601"));
    case "Temporal.Instant":
    case "Temporal.PlainTime":
    case "Temporal.Duration":
      return String(value);
    default:
      return undefined;
  }
}

/** Epoch milliseconds or ISO text. */
export function toTime(time: unknown): number | string {
  if (typeof time === "number" || typeof time === "string") return time;
  if (typeof time === "object" && time !== null) {
    if (time instanceof Date || tagOf(time) === "Date") return epochOf(time as Date);
    const text = temporalText(time);
    if (text !== undefined) return text;
  }
  throw new KalendsError("invalid", `expected a time, not ${kindOf(time)}`, {
    hint: "give a Date, epoch milliseconds, ISO text or a Temporal value",
  });
}

export function epochOf(date: Date, path?: () => string | undefined): number {
  const epoch = Number(date.getTime());
  if (Number.isNaN(epoch))
    throw new KalendsError("invalid", "the Date is an Invalid Date", { path: path?.() });
  return epoch;
}

export function toDate(date: unknown): string {
  if (typeof date === "string") return date;
  const tag = typeof date === "object" && date !== null ? tagOf(date) : undefined;
  if (tag === "Temporal.PlainDate") return temporalText(date as object, tag) as string;
  const reason = tag === "Date" ? ", which is an instant whose date depends on the zone" : "";
  throw new KalendsError("invalid", `expected a date as YYYY-MM-DD, not ${kindOf(date)}${reason}`, {
    hint: 'give text such as "2027-01-04", or a Temporal.PlainDate',
  });
}

export function toText(value: unknown, what: string): string {
  if (typeof value === "string") return wellFormed(value);
  throw new KalendsError("invalid", `${what} must be text, not ${kindOf(value)}`);
}

/** In Unicode mode a pair is one character, so this finds only the halves that stand alone. */
const LONE_SURROGATE = /[\ud800-\udfff]/u;

/** Refuses text that UTF-8 cannot hold, which would reach the wasm changed. */
export function wellFormed(text: string, path?: () => string | undefined): string {
  if (!LONE_SURROGATE.test(text)) return text;
  throw new KalendsError("syntax", "the text holds a lone surrogate", { path: path?.() });
}

export function toInteger(value: unknown): number {
  if (typeof value === "number" && Math.trunc(value) === value) return value;
  const shown = typeof value === "number" ? value : kindOf(value);
  throw new KalendsError("invalid", `n must be a whole number, not ${shown}`);
}

export function toCount(value: unknown): number {
  const count = toInteger(value);
  if (count < 0) throw new KalendsError("out_of_range", `n must be 0 or more, not ${count}`);
  return count;
}

export function toOptions<Options extends object>(
  options: Options | undefined,
  example: string,
): Partial<Options> {
  if (options === undefined || options === null) return {};
  if (typeof options === "object" && !Array.isArray(options)) return options;
  throw new KalendsError("invalid", `the options must be an object, not ${kindOf(options)}`, {
    hint: `for example ${example}`,
  });
}

/** The options of `describe`, as the wasm takes them. */
export function toWording(
  options: DescribeOptions | undefined,
): [clock: number, locale: number, brief: boolean] {
  const { clock, locale, brief, ...others } = toOptions(options, "{ clock: 12 }");
  refuseUnknown(others, "clock, locale and brief");
  if (typeof (brief ?? false) !== "boolean") {
    throw new KalendsError("invalid", `brief must be true or false, not ${kindOf(brief)}`);
  }
  return [Number(clock ?? 24), toLocale(locale), brief ?? false];
}

/** The one option of `lint`. */
export function toLintLocale(options: LintOptions | undefined): number {
  const { locale, ...others } = toOptions(options, "{ locale: de }");
  refuseUnknown(others, "locale alone");
  return toLocale(locale);
}

/** The title of exported events, given alone or as `{ summary }`. */
export function toSummary(given: Summary | undefined): string | undefined {
  const options = typeof given === "string" ? { summary: given } : given;
  const { summary, ...others } = toOptions(options, '{ summary: "Standup" }');
  refuseUnknown(others, "summary alone");
  return summary === undefined || summary === null ? undefined : toText(summary, "the summary");
}

export function refuseUnknown(options: object, known: string): void {
  const [key] = Object.keys(options);
  if (key === undefined) return;
  throw new KalendsError("unknown_key", `unknown option "${key}"`, {
    hint: `the options are ${known}`,
    path: key,
  });
}
