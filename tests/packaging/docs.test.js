// Runs each ```js block of the manual, and the examples that end by themselves, against the packed package.

import assert from "node:assert/strict";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createProject, root } from "./project.js";

const { folder, run } = createProject({ files: "examples", beside: ["date-holidays", "@opentelemetry"] });

/** Each `// → text` comment is a line that the code must print, in order. */
function check(file, code) {
  const printed = run("node", [file]).split("\n");
  let next = 0;
  for (const [, line] of code.matchAll(/\/\/ → (.*)/g)) {
    next = printed.findIndex((text, at) => at >= next && text.trim() === line.trim()) + 1;
    assert.ok(next > 0, `expected the line\n${line}\nin its place among\n${printed.join("\n")}`);
  }
}

for (const page of globSync(["README.md", "docs/**/*.md"], { cwd: root })) {
  const text = readFileSync(join(root, page), "utf8");
  for (const { 1: code, index } of text.matchAll(/^ *```js\n(.*?)^ *```$/gms)) {
    test(`${page}:${text.slice(0, index).split("\n").length}`, () => {
      const file = code.includes('require("') ? "block.cjs" : "block.js";
      writeFileSync(join(folder, file), code);
      check(file, code);
    });
  }
}

for (const example of ["delay-queue.js", "holidays.js"]) {
  test(`examples/${example}`, () => check(example, readFileSync(join(folder, example), "utf8")));
}
