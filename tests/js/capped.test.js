// Runs the tests in capped/, each file in a process that dies if it needs too much memory or time.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { MEMORY_CAPS } from "./support.js";

const folder = fileURLToPath(new URL("capped", import.meta.url));

for (const file of readdirSync(folder)) {
  test(`capped/${file}`, () => {
    const { status, signal, stdout, stderr } = spawnSync(
      process.execPath,
      [...MEMORY_CAPS, join(folder, file)],
      {
        encoding: "utf8",
        // With this set, the file would report in the runner's binary format.
        env: { ...process.env, NODE_TEST_CONTEXT: undefined },
        timeout: 120_000,
      },
    );
    assert.equal(signal ?? status, 0, stdout + stderr);
  });
}
