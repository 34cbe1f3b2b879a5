import { refuseUnknown, toOptions, toTime, toWording } from "./arguments.js";
import { brand } from "./brand.js";
import { adopt, build, handleFor } from "./building.js";
import { Capture } from "./capture.js";
import { type Column, column, isColumn } from "./columns.js";
import { Compiled } from "./compiled.js";
import type { DurationLike, HoursDocument, HoursLike, Limits, ScheduleLike, TimeLike } from "./documents.js";
import { KalendsError, kindOf } from "./error.js";
import type { DescribeOptions } from "./explanations.js";
import type { Handle } from "./handle.js";
import type { Stored } from "./shapes.js";
import { type StandardSchema, standardSchema } from "./standard-schema.js";
import { wasm } from "./wasm.js";

/** Document keys, which replace the source's own (`calendars` merges name by name), and `limits`. */
export type HoursOptions = Partial<HoursDocument> & { readonly limits?: Limits | undefined };

export interface FreeOptions {
  /** The shortest span to keep. */
  readonly lasting?: DurationLike | undefined;
}

/** An amount of open time: milliseconds, or a duration in hours and smaller units. It may be negative. */
export type OpenTime = number | DurationLike;

/**
 * Immutable working hours or market sessions. Each method that gives one answer also takes a `Column`.
 *
 * @example
 * new Hours({ open: { "mon-fri": "09:00-17:00" }, timezone: "Europe/Paris" }).add(opened, "8h");
 */
export class Hours extends Compiled {
  /** Makes the class a Standard Schema, for form and server libraries. */
  static readonly "~standard": StandardSchema<HoursLike, Hours> = standardSchema<HoursLike, Hours>(Hours);

  readonly #handle: Handle;

  /** @throws KalendsError if the document is not valid. */
  constructor(source: HoursLike, options?: HoursOptions) {
    const given = toOptions(options, '{ timezone: "Europe/London" }');
    const handle = build("Hours", source, given);
    const limits = given.limits ?? Compiled.limitsOf(source);
    super(handle, limits && { ...limits });
    this.#handle = handle;
  }

  /** The name of the hours' zone. */
  get timezone(): string {
    return wasm().hoursZone(this.#handle);
  }

  /** Whether they are open at that instant. A closing instant is not open. */
  contains(time: TimeLike): boolean;
  contains(time: Column): Column;
  contains(time: TimeLike | Column): boolean | Column {
    if (isColumn(time)) return column(this.#handle, "contains", ["time", time, toTime]);
    return wasm().hoursContains(this.#handle, toTime(time));
  }

  /** The first opening strictly after `after` (default: now), or null if there is none. */
  nextOpen(after?: TimeLike): Date | null;
  nextOpen(after: Column): Column;
  nextOpen(after: TimeLike | Column = Date.now()): Date | null | Column {
    if (isColumn(after)) return column(this.#handle, "nextOpen", ["after", after, toTime]);
    return wasm().hoursNext(this.#handle, toTime(after), true);
  }

  /** The first closing strictly after `after` (default: now), or null if there is none. */
  nextClose(after?: TimeLike): Date | null;
  nextClose(after: Column): Column;
  nextClose(after: TimeLike | Column = Date.now()): Date | null | Column {
    if (isColumn(after)) return column(this.#handle, "nextClose", ["after", after, toTime]);
    return wasm().hoursNext(this.#handle, toTime(after), false);
  }

  /**
   * The earliest instant by which that much open time has passed, which may be a closing. If `duration` is
   * negative, the latest instant from which that much remains. If zero, `time` if open, or else the next opening.
   */
  add(time: TimeLike, duration: OpenTime): Date | null;
  add(time: TimeLike | Column, duration: OpenTime | Column): Column;
  add(time: TimeLike | Column, duration: OpenTime | Column): Date | null | Column {
    if (isColumn(time) || isColumn(duration))
      return column(this.#handle, "add", ["time", time, toTime], ["duration", duration, toAmount]);
    return wasm().hoursAdd(this.#handle, toTime(time), toAmount(duration));
  }

  /** The open milliseconds from `start` to `end`, which are negative if that is earlier. */
  elapsed(start: TimeLike, end: TimeLike): number;
  elapsed(start: TimeLike | Column, end: TimeLike | Column): Column;
  elapsed(start: TimeLike | Column, end: TimeLike | Column): number | Column {
    if (isColumn(start) || isColumn(end))
      return column(this.#handle, "elapsed", ["start", start, toTime], ["end", end, toTime]);
    return wasm().hoursElapsed(this.#handle, toTime(start), toTime(end));
  }

  /** The open spans from `start` up to, not including, `end`, cut to those bounds. */
  between(start: TimeLike, end: TimeLike): [start: Date, end: Date][] {
    return wasm().hoursBetween(this.#handle, toTime(start), toTime(end)) as [Date, Date][];
  }

  /** Those spans less the spans of the `busy` schedules. With `lasting`, only those at least that long. */
  free(
    busy: readonly ScheduleLike[],
    start: TimeLike,
    end: TimeLike,
    options?: FreeOptions,
  ): [start: Date, end: Date][] {
    const { lasting, ...others } = toOptions(options, '{ lasting: "30m" }');
    refuseUnknown(others, "lasting alone");
    if (!Array.isArray(busy))
      throw new KalendsError("invalid", `expected a list of schedules, not ${kindOf(busy)}`);
    const handles = Array.from(busy, (schedule) => handleFor("Schedule", schedule, Compiled.limitsOf(this)));
    return wasm().hoursFree(this.#handle, handles, toTime(start), toTime(end), toAmount(lasting));
  }

  /** The hours in words, such as "Open from 09:00 to 17:00 on weekdays (Europe/Paris)". */
  describe(options?: DescribeOptions): string {
    return wasm().hoursDescribe(this.#handle, ...toWording(options));
  }

  /** Whether `other` is hours with the same document. Code calendars compare by identity. */
  equals(other: unknown): boolean {
    return other instanceof Hours && wasm().equal(this.#handle, adopt(other));
  }

  /**
   * The document, which rebuilds equal hours. A code calendar named under `calendars` is left as its name.
   *
   * @throws KalendsError if the hours use a code calendar that has no name.
   */
  toJSON(): Stored<HoursDocument> {
    return wasm().hoursDocument(this.#handle);
  }

  get [Symbol.toStringTag](): "Hours" {
    return "Hours";
  }

  static {
    brand(Hours, "Hours");
  }
}

function toAmount(duration: unknown): unknown {
  return new Capture().of(duration);
}
