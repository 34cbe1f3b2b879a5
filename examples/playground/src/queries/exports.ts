import { type CalendarDocument, type ConvertTarget, localTime } from "kalends";
import { type Problem, plain } from "../model/result.ts";
import { addDays } from "../ui/dates.ts";
import { build, type Recipe } from "./build.ts";
import { runsFrom } from "./runs.ts";
import { type Format, SNIPPETS } from "./snippets.ts";

export interface Snippet {
  format: Format;
  text: string;
  /** The range of dates for which code calendars are listed, if there are any. */
  covers: string | undefined;
}

/** A program that prints the next `count` runs, as the page lists them. */
export async function snippet(recipe: Recipe, format: Format, now: number, count: number): Promise<Snippet> {
  const { schedule, typed } = await build(recipe);
  const document = schedule.toJSON();
  const isAdded = (name: string): boolean =>
    Object.hasOwn(document.calendars ?? {}, name) && !Object.hasOwn(typed.calendars ?? {}, name);
  const code = recipe.calendars
    .filter((calendar) => calendar.kind === "code")
    .filter(({ name }) => isAdded(name));
  const { found, error } = runsFrom(schedule, now, count);
  const listed = error ? found.length : count;
  const text = SNIPPETS[format]({
    document,
    code,
    preview: recipe.now ? [listed, localTime(now, schedule.timezone)] : [listed],
  });
  const first = code[0] && (document.calendars?.[code[0].name] as CalendarDocument);
  return { format, text, covers: first?.covers ?? undefined };
}

export async function conversion(
  recipe: Recipe,
  target: ConvertTarget,
): Promise<{ target: ConvertTarget; text: string; zone: string; warnings: Problem[] }> {
  const { schedule } = await build(recipe);
  const { text, warnings } = schedule.convert(target);
  return { target, text, zone: schedule.timezone, warnings: warnings.map(plain) };
}

/** An iCalendar file of the runs from one date to another, both included. */
export async function scheduleFile(
  recipe: Recipe,
  first: string,
  last: string,
  summary: string,
): Promise<string> {
  const { schedule } = await build(recipe);
  return schedule.toICS(first, addDays(last, 1), summary || undefined);
}
