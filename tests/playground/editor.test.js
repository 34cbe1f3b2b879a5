import assert from "node:assert/strict";
import { test } from "node:test";
import {
  day,
  eventually,
  field,
  link,
  listsRuns,
  listsTimes,
  open,
  press,
  shows,
  showTab,
  url,
} from "./site.js";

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
  await field(page, "12 h").check();
  await shows(field(page, "Description"), /5:30\sPM/);

  await input.fill("FREQ=MONTHLY;BYDAY=-1FR;BYHOUR=17");
  await shows(page.locator(".editor .badge"), /^RRULE$/);
  await listsRuns(page, ["2026-12-25T17:00:00-05:00", "2026-11-27T17:00:00-05:00"]);
});

test("an error is underlined at its span, in text and in a document", async (t) => {
  const page = await open(t);
  for (const [text, underlined, message] of [
    ["30 24 * * MON", "24", /Hour 24 is outside 0-23\s+Midnight is hour 0/],
    ['{"union": ["@daily", {"cron": "30\\t24 * * *"}]}', "24", /union\[1\]\.cron/],
    ['{"cron": "@daily", "timzone": "UTC"}', '"timzone": "UTC"', /Did you mean "timezone"/],
    ['\ufeff{\u00a0"cron": "@daily", "dialect": {}}', '"dialect": {}', /Expected text, found an object/],
    ['{"cron": "@daily" "limit": 1}', '"limit"', /not valid JSON: comma expected/],
  ]) {
    await field(page, "Schedule").fill(text);
    await shows(page.getByRole("alert"), message);
    assert.equal((await page.locator(".marked-input .error").allTextContents()).join(""), underlined);
  }
});

test("a warning offers its fix", async (t) => {
  const page = await open(t);
  for (const [text, fixed] of [
    ["* 9 * * *", "0 9 * * *"],
    ['{"cron": "* 9 * * *"}', '{"cron": "0 9 * * *"}'],
  ]) {
    await field(page, "Schedule").fill(text);
    await press(page, "Use 0 9 * * *");
    await page.getByRole("note").waitFor({ state: "detached" });
    assert.equal(await field(page, "Schedule").inputValue(), fixed);
  }
});

test("the dialect, zone and now change the runs", async (t) => {
  const page = await open(t, link({ text: "0 0 9 ? * 2" }));
  await listsRuns(page, ["2027-01-05T09:00:00+00:00"]);
  await field(page, "Cron dialect").selectOption("quartz");
  await listsRuns(page, ["2027-01-11T09:00:00+00:00"]);
  await field(page, "Time zone").fill("são paulo");
  await page.keyboard.press("Enter");
  await field(page, "Now").fill("2030-06-01T00:00");
  await listsRuns(page, ["2030-06-03T09:00:00-03:00"]);
  // The viewer's zone, then UTC.
  await shows(page.locator(".runs tbody").first().locator(".muted"), /^08:00\s+3 Jun\s+12:00\s+3 Jun$/);

  await field(page, "Cron dialect").selectOption("unix");
  await field(page, "Schedule").fill("CRON_TZ=Asia/Tokyo 0 9 * * *");
  await listsRuns(page, ["2030-06-01T09:00:00+09:00"]);
  assert.ok(await field(page, "Time zone").isDisabled());
});

test("the year shows excluded and moved dates, and says why", async (t) => {
  const page = await open(t);
  const labelled = (date, pattern) =>
    eventually(async () => assert.match(await day(page, date).getAttribute("aria-label"), pattern));
  await press(page, "Payday");
  await labelled("2027-05-01", /0 runs, moved away$/);
  await labelled("2027-05-03", /1 run, moved here$/);
  await labelled("2027-06-01", /1 run$/);
  await press(page, "Except holidays");
  await labelled("2027-07-14", /0 runs, excluded$/);
  await labelled("2027-07-17", /0 runs$/);

  await day(page, "2027-07-07").focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await shows(field(page, "Why"), /14 July 2027 Does not run.*working days/s);
  await day(page, "2027-07-15").click();
  await field(page, "At a time").fill("08:30");
  await shows(field(page, "Why"), /15 July 2027 Runs/);
});

test("the policies for a clock change stand side by side", async (t) => {
  const page = await open(t);
  await press(page, "The missing hour");
  const eve = "2027-03-13T02:30:00-05:00";
  await listsTimes(field(page, "gap: skip"), [eve, "2027-03-15T02:30:00-04:00"]);
  await listsTimes(field(page, "gap: next"), [eve, "2027-03-14T03:00:00-04:00"]);
  await listsTimes(field(page, "gap: shift"), [eve, "2027-03-14T03:30:00-04:00"]);
  await press(page, "Use shift");
  await press(page, "Jump to this change");
  await listsRuns(page, ["2027-03-14T03:30:00-04:00"]);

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

test("every preset is sound, and every tab fits a phone and is reached by keyboard", async (t) => {
  const page = await open(t, url, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  await field(page, "Schedule").waitFor();
  for (const preset of await field(page, "Presets").getByRole("button").all()) {
    await preset.click();
    assert.deepEqual(await page.getByRole("alert").allInnerTexts(), []);
  }
  await showTab(page, "Runs");
  for (const content of [".policies", ".calendar-editor", ".timeline", ".export", ".runs"]) {
    await page.keyboard.press("ArrowRight");
    await page.locator(content).waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, content);
  }
});
