// Checked as ESM, as CommonJS and for a bundler. It is never run.

import {
  Calendar,
  Hours,
  inspect,
  KalendsError,
  type Preview,
  Schedule,
  type ScheduleDocument,
  zones,
} from "kalends";
import de from "kalends/locales/de";
import {
  Schedule as FullSchedule,
  PostgresStore,
  type Run,
  type RunOutcome,
  type RunRecord,
  Scheduler,
  type Synced,
} from "kalends/scheduler";
import { init } from "kalends/slim";
import { ManualClock } from "kalends/testing";
import { fromText } from "kalends/text";

const working: Calendar = new Calendar("weekdays").difference((year) => [`${year}-12-25`]);
const stored = { cron: "0 17 L * *", reschedule: { skip: "weekends", by: "preceding" } };
const schedule = new Schedule(stored, {
  timezone: zones()[0],
  calendar: working,
  except: [{ cron: "0 0 1 1 *", lasting: { days: 2 } }],
  limits: { interval: "5m" },
});

const market = new Hours({
  open: { "mon-fri": "09:30-16:00" },
  calendar: working,
  overrides: { "2027-11-26": [] },
});

export const deadline: Date | null = market.add(Date.now(), "8h");
export const deadlines: Float64Array = market.add(new Float64Array(), 3_600_000);
export const [opened]: (Date | null)[] = new Schedule({ closes: market, offset: "-10m" }).window(new Date());
export const next: Date | null = new FullSchedule(schedule).next(Date.now());
export const previews: Preview[] = schedule.preview(3, "2027-01-01");
export const epochs: Float64Array = schedule.epochs(new Date(), "2028-01-01");
export const document: ScheduleDocument = schedule.toJSON();
type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export const json: Json[] = [schedule.toJSON(), working.toJSON(), market.toJSON()];
export const rebuilt = [
  new Schedule(schedule.toJSON()),
  new Calendar(working.toJSON()),
  new Hours(market.toJSON()),
];
export const cron: string | undefined = schedule.toJSON().cron;
export const inspections = [
  inspect("@daily"),
  inspect(stored),
  inspect(schedule, { dialect: "cron-parser" }),
];
const lessons = new Schedule({ rrule: { freq: "weekly", byday: ["tu"] }, overrides: { "2027-03-02": null } });
export const [, following]: Schedule[] = lessons.move("2027-03-09", new Date()).split(Date.now());
export const shorter = new Schedule(lessons, { rrule: { ...lessons.parts(), count: 3 }, lasting: "1h" });
export const skips: Record<string, string | null> | undefined = lessons.toJSON().overrides;
export const slots: [Date, Date][] = market.free([lessons, "0 12 * * *"], 0, 1, { lasting: "1h" });
export const [first]: Iterable<Date> = schedule.iter();
export const ready: Promise<void> = init(new Uint8Array());
export const span = (error: unknown) => error instanceof KalendsError && error.span?.[0];
export const scheduler = new Scheduler({
  clock: new ManualClock(),
  handlers: { remind: (run: Run<{ text: string }>) => run.payload.text },
  store: new PostgresStore("postgresql://db.invalid/jobs", { lease: "1m" }),
  history: { keep: "7 days" },
  timezone: "local",
  onRun: ({ outcome }): RunOutcome => outcome,
});
export const synced: Promise<Synced> = scheduler.sync([
  { id: "a", schedule: { every: "1h" }, phase: "added" },
]);
export const older = (page: RunRecord[]) => scheduler.runs({ outcome: "failed", before: page.at(-1) });

// @ts-expect-error The key is `timezone`.
new Schedule("@daily", { timeZone: "UTC" });
// @ts-expect-error The outcome is `succeeded`.
scheduler.runs({ outcome: "success" });
// @ts-expect-error There may be no next occurrence.
schedule.next().getTime();
// @ts-expect-error A calendar's dates are text.
working.contains(new Date());

fromText("every other Friday", { start: new Date() }) satisfies Schedule;
// @ts-expect-error The phrase is the source.
fromText("daily", { cron: "@daily" });

export const label: string = new Schedule("@daily").describe({ locale: de, brief: true }) + de.tag;
// @ts-expect-error: a tag is not a pack.
new Schedule("@daily").describe({ locale: "de" });
