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
