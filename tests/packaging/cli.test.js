// tests/python/test_check.py has the cases, for both command lines.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createProject } from "./project.js";

const { folder, run } = createProject();
const kalends = (...args) => run("npx", ["--no", "--", "kalends", ...args]);

test("npx kalends answers, and exits with 1 for a fault", () => {
  assert.equal(kalends("next", "@daily", "-n", "1", "--after", "2027-01-01"), "2027-01-02T00:00:00+00:00\n");
  writeFileSync(join(folder, "wrangler.toml"), '[triggers]\ncrons = ["0 9 * * SUN"]\n');
  assert.equal(kalends("check"), "1 job in 1 file: 0 errors, 0 warnings\n");
  writeFileSync(join(folder, "wrangler.toml"), '[triggers]\ncrons = ["0 9 * * 0"]\n');
  assert.throws(() => kalends("check"), /wrangler\.toml:2: error: .* \[out_of_range\]/);
});

test("a reader that stops early causes no error", () => {
  const piped =
    'node_modules/.bin/kalends next "* * * * *" -n 20000 2>errors | head -n 1 >/dev/null; cat errors';
  assert.equal(run("sh", ["-c", piped]), "");
});

test("only the command line's wasm holds the readers", () => {
  const dist = join(folder, "node_modules/kalends/npm/dist");
  const wasms = readdirSync(dist, { recursive: true }).filter((file) => file.endsWith(".wasm"));
  const holders = wasms.filter((file) => readFileSync(join(dist, file)).includes("wrangler"));
  assert.deepEqual(holders, ["cli/kalends.wasm"]);
});
