/** Changes to the list of calendars. Each is one step, and keeps every use of a name in line with it. */

import { computed, signal } from "@preact/signals";
import {
  BUILT_IN_CALENDARS,
  type CalendarOf,
  type Draft,
  type Move,
  type NamedCalendar,
  referencesOf,
} from "../model/draft.ts";
import { change, currentDraft, draft } from "../model/history.ts";
import { reading, recipe } from "../model/state.ts";
import { ask } from "../queries/client.ts";

export const selectedName = signal<string | undefined>();

export const selected = computed(() => {
  const calendars = draft.calendars.value;
  return calendars.find(({ name }) => name === selectedName.value) ?? calendars[0];
});

export const calendarNames = computed(() => [
  ...BUILT_IN_CALENDARS,
  ...draft.calendars.value.map(({ name }) => name),
]);

function freeName(wanted: string): string {
  let name = wanted;
  for (let number = 2; calendarNames.value.includes(name); number++) name = `${wanted} ${number}`;
  return name;
}

export function addCalendar(calendar: NamedCalendar): void {
  const name = freeName(calendar.name);
  change({ calendars: [...draft.calendars.value, { ...calendar, name }] });
  selectedName.value = name;
}

export function editCalendar<Calendar extends NamedCalendar>(
  calendar: Calendar,
  changes: Partial<Calendar>,
): void {
  const edited = (other: NamedCalendar): NamedCalendar =>
    other.name === calendar.name ? { ...other, ...changes } : other;
  change({ calendars: draft.calendars.value.map(edited) });
}

/** The controls that name a calendar, with `from` replaced. */
function controlsWith(from: string, to: string): Partial<Draft> {
  const { calendar, skip, hours } = currentDraft.value;
  return {
    calendar: calendar === from ? to : calendar,
    skip: skip === from ? to : skip,
    hours: hours.closedOn === from ? { ...hours, closedOn: to } : hours,
  };
}

export async function renameCalendar(from: string, wanted: string): Promise<void> {
  if (wanted === "" || wanted === from) return;
  const to = freeName(wanted);
  const asked = recipe.value;
  const { value: text = asked.text } = await ask("renamedInText", asked, from, to);
  if (asked.text !== draft.text.value) return renameCalendar(from, wanted);
  const renamed = (name: string): string => (name === from ? to : name);
  const calendars = draft.calendars.value.map((other): NamedCalendar => {
    const name = renamed(other.name);
    if (other.kind === "combine")
      return { ...other, name, left: renamed(other.left), right: renamed(other.right) };
    if (other.kind === "reschedule")
      return { ...other, name, source: renamed(other.source), skip: renamed(other.skip) };
    return name === other.name ? other : { ...other, name };
  });
  if (selected.value?.name === from) selectedName.value = to;
  change({ text, calendars, ...controlsWith(from, to) });
}

/** In words, all that would miss this calendar. */
export function usersOf(name: string): string[] {
  const { calendar, skip, hours, calendars } = currentDraft.value;
  const built = calendars.filter((other) => other.name !== name && referencesOf(other).includes(name));
  return [
    ...([calendar, skip, ...(reading.value?.names ?? [])].includes(name) ? ["the schedule"] : []),
    ...(hours.closedOn === name ? ["the open hours"] : []),
    ...built.map((other) => `“${other.name}”`),
  ];
}

/** The last calendar to be deleted, and the list that this left. */
export const lastRemoval = signal<{ name: string; left: NamedCalendar[] } | undefined>();

export function removeCalendar(name: string): void {
  const left = draft.calendars.value.filter((other) => other.name !== name);
  change({ calendars: left, ...controlsWith(name, "") });
  lastRemoval.value = { name, left };
}

/**
 * Moves runs off every day that is not worked, and drops none. Those are the days outside "Run only on", or else
 * weekends, and the days under "Move runs off", or else a calendar called "holidays".
 */
export function moveToWorkingDay(by: Move): void {
  const { calendar, skip } = currentDraft.value;
  const calendars = [...draft.calendars.value];
  const find = (name: string): NamedCalendar | undefined => calendars.find((other) => other.name === name);

  function combined(
    wanted: string,
    operator: CalendarOf<"combine">["operator"],
    left: string,
    right: string,
  ): string {
    const same = calendars.find(
      (other) =>
        other.kind === "combine" &&
        other.operator === operator &&
        other.left === left &&
        other.right === right,
    );
    if (!same) calendars.push({ kind: "combine", name: freeName(wanted), operator, left, right });
    return same?.name ?? freeName(wanted);
  }

  function includes(whole: string, part: string): boolean {
    const union = find(whole);
    return (
      whole === part ||
      (union?.kind === "combine" && union.operator === "union" && referencesOf(union).includes(part))
    );
  }

  function outside(working: string): string {
    const rest = find(working);
    if (rest?.kind === "combine" && rest.operator === "difference" && rest.left === "all") return rest.right;
    return working && working !== "weekdays"
      ? combined(`not ${working}`, "difference", "all", working)
      : "weekends";
  }

  const closed = outside(calendar);
  const holidays = skip || (!calendar && find("holidays")?.name) || closed;
  const whole = includes(closed, holidays) ? closed : includes(holidays, closed) && holidays;
  const daysOff = whole || combined("days off", "union", closed, holidays);
  change({ calendars, calendar: "", skip: daysOff, by });
}
