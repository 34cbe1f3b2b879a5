import { refuseUnknown, toDate, toInteger, toLintLocale, toOptions, toSummary } from "./arguments.js";
import { brand } from "./brand.js";
import { adopt, build, derived, handleFor, repeated } from "./building.js";
import { Capture } from "./capture.js";
import { type Column, column, isColumn } from "./columns.js";
import { Compiled } from "./compiled.js";
import type { CalendarDocument, CalendarLike, DateLike, Limits, Reschedule, Summary } from "./documents.js";
import type { LintOptions, Warning } from "./explanations.js";
import { Handle } from "./handle.js";
import type { Stored } from "./shapes.js";
import { type StandardSchema, standardSchema } from "./standard-schema.js";
import { wasm } from "./wasm.js";

export interface CalendarOptions {
  readonly limits?: Limits | undefined;
}

export interface FreezeOptions {
  /** Sets `covers`, so that a query beyond the frozen dates fails with `not_covered`. */
  readonly strict?: boolean | undefined;
}

/**
 * An immutable set of dates with no zone. Dates are `YYYY-MM-DD` strings. Each method that gives one answer
 * also takes a `Column`.
 *
 * @example
 * new Calendar("weekdays").difference({ dates: ["2026-12-25"] }).add("2026-12-24", 1); // "2026-12-28"
 */
export class Calendar extends Compiled {
  /** Makes the class a Standard Schema, for form and server libraries. */
  static readonly "~standard": StandardSchema<CalendarLike, Calendar> = standardSchema<
    CalendarLike,
    Calendar
  >(Calendar);

  readonly #handle: Handle;

  /** @throws KalendsError if the document is not a valid calendar. */
  constructor(source: CalendarLike, options?: CalendarOptions);
  /** @internal */
  constructor(source: Handle, options: CalendarOptions);
  constructor(source: CalendarLike | Handle, options?: CalendarOptions) {
    const { limits, ...others } = toOptions(options, "{ limits: { depth: 8 } }");
    refuseUnknown(others, "limits alone; other keys belong in the document");
    const handle = source instanceof Handle ? source : build("Calendar", source, { limits });
    super(handle, limits && { ...limits });
    this.#handle = handle;
  }

  contains(date: DateLike): boolean;
  contains(date: Column): Column;
  contains(date: DateLike | Column): boolean | Column {
    if (isColumn(date)) return column(this.#handle, "contains", ["date", date, toDate]);
    return wasm().calendarContains(this.#handle, toDate(date));
  }

  /** The dates from `start` up to, not including, `end`. */
  between(start: DateLike, end: DateLike): string[] {
    return wasm().calendarBetween(this.#handle, toDate(start), toDate(end)) as string[];
  }

  /** The number of dates from `start` up to, not including, `end`. */
  count(start: DateLike, end: DateLike): number;
  count(start: DateLike | Column, end: DateLike | Column): Column;
  count(start: DateLike | Column, end: DateLike | Column): number | Column {
    if (isColumn(start) || isColumn(end))
      return column(this.#handle, "count", ["start", start, toDate], ["end", end, toDate]);
    return wasm().calendarCount(this.#handle, toDate(start), toDate(end));
  }

  /** `count`, or minus the count from `end` to `start` if that is earlier. */
  distance(start: DateLike, end: DateLike): number;
  distance(start: DateLike | Column, end: DateLike | Column): Column;
  distance(start: DateLike | Column, end: DateLike | Column): number | Column {
    if (isColumn(start) || isColumn(end))
      return column(this.#handle, "distance", ["start", start, toDate], ["end", end, toDate]);
    return wasm().calendarDistance(this.#handle, toDate(start), toDate(end));
  }

  /** The first date strictly after `date`, or null if there is none. */
  next(date: DateLike): string | null;
  next(date: Column): Column;
  next(date: DateLike | Column): string | null | Column {
    return this.add(date, 1);
  }

  /** The last date strictly before `date`, or null if there is none. */
  prev(date: DateLike): string | null;
  prev(date: Column): Column;
  prev(date: DateLike | Column): string | null | Column {
    return this.add(date, -1);
  }

  /** The `n`th of this calendar's dates after `date`, or before it if `n` is negative; for 0, `date` or the next. */
  add(date: DateLike, n: number): string | null;
  add(date: DateLike | Column, n: number | Column): Column;
  add(date: DateLike | Column, n: number | Column): string | null | Column {
    if (isColumn(date) || isColumn(n))
      return column(this.#handle, "add", ["date", date, toDate], ["n", n, toInteger]);
    return wasm().calendarAdd(this.#handle, toDate(date), toInteger(n));
  }

  /** `date` if it is one of this calendar's, and otherwise where `by` moves it; null if that is nowhere. */
  roll(date: DateLike, by: Reschedule["by"]): string | null;
  roll(date: Column, by: Reschedule["by"]): Column;
  roll(date: DateLike | Column, by: Reschedule["by"]): string | null | Column {
    const convention = new Capture().of(by);
    if (isColumn(date))
      return column(this.#handle, "roll", ["date", date, toDate], ["by", convention, (same) => same]);
    return wasm().calendarRoll(this.#handle, toDate(date), convention);
  }

  /** The dates in either calendar. */
  union(other: CalendarLike): Calendar {
    return this.#combine(wasm().calendarUnion, other);
  }

  /** The dates in both calendars. */
  intersection(other: CalendarLike): Calendar {
    return this.#combine(wasm().calendarIntersection, other);
  }

  /** The dates in this calendar but not in `other`. */
  difference(other: CalendarLike): Calendar {
    return this.#combine(wasm().calendarDifference, other);
  }

  /** The dates in exactly one of the two calendars. */
  symmetricDifference(other: CalendarLike): Calendar {
    return this.#combine(wasm().calendarSymmetricDifference, other);
  }

  /** A plain list of the dates from `start` up to, not including, `end`. Unlike a function, it can be stored. */
  freeze(start: DateLike, end: DateLike, options?: FreezeOptions): Calendar {
    const { strict, ...others } = toOptions(options, "{ strict: true }");
    refuseUnknown(others, "strict alone");
    const id = wasm().calendarFreeze(this.#handle, toDate(start), toDate(end), Boolean(strict));
    const limits = Compiled.limitsOf(this);
    return new Calendar(derived("Calendar", limits, id), { limits });
  }

  /** An iCalendar file with an all-day event for each date from `start` up to, not including, `end`. */
  toICS(start: DateLike, end: DateLike, summary?: Summary): string {
    return wasm().calendarToIcs(this.#handle, toDate(start), toDate(end), toSummary(summary));
  }

  /** A warning for each event that `invalid: "skip"` has left out. */
  lint(options?: LintOptions): Warning[] {
    return wasm().calendarLint(this.#handle, toLintLocale(options)) as Warning[];
  }

  /** Whether `other` is a calendar with the same document. Code calendars compare by identity. */
  equals(other: unknown): boolean {
    return other instanceof Calendar && wasm().equal(this.#handle, adopt(other));
  }

  /**
   * The document, which rebuilds an equal calendar.
   *
   * @throws KalendsError if the calendar uses a function: `freeze` it first.
   */
  toJSON(): Stored<CalendarDocument> | string {
    return wasm().calendarDocument(this.#handle);
  }

  get [Symbol.toStringTag](): "Calendar" {
    return "Calendar";
  }

  #combine(operation: (left: Handle, right: Handle) => number, other: CalendarLike): Calendar {
    const limits = Compiled.limitsOf(this);
    const [left, right] = [this.#handle, handleFor("Calendar", other, limits)];
    const ancestors = Math.max(left.ancestors, right.ancestors) + 1;
    const handle = repeated("Calendar", limits, () => operation(left, right), ancestors);
    return new Calendar(handle, { limits });
  }

  static {
    brand(Calendar, "Calendar");
  }
}
