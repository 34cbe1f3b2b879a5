// Every screen, for axe and for size. With SCREENSHOTS set to a folder, each is also saved there in all four looks.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { seriousFaults } from "./accessibility.js";
import { chooseFile, choosePreset, day, field, ics, openAnew, press, settled, showTab, url } from "./site.js";

const { SCREENSHOTS } = process.env;

const VIEWPORTS = { desktop: { width: 1200, height: 800 }, phone: { width: 360, height: 700 } };
const LOOKS = [
  ["desktop", "light"],
  ["phone", "dark"],
  ...(SCREENSHOTS
    ? [
        ["desktop", "dark"],
        ["phone", "light"],
      ]
    : []),
];

const leave = (page) => page.keyboard.press("Escape");

/** Each starts from the one before. */
const SCREENS = {
  first: async () => {},
  open: (page) => press(page, "Open"),
  share: (page) => leave(page).then(() => press(page, "Share")),
  async zones(page) {
    await leave(page);
    await field(page, "Time zone").fill("san");
  },
  async error(page) {
    await leave(page);
    await field(page, "Schedule").fill("0 24 * * *");
  },
  async options(page) {
    await field(page, "Schedule").fill("* 2 * * *");
    await press(page, "Options");
  },
  async picker(page) {
    await press(page, "Options");
    await choosePreset(page, "Weekday mornings");
    await field(page, "Pick").check();
    await page.locator("kalends-schedule [type=checkbox]:checked").first().waitFor();
  },
  async year(page) {
    await choosePreset(page, "Payday");
    await showTab(page, "Year");
    await day(page, "2027-01-29").click();
    await press(page, "Move 09:00");
  },
  async dates(page) {
    await showTab(page, "Calendars");
    await press(page, "+ Dates");
    await day(page, "2027-01-12").click();
  },
  async code(page) {
    await press(page, "+ Code");
    await field(page, "List").check();
    await page.locator(".date-list time[datetime='2027-01-15']").waitFor();
  },
  async file(page) {
    await chooseFile(page, "Office.ics", ics(["SUMMARY:Closed", "DTSTART;VALUE=DATE:20270105"]));
    await field(page, "Keep only").waitFor();
  },
  async hours(page) {
    await showTab(page, "Hours");
    await press(page, "Add a date with other hours");
  },
  clocks: (page) => choosePreset(page, "The missing hour"),
  async simulator(page) {
    await field(page, "Schedule").fill("0 * * * *");
    await showTab(page, "Simulator");
    await field(page, "Each run takes").fill("40m");
    await field(page, "The host crashes").check();
    await field(page, "It is down for").fill("3h");
    await field(page, "latest").check();
  },
  export: (page) => showTab(page, "Export"),
};

/** Text under 14px, and controls under 44px high. A field's name only selects text that can be touched itself. */
function tooSmall() {
  const shown = (element) => element.checkVisibility();
  const name = (element) => element.outerHTML.slice(0, 80);
  const hasText = (element) =>
    [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const texts = [...document.querySelectorAll("body *")].filter(shown).filter(hasText);
  const controls = [
    ...document.querySelectorAll("a, button:not(.fields *), select, input:not([type=checkbox]), .checkbox"),
  ];
  return [
    ...texts.filter((element) => Number.parseFloat(getComputedStyle(element).fontSize) < 14),
    ...controls.filter(shown).filter((element) => element.getBoundingClientRect().height < 43.5),
  ].map(name);
}

for (const [size, colorScheme] of LOOKS) {
  test(`every screen fits, and axe finds nothing serious: ${size}, ${colorScheme}`, async (t) => {
    const viewport = VIEWPORTS[size];
    const page = await openAnew(t, url, { viewport, colorScheme, hasTouch: size === "phone" });
    const faults = [];
    for (const [name, reach] of Object.entries(SCREENS)) {
      await reach(page);
      await settled(page);
      const width = await page.evaluate(() => document.documentElement.scrollWidth);
      const found = [
        ...(width > viewport.width ? [`${width}px wide`] : []),
        ...(size === "phone" ? await page.evaluate(tooSmall) : []),
        ...(await seriousFaults(page)),
      ];
      faults.push(...found.map((fault) => `${name}: ${fault}`));
      if (SCREENSHOTS)
        await page.screenshot({
          path: join(SCREENSHOTS, `${name}-${size}-${colorScheme}.png`),
          fullPage: true,
        });
    }
    assert.deepEqual(faults, []);

    await page.getByRole("tab", { selected: true }).press("ArrowRight");
    await page.locator(".runs").waitFor();
  });
}
