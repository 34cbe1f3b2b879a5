// The runtimes and bundlers that are too large to install for `make test`, each given the packed tarball.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import webpack from "webpack";
import { launchBrowser, serve } from "../packaging/browser.js";
import { ANSWER, createProject, tool } from "../packaging/project.js";

const own = (name) => join(import.meta.dirname, "node_modules/.bin", name);
const QUIET = { DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1", NEXT_TELEMETRY_DISABLED: "1" };

const { folder, run } = createProject({ env: QUIET });
const browser = await launchBrowser();

async function shownAt(url, selector = "output") {
  const page = await browser.newPage();
  await page.goto(url);
  return JSON.parse(await page.textContent(selector));
}

async function shownByScript(output) {
  writeFileSync(join(folder, output, "index.html"), '<script type="module" src="main.js"></script>');
  return shownAt(await serve(join(folder, output)));
}

writeFileSync(
  join(folder, "main.js"),
  'import * as kalends from "kalends"; import { answer, show } from "./answer.js"; show(() => answer(kalends));',
);

test("Deno, with no permissions", () => {
  assert.deepEqual(JSON.parse(run(own("deno"), ["run", "--no-prompt", "import.js"])), ANSWER);
});

test("Bun", () => assert.deepEqual(JSON.parse(run(own("bun"), ["import.js"])), ANSWER));

test("esbuild, for a browser", async () => {
  run(tool("esbuild"), ["main.js", "--bundle", "--format=esm", "--outdir=esbuilt"]);
  assert.deepEqual(await shownByScript("esbuilt"), ANSWER);
});

async function pack(entry, target, filename) {
  const options = { context: folder, entry, target, output: { path: join(folder, target), filename } };
  const { promise, resolve, reject } = Promise.withResolvers();
  webpack({ mode: "production", ...options }, (error, stats) => (error ? reject(error) : resolve(stats)));
  assert.deepEqual((await promise).toJson().errors, []);
}

test("webpack, for a browser and for Node", async () => {
  await pack("./main.js", "web", "main.js");
  assert.deepEqual(await shownByScript("web"), ANSWER);
  await pack("./import.js", "node", "main.cjs");
  assert.deepEqual(JSON.parse(run("node", ["node/main.cjs"])), ANSWER);
});

test("Next.js: server and client components, and routes on Node and on the edge", async (t) => {
  // Turbopack does not follow links out of the project.
  cpSync(join(import.meta.dirname, "node_modules"), join(folder, "node_modules"), {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => !/node_modules\/(@oven|@deno|bun|deno)$/.test(path),
  });
  cpSync(join(import.meta.dirname, "next"), join(folder, "next"), { recursive: true });
  const next = join(folder, "node_modules/.bin/next");
  run(next, ["build", "next"]);

  const options = { cwd: folder, env: { ...process.env, ...QUIET }, stdio: ["ignore", "pipe", "inherit"] };
  const server = spawn(next, ["start", "next", "--hostname", "127.0.0.1", "--port", "0"], options);
  t.after(() => server.kill());
  let url;
  for await (const line of createInterface(server.stdout)) {
    [url] = line.match(/http:\/\/127\.0\.0\.1:\d+/) ?? [];
    if (url) break;
  }
  for (const selector of ["p", "output"]) assert.deepEqual(await shownAt(url, selector), ANSWER);
  for (const route of ["node", "edge", "slim"])
    assert.deepEqual(await (await fetch(`${url}/${route}`)).json(), ANSWER);
});
