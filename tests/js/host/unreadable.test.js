// A job that cannot be read waits by itself.

import assert from "node:assert/strict";
import { testEachHost } from "./hosts.js";
import { at, event, HOUR, hourly } from "./support.js";

const calendars = { open: "weekdays" };
const on = { one: { with: { type: "order" } } };
const broken = { id: "broken", handler: "log", schedule: { cron: "30 0 * * *", calendar: "open" }, on };

const BREAKAGES = {
  "a missing calendar": (host) => host.restart(),
  async "a record that is cut short"(host) {
    host.spoil("broken");
    await host.restart({ calendars });
  },
};

async function openBroken(open, breakIt) {
  const host = await open({ calendars });
  await host.scheduler.add(broken);
  await host.scheduler.add(hourly({ on }));
  await breakIt(host);
  return host;
}

for (const [what, breakIt] of Object.entries(BREAKAGES)) {
  testEachHost(`${what} is reported once, and stops no other job or call`, async (open) => {
    const { scheduler, advance, ran, notices } = await openBroken(open, breakIt);
    await advance(3 * HOUR);
    assert.deepEqual(ran, [at("01:00"), at("02:00"), at("03:00")]);
    assert.deepEqual(
      notices.map(({ kind, job }) => [kind, job]),
      [["error", "broken"]],
    );
    const listed = (await scheduler.jobs()).map(({ id, error }) => [id, error !== null]);
    assert.deepEqual(listed, [
      ["a", false],
      ["broken", true],
    ]);
    assert.ok((await scheduler.emit(event("1"))).includes("a#1"));
  });

  testEachHost(`a job with ${what} can be removed`, async (open) => {
    const host = await openBroken(open, breakIt);
    assert.equal(await host.scheduler.remove("broken"), true);
    await host.restart({ calendars });
    assert.deepEqual(
      (await host.scheduler.jobs()).map(({ id }) => id),
      ["a"],
    );
  });

  testEachHost(`a job with ${what} can be replaced`, async (open) => {
    const { scheduler, advance, ran } = await openBroken(open, breakIt);
    assert.equal((await scheduler.add({ ...broken, schedule: "45 0 * * *" })).error, null);
    await advance(HOUR);
    assert.deepEqual(ran, ["broken@2027-01-04T00:45:00Z 1", at("01:00")]);
  });
}

testEachHost("a job loses no event or occurrence while its calendar is missing", async (open) => {
  const host = await openBroken(open, BREAKAGES["a missing calendar"]);
  assert.deepEqual(await host.scheduler.emit(event("1")), ["a#1", "broken#1"]);
  await host.advance(2 * HOUR);
  await host.restart({ calendars });
  await host.advance(HOUR);
  assert.deepEqual(host.ran.filter((run) => run.startsWith("broken")).sort(), [
    "broken#1 1",
    "broken@2027-01-04T00:30:00Z 1",
  ]);
});
