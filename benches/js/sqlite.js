// How fast a Scheduler on SQLite drains due jobs, and its memory once started. Name other built checkouts to
// compare them. They take turns, and each measurement has a process of its own.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { builds } from "./builds.js";
import { median, printTable } from "./measure.js";

const ROUNDS = 5;
const DRAINED = 5000;
const STORED = [1000, 100_000];

const program = fileURLToPath(new URL("sqlite-process.js", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "kalends-"));
const apart = (dist, ...args) =>
  JSON.parse(execFileSync(process.execPath, ["--no-warnings", "--expose-gc", program, dist, ...args]));
const whole = (number) => Math.round(number).toLocaleString("en");

let files = 0;
function filled(dist, jobs) {
  const file = join(folder, `${files++}.db`);
  apart(dist, "fill", file, jobs);
  return file;
}

function drainRates(concurrency) {
  const sources = builds().map(({ dist }) => [dist, filled(dist, DRAINED)]);
  const drain = ([dist, source]) => {
    const file = join(folder, `${files++}.db`);
    copyFileSync(source, file);
    return apart(dist, "drain", file, concurrency);
  };
  const rounds = Array.from({ length: ROUNDS }, () => sources.map(drain));
  const cells = sources.map((_, at) => {
    if (rounds.some((round) => round[at].runs !== DRAINED)) throw new Error("a drain missed runs");
    const of = (field) => rounds.map((round) => round[at][field]);
    return `${whole(DRAINED / median(of("seconds")))} a second, ${whole((1e6 * median(of("cpu"))) / DRAINED)} µs of CPU each`;
  });
  return [`${whole(DRAINED)} due runs, concurrency ${concurrency}`, ...cells];
}

function memory(jobs) {
  const cells = builds().map(({ dist }) => `${whole(apart(dist, "idle", filled(dist, jobs)) / 2 ** 20)} MB`);
  return [`Resident memory, ${whole(jobs)} jobs`, ...cells];
}

try {
  const heading = ["SQLite", ...builds().map(({ name }) => name)];
  printTable([heading, ...[10, 100].map(drainRates), ...STORED.map(memory)]);
} finally {
  rmSync(folder, { recursive: true });
}
