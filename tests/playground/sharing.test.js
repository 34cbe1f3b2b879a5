import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../packaging/project.js";
import { copied, field, link, listsRuns, open, press, shows, showTab, url } from "./site.js";

test("a share link restores the page for a viewer in another zone, as does a reload", async (t) => {
  const page = await open(t);
  await press(page, "Payday");
  await field(page, "Now").fill("2027-04-20T00:00");
  const runs = ["2027-05-03T09:00:00+02:00", "2027-05-17T09:00:00+02:00"];
  const shared = await copied(page, "Share");
  await listsRuns(await open(t, shared, { timezoneId: "Asia/Tokyo" }), runs);
  await page.waitForURL((address) => address.href === shared);
  await page.reload();
  await listsRuns(page, runs);
});

test("a version 1 link opens, and a damaged or newer one says so", async (t) => {
  const fragment = readFileSync(join(root, "tests/fixtures/playground-link-v1.txt"), "utf8").trim();
  const page = await open(t, url + fragment);
  await listsRuns(page, ["2027-03-10T02:30:00-05:00", "2027-03-14T03:30:00-04:00"]);
  for (const [broken, cause] of [
    [fragment.slice(0, 200), /JSON/],
    ["#v=2&text=@daily", /newer playground/],
    ["#view=nowhere", /nowhere/],
  ]) {
    await page.goto(url + broken);
    await shows(page.getByRole("alert"), cause);
  }
});

const MARKUP = '<img src=x onerror="console.log(1)">\\"`';
const withCode = link({
  text: "0 9 * * *",
  calendar: MARKUP,
  calendars: JSON.stringify([{ kind: "code", name: MARKUP, code: 'return [year + "-03-01"]; // yearly' }]),
});

test("a link's text stays text, and its code waits for Run", async (t) => {
  const page = await open(t, link({ text: MARKUP, timezone: MARKUP, now: MARKUP }));
  await page.getByRole("alert").waitFor();
  assert.equal(await field(page, "Schedule").inputValue(), MARKUP);

  let workers = 0;
  page.on("worker", () => workers++);
  await page.goto(withCode);
  await showTab(page, "Calendars");
  await shows(field(page, "Calendar editor").getByRole("alert"), /<img src=x.* has not been run/);
  assert.equal(await page.locator("main img").count(), 0);
  assert.equal(workers, 0);

  await press(page, "Run");
  await showTab(page, "Runs");
  await listsRuns(page, ["2027-03-01T09:00:00+00:00"]);
  assert.equal(workers, 1);
});

test("the snippets run, whatever is in a name", async (t) => {
  const page = await open(t, `${withCode}&view=calendars`);
  await press(page, "Run");
  await showTab(page, "Export");
  async function snippet(language) {
    await field(page, language).check();
    await shows(
      field(page, "Snippet").locator("pre"),
      { JavaScript: /preview/, Python: /^from/, Worker: /scheduled/ }[language],
    );
    return field(page, "Snippet").locator("pre").innerText();
  }
  const output = (program, args, input) =>
    execFileSync(program, args, { input, cwd: join(root, "examples/playground"), encoding: "utf8" });
  const node = (code) => output("node", ["--input-type=module"], code);

  const javascript = await snippet("JavaScript");
  assert.equal(await copied(field(page, "Snippet"), "Copy"), javascript);
  assert.match(node(javascript), /^(\d{4}-03-01T09:00:00\+00:00\n){5}$/);

  const python = (await snippet("Python")).replace("take(5)", 'take(1, "2027-01-04")');
  assert.equal(output(process.env.KALENDS_PYTHON, ["-"], python), "2027-03-01T09:00:00+00:00\n");

  const worker = (await snippet("Worker")).replace("export default", "const worker =");
  const firing =
    'await worker.scheduled({ cron: "* * * * *", scheduledTime: Date.parse("2027-03-01T09:00Z") });';
  assert.equal(node(worker + firing), "running 2027-03-01T09:00:00+00:00\n");
});

test("a schedule converts to another dialect, or says what would be lost", async (t) => {
  const page = await open(t, link({ text: "0 9 * * 1-5", view: "export" }));
  await field(page, "Convert to").selectOption("aws");
  await shows(field(page, "Conversion").locator("pre"), /^cron\(0 9 \? \* (MON-FRI|2-6) \*\)$/);
  await field(page, "Schedule").fill("*/10 * * * * *");
  await shows(field(page, "Conversion").getByRole("alert"), /second/);
});
