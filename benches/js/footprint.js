// What it costs to load the package, and to keep using it.

import { execFileSync } from "node:child_process";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Schedule } from "kalends";
import { formatNanos, median, printTable, watchWasmMemory } from "./measure.js";

const OURS = 'new library.Schedule("0 9 * * 1-5", { timezone: "America/New_York" }).next()';
const FIRST_ANSWERS = {
  "kalends/cron": OURS,
  kalends: OURS,
  croner: 'new library.Cron("0 9 * * 1-5", { timezone: "America/New_York" }).nextRun()',
  "cron-parser": 'library.CronExpressionParser.parse("0 9 * * 1-5", { tz: "America/New_York" }).next()',
};

/** Another module is imported first, so that starting Node's own loader is not counted. */
function firstAnswerNanos(name) {
  const script = `await import(${JSON.stringify(import.meta.resolve("./measure.js"))});
    const start = process.hrtime.bigint();
    const library = await import("${name}");
    ${FIRST_ANSWERS[name]};
    const nanos = process.hrtime.bigint() - start;
    console.log(String(nanos));`;
  return Number(execFileSync(process.execPath, ["--input-type=module", "--eval", script]));
}

printTable([
  ["Import to first answer, in a new process", "Median of 15"],
  ...Object.keys(FIRST_ANSWERS).map((name) => [
    name,
    formatNanos(median(Array.from({ length: 15 }, () => firstAnswerNanos(name)))),
  ]),
]);

const wasmBytes = watchWasmMemory();
const table = [["Schedules built and dropped", "Wasm memory"]];
for (let built = 1; built <= 1_000_000; built++) {
  new Schedule(`${built % 60} 9 * * 1-5`, { timezone: "America/New_York" }).next();
  if (built % 1000 > 0) continue;
  await nextTurn();
  if (Number.isInteger(Math.log10(built))) {
    table.push([built.toLocaleString("en"), `${wasmBytes() / 1024} KB`]);
  }
}
printTable(table);
