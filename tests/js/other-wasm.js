// Each wasm is compiled with its own flags, and Node by itself gives "kalends" only the fast one.

import { registerHooks } from "node:module";

/** Runs the case tables with "kalends" standing for a file of npm/dist. */
export async function runTablesOn(file) {
  const url = new URL(`../../npm/dist/${file}`, import.meta.url).href;
  registerHooks({ resolve: (name, context, next) => next(name === "kalends" ? url : name, context) });
  await import("./cases.test.js");
  await import("./explain.test.js");
}
