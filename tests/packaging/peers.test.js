// The optional peers: `pg` and the OpenTelemetry API.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { postgres } from "../js/host/postgres-server.js";
import { createProject, tool } from "./project.js";

const { folder, run } = createProject({ beside: ["pg", "@types", "@opentelemetry", "@standard-schema"] });

const RAN = "succeeded\nsucceeded,succeeded\n";

test("a program that uses both is well typed, and runs as ESM and as CommonJS", async () => {
  const files = ["peers.mts", "peers.cts"];
  for (const file of files) copyFileSync(join(folder, "peers.ts"), join(folder, file));
  run(tool("tsc"), ["--strict", "--module", "node16", "--types", "node", "--outDir", "out", ...files]);
  for (const file of ["out/peers.mjs", "out/peers.cjs"]) {
    assert.equal(run("node", [file, await postgres().newUrl()]), RAN);
  }
});

test("a server's bundle finds pg beside the program", async () => {
  run(tool("esbuild"), ["peers.ts", "--bundle", "--platform=node", "--outfile=server.cjs"]);
  assert.equal(run("node", ["server.cjs", await postgres().newUrl()]), RAN);
});

test("a browser's bundle has neither, though they are installed", () => {
  writeFileSync(join(folder, "client.js"), 'export * from "kalends/scheduler";');
  run(tool("esbuild"), ["client.js", "--bundle", "--format=esm", "--outdir=out", "--metafile=meta.json"]);
  const inputs = Object.keys(JSON.parse(readFileSync(join(folder, "meta.json"), "utf8")).inputs);
  assert.deepEqual(
    inputs.filter((input) => !input.startsWith("node_modules/kalends/")),
    ["client.js"],
  );
});

test("without pg, a PostgreSQL store says what to install", () => {
  rmSync(join(folder, "node_modules/pg"));
  const program = `
    try {
      new (require("kalends/scheduler").Scheduler)({ store: "${postgres().url}" });
    } catch ({ code, hint }) {
      console.log(code, hint);
    }`;
  assert.match(run("node", ["--eval", program]), /^unsupported npm install pg/);
});
