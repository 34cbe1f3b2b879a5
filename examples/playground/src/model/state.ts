/** The draft as signals, and what Kalends makes of it. */

import { batch, computed, type Signal, signal } from "@preact/signals";
import { localTime, Schedule, type ScheduleOptions } from "kalends";
import { type CodeResults, calendarDocuments } from "../calendars/documents.ts";
import { readInput } from "../editor/input.ts";
import { BLANK, type Draft } from "./draft.ts";
import { attempt, type Result } from "./result.ts";

export const viewerZone =
  attempt(() => new Schedule("@daily", { timezone: "local" }).timezone).value ?? "UTC";

const opening: Draft = { ...BLANK, text: "0 9 * * 1-5", timezone: viewerZone };

/** A signal for each key, so that a change recomputes only what reads that key. */
export const draft = Object.fromEntries(
  Object.entries(opening).map(([key, value]) => [key, signal(value)]),
) as {
  readonly [Key in keyof Draft]: Signal<Draft[Key]>;
};

export const currentDraft = computed(
  () => Object.fromEntries(Object.entries(draft).map(([key, { value }]) => [key, value])) as Draft,
);

export function updateDraft(changes: Partial<Draft>): void {
  batch(() => {
    for (const [key, value] of Object.entries(changes)) draft[key as keyof Draft].value = value;
  });
}

/** Not part of the draft: only running the code here fills it. */
export const codeResults = signal<CodeResults>(new Map());

export const input = computed(() => readInput(draft.text.value, draft.dialect.value));

/** The document keys that the controls add to what was typed. */
function addedKeys(): ScheduleOptions {
  const { calendar, skip, by, gap, fold } = draft;
  const used = [calendar.value, skip.value, ...input.value.words];
  const dst = { ...(gap.value && { gap: gap.value }), ...(fold.value && { fold: fold.value }) };
  return {
    calendars: calendarDocuments(draft.calendars.value, used, codeResults.value),
    ...(input.value.takesDialect && draft.dialect.value !== "unix" && { dialect: draft.dialect.value }),
    ...(calendar.value && { calendar: calendar.value }),
    ...(skip.value && { reschedule: { skip: skip.value, by: by.value } }),
    ...((gap.value || fold.value) && { dst: { ...input.value.document?.dst, ...dst } }),
  };
}

/** The schedule, and whether its zone comes from the input rather than from the picker. */
export const built = computed((): Result<{ schedule: Schedule; hasOwnZone: boolean }> => {
  const { document, error } = input.value;
  if (error) return { error };
  return attempt(() => {
    const asTyped = new Schedule(document ?? draft.text.value, addedKeys());
    // `CRON_TZ=` and `timezone` show in the document; a rule's TZID shows only in the schedule's zone.
    if (asTyped.timezone !== "UTC" || asTyped.toJSON().timezone)
      return { schedule: asTyped, hasOwnZone: true };
    return { schedule: new Schedule(asTyped, { timezone: draft.timezone.value }), hasOwnZone: false };
  });
});

let lastSound: Schedule | undefined;

/** The latest schedule that had no error, so that the page holds still halfway through an edit. */
export const shownSchedule = computed(() => {
  lastSound = built.value.value?.schedule ?? lastSound;
  return lastSound;
});

export const shownZone = computed(() => shownSchedule.value?.timezone ?? "UTC");

const clock = signal(Date.now());
setInterval(() => {
  clock.value = Date.now();
}, 15_000);

/** The time that the user set, in epoch milliseconds; undefined if there is none, or it is not a time. */
export const fixedNow = computed(() => {
  const once = () => new Schedule({ at: draft.now.value, timezone: shownZone.value });
  return attempt(() => once().prev("9999-01-01")?.getTime()).value;
});

export const now = computed(() => fixedNow.value ?? clock.value);
export const localNow = computed(() => localTime(now.value, shownZone.value));
export const today = computed(() => localNow.value.slice(0, 10));
