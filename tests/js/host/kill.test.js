// Kills a scheduler at random moments, and checks what its handlers logged against what was due.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Scheduler } from "kalends/scheduler";
import { seeded, shortIso } from "../support.js";
import { readLines } from "./journal-store.js";
import { temporaryFile } from "./support.js";

const KILLS = Number(process.env.KALENDS_KILLS ?? 5);
const program = fileURLToPath(new URL("killed-service.js", import.meta.url));
const attemptOf = ({ id, attempt }) => `${id} ${attempt}`;

/** Gives the service's log, when each process was dead, and the time up to which everything could run. */
async function killRepeatedly(t, storeKind) {
  const store = temporaryFile(t);
  const logFile = `${store}.log`;
  function launch(...args) {
    const child = spawn(process.execPath, ["--no-warnings", program, storeKind, store, logFile, ...args], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    t.after(() => child.kill("SIGKILL"));
    const exit = once(child, "exit");
    return { child, exit, printed: () => Promise.race([once(child.stdout, "data"), exit]) };
  }

  const deaths = new Map();
  const below = seeded(2027);
  for (let kill = 0; kill < KILLS; kill++) {
    const { child, exit, printed } = launch();
    await printed();
    if (storeKind === "SQLite" && kill % 10 === 1) {
      await assert.rejects(new Scheduler({ store }).start(), { code: "store_locked" });
    }
    await delay(below(500));
    // However slow the machine is, the first kill comes during a run.
    while (kill === 0 && !readLines(logFile).some(({ job }) => job === "held")) await delay(10);
    child.kill("SIGKILL");
    assert.deepEqual(await exit, [null, "SIGKILL"]);
    deaths.set(child.pid, Date.now());
  }
  const end = Date.now();
  assert.deepEqual(await launch("drain").exit, [0, null]);
  return { lines: readLines(logFile), deaths, end };
}

for (const storeKind of ["SQLite", "load and commit"]) {
  test(`${storeKind}: ${KILLS} kills lose no run and repeat no attempt`, async (t) => {
    const { lines, deaths, end } = await killRepeatedly(t, storeKind);
    const all = (kind) => lines.filter((line) => line.kind === kind);
    const [began, ended] = [all("began"), new Set(all("done").map(attemptOf))];
    const ends = new Map(all("over").map((line) => [attemptOf(line), line.time]));
    const endOf = (line) => ends.get(attemptOf(line)) ?? deaths.get(line.pid) ?? end;
    const done = new Set(all("done").map(({ id }) => id));
    // The fifth crash of one run ends it, with a notice.
    const givenUp = new Set(all("failed").map(({ id }) => id));

    const due = new Set(all("accepted").map(({ id }) => id));
    let skipped = 0;
    for (const { job, first, period, skips } of all("added")) {
      // Downtime excuses nothing: `skip` may drop only what fell due during a run in a live process.
      const busy = began.filter((line) => skips && line.job === job).map((line) => [line.start, endOf(line)]);
      for (let time = first; time <= end; time += period) {
        const id = `${job}@${shortIso(new Date(time))}`;
        if (!done.has(id) && busy.some(([from, to]) => from <= time && time <= to)) skipped++;
        else due.add(id);
      }
    }
    const lost = [...due].filter((id) => !done.has(id) && !givenUp.has(id));
    const interrupted = began.filter((line) => !ended.has(attemptOf(line)));
    t.diagnostic(
      `${due.size} runs due, ${lost.length} lost, ${givenUp.size} given up, ${interrupted.length} interrupted, ` +
        `${ended.size - done.size} completed twice; ${skipped} occurrences skipped as overlap`,
    );
    assert.ok(due.size > KILLS && interrupted.length > KILLS / 20, "the kills interrupted too little");
    assert.deepEqual(lost, []);
    assert.deepEqual(
      interrupted.filter(({ id }) => !done.has(id) && !givenUp.has(id)),
      [],
    );
    assert.equal(new Set(began.map(attemptOf)).size, began.length);
  });
}
