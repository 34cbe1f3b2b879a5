/** Joins what was typed and what the controls add into one schedule. */

import { localTime, Schedule, type ScheduleDocument, type ScheduleOptions } from "kalends";
import { type Draft, namesOnly } from "../model/draft.ts";
import { attempt } from "../model/result.ts";
import { type CodeResults, calendarDocuments } from "./calendars.ts";
import { hoursDocument } from "./hours.ts";
import { type Input, readInput } from "./input.ts";
import { calendarNamesIn } from "./names.ts";

type Typed = "text" | "dialect" | "timezone" | "now" | "start" | "end";
type Added = "calendars" | "calendar" | "skip" | "by" | "gap" | "fold" | "overrides";

/** The part of the draft that decides the runs. */
export interface Recipe extends Pick<Draft, Typed | Added> {
  during: Draft["hours"] | undefined;
  codeResults: CodeResults;
}

export interface Built {
  schedule: Schedule;
  /** What was typed, as a document, with none of the user's calendars. */
  typed: ScheduleDocument;
  /** The zone comes from the text, and not from the zone picker. */
  hasOwnZone: boolean;
}

let last: { key: string; built: Built } | undefined;

/** @throws KalendsError, or an Error for JSON that cannot be read. */
export async function build(recipe: Recipe, input?: Input): Promise<Built> {
  // Each view asks about the same recipe, and a large calendar file takes a while to read.
  const key = JSON.stringify([recipe, [...recipe.codeResults]]);
  if (last?.key !== key)
    last = { key, built: await buildAnew(recipe, input ?? readInput(recipe.text, recipe.dialect)) };
  return last.built;
}

async function buildAnew(recipe: Recipe, input: Input): Promise<Built> {
  if (input.error) throw Object.assign(new Error(), input.error);
  const { calendar, skip, by, during, start, end, overrides } = recipe;
  const bounds = { ...(start && { start }), ...(end && { end }) };
  const document = input.isEnglish ? await fromEnglish(recipe, bounds) : input.document;

  const ownNames = Object.keys(document?.calendars ?? {});
  const names = [calendar, skip, during?.closedOn ?? "", ...calendarNamesIn(document)];
  const others = recipe.calendars.filter(({ name }) => !ownNames.includes(name));
  const keys: ScheduleOptions = {
    calendars: calendarDocuments(others, names, recipe.codeResults),
    ...(input.takesDialect && recipe.dialect !== "unix" && { dialect: recipe.dialect }),
    ...(!input.isEnglish && bounds),
    ...(calendar && {
      calendar: document?.calendar ? { intersection: [document.calendar, calendar] } : calendar,
    }),
    ...(skip && { reschedule: { skip, by } }),
    ...(during && { during: hoursDocument(during) }),
    ...(Object.keys(overrides).length > 0 && { overrides: { ...document?.overrides, ...overrides } }),
  };
  const source = document ?? recipe.text;
  const { schedule, hasOwnZone } = inZone(source, keys, recipe.timezone);
  const typed =
    document ?? attempt(() => new Schedule(source, { dialect: keys.dialect }).toJSON()).value ?? {};

  const dst = { ...(recipe.gap && { gap: recipe.gap }), ...(recipe.fold && { fold: recipe.fold }) };
  return { schedule: recipe.gap || recipe.fold ? withPolicy(schedule, dst) : schedule, typed, hasOwnZone };
}

async function fromEnglish({ text, calendars }: Recipe, bounds: ScheduleDocument): Promise<ScheduleDocument> {
  const { fromText } = await import("kalends/text");
  // A fault in a calendar that the text does not use must not stop the reading.
  const { calendars: _, ...document } = fromText(text, {
    calendars: namesOnly(calendars),
    ...bounds,
  }).toJSON();
  return document;
}

function inZone(
  source: string | ScheduleDocument,
  keys: ScheduleOptions,
  timezone: string,
): Omit<Built, "typed"> {
  const asTyped = new Schedule(source, keys);
  if (asTyped.timezone !== "UTC" || asTyped.toJSON().timezone) return { schedule: asTyped, hasOwnZone: true };
  // A text that names UTC itself, as `TZID=UTC` does, shows that only by refusing another zone.
  const refusal = attempt(() => new Schedule(asTyped, { timezone: "Asia/Tokyo" })).error;
  if (refusal?.path === "timezone") return { schedule: asTyped, hasOwnZone: true };
  return { schedule: new Schedule(source, { ...keys, timezone }), hasOwnZone: false };
}

/** A policy is not inherited, so each member of a union gets it too. */
export function withPolicy(schedule: Schedule, dst: ScheduleDocument["dst"]): Schedule {
  const apply = (document: ScheduleDocument): ScheduleDocument => ({
    ...document,
    dst: { ...document.dst, ...dst },
    union: document.union?.map((member) => apply(member as ScheduleDocument)),
  });
  return new Schedule(apply(schedule.toJSON()));
}

/** A wall time as epoch milliseconds. */
export function instantOf(wall: string, timezone: string): number {
  return Number(new Schedule({ at: wall, timezone }).prev("9999-12-31T23:59:59.999Z"));
}

/** The time that the user set, or else the clock's. */
export function nowIn(timezone: string, { now }: Recipe, clock: number): number {
  return attempt(() => instantOf(now, timezone)).value ?? clock;
}

export const isZone = (name: string): boolean => !attempt(() => localTime(0, name)).error;
