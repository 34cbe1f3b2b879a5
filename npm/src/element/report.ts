/** What is shown below the controls: the meaning and next runs of a schedule, or its fault. */

import type { KalendsError, Locale, Schedule } from "../entries/index.js";
import { node } from "./dom.js";

const RUNS = 3;
/** Characters that are shown on each side of a fault. */
const CONTEXT = 30;

export interface Language {
  readonly pack: Locale | undefined;
  /** For `Intl`. It may name a region. */
  readonly tag: string;
}

export interface Report {
  readonly status: HTMLElement[];
  readonly runs: HTMLElement[];
}

const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** @throws KalendsError if a calendar cannot answer. */
export function ofSchedule(schedule: Schedule, { pack, tag }: Language): Report {
  const formatOf = (timeStyle: "short" | "medium") =>
    new Intl.DateTimeFormat(tag, { dateStyle: "full", timeStyle, timeZone: "UTC" });
  const [format, withSeconds] = [formatOf("short"), formatOf("medium")];
  const clock = format.resolvedOptions().hour12 ? 12 : 24;
  const warnings = schedule.lint(Date.now(), { locale: pack });
  const runs = schedule.preview(RUNS).map(({ local }) => {
    // The wall time is the bundled zone data's, not the browser's.
    const wall = new Date(`${local.slice(0, 19)}Z`);
    const shown = (wall.getUTCSeconds() ? withSeconds : format).format(wall);
    return node("li", { part: "run" }, node("time", { datetime: local }, shown));
  });
  const status = [
    node("p", { part: "description" }, schedule.describe({ locale: pack, clock })),
    ...warnings.map(({ message }) => node("p", { part: "warning" }, sentence(message))),
  ];
  return { status, runs };
}

export function ofError(error: KalendsError, { pack }: Language): Report {
  const { message, hint, text, span } = pack ? error.localize(pack) : error;
  const status = [node("p", { part: "error" }, sentence(message))];
  if (text && span && span[1] > span[0] && span[1] - span[0] < text.length) {
    const [start, end] = span;
    const [before, after] = [text.slice(Math.max(start - CONTEXT, 0), start), text.slice(end, end + CONTEXT)];
    const mark = node("mark", {}, text.slice(start, Math.min(end, start + 2 * CONTEXT)));
    status.push(node("p", { part: "excerpt", "aria-hidden": "true" }, before, mark, after));
  }
  if (hint) status.push(node("p", { part: "hint" }, sentence(hint)));
  return { status, runs: [] };
}

export function ofMessage(message: string): Report {
  return { status: message ? [node("p", { part: "error" }, message)] : [], runs: [] };
}
