import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import axe from "axe-core";
import { launchBrowser, serve } from "./browser.js";
import { createProject, tool } from "./project.js";

const { folder, run } = createProject({ files: "tests/packaging/element", beside: ["react", "react-dom"] });
run(tool("vite"), ["build"]);
const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
const url = await serve(join(folder, "dist"), { "content-security-policy": policy });

const page = await (await launchBrowser()).newPage({ locale: "en-GB", timezoneId: "Asia/Tokyo" });
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
after(() => assert.deepEqual(faults, []));
await page.clock.setFixedTime("2027-01-04T12:00Z");
await page.goto(`${url}/?react`);

const element = page.locator("#when");
const control = (label) => element.getByLabel(label, { exact: true }).filter({ visible: true });
const shown = (part, within = element) => within.locator(`[part~=${part}]`).allTextContents();
const stored = async () => JSON.parse((await element.evaluate((node) => node.value)) || "null");
const set = (properties) =>
  element.evaluate((node, properties) => void Object.assign(node, properties), properties);
const isValid = () => element.evaluate((node) => node.checkValidity());
const timezone = "Europe/Paris";

async function start(value = "", mode = null) {
  await page.getByRole("button", { name: "Reset" }).click();
  await set({ mode, calendars: null, locale: null, value });
}

test("each choice of the picker gives its document, and shows again from that", async () => {
  const working = { source: "weekdays", nth: -1, per: "month" };
  for (const [choices, keys] of [
    [{ Repeat: "Every few minutes", "Minutes between runs": "20" }, { cron: "*/20 * * * *" }],
    [{ Repeat: "Every few minutes", "Minutes between runs": "90" }, { every: "90m" }],
    [{ Repeat: "Daily", Time: "18:30" }, { cron: "30 18 * * *" }],
    [{ Repeat: "Weekly", Friday: true }, { cron: "0 9 * * MON,FRI" }],
    [{ Repeat: "Monthly", Day: "Last day" }, { cron: "0 9 L * *" }],
    [{ Repeat: "Monthly", Which: "Second", Weekday: "Tuesday" }, { cron: "0 9 * * TUE#2" }],
    [{ Repeat: "Yearly", Month: "February", Day: "29" }, { cron: "0 9 29 2 *" }],
    [
      { Repeat: "On working days", Days: "Last working day of the month" },
      { cron: "0 9 * * *", calendar: working },
    ],
  ]) {
    await start();
    for (const [label, value] of Object.entries(choices)) {
      if (value === true) await control(label).check();
      else if (/^(Time|Minutes)/.test(label)) await control(label).fill(value);
      else await control(label).selectOption({ label: value });
    }
    assert.deepEqual(await stored(), { ...keys, timezone });
    const repeat = await control("Repeat").inputValue();
    await start(JSON.stringify({ ...keys, timezone }));
    assert.equal(await control("Repeat").inputValue(), repeat);
    await control("Repeat").selectOption(repeat);
    assert.deepEqual(await stored(), { ...keys, timezone });
  }
});

test("text may be English, cron or a rule, and shows its meaning and next runs", async () => {
  for (const text of ["Every Monday at 9am", "0 9 * * MON", "FREQ=WEEKLY;BYDAY=MO;BYHOUR=9;BYMINUTE=0"]) {
    await start("", "text");
    await control("Schedule").fill(text);
    assert.deepEqual(await shown("description"), ["At 09:00 on Mondays (Europe/Paris)"]);
    const times = await element.locator("time").evaluateAll((all) => all.map((time) => time.dateTime));
    assert.deepEqual(
      times,
      ["11", "18", "25"].map((day) => `2027-01-${day}T09:00:00+01:00`),
    );
  }
});

test("a zone in the text replaces the field's, and every other week counts from today", async () => {
  await start("", "text");
  await control("Schedule").fill("every other friday at 5pm America/New_York");
  assert.equal(await control("Time zone").inputValue(), "America/New_York");
  const next = await element.evaluate((node) => node.schedule.preview(2).map((run) => run.local));
  assert.deepEqual(next, ["2027-01-08T17:00:00-05:00", "2027-01-22T17:00:00-05:00"]);
});

test("keys that it cannot show outlast edits in the picker and in the text", async () => {
  const kept = {
    timezone: "America/Chicago",
    except: ["2027-12-25"],
    dst: { gap: "skip" },
    overrides: { "2027-03-01": null },
    end: "2030-01-01",
    lasting: "1h",
  };
  await start(JSON.stringify({ cron: "0 9 * * MON", ...kept }));
  await control("Time").fill("10:15");
  assert.deepEqual(await stored(), { cron: "15 10 * * MON", ...kept });
  await control("Text").check();
  await control("Schedule").fill("0 25 * * *");
  assert.equal(await stored(), null);
  await control("Schedule").fill("0 7 * * *");
  assert.deepEqual(await stored(), { cron: "0 7 * * *", ...kept });

  const union = JSON.stringify({ union: ["0 9 * * *", "30 17 * * FRI"] });
  await start(union, "picker");
  assert.equal(await control("Repeat").inputValue(), "custom");
  assert.equal(await element.evaluate((node) => node.value), union);
});

test("working days leave out the page's holidays, which stay out of the value", async () => {
  await start();
  await set({ calendars: { holidays: { dates: ["2027-01-05"] } } });
  await control("Repeat").selectOption("working");
  assert.deepEqual((await stored()).calendar, { difference: ["weekdays", "holidays"] });
  assert.equal(await element.locator("time").first().getAttribute("datetime"), "2027-01-06T09:00:00+01:00");
});

test("working days in English are the picker's too", async () => {
  for (const [text, nth] of [
    ["every working day at 9am", "0"],
    ["last working day of the month at 9am", "-1"],
  ]) {
    await start("", "text");
    await set({ calendars: { holidays: { dates: [] } } });
    await control("Schedule").fill(text);
    await control("Picker").check();
    assert.equal(await control("Days").inputValue(), nth);
    await control("Repeat").selectOption("daily");
    assert.deepEqual(await stored(), { cron: "0 9 * * *", timezone });
  }
});

test("a form sends only a valid schedule, and points at the fault", async () => {
  const save = async () => {
    await page.getByRole("button", { name: "Save" }).click();
    return page.evaluate(() => window.sent.splice(0));
  };
  await start("", "text");
  assert.deepEqual(await save(), []);
  assert.equal(await element.evaluate((node) => node.validity.valueMissing), true);

  await control("Schedule").fill("0 24 * * *");
  assert.deepEqual(await save(), []);
  assert.deepEqual(await shown("error"), ["Hour 24 is outside 0-23"]);
  assert.equal(await element.locator("mark").textContent(), "24");
  await control("Schedule").fill("every <b>day</b>");
  assert.equal(await element.locator("b").count(), 0);

  await control("Schedule").fill("@daily");
  await control("Time zone").fill("Europe/Pariss");
  assert.deepEqual(await save(), []);
  assert.equal(await element.locator("[aria-invalid]:focus").getAttribute("id"), "zone");
  await control("Time zone").fill("UTC");
  assert.deepEqual(await save(), ['{"cron":"@daily","timezone":"UTC"}']);

  await element.evaluate((node) => node.setCustomValidity("Too often."));
  assert.equal(await isValid(), false);
  await element.evaluate((node) => node.setCustomValidity(""));
  await set({ disabled: true });
  assert.equal(await control("Schedule").isDisabled(), true);
  assert.deepEqual(await save(), [null]);
  await set({ disabled: false });
});

test("the keyboard alone fills it in and sends it", async () => {
  await start();
  await page.getByText("When", { exact: true }).click();
  for (const key of ["w", "Tab", "Space"]) await page.keyboard.press(key);
  assert.equal(await isValid(), false);
  for (const key of ["Tab", "Space", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual(await page.evaluate(() => window.sent.splice(0).map(JSON.parse)), [
    { cron: "0 9 * * TUE", timezone },
  ]);
});

test("a locale's tag loads its pack, for the labels, the description and the errors", async () => {
  await start("0 9 * * *", "text");
  await set({ locale: "de-AT" });
  await control("Zeitplan").waitFor();
  assert.match((await shown("description"))[0], /um 09:00/);
  await control("Zeitplan").fill("0 24 * * *");
  assert.match((await shown("error"))[0], /Stunde/);
});

test("React controls it through its properties and events", async () => {
  const section = page.getByRole("region", { name: "Settings" });
  const text = section.getByLabel("Zeitplan", { exact: true });
  await text.fill("");
  await text.pressSequentially("every working day at 8am");
  assert.equal(await text.inputValue(), "every working day at 8am");
  assert.match(await section.locator("output").textContent(), /holidays/);
  assert.match(await section.locator("time").first().getAttribute("datetime"), /^2027-01-06T08:00/);
  await section.getByRole("button", { name: "Evening" }).click();
  assert.equal(await text.inputValue(), "0 18 * * *");
});

test("axe finds nothing, in light and dark", async () => {
  await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    for (const [value, mode] of [
      ["30 2 * * SUN", "picker"],
      ["0 24 * * *", "text"],
    ]) {
      await start(value, mode);
      // axe takes a page with no colour of its own for white.
      await page.evaluate(() => document.body.style.setProperty("background", "Canvas"));
      const { violations } = await page.evaluate(() => window.axe.run());
      assert.deepEqual(
        violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
        [],
      );
    }
  }
});
