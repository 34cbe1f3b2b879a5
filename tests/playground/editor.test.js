import assert from "node:assert/strict";
import { test } from "node:test";
import { field, holds, ics, listsRuns, open, press, settled, shows, showTab, visit } from "./site.js";

test("typing updates the form, description, field help and runs", async (t) => {
  const page = await open(t);
  const input = field(page, "Schedule");
  await input.clear();
  await input.pressSequentially("30 17 * * FRI");
  await shows(page.locator(".editor .badge"), /^Cron$/);
  await shows(field(page, "Description"), /17:30.*Friday/);
  await shows(page.locator("#field-help"), /^day of week: .*SUN-SAT/);
  await input.press("Home");
  await shows(page.locator("#field-help"), /^minute: 0-59\s+\* any\s+, list/);
  await listsRuns(page, ["2027-01-08T17:30:00-05:00", "2027-01-15T17:30:00-05:00"]);
  await field(page, "Previous").check();
  await listsRuns(page, ["2027-01-01T17:30:00-05:00", "2026-12-25T17:30:00-05:00"]);
  await press(page, "Options");
  await field(page, "12 h").check();
  await shows(field(page, "Description"), /5:30\sPM/);

  await input.fill("FREQ=MONTHLY;BYDAY=-1FR;BYHOUR=17");
  await shows(page.locator(".editor .badge"), /^RRULE$/);
  await listsRuns(page, ["2026-12-25T17:00:00-05:00", "2026-11-27T17:00:00-05:00"]);
});

test("an error is underlined at its span, and a fix changes only what it is about", async (t) => {
  const page = await open(t);
  const input = field(page, "Schedule");
  for (const [text, underlined, message] of [
    ["30 24 * * MON", "24", /Hour 24 is outside 0-23\s+Midnight is hour 0/],
    ['{"union": ["@daily", {"cron": "30\\t24 * * *"}]}', "24", /union\[1\]\.cron/],
    ['{"cron": "@daily", "timzone": "UTC"}', '"timzone": "UTC"', /Did you mean "timezone"/],
    ['\ufeff{\u00a0"cron": "@daily", "dialect": {}}', '"dialect": {}', /Expected text, found an object/],
    ['{"cron": "@daily" "limit": 1}', '"limit"', /not valid JSON: comma expected/],
  ]) {
    await input.fill(text);
    await shows(page.getByRole("alert"), message);
    assert.equal((await page.locator(".marked-input .error").allTextContents()).join(""), underlined);
  }

  const file = (rule) =>
    ics(["SUMMARY:Rent, BYMONTHDAY=31", "DTSTART;TZID=Europe/Paris:20270131T090000", rule]).replaceAll(
      "\r",
      "",
    );
  for (const [text, fix, fixed] of [
    ["* 9 * * *", "0 9 * * *", "0 9 * * *"],
    ['{"cron": "* 9 * * *"}', "0 9 * * *", '{"cron": "0 9 * * *"}'],
    [file("RRULE:FREQ=MONTHLY;BYMONTHDAY=31"), "BYMONTHDAY=-1", file("RRULE:FREQ=MONTHLY;BYMONTHDAY=-1")],
  ]) {
    await input.fill(text);
    await settled(page);
    await press(page, `Use ${fix}`);
    await holds(input, fixed);
  }
});

test("a hint that names a key leads to its control", async (t) => {
  const page = await open(t);
  const input = field(page, "Schedule");
  await input.fill("FREQ=WEEKLY;BYHOUR=9");
  await press(page, "Set the start");
  await page.locator("#start:focus").fill("2027-01-06T00:00");
  await listsRuns(page, ["2027-01-06T09:00:00-05:00", "2027-01-13T09:00:00-05:00"]);
  await press(page, "Remove Start");
  await press(page, "Start today");
  await listsRuns(page, ["2027-01-04T09:00:00-05:00"]);

  await input.fill("H 9 * * *");
  await press(page, "Edit as JSON");
  await shows(field(page, "Description"), /^At 09:\d\d every day/);
  await input.fill("30 2 * * *");
  await press(page, "Compare DST policies");
  await field(page, "gap: skip").waitFor();
});

test("the dialect, now and a zone in the text change the runs, and platforms that keep UTC say so", async (t) => {
  const page = await open(t, { text: "0 0 9 ? * 2", timezone: "America/Sao_Paulo" });
  await listsRuns(page, ["2027-01-05T09:00:00-03:00"]);
  await press(page, "Options");
  await field(page, "Cron dialect").selectOption("quartz");
  await field(page, "Now").fill("2030-06-01T00:00");
  await listsRuns(page, ["2030-06-03T09:00:00-03:00"]);
  // The viewer's zone, then UTC.
  await shows(page.locator(".runs tbody").first().locator(".muted"), /^08:00\s+12:00\s*$/);

  await field(page, "Schedule").fill("0 9 * * 2");
  await field(page, "Cron dialect").selectOption("cloudflare");
  await listsRuns(page, ["2030-06-03T09:00:00+00:00"]);
  await visit(page, { text: "cron(0 9 ? * 2 *)", timezone: "Europe/Paris" });
  await shows(page.getByRole("note"), /EventBridge rules in UTC.*Europe\/Paris/s);
  await press(page, "Use UTC");
  await listsRuns(page, ["2027-01-11T09:00:00+00:00"]);

  for (const [text, first] of [
    ["CRON_TZ=Asia/Tokyo 0 9 * * *", "2027-01-05T09:00:00+09:00"],
    ["DTSTART;TZID=UTC:20270101T090000\nRRULE:FREQ=DAILY", "2027-01-05T09:00:00+00:00"],
  ]) {
    await visit(page, { text, timezone: "Europe/Paris" });
    await listsRuns(page, [first]);
    assert.ok(await field(page, "Time zone").isDisabled());
  }
});

test("the zone picker takes abbreviations, countries, offsets and cities, by Tab, Enter or a click", async (t) => {
  const page = await open(t, { text: "0 9 * * *" });
  const picker = field(page, "Time zone");
  for (const [typed, zone] of [
    ["EST", "America/New_York"],
    ["India", "Asia/Kolkata"],
    ["GMT+2", "+02:00"],
    ["munich", "Europe/Berlin"],
    ["Seattle", "America/Los_Angeles"],
    ["Beijing", "Asia/Shanghai"],
    ["sao paulo", "America/Sao_Paulo"],
    ["BST", "Europe/London"],
    ["Tokyo Standard Time", "Tokyo Standard Time"],
    [" europe/paris ", "Europe/Paris"],
  ]) {
    await picker.fill(typed);
    await picker.press("Tab");
    await holds(picker, zone);
  }
  await picker.fill("Atlantis");
  await picker.press("Enter");
  await shows(page.getByRole("alert"), /No zone or city is called “Atlantis”/);
  await holds(picker, "Europe/Paris");
  await picker.fill("Australia");
  await page.getByRole("option", { name: "Australia/Perth" }).click();
  await listsRuns(page, ["2027-01-05T09:00:00+08:00"]);
});

test("English is read, or refused at the word that does not fit, and the language changes the words", async (t) => {
  const holidays = [{ kind: "dates", name: "holidays", dates: ["2027-01-05"] }];
  const page = await open(t, {
    text: "every working day at 5pm",
    timezone: "Europe/Paris",
    calendars: holidays,
  });
  const input = field(page, "Schedule");
  await shows(page.locator(".editor .badge"), /^English$/);
  await listsRuns(page, ["2027-01-04T17:00:00+01:00", "2027-01-06T17:00:00+01:00"]);
  await input.fill("every blursday at 5pm");
  await shows(page.locator(".marked-input .error"), /^blursday$/);
  await input.fill("every other friday at 5pm");
  await press(page, "Start today");
  await listsRuns(page, ["2027-01-08T17:00:00+01:00", "2027-01-22T17:00:00+01:00"]);

  await input.fill("0 9 * * MON");
  await press(page, "Options");
  await field(page, "Language").selectOption("de");
  await shows(field(page, "Description"), /montag/i);
  await input.fill("0 24 * * MON");
  await shows(page.getByRole("alert"), /Stunde/);
});

test("the picker shows the schedule, writes it, and follows an undo", async (t) => {
  const page = await open(t, { text: '{"cron": "0 9 * * MON", "except": ["2027-01-06"]}' });
  await field(page, "Pick").check();
  const wednesday = page.locator("kalends-schedule [value=WED][type=checkbox]");
  await page.locator("kalends-schedule [value=MON][type=checkbox]:checked").waitFor();
  await wednesday.check();
  await listsRuns(page, ["2027-01-11T09:00:00+00:00", "2027-01-13T09:00:00+00:00"]);
  await press(page, "Undo");
  await listsRuns(page, ["2027-01-11T09:00:00+00:00", "2027-01-18T09:00:00+00:00"]);
  await wednesday.and(page.locator(":not(:checked)")).waitFor();
});

test("a run every millisecond is no burden, and a query that never ends holds up neither the page nor the next", async (t) => {
  const page = await open(t, { text: "1ms", timezone: "Europe/Paris" });
  await listsRuns(page, ["2027-01-04T13:00:00.001+01:00"]);
  await showTab(page, "DST");
  await shows(field(page, "gap: skip"), /7,200,000 runs/);
  await showTab(page, "Year");
  await shows(field(page, "Year"), /31,536,000,000 runs in the year/);

  for (const worker of page.workers()) {
    await worker.evaluate(() => {
      self.postMessage = () => {
        for (;;);
      };
    });
  }
  await field(page, "Schedule").fill("2ms");
  await field(page, "Schedule").fill("@daily");
  await shows(field(page, "Description"), /every day/);
  await press(page, "Next year");
  await shows(field(page, "Year"), /366 runs in the year/);
});
