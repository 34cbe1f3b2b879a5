/** A document under edit. Text and picker replace its source, and keep every key that they do not show. */

import {
  type CalendarLike,
  inspect,
  KalendsError,
  localTime,
  Schedule,
  type ScheduleDocument,
} from "../entries/index.js";
import { fromText } from "../entries/text.js";
import { fromForm } from "../standard-schema.js";
import { asWorking, attempt, type Choice, recognised, written } from "./choice.js";

export type Calendars = Readonly<Record<string, CalendarLike>>;
type Keys = Record<string, unknown>;

const SOURCES = ["cron", "rrule", "every", "at", "times", "union", "opens", "closes"];
/** These say how to read a cron expression, and would change the meaning of another. */
const NOTATION = ["dialect", "seed"];
const SOURCE_AND_NOTATION = [...SOURCES, ...NOTATION];

const filtered = (keys: Keys, keep: (key: string) => boolean): Keys =>
  Object.fromEntries(Object.entries(keys).filter(([key, value]) => keep(key) && (value ?? null) !== null));
const only = (keys: Keys, names: readonly string[]): Keys => filtered(keys, (key) => names.includes(key));
const without = (keys: Keys, names: readonly string[]): Keys => filtered(keys, (key) => !names.includes(key));

export class Draft {
  text = "";
  zone = "";
  /** Why the text cannot be read. */
  fault: KalendsError | undefined;
  /** Named calendars that the page supplies, and that stay out of the document. */
  calendars: Calendars = {};
  /** What the text or the picker gave; undefined while there is nothing. */
  #made: Keys | undefined;
  #kept: Keys = {};
  #notation: Keys = {};

  /** Starts again from a document as JSON, or from schedule text. `zone` is for text that names none. */
  load(value: string, zone: string): void {
    [this.#kept, this.#notation, this.zone] = [{}, {}, zone];
    const document = attempt(() => fromForm(value)) as Keys | string | undefined;
    if (typeof document !== "object") {
      this.type(value);
      return;
    }
    this.zone = String(document.timezone ?? "");
    this.#notation = only(document, NOTATION);
    this.#kept = without(document, [...SOURCE_AND_NOTATION, "timezone"]);
    this.#show(only(document, SOURCE_AND_NOTATION));
  }

  get document(): Keys | undefined {
    const [made, kept, timezone] = [this.#made, { ...this.#kept }, this.zone.trim()];
    if (!made) return undefined;
    if (!made.every && !made.rrule) delete kept.anchor;
    const document: Keys = { ...made, ...(timezone && { timezone }), ...kept, ...made };
    if (made.calendar && kept.calendar) document.calendar = { intersection: [kept.calendar, made.calendar] };
    if (made.except && kept.except) document.except = [kept.except, made.except].flat();
    return document;
  }

  /** @throws KalendsError if the text or the document is at fault. */
  build(): Schedule | undefined {
    if (this.fault) throw this.fault;
    const { document, calendars } = this;
    return (
      document &&
      new Schedule({ ...document, calendars: { ...calendars, ...(document.calendars as Calendars) } })
    );
  }

  /** What the picker shows, if it can. */
  get choice(): Choice | undefined {
    return this.#shown[0];
  }

  /** The picker's choice, and the part of the calendar that it does not stand for. */
  get #shown(): [choice: Choice | undefined, calendar: unknown] {
    const { document } = this;
    const choice =
      document && recognised(only(document, SOURCE_AND_NOTATION), Boolean(document.start ?? document.anchor));
    return asWorking(choice, (document ?? this.#kept).calendar, this.#hasHolidays);
  }

  /** An incomplete choice is undefined. */
  pick(choice: Choice | undefined): void {
    const [document, [, calendar]] = [this.document, this.#shown];
    this.#kept = without({ ...this.#kept, ...document, calendar }, [...SOURCE_AND_NOTATION, "timezone"]);
    if (!choice) {
      this.type("");
      return;
    }
    const made = written(choice, this.#hasHolidays);
    const { dialect } = this.#notation as ScheduleDocument;
    const cron =
      dialect && made.cron && attempt(() => new Schedule({ cron: made.cron }).convert(dialect).text);
    this.#show({ ...made, ...(cron && { cron, dialect }), ...(made.cron && only(this.#notation, ["seed"])) });
  }

  type(text: string): void {
    [this.text, this.#made, this.fault] = [text, undefined, undefined];
    try {
      if (text.trim()) this.#read(text);
    } catch (error) {
      if (!(error instanceof KalendsError)) throw error;
      this.fault = error;
    }
  }

  #show(made: Keys): void {
    const source = only(made, SOURCES);
    const [text, ...others] = Object.values(source);
    const isText = typeof text === "string" && others.length === 0 && !source.times;
    [this.text, this.#made, this.fault] = [isText ? text : JSON.stringify(source), made, undefined];
  }

  get #calendars(): Calendars {
    return { ...this.calendars, ...(this.#kept.calendars as Calendars) };
  }

  get #hasHolidays(): boolean {
    return "holidays" in this.#calendars;
  }

  /** The text's own zone and start come first. The draft's are offered only where it has none. */
  #read(text: string): void {
    const source = fromForm(text) as string | Keys;
    const isCron = typeof source === "string" ? inspect(text).form === "cron" : "cron" in source;
    const calendars = this.#calendars;
    const inNotation = (keys: Keys) => new Schedule(source, { ...(isCron && this.#notation), ...keys });
    const read = (keys: Keys) =>
      mayBeEnglish(text)
        ? (attempt(() => inNotation({ ...keys, calendars })) ?? fromText(text, { ...keys, calendars }))
        : inNotation({ ...keys, calendars });

    const timezone = attempt(() => new Schedule("@daily", { timezone: this.zone.trim() }))?.timezone ?? "UTC";
    const bounds = only(this.#kept, ["start", "anchor"]);
    const start =
      Object.keys(bounds).length > 0 ? bounds : { start: localTime(Date.now(), timezone).slice(0, 10) };
    const offers: Keys[] = [{ timezone }, {}, { timezone, ...start }];
    const keys = offers.find((offer) => attempt(() => read(offer))) ?? start;
    const schedule = read(keys);

    if (schedule.timezone !== timezone) this.zone = schedule.timezone;
    const offered = Object.keys(keys).filter((key) => key in bounds);
    this.#made = without(schedule.toJSON(), ["timezone", "calendars", ...offered]);
    if (typeof source !== "string") Object.assign(this.#made, only(source, ["calendars"]));
  }
}

/** It has a word, and none of the marks of cron, rules or JSON. */
function mayBeEnglish(text: string): boolean {
  return /[a-z]{2}/i.test(text) && !/[*?={]|^\s*(@|\w+\()/.test(text);
}
