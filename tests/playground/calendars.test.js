import assert from "node:assert/strict";
import { test } from "node:test";
import {
  button,
  chooseFile,
  day,
  downloaded,
  field,
  holds,
  ics,
  listsRuns,
  listsTimes,
  open,
  press,
  settled,
  shows,
  showTab,
  visit,
} from "./site.js";

const START = { text: "0 9 * * *", view: "calendars" };
const listsDates = (page, dates) => listsTimes(page.locator(".date-list"), dates);
const dates = (name, ...list) => ({ kind: "dates", name, dates: list });

test("picked dates are added and cleared by range, and combine, move and filter the schedule", async (t) => {
  const page = await open(t, START);
  await press(page, "+ Dates");
  await field(page, "To").fill("2027-01-31");
  await field(page, "Days").selectOption("Mondays");
  await press(page, "Add 4 dates");
  assert.ok(await button(page, "Add 0 dates").isDisabled());
  await field(page, "From").fill("2027-01-15");
  await press(page, "Clear 2 dates");
  await day(page, "2027-01-05").click();
  await day(page, "2027-01-07").click({ modifiers: ["Shift"] });
  await day(page, "2027-01-06").click();
  await field(page, "List").check();
  await shows(field(page, "Calendar editor"), /4 dates in the year/);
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
  await button(page, "closed Dates").waitFor();
  await showTab(page, "Runs");
  await listsRuns(page, [
    "2027-01-05T09:00:00+00:00",
    "2027-01-07T09:00:00+00:00",
    "2027-01-08T09:00:00+00:00",
  ]);
});

test("a use follows a new name, deleting a used calendar warns, and a double click deletes one", async (t) => {
  const text = (name) => `{"cron": "0 9 * * *", "seed": "a", "calendar": {"difference": ["all", "${name}"]}}`;
  const calendars = [dates("a", "2027-01-05"), dates("b"), dates("c"), dates("d")];
  const page = await open(t, { text: text("a"), calendars, skip: "a", view: "calendars" });
  const list = page.locator(".calendar-list");
  await field(page, "Name").fill("closed");
  await page.keyboard.press("Enter");
  await holds(field(page, "Schedule"), text("closed"));
  await holds(field(page, "Move runs off"), "closed");
  await field(page, "Move runs off").selectOption("");
  await settled(page);
  await press(page, "Delete");
  await shows(field(page, "Calendar editor").getByRole("note"), /“closed” is used by the schedule/);
  await press(page, "Delete anyway");
  await shows(field(page, "Editor").getByRole("alert"), /closed/);

  await button(page, "Delete").dblclick();
  await shows(list, /^c\s+Dates\s+d\s+Dates$/);
  await press(page, "Bring it back");
  await shows(list, /^b\s+Dates\s+c\s+Dates\s+d\s+Dates$/);
});

test("paydays move to the working day before in one step, also from a filter that dropped them", async (t) => {
  const page = await open(t);
  const holidays = dates("holidays", "2027-01-15");
  const working = {
    kind: "combine",
    name: "working",
    operator: "difference",
    left: "weekdays",
    right: "holidays",
  };
  for (const [keys, step] of [
    [{ calendars: [holidays] }, "The working day before"],
    [
      { calendars: [holidays], calendar: "weekdays", skip: "holidays" },
      "Move them to the working day before",
    ],
    [
      { calendars: [holidays, working], calendar: "working", skip: "holidays" },
      "Move them to the working day before",
    ],
  ]) {
    await visit(page, { text: "0 9 15,L * *", view: "calendars", ...keys });
    await press(page, step);
    await showTab(page, "Runs");
    await listsRuns(
      page,
      ["2027-01-14", "2027-01-29", "2027-02-15", "2027-02-26"].map((date) => `${date}T09:00:00+00:00`),
    );
  }
});

test("an .ics file is dropped, filtered and exported, and its faults are named by line and event", async (t) => {
  const page = await open(t, START);
  const editor = field(page, "Calendar editor");
  const file = ics(
    ["SUMMARY:Office closed", "DTSTART;VALUE=DATE:20270105", "DTEND;VALUE=DATE:20270107"],
    ["SUMMARY:Party", "DTSTART;VALUE=DATE:20270108"],
    ["SUMMARY:Closed, some day", "DTSTART:soon"],
  );
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "Office.ics"));
    return transfer;
  }, `\ufeff${file}`);
  await page.locator("h1").dispatchEvent("drop", { dataTransfer });
  await shows(editor.getByRole("alert"), /Line 16, in the event "event-2"/);
  await field(page, "Leave out events that cannot be read").check();
  await shows(editor.getByRole("note"), /event-2/);
  await field(page, "List").check();
  await listsDates(page, ["2027-01-05", "2027-01-06", "2027-01-08"]);
  await field(page, "Leave out").fill("office");
  await listsDates(page, ["2027-01-08"]);
  await field(page, "Leave out").clear();
  await field(page, "Keep only").fill("holiday, CLOSED");
  await shows(editor, /2 dates in the year/);
  const exported = await downloaded(page, "Download 2027 as .ics");
  assert.deepEqual(exported.match(/(?<=DTSTART;VALUE=DATE:)\d+/g), ["20270105", "20270106"]);

  await field(page, "Move runs off").selectOption("Office");
  await showTab(page, "Runs");
  await listsRuns(page, ["2027-01-07T09:00:00+00:00", "2027-01-08T09:00:00+00:00"]);
  await showTab(page, "Calendars");
  await chooseFile(page.getByRole("tabpanel"), "notes.ics", "milk");
  await shows(editor.getByRole("alert"), /calendars\.notes\.ics/);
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

  await field(page, "Run only on").selectOption("code");
  await showTab(page, "Runs");
  await press(page, "Show more");
  await shows(page.getByRole("alert"), /covers only 2017-01-01\/2037-12-31/);
  await press(page, "Options");
  await field(page, "Now").fill("2050-01-01T00:00");
  await listsRuns(page, ["2050-03-01T09:00:00+00:00"]);
});
