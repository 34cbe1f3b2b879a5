/** What Kalends makes of the draft. The answers come from a worker, a moment after each change. */

import { computed, effect, signal } from "@preact/signals";
import type { Recipe } from "../queries/build.ts";
import type { CodeResults } from "../queries/calendars.ts";
import { Subscription, unanswered } from "../queries/client.ts";
import type { Reading } from "../queries/reading.ts";
import { draft } from "./history.ts";

const CLOCK_TICK = 15_000;

export const viewerZone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";

/** Not part of the draft: only running the code here fills it. */
export const codeResults = signal<CodeResults>(new Map());

const during = computed(() => (draft.hours.value.limitsRuns ? draft.hours.value : undefined));

export const recipe = computed(
  (): Recipe => ({
    text: draft.text.value,
    dialect: draft.dialect.value,
    timezone: draft.timezone.value,
    now: draft.now.value,
    start: draft.start.value,
    end: draft.end.value,
    calendars: draft.calendars.value,
    calendar: draft.calendar.value,
    skip: draft.skip.value,
    by: draft.by.value,
    gap: draft.gap.value,
    fold: draft.fold.value,
    overrides: draft.overrides.value,
    during: during.value,
    codeResults: codeResults.value,
  }),
);

export const wording = computed(() => ({ language: draft.language.value, clock: draft.clock.value }));

/** The latest answer, and the recipe that it is about. */
export const reading = signal<(Reading & { recipe: Recipe }) | undefined>();

let lastSound: Recipe | undefined;

/** The latest recipe that had no error, so that the page holds still halfway through an edit. */
export const soundRecipe = computed(() => {
  if (reading.value && !reading.value.error) lastSound = reading.value.recipe;
  return lastSound;
});

export const zone = computed(() => reading.value?.zone ?? "UTC");
export const now = computed(() => reading.value?.now ?? Date.now());
export const localNow = computed(() => reading.value?.localNow ?? new Date().toISOString());
export const today = computed(() => localNow.value.slice(0, 10));

export const readingFailure = signal<string | undefined>();

export function followDraft(): void {
  const tick = signal(0);
  // A tick asks every question again, so it must not overtake a slow one.
  setInterval(() => unanswered.value === 0 && tick.value++, CLOCK_TICK);
  const subscription = new Subscription("read");
  effect(() => {
    tick.value;
    const asked = recipe.value;
    subscription.ask([asked, wording.value, Date.now()], ({ value, error }) => {
      readingFailure.value = error?.message;
      if (value) reading.value = { ...value, recipe: asked };
    });
  });
}
