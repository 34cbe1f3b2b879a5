// Kills a scheduler at random moments, and checks what its handlers logged against what was due.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Scheduler } from "kalends/scheduler";
import { temporaryFile } from "./support.js";

const KILLS = Number(process.env.KALENDS_KILLS ?? 5);
const program = fileURLToPath(new URL("killed-service.js", import.meta.url));

test(`${KILLS} kills lose no run and repeat no attempt`, async (t) => {
  const store = temporaryFile(t);
  const logFile = `${store}.log`;
  function launch(...args) {
    const child = spawn(process.execPath, ["--no-warnings", program, store, logFile, ...args], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    t.after(() => child.kill("SIGKILL"));
    return { child, exit: once(child, "exit") };
  }

  let seed = 2027;
  for (let kill = 0; kill < KILLS; kill++) {
    const { child, exit } = launch();
    await Promise.race([once(child.stdout, "data"), exit]);
    await assert.rejects(new Scheduler({ store }).start(), { code: "store_locked" });
    seed = (seed * 48_271) % 2_147_483_647;
    await delay(seed % 500);
    child.kill("SIGKILL");
    assert.deepEqual(await exit, [null, "SIGKILL"]);
  }
  const end = Date.now();
  assert.deepEqual(await launch("drain").exit, [0, null]);

  const lines = readFileSync(logFile, "utf8").trim().split("\n").map(JSON.parse);
  const all = (kind) => lines.filter((line) => line.kind === kind);
  const due = new Set(all("accepted").map(({ id }) => id));
  for (const { id, first, period } of all("added")) {
    for (let time = first; time <= end; time += period) {
      due.add(`${id}@${new Date(time).toISOString().replace(".000", "")}`);
    }
  }
  const done = new Set(all("done").map(({ id }) => id));
  const attempts = all("began").map(({ id, attempt }) => `${id} ${attempt}`);
  const redelivered = all("began").filter(({ attempt }) => attempt > 1).length;
  // The fifth crash of one run ends it, with a notice.
  const givenUp = new Set(all("failed").map(({ id }) => id));
  const lost = [...due].filter((id) => !done.has(id) && !givenUp.has(id));
  t.diagnostic(
    `${due.size} runs due, ${lost.length} lost, ${givenUp.size} given up, ${redelivered} redelivered, ` +
      `${all("done").length - done.size} completed twice`,
  );
  assert.ok(due.size > KILLS && redelivered > 0, "the kills interrupted nothing");
  assert.deepEqual(lost, []);
  assert.equal(new Set(attempts).size, attempts.length);
});
