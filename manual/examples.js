// Gives each example that holds a schedule its link to the playground, and puts pairs of languages in tabs.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { load, schedulesIn, YEARS } from "./schedules.js";

const BLOCK = /^```(js|python)\b.*\n((?:(?!```).*\n)*)```$/gm;
const ADJACENT_BLOCKS = new RegExp(`(?:${BLOCK.source}\\n+)+`, "gm");
const TABS = { js: "JavaScript", python: "Python" };
/** The time that an example asks about, from which the playground should list runs too. */
const ASKED = /\.(?:next|take|preview|between|count)\((?:\d+, )?"(\d{4}-\d\d-\d\d)(T\d\d:\d\d)?"/;

/** @type {(found: import("./schedules.js").Found) => object | undefined} none if the example shows a refusal. */
function toState({ source, phrase, jobs, keys }) {
  const { KalendsError, Schedule } = load("kalends");
  try {
    if (jobs) return toState({ source: load("kalends/scheduler").loadJobs(jobs)[0].schedule });
    const schedule = phrase ? load("kalends/text").fromText(phrase, keys) : new Schedule(source, keys);
    const { timezone, dialect, limits, ...others } = keys ?? {};
    const text = phrase ?? source;
    if (typeof text === "string" && Object.keys(others).length === 0) {
      return { text: text.trim().replace(/^ +/gm, ""), timezone: schedule.timezone, dialect };
    }
    return { text: JSON.stringify(schedule), timezone: schedule.timezone };
  } catch (error) {
    if (!(error instanceof KalendsError)) throw error;
  }
}

/** @type {(state: object, code: string) => string} a link in the form that docs/playground.md gives. */
function playgroundLink(state, code) {
  const [, date, time = "T00:00"] = ASKED.exec(code) ?? [];
  const given = Object.entries({ v: "1", ...state, now: date && date + time }).filter(([, value]) => value);
  // Markdown would take a bare `*` for emphasis.
  return `../index.html#${new URLSearchParams(given)}`.replaceAll("*", "%2A").replaceAll("&", "&amp;");
}

/** @type {(pages: string[]) => string[]} */
export function decorateExamples(pages) {
  const python = pages.flatMap((page) =>
    [...page.matchAll(BLOCK)].filter(([, language]) => language === "python").map(([, , code]) => code),
  );
  const script = join(import.meta.dirname, "schedules.py");
  const input = JSON.stringify({ years: YEARS, examples: python });
  const inPython = JSON.parse(execFileSync("python", [script], { input, encoding: "utf8" }));

  /** Words after the language, such as `no-run`, are for the tests. */
  const decorate = ([, language, code]) => {
    const found = language === "js" ? schedulesIn(code) : inPython[python.indexOf(code)];
    const state = found.map(toState).find(Boolean);
    const link = state
      ? `<a class="playground" href="${playgroundLink(state, code)}" data-search-exclude>Open in the playground</a>\n\n`
      : "";
    return `\`\`\`${language}\n${code}\`\`\`\n\n${link}`;
  };
  const tab = (block) => `=== "${TABS[block[1]]}"\n\n${decorate(block).replace(/^(?=.)/gm, "    ")}`;

  return pages.map((page) =>
    page.replace(ADJACENT_BLOCKS, (run) => {
      const blocks = [...run.matchAll(BLOCK)];
      const isPair = blocks.length === 2 && blocks[0][1] !== blocks[1][1];
      return (isPair ? blocks.sort((a, b) => a[1].localeCompare(b[1])).map(tab) : blocks.map(decorate)).join(
        "",
      );
    }),
  );
}
