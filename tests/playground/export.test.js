import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../packaging/project.js";
import {
  choosePreset,
  copied,
  downloaded,
  field,
  ics,
  open,
  press,
  settled,
  shows,
  showTab,
  timesIn,
  visit,
} from "./site.js";

const NOW = "2031-03-08T12:00";
const ODD = 'a "null" \\ `name` true\u2028';

// The library ignores dates of other years, and the string that spans lines must keep its length.
const CODE = `const day = \`x
y\`.length;
return [\`\${year}-04-0\${day}\`, \`\${year + 1}-06-01\`]; // yearly`;

const CALENDARS = [
  { kind: "dates", name: ODD, dates: ["2031-03-10", "2031-04-01/2031-04-09"] },
  { kind: "rule", name: "__proto__", rrule: "FREQ=MONTHLY;BYDAY=1SA" },
  { kind: "combine", name: "combined", operator: "xor", left: "weekends", right: ODD },
  { kind: "reschedule", name: "moved", source: "__proto__", skip: "weekends", by: -1 },
  { kind: "code", name: "code", code: CODE },
  { kind: "combine", name: "with code", operator: "union", left: "code", right: ODD },
  {
    kind: "ics",
    name: "file",
    ics: ics(
      ["SUMMARY:Shut", "DTSTART;VALUE=DATE:20310311", "RRULE:FREQ=WEEKLY"],
      ["SUMMARY:Party", "DTSTART;VALUE=DATE:20310312"],
    ),
    without: "party",
  },
];

const OTHERS = {
  edits: { overrides: { "2031-03-09": null, "2031-03-10": "2031-03-10T15:00:00" } },
  hours: { hours: { limitsRuns: true, closedOn: ODD }, text: "0 */6 * * *" },
  policy: { text: '{"union": ["30 2 * * *"]}', timezone: "America/New_York", gap: "shift" },
  bounds: { text: "FREQ=WEEKLY", start: "2031-03-12T10:00", end: "2031-03-30T00:00" },
};

// Each program runs in a scope of its own, and what it prints is ended by a line of dashes.
const NODE = `import { readFileSync } from "node:fs";
for (const [program, firing] of JSON.parse(readFileSync(0, "utf8"))) {
  const resolved = program.replace(/(?<=^import .* from ")kalends[^"]*/, (name) => import.meta.resolve(name));
  const module = await import("data:text/javascript," + encodeURIComponent(resolved + "//" + Math.random()));
  await module.default?.scheduled({ cron: "* * * * *", scheduledTime: Date.parse(firing) });
  console.log("---");
}`;
const PYTHON = `import json, sys
for program in json.load(sys.stdin.buffer):
    exec(program, {})
    print("---")`;

function outputs(command, args, programs) {
  const options = {
    input: JSON.stringify(programs),
    cwd: join(root, "examples/playground"),
    encoding: "utf8",
  };
  return execFileSync(command, args, options)
    .split("---\n")
    .slice(0, -1)
    .map((lines) => lines.trim().split("\n"));
}

test("the snippets print the page's runs, for every preset and kind of calendar", async (t) => {
  const page = await open(t, { text: "@daily", timezone: "Asia/Tokyo", now: NOW });
  const cases = [];
  async function collect(name) {
    await showTab(page, "Runs");
    await settled(page);
    assert.deepEqual(await page.getByRole("alert").allInnerTexts(), [], name);
    const found = { name, runs: await timesIn(page.locator(".runs")) };
    assert.ok(found.runs.length >= 3, name);
    await showTab(page, "Export");
    for (const format of ["JavaScript", "Python", "Worker"]) {
      await field(page, format).dispatchEvent("click");
      found[format] = await field(page, `${format} text`).textContent();
    }
    cases.push(found);
  }

  await press(page, "Open");
  const presets = await field(page, "Examples").getByRole("button").allInnerTexts();
  await page.keyboard.press("Escape");
  assert.ok(presets.length >= 10);
  for (const preset of presets) {
    await choosePreset(page, preset);
    await collect(preset);
  }

  const base = { text: "0 9 * * *", timezone: "Europe/Paris", now: NOW, calendars: CALENDARS };
  await visit(page, { ...base, calendar: "code", view: "calendars" });
  await press(page, "code Code");
  await press(page, "Run");
  await shows(field(page, "Calendar editor"), /1 date in the year/);
  for (const [name, keys] of [
    ...CALENDARS.map(({ name }) => [name, { calendar: name }]),
    ...Object.entries(OTHERS),
  ]) {
    await visit(page, { ...base, ...keys });
    await collect(name);
  }
  assert.deepEqual(cases.find(({ name }) => name === "code").runs.slice(0, 2), [
    "2031-04-03T09:00:00+02:00",
    "2032-04-03T09:00:00+02:00",
  ]);

  const programs = cases.flatMap(({ JavaScript, Worker, runs }) => [[JavaScript], [Worker, runs[0]]]);
  const node = outputs("node", ["--input-type=module", "--eval", NODE], programs);
  const python = outputs(
    process.env.KALENDS_PYTHON,
    ["-c", PYTHON],
    cases.map(({ Python }) => Python),
  );
  for (const [index, { name, runs }] of cases.entries()) {
    const printed = { name, javascript: node[2 * index], worker: node[2 * index + 1], python: python[index] };
    assert.deepEqual(printed, { name, javascript: runs, worker: [`running ${runs[0]}`], python: runs });
  }

  await visit(page, { ...base, calendar: "code", view: "export" });
  await field(page, "Python").check();
  await shows(field(page, "Snippet").getByRole("note"), /listed from .*1 Jan 2021 to .*31 Dec 2041/);
  assert.match(await copied(field(page, "Snippet"), "Copy"), /"covers": "2021-01-01\/2041-12-31"/);
});

test("a schedule converts and names its zone, or says what would be lost, and becomes an .ics file", async (t) => {
  const page = await open(t, { text: "0 9 * * 1-5", timezone: "Europe/Paris", view: "export" });
  const note = field(page, "Conversion").getByRole("note");
  await field(page, "Convert to").selectOption("aws");
  await shows(field(page, "Converted text"), /^cron\(0 9 \? \* (MON-FRI|2-6) \*\)$/);
  await shows(note, /must run in Europe\/Paris.*ScheduleExpressionTimezone/s);

  await field(page, "Title of the events").fill("Standup");
  await field(page, "To").fill("2027-01-05");
  const file = await downloaded(page, "Download .ics");
  assert.deepEqual(file.match(/^(DTSTART|SUMMARY):\w+/gm).sort(), [
    "DTSTART:20270104T080000Z",
    "DTSTART:20270105T080000Z",
    "SUMMARY:Standup",
    "SUMMARY:Standup",
  ]);

  await field(page, "Schedule").fill("*/10 * * * * *");
  await shows(note, /second/);
});
