// Builds the npm package in npm/dist.
// With KALENDS_BUILD=dev it is quick: one unoptimised full wasm, with panic messages, serves every entry.
// With KALENDS_WASM naming a folder such as build/wasm/wasm-dev, that wasm does, and Rust is not needed.
// The command line, kalends/cron and kalends/text have wasms of their own in either case: with KALENDS_WASM, in
// wasm-cli, wasm-cron and wasm-text beside that folder.

import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundle, bundleCommand, dist } from "./bundle.js";
import { root, runInstalled } from "./tools.js";
import { buildWasm, wasmFiles } from "./wasm.js";

const { KALENDS_BUILD, KALENDS_WASM } = process.env;
const quick = KALENDS_BUILD === "dev";
const full = wasmFiles(KALENDS_WASM || buildWasm(quick ? "wasm-dev" : "wasm-full"));
const withoutEngine = (profile) => (quick || KALENDS_WASM ? full : wasmFiles(buildWasm(profile)));
const [fast, preview] = ["wasm-fast", "wasm-preview"].map(withoutEngine);
const apart = (name) => wasmFiles(KALENDS_WASM ? join(KALENDS_WASM, "..", name) : buildWasm(name));
const [cli, cron, text] = ["wasm-cli", "wasm-cron", "wasm-text"].map(apart);

rmSync(dist, { recursive: true, force: true });
await bundle({ full, fast, preview, cron, text });
await bundleCommand(cli);

cpSync(join(root, "core/schema.json"), join(dist, "schema.json"));
cpSync(full.types, join(root, "build/wasm/glue.d.ts"));
cpSync(cli.types, join(root, "build/wasm/cli-glue.d.ts"));
cpSync(text.types, join(root, "build/wasm/text-glue.d.ts"));
runInstalled("tsc", ["--project", "npm"]);
rmSync(join(dist, "types/cli"), { recursive: true });
// TypeScript takes a declaration's module format from the nearest package.json.
cpSync(join(dist, "types"), join(dist, "types-cjs"), { recursive: true });
writeFileSync(join(dist, "types-cjs/package.json"), '{ "type": "commonjs" }\n');
