import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, field, link, open, showTab } from "./site.js";

test("the simulator loads the engine on demand, and shows catch-up and overlap", async (t) => {
  const page = await open(t, link({ text: "0 * * * *" }));
  const tells = (expected) =>
    eventually(async () =>
      assert.deepEqual((await page.locator(".verdict").allInnerTexts()).slice(0, expected.length), expected),
    );
  const [onTime, again] = ["On time", "Crashed, then run again"];

  await page.locator(".runs").waitFor();
  await Promise.all([page.waitForRequest(/Simulator-.*\.js$/), showTab(page, "Simulator")]);
  // Half-hour runs from 13:00; the host is down from 15:15 to 18:15.
  await tells([onTime, onTime, again, "2 h 45 min late", "2 h 15 min late", "1 h 45 min late"]);

  await field(page, "latest").check();
  await tells([onTime, onTime, again, "Dropped for a later run", "Dropped for a later run", "45 min late"]);
  await field(page, "Drop runs later than").fill("1.5");
  await tells([onTime, onTime, again, "Dropped: too late", "Dropped for a later run", "45 min late"]);

  await field(page, "It is down for").fill("0");
  await field(page, "Each run takes").fill("1.5");
  await tells([onTime, "Skipped: still running", onTime, "Skipped: still running"]);
  await field(page, "queue").check();
  await tells([onTime, "30 min late"]);
  await field(page, "replace").check();
  await tells([...Array(11).fill("Replaced"), onTime]);
  await field(page, "allow").check();
  await tells(Array(12).fill(onTime));
  assert.doesNotMatch(await page.locator("body").textContent(), /out of occurrences/);
});
