// Documents and filters written to hang or to fill memory, each in a process that has little of either.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { MEMORY_CAPS } from "./support.js";

const SECONDS = 60;

const child = `
import { readFileSync } from "node:fs";
import { Engine, KalendsError, loadJobs } from "kalends/scheduler";

const { document, jq } = JSON.parse(readFileSync(0, "utf8"));
const engine = new Engine();
const outcome = { refused: null };
engine.add({ id: "bystander", on: { any: [] } }, 0);
try {
  if (document) loadJobs(document.map(([piece, times]) => piece.repeat(times)).join(""));
  else engine.add({ id: "hostile", on: { one: { with: { data: "\${ " + jq + " }" } } } }, 0);
} catch (error) {
  if (!(error instanceof KalendsError)) throw error;
  outcome.refused = error.code;
}
const data = { list: Array.from({ length: 2000 }, (_, index) => index) };
outcome.runs = engine.emit({ specversion: "1.0", id: "a", source: "/", type: "t", data }, 0);
outcome.notices = engine.notices().map((notice) => notice.job + " " + notice.kind);
console.log(JSON.stringify(outcome));
`;

for (const line of readFileSync(new URL("../fixtures/hostile.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")) {
  const { id, jq, refused = null } = JSON.parse(line);
  test(`${jq ? "jq" : "document"}: ${id}`, () => {
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      [...MEMORY_CAPS, "--input-type=module", "-e", child],
      {
        cwd: new URL(".", import.meta.url),
        input: line,
        encoding: "utf8",
        timeout: SECONDS * 1000,
      },
    );
    assert.equal(status, 0, stderr);
    assert.deepEqual(JSON.parse(stdout), {
      refused,
      runs: ["bystander#1"],
      notices: refused ? [] : ["hostile error"],
    });
  });
}
