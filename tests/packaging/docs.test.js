// Runs each ```js block of the manual, and the examples that end by themselves, against the packed package.
// docs/contributing.md has the conventions.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createProject, root } from "./project.js";

const beside = ["date-holidays", "@opentelemetry", "croner", "cron-parser", "rrule"];
const { folder } = createProject({ files: "examples", beside });
const emptyFolder = () => mkdtempSync(join(folder, "block-"));

/** Each `// → text` comment is a line that the code must print, in order. */
async function check(cwd, file, mode) {
  const node = spawn("node", mode === "no-run" ? ["--check", file] : [file], { cwd, timeout: 120_000 });
  if (mode === "until-stopped") node.stdout.once("data", () => node.kill("SIGINT"));
  const [printed, errors] = [[], []];
  node.stdout.on("data", (chunk) => printed.push(chunk));
  node.stderr.on("data", (chunk) => errors.push(chunk));
  const [status] = await once(node, "close");
  assert.equal(status, 0, Buffer.concat(errors).toString());
  if (mode === "no-run") return;

  const lines = Buffer.concat(printed).toString().split("\n");
  let next = 0;
  for (const [, line] of readFileSync(join(cwd, file), "utf8").matchAll(/\/\/ → (.*)/g)) {
    next = lines.findIndex((text, at) => at >= next && text.trim() === line.trim()) + 1;
    assert.ok(next > 0, `expected the line\n${line}\nin its place among\n${lines.join("\n")}`);
  }
}

for (const page of globSync(["README.md", "docs/**/*.md"], { cwd: root })) {
  const text = readFileSync(join(root, page), "utf8");
  const shared = emptyFolder();
  for (const { 1: mode, 2: code, index } of text.matchAll(/^ *```js(?: (\S+))?\n(.*?)^ *```$/gms)) {
    test(`${page}:${text.slice(0, index).split("\n").length}`, () => {
      const named = /^\/\/ ([\w.]+\.m?js)\n/.exec(code)?.[1];
      const cwd = named ? shared : emptyFolder();
      const file = named ?? (code.includes('require("') ? "block.cjs" : "block.js");
      writeFileSync(join(cwd, file), code);
      return check(cwd, file, mode);
    });
  }
}

for (const example of ["delay-queue.js", "holidays.js"]) {
  test(`examples/${example}`, () => check(folder, example));
}
