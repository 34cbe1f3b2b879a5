import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { KalendsError } from "kalends";

export const OWN_CASES = fileURLToPath(new URL("../cases", import.meta.url));

/** Every row of a folder's tables, each with a `name` for its test. */
export function readTables(folder) {
  return readdirSync(folder)
    .filter((file) => file.endsWith(".jsonl"))
    .flatMap((file) =>
      readFileSync(join(folder, file), "utf8")
        .split("\n")
        .filter((line) => line.trim())
        .map((line) => JSON.parse(line))
        .map((row) => ({ ...row, name: `${file}: ${row.id}` })),
    );
}

/** Every row of tests/cases and of the folders in KALENDS_EXTRA_CASES. */
export function readCases() {
  const extra = (process.env.KALENDS_EXTRA_CASES ?? "").split(delimiter).filter(Boolean);
  return [OWN_CASES, ...extra].flatMap(readTables);
}

/** Asserts that `action` throws a KalendsError, with this code if one is given, and returns it. */
export function refusal(action, code) {
  let thrown;
  assert.throws(action, (error) => {
    thrown = error;
    return error instanceof KalendsError;
  });
  if (code) assert.equal(thrown.code, code, thrown.message);
  return thrown;
}

export const iso = (date) => date?.toISOString() ?? null;

/** As run ids and the case tables write a time: with no fraction on a whole second. */
export const shortIso = (date) => iso(date)?.replace(".000", "") ?? null;

export const ids = (items) => items.map(({ id }) => id);

/** Gives a function that draws a whole number below its argument. One seed always gives the same draws. */
export function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
}

/** Node's flags for a process with 256 MB of heap, and as much wasm memory. */
export const MEMORY_CAPS = ["--max-old-space-size=256", "--wasm-max-mem-pages=4096"];
