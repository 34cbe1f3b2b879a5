/** Changes to the list of calendars. */

import { batch, computed, signal } from "@preact/signals";
import type { NamedCalendar } from "../model/draft.ts";
import { draft, updateDraft } from "../model/state.ts";
import { BUILT_IN, referencesOf } from "./documents.ts";

export const selectedName = signal<string | undefined>();

export const selected = computed(() => {
  const calendars = draft.calendars.value;
  return calendars.find(({ name }) => name === selectedName.value) ?? calendars[0];
});

export const calendarNames = computed(() => [...BUILT_IN, ...draft.calendars.value.map(({ name }) => name)]);

function freeName(wanted: string): string {
  let name = wanted;
  for (let number = 2; calendarNames.value.includes(name); number++) name = `${wanted} ${number}`;
  return name;
}

export function addCalendar(calendar: NamedCalendar): void {
  const name = freeName(calendar.name);
  batch(() => {
    updateDraft({ calendars: [...draft.calendars.value, { ...calendar, name }] });
    selectedName.value = name;
  });
}

export function editCalendar<Calendar extends NamedCalendar>(
  calendar: Calendar,
  changes: Partial<Calendar>,
): void {
  const edited = (other: NamedCalendar): NamedCalendar =>
    other.name === calendar.name ? { ...other, ...changes } : other;
  updateDraft({ calendars: draft.calendars.value.map(edited) });
}

/** Renames it wherever the controls refer to it. */
export function renameCalendar(from: string, wanted: string): void {
  if (wanted === "" || wanted === from) return;
  const to = freeName(wanted);
  const renamed = (name: string): string => (name === from ? to : name);
  const calendars = draft.calendars.value.map((other): NamedCalendar => {
    const name = renamed(other.name);
    if (other.kind === "combine")
      return { ...other, name, left: renamed(other.left), right: renamed(other.right) };
    if (other.kind === "reschedule")
      return { ...other, name, source: renamed(other.source), skip: renamed(other.skip) };
    return { ...other, name };
  });
  batch(() => {
    updateDraft({ calendars, calendar: renamed(draft.calendar.value), skip: renamed(draft.skip.value) });
    selectedName.value = to;
  });
}

/** The calendars that are built from this one, which therefore cannot be removed. */
export function usersOf(name: string): string[] {
  return draft.calendars.value
    .filter((other) => other.name !== name && referencesOf(other).includes(name))
    .map((other) => other.name);
}

export function removeCalendar(name: string): void {
  const kept = (used: string): string => (used === name ? "" : used);
  updateDraft({
    calendars: draft.calendars.value.filter((other) => other.name !== name),
    calendar: kept(draft.calendar.value),
    skip: kept(draft.skip.value),
  });
}
