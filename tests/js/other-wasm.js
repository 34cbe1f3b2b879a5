// Each wasm is compiled with its own flags, and Node by itself gives "kalends" only the fast one.

import assert from "node:assert/strict";
import { registerHooks } from "node:module";

/** Runs the schedule tables on the folder of npm/dist that an export condition selects. */
export async function runTablesOn(folder, condition) {
  registerHooks({
    resolve: (name, context, next) =>
      next(name, { ...context, conditions: [...context.conditions, condition] }),
  });
  assert.ok(import.meta.resolve("kalends").endsWith(`/npm/dist/${folder}/index.js`));
  await import("./cases.test.js");
  await import("./explain.test.js");
  await import("./text.test.js");
}
