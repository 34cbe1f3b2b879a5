// This is bundled apart, with a wasm of its own, so it takes the library's classes from the index alone.

import loader from "#loader";
import { initSync, readPhrase } from "#text-glue";
import type { ErrorCode, ErrorDetails } from "../error.js";
import { KalendsError, Schedule, type ScheduleDocument, type ScheduleOptions } from "./index.js";

type Source = "cron" | "rrule" | "every" | "at" | "times" | "union" | "opens" | "closes" | "dialect" | "seed";

/** The keys that may stand beside a phrase, and `limits`. */
export type TextOptions = Omit<ScheduleOptions, Source>;

type Outcome = { keys: ScheduleDocument } | { error: { code: ErrorCode; message: string } & ErrorDetails };

/** Far past the core's limit, which a text cut here still breaks. A wasm never gives memory back. */
const MOST_COPIED = 10_000;

let isStarted = false;

/**
 * Reads English. It reads every word or refuses, and never reads the clock.
 *
 * @param keys More keys for the document. "Every other" counts from `start`, and a "working day" leaves out the
 * calendar named `holidays`.
 * @throws KalendsError with the `span` of the words that do not fit, or have two readings, and a `hint`.
 * @example
 * fromText("every other Friday at 5pm, Paris time", { start: "2027-01-04" }).next();
 */
export function fromText(text: string, keys?: TextOptions): Schedule {
  const given = keys ?? {};
  if (typeof text !== "string") throw new KalendsError("invalid", "the phrase must be text");
  if (typeof given !== "object" || Array.isArray(given)) {
    throw new KalendsError("invalid", "the keys must be an object", {
      hint: 'for example { start: "2027-01-04" }',
    });
  }
  const { timezone, start, anchor, end, limit, calendars } = given;
  // The library spells the zone and the times as the grammar will. It also explains a policy that blocks wasm.
  const stored = new Schedule("1d", { timezone, start, anchor, end }).toJSON() as Record<string, string>;
  if (!isStarted) initSync({ module: loader.load() });
  isStarted = true;
  const outcome: Outcome = JSON.parse(
    readPhrase(
      text.slice(0, MOST_COPIED),
      namesIn(given),
      namesIn(calendars ?? {}),
      stored.timezone,
      stored.start,
      stored.anchor,
      stored.end,
      limit == null ? undefined : Number(limit),
    ),
  );
  if ("error" in outcome) throw new KalendsError(outcome.error.code, outcome.error.message, outcome.error);
  return new Schedule({}, { ...given, ...outcome.keys });
}

function namesIn(named: object): string {
  const entries = named instanceof Map ? [...named] : Object.entries(named);
  return entries.flatMap(([name, value]) => (value == null ? [] : name)).join("\n");
}
