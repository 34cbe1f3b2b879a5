// No work is lost: undo, reloads, other tabs, links and files.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../packaging/project.js";
import {
  button,
  chooseFile,
  choosePreset,
  copied,
  downloaded,
  field,
  holds,
  ics,
  link,
  listsRuns,
  newVisitor,
  openAnew,
  openTab,
  press,
  settled,
  shows,
  showTab,
  url,
  visit,
} from "./site.js";

const input = (page) => field(page, "Schedule");

test("a preset, a fix, a template and typing are each undone by the button, Ctrl+Z and Back, and redone", async (t) => {
  const page = await openAnew(t);
  await input(page).selectText();
  await page.keyboard.type("* 9 * * *");
  await press(page, "Use 0 9 * * *");
  await choosePreset(page, "Payday");
  await holds(input(page), "0 9 15,L * *");

  await page.goBack();
  await holds(input(page), "0 9 * * *");
  await holds(field(page, "Time zone"), "America/New_York");
  await page.goForward();
  await holds(input(page), "0 9 15,L * *");
  await press(page, "Undo");
  await input(page).press("Control+z");
  await holds(input(page), "* 9 * * *");
  await page.keyboard.press("Control+z");
  await holds(input(page), "0 9 * * 1-5");
  assert.ok(await button(page, "Undo").isDisabled());
  await page.keyboard.press("Control+Shift+z");
  await press(page, "Redo");
  await holds(input(page), "0 9 * * *");

  await showTab(page, "Calendars");
  await press(page, "+ Code");
  await field(page, "Code").fill("return []; // mine");
  await field(page, "Template").selectOption("The same dates every year");
  await page.goBack();
  await holds(field(page, "Code"), "return []; // mine");
});

test("the last keystroke and the history survive a reload, the manual and a closed tab", async (t) => {
  const page = await openAnew(t);
  // In one task, so that no timer and no write to IndexedDB can come between.
  const typeAnd = (text, leave) =>
    input(page).evaluate(
      (area, [text, leave]) => {
        area.select();
        document.execCommand("insertText", false, text);
        if (leave === "reload") location.reload();
        else document.querySelector("nav a").click();
      },
      [text, leave],
    );
  await input(page).focus();
  await Promise.all([page.waitForEvent("load"), typeAnd("5 4 * * SUN", "reload")]);
  await holds(input(page), "5 4 * * SUN");

  await input(page).focus();
  await Promise.all([page.waitForURL(/docs/), typeAnd("6 5 * * MON", "manual")]);
  await page.locator('a[href$="../index.html"]:visible').first().click();
  await holds(input(page), "6 5 * * MON");

  const context = page.context();
  await page.close();
  const later = await openTab(context, url);
  await holds(input(later), "6 5 * * MON");
  await press(later, "Undo");
  await holds(input(later), "5 4 * * SUN");
});

test("a calendar too large for a link survives a reload, and is shared as a file", async (t) => {
  const page = await openAnew(t, link({ text: "0 9 * * *", view: "calendars" }));
  // Larger than localStorage, too.
  const file = ics([
    "DTSTART;VALUE=DATE:20270305",
    `DESCRIPTION:${`${"x".repeat(70)}\r\n `.repeat(80_000)}x`,
  ]);
  await chooseFile(page.getByRole("tabpanel"), "Big.ics", file);
  await field(page, "Run only on").selectOption("Big");
  await showTab(page, "Runs");
  await listsRuns(page, ["2027-03-05T09:00:00+00:00"]);
  await input(page).fill("0 10 * * *");
  await page.waitForFunction(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await page.reload();
  await listsRuns(page, ["2027-03-05T10:00:00+00:00"]);

  await press(page, "Share");
  await shows(field(page, "Share"), /too long for a link/);
  assert.equal(await button(page, "Copy link").count(), 0);
  const saved = await downloaded(page, "Save as a file");

  const other = await openAnew(t, page.url());
  await shows(other.getByRole("alert"), /ask for it as a file/);
  await press(other, "Open");
  await chooseFile(field(other, "Open"), "schedule.kalends.json", `\ufeff${saved}`);
  await listsRuns(other, ["2027-03-05T10:00:00+00:00"]);
  await press(other, "Open");
  await chooseFile(field(other, "Open"), "cut.json", saved.slice(0, 100));
  await shows(other.getByRole("alert"), /cut\.json could not be opened/);
  await holds(input(other), "0 10 * * *");
});

test("a link survives programs that find links, opens in another zone, and leaves the viewer's work alone", async (t) => {
  const author = await openAnew(t);
  await choosePreset(author, "Payday");
  await press(author, "Options");
  await field(author, "Now").fill("2027-05-01T00:00");
  await press(author, "Share");
  const shared = await copied(author, "Copy link");
  assert.match(shared.split("#")[1], /^[\w%&=+.-]+[a-z]$/);

  const viewer = await openAnew(t, url, { timezoneId: "Asia/Tokyo" });
  await input(viewer).fill("7 7 * * *");
  await settled(viewer);
  const tab = await openTab(viewer.context(), shared);
  await listsRuns(tab, ["2027-05-14T09:00:00+02:00", "2027-05-31T09:00:00+02:00"]);
  await press(tab, "Back to my work");
  await holds(input(tab), "7 7 * * *");
  await press(tab, "Redo");
  await input(tab).fill("8 8 * * *");

  await viewer.reload();
  await holds(input(viewer), "7 7 * * *");
  await viewer.close();
  await press(tab, "Open");
  await field(tab, "Your earlier work").getByRole("button", { name: "7 7 * * *" }).click();
  await holds(input(tab), "7 7 * * *");
  await visit(tab, shared.slice(0, -20));
  await shows(tab.getByRole("alert"), /cut off/);
  await holds(input(tab), "7 7 * * *");
});

test("a browser that refuses storage is told so, and the address keeps the schedule", async (t) => {
  const context = await newVisitor(t);
  await context.addInitScript(() => {
    for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("Access is denied", "SecurityError");
        },
      });
    }
  });
  const page = await openTab(context, url);
  await input(page).fill("1 2 * * *");
  await shows(page.getByRole("alert"), /not keeping your work/);
  await page.waitForURL(/text=1\+2/);
  page.on("dialog", (dialog) => dialog.accept());
  await page.reload();
  await holds(input(page), "1 2 * * *");
});

test("a version 1 link opens with its simulation, and a damaged or newer one says so", async (t) => {
  const fragment = readFileSync(join(root, "tests/fixtures/playground-link-v1.txt"), "utf8").trim();
  const page = await openAnew(t, url + fragment);
  await listsRuns(page, ["2027-03-10T02:30:00-05:00", "2027-03-14T03:30:00-04:00"]);
  for (const [broken, cause] of [
    [fragment.slice(0, 200), /JSON/],
    ["#v=3&text=@daily", /newer playground/],
    ["#view=nowhere", /nowhere/],
  ]) {
    await visit(page, url + broken);
    await shows(page.getByRole("alert"), cause);
  }
  await visit(page, {
    v: "1",
    text: "0 * * * *",
    view: "simulator",
    simulation: { runLength: 1.5, downFor: 2 },
  });
  await holds(field(page, "Each run takes"), "90m");
  await holds(field(page, "It is down for"), "2h");
});

test("a version 2 link opens", async (t) => {
  const fragment = readFileSync(join(root, "tests/fixtures/playground-link-v2.txt"), "utf8").trim();
  await listsRuns(await openAnew(t, url + fragment), [
    "2027-03-10T03:00:00-05:00",
    "2027-03-14T03:30:00-04:00",
  ]);
});

test("a link's text stays text, and its code waits for Run and cannot reach the stored work", async (t) => {
  const markup = '<img src=x onerror="console.log(1)">\\"`';
  const page = await openAnew(t, link({ text: markup, timezone: markup, now: markup, start: markup }));
  await page.getByRole("alert").waitFor();
  await holds(input(page), markup);

  const workers = [];
  page.on("worker", (worker) => workers.push(worker.url()));
  const code = 'try { indexedDB.open("kalends-playground"); } catch { return [year + "-03-01"]; }';
  await visit(page, {
    text: "0 9 * * *",
    calendar: markup,
    calendars: [{ kind: "code", name: markup, code }],
    view: "calendars",
  });
  await shows(field(page, "Calendar editor").getByRole("alert"), /<img src=x.* has not been run/);
  assert.equal(await page.locator("main img").count(), 0);
  assert.deepEqual(
    workers.filter((address) => !address.startsWith(url)),
    [],
  );

  await press(page, "Run");
  await showTab(page, "Runs");
  await listsRuns(page, ["2027-03-01T09:00:00+00:00"]);
  await page.reload();
  await listsRuns(page, ["2027-03-01T09:00:00+00:00"]);
});
