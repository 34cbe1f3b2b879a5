import assert from "node:assert/strict";
import { test } from "node:test";
import { day, field, link, listsRuns, listsTimes, open, press, shows, showTab } from "./site.js";

const START = link({ text: "0 9 * * *", view: "calendars" });
const listsDates = (page, dates) => listsTimes(page.locator(".date-list"), dates);

test("picked dates combine, move and filter the schedule", async (t) => {
  const page = await open(t, START);
  await press(page, "+ Dates");
  await field(page, "To").fill("2027-01-17");
  await press(page, "Mon");
  await day(page, "2027-01-05").click();
  await day(page, "2027-01-07").click({ modifiers: ["Shift"] });
  await day(page, "2027-01-06").click();
  await field(page, "List").check();
  await listsDates(page, ["2027-01-04", "2027-01-05", "2027-01-07", "2027-01-11"]);
  await press(page, "Remove 2027-01-04");

  await press(page, "+ Combination");
  await listsDates(page, ["2027-01-01", "2027-01-04", "2027-01-06", "2027-01-08", "2027-01-12"]);
  await field(page, "Operation").selectOption("xor");
  await field(page, "First").selectOption("weekends");
  await listsDates(page, ["2027-01-02", "2027-01-03", "2027-01-05", "2027-01-07", "2027-01-09"]);

  await press(page, "+ Reschedule");
  await field(page, "Move").selectOption("preceding");
  await listsDates(page, ["2027-01-01", "2027-01-05", "2027-01-07", "2027-01-08", "2027-01-11"]);
  await field(page, "Run only on").selectOption("rescheduled");

  await press(page, "dates Dates");
  await field(page, "Name").fill("closed");
  await page.keyboard.press("Enter");
  await showTab(page, "Runs");
  await listsRuns(page, [
    "2027-01-05T09:00:00+00:00",
    "2027-01-07T09:00:00+00:00",
    "2027-01-08T09:00:00+00:00",
  ]);
});

test("a dropped .ics file becomes a calendar", async (t) => {
  const page = await open(t, START);
  const lines = [
    "\ufeffBEGIN:VCALENDAR",
    "BEGIN:VEVENT",
    "UID:1",
    "DTSTART;VALUE=DATE:20270105",
    "DTEND;VALUE=DATE:20270107",
    "END:VEVENT",
    "END:VCALENDAR",
  ];
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "Office.ics"));
    return transfer;
  }, lines.join("\r\n"));
  await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
  await field(page, "Move runs off").selectOption("Office");
  await showTab(page, "Runs");
  await listsRuns(page, ["2027-01-07T09:00:00+00:00", "2027-01-08T09:00:00+00:00"]);

  await showTab(page, "Calendars");
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "notes.ics", mimeType: "text/calendar", buffer: Buffer.from("milk") });
  await shows(field(page, "Calendar editor").getByRole("alert"), /calendars\.notes\.ics/);
});

test("code calendars: templates, own code, and code that fails or never ends", async (t) => {
  const page = await open(t, START);
  await press(page, "+ Code");
  await field(page, "List").check();
  await listsDates(page, ["2027-01-15", "2027-02-19"]);
  await field(page, "Template").selectOption("First working day after a holiday");
  await listsDates(page, ["2027-01-04", "2027-05-03", "2027-12-27"]);

  async function run(code) {
    await field(page, "Code").fill(code);
    await press(page, "Run");
  }
  for (const [code, message] of [
    ["return [", /SyntaxError/],
    ["year + 1", /must return a list of dates/],
    ['return ["soon"]', /"soon"/],
    ["for (;;);", /stopped after 3 seconds/],
  ]) {
    await run(code);
    await shows(page.getByRole("alert"), message);
  }
  await run('return new Set([year + "-03-01"]);');
  await listsDates(page, ["2027-03-01"]);
  assert.equal(await page.getByRole("alert").count(), 0);
});
