// The built site in real Chromium, seen from New York on Monday 4 January 2027.

import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { launchBrowser, serve } from "../packaging/browser.js";
import { root } from "../packaging/project.js";

const PATIENCE = 30_000;

export const site = join(root, "build/site");
// From a subfolder, since a static host may put it in one.
export const url = `${await serve(join(root, "build"))}/site/`;
const browser = await launchBrowser();

export const link = (draft) => `${url}#${new URLSearchParams(draft)}`;

/** Opens a page until the test ends. Any console message, exception or failed request fails the test. */
export async function open(t, address = url, options = {}) {
  const page = await browser.newPage({
    timezoneId: "America/New_York",
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  page.setDefaultTimeout(PATIENCE);
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("requestfailed", (request) => faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.clock.setFixedTime("2027-01-04T12:00Z");
  await page.goto(address);
  return page;
}

export const field = (page, label) => page.getByLabel(label, { exact: true });
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const showTab = (page, name) => page.getByRole("tab", { name }).click();
export const day = (page, date) => page.locator(`.day[value="${date}"]`);

/** Retries until the page has caught up. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await pause(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export const shows = (locator, pattern) =>
  eventually(async () => assert.match((await locator.allInnerTexts()).join("\n"), pattern));

/** Waits for the machine-readable times under `locator` to start with these. */
export const listsTimes = (locator, expected) =>
  eventually(async () => {
    const times = await locator.locator("time").evaluateAll((all) => all.map((time) => time.dateTime));
    assert.deepEqual(times.slice(0, expected.length || undefined), expected);
  });

export const listsRuns = (page, expected) => listsTimes(page.locator(".runs"), expected);

export async function copied(scope, name) {
  await press(scope, name);
  await scope.getByRole("button", { name: "Copied" }).waitFor();
  return (scope.page?.() ?? scope).evaluate(() => navigator.clipboard.readText());
}
