/** What the wasm imports: see `bindings-wasm/src/host.rs`. Only `callCalendar` may throw. */

import { toDate } from "./arguments.js";
import type { CodeCalendar } from "./documents.js";
import { type ErrorCode, type ErrorDetails, KalendsError, kindOf } from "./error.js";

export { messageOf } from "./error.js";
export { localZone } from "./local-zone.js";

export function createError(fields: { code: ErrorCode; message: string } & ErrorDetails): KalendsError {
  return new KalendsError(fields.code, fields.message, fields);
}

let failure: KalendsError | undefined;

export function holdFailure(error: KalendsError): void {
  failure = error;
}

/** Unwraps what `or_failed` in `output.rs` gives. */
export function orThrow(answer: number): number {
  if (answer !== Infinity) return answer;
  const error = failure;
  failure = undefined;
  throw error;
}

const identities = new WeakMap<CodeCalendar, number>();
let lastIdentity = 0;

export function identityOf(calendar: CodeCalendar): number {
  if (!identities.has(calendar)) identities.set(calendar, ++lastIdentity);
  return identities.get(calendar) as number;
}

/** A stack overflow inside the wasm would leave it unusable, so recursion is stopped well before one. */
const MOST_NESTED_CALLS = 32;
/** More than there are days in years 1 to 9999; it stops a generator that never ends. */
const MOST_DATES = 4_000_000;
let nestedCalls = 0;

export function callCalendar(calendar: CodeCalendar, year: number): string[] {
  if (nestedCalls >= MOST_NESTED_CALLS) {
    throw new KalendsError(
      "too_large",
      `code calendars call each other over ${MOST_NESTED_CALLS} levels deep`,
      {
        hint: "a code calendar must not query itself",
      },
    );
  }
  nestedCalls++;
  try {
    return listDates(calendar(year));
  } finally {
    nestedCalls--;
  }
}

function listDates(found: ReturnType<CodeCalendar>): string[] {
  if (typeof found !== "object" || typeof found?.[Symbol.iterator] !== "function") {
    throw new KalendsError("invalid", `a code calendar must return a list of dates, not ${kindOf(found)}`);
  }
  const dates: string[] = [];
  for (const date of found) {
    if (dates.push(toDate(date)) > MOST_DATES) {
      throw new KalendsError("too_large", `a code calendar gave over ${MOST_DATES} dates for one year`);
    }
  }
  return dates;
}

/** Fills `rows`, a view of wasm memory, from a column. Rows that a code calendar has taken away are nulls. */
export function readRows(column: Float64Array, start: number, rows: Float64Array): void {
  if (start + rows.length > column.length) rows.fill(Number.NaN);
  if (start < column.length) rows.set(column.subarray(start, start + rows.length));
}
