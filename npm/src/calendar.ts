import { refuseUnknown, toDate, toInteger, toOptions } from "./arguments.js";
import { brand } from "./brand.js";
import { adopt, buildCalendar } from "./capture.js";
import { Compiled } from "./compiled.js";
import type { CalendarDocument, CalendarLike, DateLike, Limits } from "./documents.js";
import { Handle } from "./handle.js";
import { wasm } from "./wasm.js";

export interface CalendarOptions {
  readonly limits?: Limits | undefined;
}

/**
 * An immutable set of dates with no zone. Dates are `YYYY-MM-DD` strings.
 *
 * @example
 * new Calendar("weekdays").difference({ dates: ["2026-12-25"] }).add("2026-12-24", 1); // "2026-12-28"
 */
export class Calendar extends Compiled {
  readonly #handle: Handle;

  /** @throws KalendsError if the document is not a valid calendar. */
  constructor(source: CalendarLike, options?: CalendarOptions);
  /** @internal */
  constructor(source: Handle, options: CalendarOptions);
  constructor(source: CalendarLike | Handle, options?: CalendarOptions) {
    const { limits, ...others } = toOptions(options, "{ limits: { depth: 8 } }");
    refuseUnknown(others, "limits alone; other keys belong in the document");
    const handle = source instanceof Handle ? source : buildCalendar(source, limits);
    super(handle, limits && { ...limits });
    this.#handle = handle;
  }

  contains(date: DateLike): boolean {
    return wasm().calendarContains(this.#handle, toDate(date));
  }

  /** The dates from `start` up to, not including, `end`. */
  between(start: DateLike, end: DateLike): string[] {
    return wasm().calendarBetween(this.#handle, toDate(start), toDate(end)) as string[];
  }

  /** The number of dates from `start` up to, not including, `end`. */
  count(start: DateLike, end: DateLike): number {
    return wasm().calendarCount(this.#handle, toDate(start), toDate(end));
  }

  /** The first date strictly after `date`, or null if there is none. */
  next(date: DateLike): string | null {
    return this.add(date, 1);
  }

  /** The last date strictly before `date`, or null if there is none. */
  prev(date: DateLike): string | null {
    return this.add(date, -1);
  }

  /** The `n`th of this calendar's dates after `date`, or before it if `n` is negative; for 0, `date` or the next. */
  add(date: DateLike, n: number): string | null {
    return wasm().calendarAdd(this.#handle, toDate(date), toInteger(n));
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
  freeze(start: DateLike, end: DateLike): Calendar {
    return this.#derive(() => wasm().calendarFreeze(this.#handle, toDate(start), toDate(end)));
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
  toJSON(): CalendarDocument | string {
    return wasm().calendarDocument(this.#handle);
  }

  get [Symbol.toStringTag](): "Calendar" {
    return "Calendar";
  }

  #combine(operation: (left: Handle, right: Handle) => number, other: CalendarLike): Calendar {
    return this.#derive(() => operation(this.#handle, buildCalendar(other, Compiled.limitsOf(this))));
  }

  #derive(build: () => number): Calendar {
    return new Calendar(new Handle(build, false), { limits: Compiled.limitsOf(this) });
  }

  static {
    brand(Calendar, "Calendar");
  }
}
