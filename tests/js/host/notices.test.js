// What a listener may do, and what reaches the log when there is none.

import assert from "node:assert/strict";
import { test } from "node:test";
import { format } from "node:util";
import { testEachHost } from "./hosts.js";
import { at, HOUR, hourly, MINUTE, setUp } from "./support.js";

/** The lines as the console would print them, less any stack. */
function watchLog(t) {
  const lines = [];
  t.mock.method(console, "error", (...parts) => {
    if (String(parts[0]).startsWith("kalends")) lines.push(format(...parts.filter((part) => !part?.stack)));
  });
  return lines;
}

testEachHost("a listener may call the scheduler, and sees what it was told of", async (open) => {
  const heard = [];
  async function onNotice({ kind, job }) {
    const outcome = host.scheduler.get(job).then(({ last }) => `${last.outcome} ${last.attempt}`);
    heard.push(Promise.all([kind, outcome, host.scheduler.trigger("alert")]));
  }
  const host = await open({ onNotice, handlers: { fail: (run) => host.log(run) ?? assert.fail("no") } });
  await host.scheduler.add({ id: "alert", handler: "log" });
  await host.scheduler.add(hourly({ handler: "fail", retry: { attempts: 2, delay: "1m" } }));
  await host.advance(HOUR + 5 * MINUTE);
  assert.deepEqual(await Promise.all(heard), [
    ["threw", "failed 1", "alert#1"],
    ["threw", "failed 2", "alert#2"],
    ["failed", "failed 2", "alert#3"],
  ]);
  assert.deepEqual(host.ran, [at("01:00"), "alert#1 1", at("01:00", 2), "alert#2 1", "alert#3 1"]);
});

testEachHost("an id or an error cannot forge a line of the log, or be read as a format", async (open, t) => {
  const lines = watchLog(t);
  const host = await open({ onNotice: undefined, handlers: { fail: () => assert.fail("no\nkalends: yes") } });
  await host.scheduler.add(hourly({ id: "%c%s\r\nkalends: \u001b[2J\u2028", handler: "fail" }));
  await host.advance(HOUR);
  assert.equal(lines.length, 2);
  for (const line of lines) {
    assert.match(line, /^kalends: "?%c%s/);
    assert.doesNotMatch(line, /[\p{Cc}\u2028]/u);
  }
});

testEachHost(
  "dropped occurrences are logged by default, in a few lines that count them all",
  async (open, t) => {
    const lines = watchLog(t);
    const host = await open({ onNotice: undefined, handlers: { slow: () => host.sleep(50.5 * MINUTE) } });
    await host.scheduler.add(hourly({ handler: "slow", schedule: "0-50 1 * * *" }));
    await host.scheduler.add(hourly({ id: "other" }));
    await host.advance(3 * HOUR);
    assert.equal(lines.length, 2);
    assert.match(lines[0], /^kalends: a.* skipped while a run was in progress/);
    assert.match(lines[1], /\b49 occurrences\b.* skipped/);
  },
);

test("the time that a listener takes is charged to no run", async (t) => {
  const told = Promise.withResolvers();
  function onNotice({ kind }) {
    if (kind === "threw") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2100);
    told.resolve();
  }
  const { scheduler } = setUp(t, { clock: null, onNotice });
  await scheduler.add({ id: "fails" }, () => assert.fail("no"));
  await scheduler.add({ id: "waits", timeout: "2s" }, () => told.promise);
  for (const id of ["fails", "waits"]) await scheduler.trigger(id);
  await scheduler.runDue();
  assert.equal((await scheduler.get("waits")).last.outcome, "succeeded");
});
