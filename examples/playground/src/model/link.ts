/** A draft as a link or a file. A link has it in the fragment, which browsers never send to a server. */

import * as v from "valibot";
import { BLANK, type Draft, differences, type Job, toDraft } from "./draft.ts";

const VERSION = 2;
const JSON_KEYS = new Set(["calendars", "by", "overrides", "hours", "deadline", "job", "simulation"]);

/** Past this, mail and chat programs refuse a link or cut it short. */
const LONGEST_LINK = 8000;

/** The address of a draft that does not fit in one. */
export const TOO_LONG = "#too-long-for-a-link";

const periods = (fallback: number) => v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(10)), fallback);

/** Version 1 gave the simulator's lengths as multiples of the time between runs. */
const simulationSchema = v.looseObject({
  runLength: periods(0.5),
  downFrom: periods(2.25),
  downFor: periods(3),
  grace: periods(0),
});

export interface Opened {
  draft: Draft;
  /** For a version 1 link: its job, given the schedule's period in milliseconds. */
  jobFor?: (period: number) => Job;
}

/** Undefined if the draft does not fit. */
export function writeFragment(draft: Draft): string | undefined {
  const parameters = new URLSearchParams({ v: String(VERSION) });
  for (const [key, value] of Object.entries(differences(draft, BLANK))) {
    const text = JSON_KEYS.has(key) ? JSON.stringify(value) : String(value);
    if (text.length > LONGEST_LINK) return undefined;
    parameters.set(key, text);
  }
  // Programs that find links in text take `*` and `_` for emphasis, and leave out punctuation at the end.
  // The closing word prevents that, and shows whether the link arrived whole.
  const fragment = `#${String(parameters)
    .replaceAll("*", "%2A")
    .replace(/(?<![a-z])_|_(?![a-z])/gi, "%5F")}&whole`;
  return fragment.length > LONGEST_LINK ? undefined : fragment;
}

/** @throws Error if the fragment does not hold a draft. */
export function readFragment(fragment: string): Opened {
  if (fragment === TOO_LONG) throw new Error("its schedule was too long for a link, so ask for it as a file");
  const parameters = new URLSearchParams(fragment.slice(1));
  const version = Number(parameters.get("v") ?? 1);
  if (version !== 1 && version !== VERSION) throw new Error("it comes from a newer playground");
  if (version === VERSION && !parameters.has("whole")) throw new Error("its end has been cut off");
  const entries = [...parameters].map(([key, text]) => [key, JSON_KEYS.has(key) ? JSON.parse(text) : text]);
  const { simulation, ...keys } = Object.fromEntries(entries);
  if (!simulation) return { draft: toDraft(keys) };

  const { runLength, downFrom, downFor, grace, overlap, catchup } = v.parse(simulationSchema, simulation);
  const draft = toDraft({ ...keys, job: { overlap, catchup } });
  const jobFor = (period: number): Job => ({
    ...draft.job,
    takes: durationText(runLength * period),
    grace: grace ? durationText(grace * period) : "",
    crashes: downFor > 0,
    crashAfter: durationText(downFrom * period),
    downFor: durationText(downFor * period),
  });
  return { draft, jobFor };
}

function durationText(length: number): string {
  const milliseconds = Math.max(1, Math.round(length));
  const units = Object.entries({ h: 3_600_000, m: 60_000, s: 1000 });
  const [unit, size] = units.find(([, size]) => milliseconds % size === 0) ?? ["ms", 1];
  return `${milliseconds / size}${unit}`;
}

export function writeFile(draft: Draft): string {
  return `${JSON.stringify({ playground: VERSION, ...differences(draft, BLANK) }, null, 2)}\n`;
}

/**
 * Undefined if the text is not a file that the playground saved.
 *
 * @throws Error if it is one, and cannot be read.
 */
export function readFile(text: string): Draft | undefined {
  if (!/^\s*\{\s*"playground"\s*:/.test(text)) return undefined;
  const { playground, ...keys } = JSON.parse(text);
  if (playground !== VERSION) throw new Error("it comes from a newer playground");
  return toDraft(keys);
}
