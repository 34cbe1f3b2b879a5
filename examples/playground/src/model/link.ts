/** Share links. The draft rides in the fragment, which browsers never send to a server. */

import * as v from "valibot";
import { BLANK, type Draft, draftSchema } from "./draft.ts";

const VERSION = "1";
const JSON_KEYS = new Set(["calendars", "by", "simulation"]);

/** Past this, browsers and chat programs start to refuse a link or cut it short. */
export const LONGEST_FRAGMENT = 64_000;

export function writeFragment(draft: Draft): string {
  const parameters = new URLSearchParams({ v: VERSION });
  for (const [key, value] of Object.entries(draft)) {
    const json = JSON.stringify(value);
    if (json === JSON.stringify(BLANK[key as keyof Draft])) continue;
    parameters.set(key, JSON_KEYS.has(key) ? json : String(value));
  }
  return `#${parameters}`;
}

/** @throws Error if the fragment does not hold a draft. */
export function readFragment(fragment: string): Draft {
  const parameters = new URLSearchParams(fragment.slice(1));
  if ((parameters.get("v") ?? VERSION) !== VERSION) throw new Error("it comes from a newer playground");
  const entries = [...parameters].map(([key, text]) => [key, JSON_KEYS.has(key) ? JSON.parse(text) : text]);
  return v.parse(draftSchema, Object.fromEntries(entries));
}
