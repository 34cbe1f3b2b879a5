// The built site in real Chromium, seen from New York on Monday 4 January 2027.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { launchBrowser, serve } from "../packaging/browser.js";
import { root } from "../packaging/project.js";

const PATIENCE = 60_000;

// From a subfolder, since a static host may put it in one.
export const url = `${await serve(join(root, "build"))}/site/`;
const browser = await launchBrowser();

/** A link as a program would write it, with no version. */
export function link(draft) {
  const entries = Object.entries(draft).map(([key, value]) => [
    key,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return `${url}#${new URLSearchParams(entries)}`;
}

async function newContext(options) {
  const context = await browser.newContext({
    timezoneId: "America/New_York",
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(PATIENCE);
  context.on("console", (message) => faults.push(message.text()));
  context.on("weberror", (error) => faults.push(error.error().stack));
  context.on("response", (response) => response.ok() || faults.push(response.url()));
  await context.addInitScript(() => {
    Date.now = () => Date.parse("2027-01-04T12:00Z");
    // No pause between keystrokes counts as one, however busy the machine is.
    performance.now = () => 0;
  });
  return context;
}

/** Any console message, exception or missing file fails the test. */
const faults = [];
const expectNoFaults = () => assert.deepEqual(faults.splice(0), []);

/** A browser that has never been here, until the test ends. */
export async function newVisitor(t, options) {
  const context = await newContext(options);
  t.after(() => context.close().then(expectNoFaults));
  return context;
}

export const openAnew = async (t, address = url, options = {}) =>
  openTab(await newVisitor(t, options), address);

let shared;

/** Shows a draft in the page that most tests share, since loading one is the slow part. */
export async function open(t, draft = { text: "0 9 * * 1-5", timezone: "America/New_York" }) {
  t.after(expectNoFaults);
  shared ??= await openTab(await newContext(), url);
  // A view forgets its own settings when another is shown.
  await visit(shared, { view: draft.view === "hours" ? "calendars" : "hours" });
  const options = shared.locator(".disclosure[aria-expanded=true]");
  if (await options.count()) await options.click();
  await visit(shared, draft);
  return shared;
}

export async function openTab(context, address) {
  const page = await context.newPage();
  await page.goto(address);
  await settled(page);
  return page;
}

/** Waits until every query has been answered. */
export const settled = (page) => page.locator("main[data-busy=false]").waitFor();

/** Opens a link in the same page, which is quicker than loading another. */
export async function visit(page, draft) {
  await page.evaluate((address) => location.assign(address), typeof draft === "string" ? draft : link(draft));
  await page.waitForFunction(() => history.state);
  await settled(page);
}

export const field = (page, label) => page.getByLabel(label, { exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const press = (page, name) => button(page, name).click();
export const showTab = (page, name) => page.getByRole("tab", { name }).click();
export const day = (page, date) => page.locator(`.day[value="${date}"]`);

export async function choosePreset(page, name) {
  await press(page, "Open");
  await press(field(page, "Examples"), name);
}

export const chooseFile = (scope, name, text) =>
  scope.locator("[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return readFile(await download.path(), "utf8");
}

export async function copied(scope, name) {
  await press(scope, name);
  await button(scope, "Copied").waitFor();
  return (scope.page?.() ?? scope).evaluate(() => navigator.clipboard.readText());
}

/** Retries until the page has caught up. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await pause(20)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export const shows = (locator, pattern) =>
  eventually(async () => assert.match((await locator.allInnerTexts()).join("\n"), pattern));

export const holds = (locator, value) =>
  eventually(async () => assert.equal(await locator.inputValue(), value));

export const marks = (page, date, pattern) =>
  eventually(async () => assert.match(await day(page, date).getAttribute("aria-label"), pattern));

export const timesIn = (locator) =>
  locator.locator("time").evaluateAll((all) => all.map((time) => time.dateTime));

/** Waits for the machine-readable times under `locator` to start with these. */
export const listsTimes = (locator, expected) =>
  eventually(async () =>
    assert.deepEqual((await timesIn(locator)).slice(0, expected.length || undefined), expected),
  );

export const listsRuns = (page, expected) => listsTimes(page.locator(".runs"), expected);

/** An iCalendar file with an event for each list of lines. */
export function ics(...events) {
  const lines = events.flatMap((event, index) => [
    "BEGIN:VEVENT",
    `UID:event-${index}`,
    ...event,
    "END:VEVENT",
  ]);
  return ["BEGIN:VCALENDAR", ...lines, "END:VCALENDAR", ""].join("\r\n");
}
