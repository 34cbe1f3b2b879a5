// The year, clock changes, hours and the simulator.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  choosePreset,
  day,
  eventually,
  field,
  listsRuns,
  listsTimes,
  marks,
  open,
  press,
  shows,
  showTab,
  visit,
} from "./site.js";

test("the year shows excluded and moved dates, and says why", async (t) => {
  const page = await open(t, {
    text: "DTSTART:20270101T090000\nRRULE:FREQ=WEEKLY\nEXDATE:20270115T090000",
    view: "year",
  });
  await marks(page, "2027-01-15", /0 runs, excluded$/);
  await marks(page, "2027-01-16", /0 runs$/);
  await choosePreset(page, "Payday");
  await marks(page, "2027-05-15", /0 runs, moved away$/);
  await marks(page, "2027-05-14", /1 run, moved here$/);
  await marks(page, "2027-06-15", /1 run$/);
  await choosePreset(page, "Except holidays");
  await marks(page, "2027-07-14", /0 runs, excluded$/);
  await marks(page, "2027-07-17", /0 runs$/);

  await day(page, "2027-07-07").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await shows(field(page, "Day"), /14 July 2027 Does not run.*working days/s);
  await day(page, "2027-07-15").click();
  await field(page, "At a time").fill("08:31");
  await shows(field(page, "Day"), /15 July 2027 Does not run/);
});

test("one run is skipped, moved and restored from the year, in text and in a document", async (t) => {
  const page = await open(t);
  for (const text of ["0 9,17 * * TUE", '{"cron": "0 9,17 * * TUE"}']) {
    await visit(page, { text, timezone: "Europe/Paris", view: "year" });
    await day(page, "2027-01-05").click();
    await press(page, "Skip 09:00");
    await marks(page, "2027-01-05", /1 run, skipped$/);
    await press(page, "Move 17:00");
    await field(page, "Move to").fill("2027-01-07T14:00");
    await press(page, "Move");
    await marks(page, "2027-01-07", /1 run, moved here$/);
    await marks(page, "2027-01-05", /0 runs/);
    await press(field(page, "Day").getByRole("listitem").filter({ hasText: "is skipped" }), "Restore");
    await marks(page, "2027-01-05", /1 run, moved away$/);
    await showTab(page, "Runs");
    await listsRuns(page, [
      "2027-01-05T09:00:00+01:00",
      "2027-01-07T14:00:00+01:00",
      "2027-01-12T09:00:00+01:00",
    ]);
  }
  const { overrides } = JSON.parse(await field(page, "Schedule").inputValue());
  assert.deepEqual(overrides, { "2027-01-05T17:00:00": "2027-01-07T14:00:00" });
});

test("the policies for a clock change stand side by side, and apply to a union too", async (t) => {
  const page = await open(t);
  await choosePreset(page, "The missing hour");
  const eve = "2027-03-13T02:30:00-05:00";
  await listsTimes(field(page, "gap: skip"), [eve, "2027-03-15T02:30:00-04:00"]);
  await listsTimes(field(page, "gap: next"), [eve, "2027-03-14T03:00:00-04:00"]);
  await listsTimes(field(page, "gap: shift"), [eve, "2027-03-14T03:30:00-04:00"]);
  await field(page, "Schedule").fill('{"union": ["30 2 * * *", {"union": ["45 2 * * *"]}]}');
  await press(page, "Use shift");
  await press(page, "Jump to this change");
  await listsRuns(page, ["2027-03-14T03:30:00-04:00", "2027-03-14T03:45:00-04:00"]);

  await field(page, "Schedule").fill("30 1 * * *");
  await showTab(page, "DST");
  await press(page, "Next change");
  await shows(page.getByRole("tabpanel"), /go back 1 h, from 02:00 to 01:00/);
  await listsTimes(field(page, "fold: both"), [
    "2027-11-06T01:30:00-04:00",
    "2027-11-07T01:30:00-04:00",
    "2027-11-07T01:30:00-05:00",
  ]);
});

test("a policy's runs are listed without their year, also where a date does not end in it", async (t) => {
  const page = await open(t, {
    text: "30 2 * * *",
    timezone: "America/New_York",
    view: "clocks",
    language: "ja",
  });
  await shows(field(page, "gap: skip").getByRole("listitem").first(), /^3月13日/);
});

test("open hours give deadlines, and limit the schedule", async (t) => {
  const calendars = [{ kind: "dates", name: "holidays", dates: ["2027-01-11"] }];
  const page = await open(t, { text: "0 * * * *", timezone: "Europe/Paris", calendars, view: "hours" });
  await field(page, "Counted from").fill("2027-01-08T15:00");
  await listsTimes(field(page, "Due"), ["2027-01-11T15:00:00+01:00"]);
  await field(page, "Saturday").fill("10am-12pm, 22:00-01:00");
  await field(page, "Closed on").selectOption("holidays");
  await listsTimes(field(page, "Due"), ["2027-01-12T10:00:00+01:00"]);
  await press(page, "Add a date with other hours");
  await field(page, "Special date").fill("2027-01-04");
  await field(page, "Its hours").fill("15:00-16:30");
  await field(page, "Open time allowed").fill("2 days");
  await shows(field(page, "Deadline").getByRole("alert"), /day/);
  await field(page, "Sunday").fill("9-5");
  await shows(field(page, "Open hours").getByRole("alert"), /not a time of day/);
  await press(page, "Undo");

  await field(page, "Run the schedule only in these hours").check();
  await showTab(page, "Runs");
  await listsRuns(page, [
    "2027-01-04T15:00:00+01:00",
    "2027-01-04T16:00:00+01:00",
    "2027-01-05T09:00:00+01:00",
  ]);
});

test("the simulator takes durations, has a time axis, and shows the scheduler's history", async (t) => {
  const page = await open(t, { text: "0 * * * *" });
  const tells = (expected) =>
    eventually(async () =>
      assert.deepEqual((await page.locator(".verdict").allInnerTexts()).slice(0, expected.length), expected),
    );
  const [onTime, again] = ["On time", "Crashed, then run again"];
  const history = field(page, "Run history");

  await showTab(page, "Simulator");
  await tells(Array(12).fill(onTime));
  await shows(field(page, "Time axis"), /^15:00\s+18:00\s+21:00\s+5 Jan$/);

  // Half-hour runs from 13:00; the host is down from 15:15 to 18:15.
  await field(page, "Each run takes").fill("30m");
  await field(page, "The host crashes").check();
  await field(page, "It crashes after").fill("2h15m");
  await field(page, "It is down for").fill("3 hours");
  await tells([onTime, onTime, again, "2 h 45 min late", "2 h 15 min late", "1 h 45 min late"]);
  await shows(history, /interrupted.*succeeded attempt 2/s);
  await field(page, "latest").check();
  await tells([onTime, onTime, again, "Dropped for a later run", "Dropped for a later run", "45 min late"]);
  await field(page, "Drop runs later than").fill("90m");
  await tells([onTime, onTime, again, "Dropped: too late", "Dropped for a later run", "45 min late"]);
  await shows(history, /skipped grace/);

  await field(page, "The host crashes").uncheck();
  await field(page, "Every third run fails at first").check();
  await tells([onTime, "Failed", onTime]);
  await field(page, "Retry after").fill("1s");
  await tells([onTime, "Done on attempt 2", "Skipped: still running"]);
  await field(page, "Every third run fails at first").uncheck();

  await field(page, "Each run takes").fill("PT1H30M");
  await tells([onTime, "Skipped: still running", onTime, "Skipped: still running"]);
  await field(page, "queue").check();
  await tells([onTime, "30 min late"]);
  await field(page, "replace").check();
  await tells(Array(12).fill("Replaced"));
  await field(page, "allow").check();
  await tells(Array(12).fill(onTime));
  await field(page, "Each run takes").fill("soon");
  await shows(page.getByRole("alert"), /^Each run takes: /);
});
