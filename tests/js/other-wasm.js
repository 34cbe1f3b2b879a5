// Each wasm is compiled with its own flags, and Node by itself gives "kalends" only the fast one.

import { registerHooks } from "node:module";

/** Makes "kalends" stand for a file of npm/dist. */
export function substitute(file) {
  const url = new URL(`../../npm/dist/${file}`, import.meta.url).href;
  registerHooks({ resolve: (name, context, next) => next(name === "kalends" ? url : name, context) });
}

export async function runTablesOn(file) {
  substitute(file);
  await import("./cases.test.js");
  await import("./explain.test.js");
}
