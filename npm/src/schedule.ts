import {
  refuseUnknown,
  toCount,
  toLintLocale,
  toOptions,
  toSummary,
  toText,
  toTime,
  toWording,
} from "./arguments.js";
import { brand } from "./brand.js";
import { adopt, buildSchedule, derived, handleFor } from "./building.js";
import { Capture } from "./capture.js";
import { type Column, column, columns, isColumn } from "./columns.js";
import { Compiled } from "./compiled.js";
import type {
  DurationLike,
  Limits,
  Parts,
  ScheduleDocument,
  ScheduleLike,
  Summary,
  TimeLike,
} from "./documents.js";
import type {
  Conversion,
  ConvertTarget,
  DescribeOptions,
  Explanation,
  LintOptions,
  Warning,
} from "./explanations.js";
import { Handle } from "./handle.js";
import type { Stored } from "./shapes.js";
import { type StandardSchema, standardSchema } from "./standard-schema.js";
import { wasm } from "./wasm.js";
import { orThrow } from "./wasm-imports.js";

/** Document keys, which replace the source's own (`calendars` merges name by name), and `limits`. */
export type ScheduleOptions = ScheduleDocument & { readonly limits?: Limits | undefined };

export interface IterOptions {
  /** Go back from the time, the latest first. */
  readonly reverse?: boolean | undefined;
}

/** An occurrence, ready for display. */
export interface Preview {
  readonly time: Date;
  /** ISO text in the schedule's zone, from the bundled zone data. */
  readonly local: string;
  /** The date that a rescheduled occurrence came from. */
  readonly origin: string | null;
  /** When it would be, had neither `overrides` nor `reschedule` moved it. It is `time` if they did not. */
  readonly original: Date;
  /** Tells of a move, or of a change of clocks. */
  readonly note: string | null;
}

/**
 * An immutable set of instants: a cron expression, a recurrence rule, an interval, or a composition of them.
 * Each method that gives one answer for one time also takes a `Column`.
 *
 * @example
 * new Schedule("0 9 * * 1-5", { timezone: "America/New_York" }).next();
 */
export class Schedule extends Compiled {
  /** Makes the class a Standard Schema, for form and server libraries. */
  static readonly "~standard": StandardSchema<ScheduleLike, Schedule> = standardSchema<
    ScheduleLike,
    Schedule
  >(Schedule);

  readonly #handle: Handle;

  /** @throws KalendsError if the text or document is not a valid schedule. */
  constructor(source: ScheduleLike, options?: ScheduleOptions);
  /** @internal */
  constructor(source: Handle, options: ScheduleOptions);
  constructor(source: ScheduleLike | Handle, options?: ScheduleOptions) {
    const given = toOptions(options, '{ timezone: "Europe/London" }');
    const handle = source instanceof Handle ? source : buildSchedule(source, given);
    const limits = given.limits ?? Compiled.limitsOf(source);
    super(handle, limits && { ...limits });
    this.#handle = handle;
  }

  /** The name of the schedule's zone. */
  get timezone(): string {
    return wasm().scheduleZone(this.#handle);
  }

  /** The first occurrence strictly after `after` (default: now), or null if there is none. */
  next(after?: TimeLike): Date | null;
  next(after: Column): Column;
  next(after: TimeLike | Column = Date.now()): Date | null | Column {
    if (isColumn(after)) return column(this.#handle, "next", ["after", after, toTime]);
    return this.#seek(toTime(after), true);
  }

  /** The last occurrence strictly before `before` (default: now), or null if there is none. */
  prev(before?: TimeLike): Date | null;
  prev(before: Column): Column;
  prev(before: TimeLike | Column = Date.now()): Date | null | Column {
    if (isColumn(before)) return column(this.#handle, "prev", ["before", before, toTime]);
    return this.#seek(toTime(before), false);
  }

  /** The next `n` occurrences strictly after `after` (default: now); fewer if the schedule ends. */
  take(n: number, after: TimeLike = Date.now()): Date[] {
    return toDates(wasm().scheduleTake(this.#handle, toCount(n), toTime(after)));
  }

  /** The occurrences strictly after `after` (default: now), or before it, each found when it is asked for. */
  iter(after: TimeLike = Date.now(), options?: IterOptions): Generator<Date, undefined> {
    const { reverse, ...others } = toOptions(options, "{ reverse: true }");
    refuseUnknown(others, "reverse alone");
    return this.#walk(toTime(after), !reverse);
  }

  /** The occurrences from `start` up to, not including, `end`. */
  between(start: TimeLike, end: TimeLike): Date[] {
    return toDates(this.epochs(start, end));
  }

  /** `between` as epoch milliseconds. */
  epochs(start: TimeLike, end: TimeLike): Float64Array {
    return wasm().scheduleEpochs(this.#handle, toTime(start), toTime(end));
  }

  /** The number of occurrences from `start` up to, not including, `end`, found without listing them. */
  count(start: TimeLike, end: TimeLike): number;
  count(start: TimeLike | Column, end: TimeLike | Column): Column;
  count(start: TimeLike | Column, end: TimeLike | Column): number | Column {
    if (isColumn(start) || isColumn(end))
      return column(this.#handle, "count", ["start", start, toTime], ["end", end, toTime]);
    return wasm().scheduleCount(this.#handle, toTime(start), toTime(end));
  }

  /** Whether that exact instant is an occurrence. */
  matches(time: TimeLike): boolean;
  matches(time: Column): Column;
  matches(time: TimeLike | Column): boolean | Column {
    if (isColumn(time)) return column(this.#handle, "matches", ["time", time, toTime]);
    return wasm().scheduleMatches(this.#handle, toTime(time));
  }

  /** The occurrence at or before `time`, and the next one: the data interval that it belongs to. */
  window(time: TimeLike): [start: Date | null, end: Date | null];
  window(time: Column): [start: Column, end: Column];
  window(time: TimeLike | Column): unknown[] {
    if (isColumn(time)) return columns(this.#handle, "window", ["time", time, toTime]);
    return wasm().scheduleWindow(this.#handle, toTime(time));
  }

  /** `take` for display: each occurrence with its local time and what moved it. */
  preview(n: number, after: TimeLike = Date.now()): Preview[] {
    return wasm().schedulePreview(this.#handle, toCount(n), toTime(after)) as Preview[];
  }

  /** The start and end of each occurrence that overlaps the span from `start` up to `end`, uncut. */
  spans(start: TimeLike, end: TimeLike): [start: Date, end: Date][] {
    return toPairs(wasm().scheduleSpans(this.#handle, toTime(start), toTime(end)));
  }

  /** An iCalendar file with an event for each occurrence from `start` up to, not including, `end`. */
  toICS(start: TimeLike, end: TimeLike, summary?: Summary): string {
    return wasm().scheduleToIcs(this.#handle, toTime(start), toTime(end), toSummary(summary));
  }

  /** The starts of each two occurrences, this schedule's and the other's, that overlap between `start` and `end`. */
  conflicts(other: ScheduleLike, start: TimeLike, end: TimeLike): [own: Date, others: Date][] {
    const rival = handleFor("Schedule", other, Compiled.limitsOf(this));
    return toPairs(wasm().scheduleConflicts(this.#handle, rival, toTime(start), toTime(end)));
  }

  /**
   * The same schedule without one occurrence, named as it stands or as it was, or without those of a date.
   *
   * @throws KalendsError `invalid`, naming the nearest occurrence, if `time` is none. So do `move` and `restore`.
   */
  skip(time: TimeLike): Schedule {
    return this.#derived(wasm().scheduleSkip(this.#handle, toTime(time)));
  }

  /** The same schedule with one occurrence at another time or, given a date, at its wall time on that date. */
  move(time: TimeLike, to: TimeLike): Schedule {
    return this.#derived(wasm().scheduleMove(this.#handle, toTime(time), toTime(to)));
  }

  /** The same schedule with a skipped or moved occurrence back where it was. */
  restore(time: TimeLike): Schedule {
    return this.#derived(wasm().scheduleRestore(this.#handle, toTime(time)));
  }

  /** The schedule before `time`, and the schedule from it on. Together they have exactly its occurrences. */
  split(time: TimeLike): [before: Schedule, from: Schedule] {
    const [before, from] = wasm().scheduleSplit(this.#handle, toTime(time));
    return [this.#derived(before), this.#derived(from)];
  }

  /** The same wall times in another zone: bounds, exceptions, overrides and DTSTART too. */
  withTimezone(zone: string): Schedule {
    return this.#derived(wasm().scheduleWithZone(this.#handle, toText(zone, "the zone")));
  }

  /** Each occurrence, as it stands after every edit, a signed duration later: `"-15m"` gives reminders. */
  shifted(duration: DurationLike): Schedule {
    return this.#derived(wasm().scheduleShifted(this.#handle, new Capture().of(duration)));
  }

  /**
   * The parts of its one rule, as the key `rrule` takes them.
   *
   * @throws KalendsError `unsupported` unless its source is one rule.
   */
  parts(): Parts {
    return wasm().scheduleParts(this.#handle);
  }

  /** The schedule in words, such as "At 09:00 on weekdays (America/New_York)". */
  describe(options?: DescribeOptions): string {
    return wasm().scheduleDescribe(this.#handle, ...toWording(options));
  }

  /** Warnings about common slips, and about what will surprise after `now`. */
  lint(now: TimeLike = Date.now(), options?: LintOptions): Warning[] {
    return wasm().scheduleLint(this.#handle, toTime(now), toLintLocale(options));
  }

  /** Why `time` is an occurrence, or why not. A date alone asks about that whole day. */
  explain(time: TimeLike): Explanation {
    return wasm().scheduleExplain(this.#handle, toTime(time));
  }

  /**
   * The same schedule as `rrule` or in a cron dialect.
   *
   * @throws KalendsError `unsupported`, saying what would be lost, if the target cannot say it.
   */
  convert(target: ConvertTarget): Conversion {
    const conversion = wasm().scheduleConvert(this.#handle, toText(target, "the target"));
    const limits = Compiled.limitsOf(this);
    return { ...conversion, schedule: new Schedule(conversion.schedule, { limits }) };
  }

  /** Whether `other` is a schedule with the same document. Code calendars compare by identity. */
  equals(other: unknown): boolean {
    return other instanceof Schedule && wasm().equal(this.#handle, adopt(other));
  }

  /**
   * The document, which rebuilds an equal schedule. A code calendar named under `calendars` is left as its name.
   *
   * @throws KalendsError if the schedule uses a code calendar that has no name.
   */
  toJSON(): Stored<ScheduleDocument> {
    return wasm().scheduleDocument(this.#handle);
  }

  get [Symbol.toStringTag](): "Schedule" {
    return "Schedule";
  }

  #derived(id: number): Schedule {
    const limits = Compiled.limitsOf(this);
    return new Schedule(derived("Schedule", limits, id), { limits });
  }

  #seek(time: number | string, forward: boolean): Date | null {
    const epoch =
      typeof time === "number"
        ? orThrow(wasm().scheduleSeekMillis(this.#handle.id, time, forward))
        : wasm().scheduleSeek(this.#handle, time, forward);
    return Number.isNaN(epoch) ? null : new Date(epoch);
  }

  *#walk(time: number | string, forward: boolean): Generator<Date, undefined> {
    for (let next = this.#seek(time, forward); next; ) {
      // The caller may change the Date that it is given.
      const epoch = next.getTime();
      yield next;
      next = this.#seek(epoch, forward);
    }
  }

  static {
    brand(Schedule, "Schedule");
  }
}

function toPairs(epochs: Float64Array): [Date, Date][] {
  const pairs = new Array<[Date, Date]>(epochs.length / 2);
  for (let at = 0; at < pairs.length; at++)
    pairs[at] = [new Date(epochs[2 * at] as number), new Date(epochs[2 * at + 1] as number)];
  return pairs;
}

function toDates(epochs: Float64Array): Date[] {
  const dates = new Array<Date>(epochs.length);
  for (let at = 0; at < epochs.length; at++) dates[at] = new Date(epochs[at] as number);
  return dates;
}
