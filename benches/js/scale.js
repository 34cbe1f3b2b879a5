// Time and wasm memory as input grows tenfold. Each size has a process of its own, as wasm memory never shrinks.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { Calendar, Schedule } from "kalends";
import { formatNanos, printTable, watchWasmMemory } from "./measure.js";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const dateAt = (at) => new Date(((at * 7919) % 1_000_000) * 86_400_000).toISOString().slice(0, 10);
const event = (at) =>
  `BEGIN:VEVENT\r\nUID:${at}\r\nDTSTART;VALUE=DATE:${dateAt(at).replaceAll("-", "")}\r\nEND:VEVENT\r\n`;

const countDates = (document) => new Calendar(document).count("1970-01-01", "5000-01-01");

const WORKS = {
  "dates in a list": { input: (size) => ({ dates: times(size, dateAt) }), work: countDates },
  "events in an .ics file": {
    input: (size) => ({ ics: `BEGIN:VCALENDAR\r\n${times(size, event).join("")}END:VCALENDAR\r\n` }),
    work: countDates,
  },
  "cron expressions in a union": {
    input: (size) => ({ union: times(size, (at) => `${at % 60} ${at % 23} ${(at % 31) + 1} * *`) }),
    work: (document) => new Schedule(document).take(1000, "2027-01-01"),
  },
};

function measure({ input, work }, size) {
  const wasmBytes = watchWasmMemory();
  work(input(100));
  const document = input(size);
  const start = process.hrtime.bigint();
  work(document);
  return [formatNanos(Number(process.hrtime.bigint() - start)), `${(wasmBytes() / 2 ** 20).toFixed(1)} MB`];
}

const [name, size] = process.argv.slice(2);
if (name) {
  console.log(JSON.stringify(measure(WORKS[name], Number(size))));
} else {
  const apart = (...args) =>
    JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), ...args]));
  const rows = (name) =>
    [1000, 10_000, 100_000].map((size) => [`${size.toLocaleString("en")} ${name}`, ...apart(name, size)]);
  printTable([["Build and query", "Time", "Wasm memory"], ...Object.keys(WORKS).flatMap(rows)]);
}
