import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Calendar, Hours, inspect, KalendsError, Schedule } from "kalends";
import { fromText } from "kalends/text";
import { readCases, refusal } from "./support.js";

const require = createRequire(import.meta.url);
const sources = readdirSync(new URL("../../core/locales", import.meta.url));
const TAGS = sources.filter((file) => file.endsWith(".txt")).map((file) => file.replace(".txt", ""));
const packs = {};
for (const tag of TAGS) packs[tag] = (await import(`kalends/locales/${tag}`)).default;
const { de, en } = packs;

/** Checks what a case says for each language. */
function inEach(wanted, answer) {
  for (const [tag, said] of Object.entries(wanted ?? {})) assert.deepEqual(answer(packs[tag]), said);
}

const CHECKS = {
  described({ schedule, hours, clock, brief, described }) {
    const built = hours ? new Hours(hours) : new Schedule(schedule);
    inEach(described, (locale) => built.describe({ locale, clock, brief }));
  },

  warned({ schedule, now, warned }) {
    inEach(warned, (locale) => {
      const [{ message, hint }] = new Schedule(schedule).lint(now, { locale });
      return [message, hint];
    });
  },

  refused({ typed, code, params, refused }) {
    const error = refusal(() => new Schedule(typed), code);
    assert.deepEqual(error.params, params);
    const said = ({ message, hint }) => [message, hint ?? null];
    inEach(refused, (locale) => said(error.localize(locale)));
    inEach(refused, (locale) => said(inspect(typed, { locale }).error));
  },

  values({ text, dialect, values, helped }) {
    const fields = (locale) => inspect(text, { dialect, locale }).fields;
    assert.deepEqual(
      fields().map((field) => field.values),
      values,
    );
    inEach(helped, (locale) => [fields(locale).at(-1).label, fields(locale).at(-1).help]);
  },
};

for (const row of readCases()) {
  const kind = Object.keys(CHECKS).find((key) => key in row);
  if (kind) test(row.name, () => CHECKS[kind](row));
}

test("a pack is at most 8 KB gzipped, and the same from import and require", () => {
  for (const tag of TAGS) {
    const size = gzipSync(readFileSync(new URL(import.meta.resolve(`kalends/locales/${tag}`)))).length;
    assert.ok(size <= 8000, `${tag} is ${size} bytes`);
    assert.equal(packs[tag].tag, tag);
    assert.deepEqual(require(`kalends/locales/${tag}`), packs[tag]);
  }
});

test("no wasm of the library holds a translation", () => {
  for (const folder of ["node", "node-full", "slim"]) {
    const wasm = readFileSync(new URL(`../../npm/dist/${folder}/kalends.wasm`, import.meta.url));
    assert.deepEqual([wasm.includes("midnight is hour 0"), wasm.includes("Mitternacht")], [true, false]);
  }
});

test("a pack is plain data, for any copy of the package", () => {
  const locale = JSON.parse(JSON.stringify(de));
  assert.equal(new (require("kalends").Schedule)("*/5 * * * *").describe({ locale }), "Alle 5 Minuten");
});

test("a tag is refused with how to import its pack", () => {
  const [schedule, error] = [new Schedule("@daily"), inspect("").error];
  for (const use of [
    (locale) => schedule.describe({ locale }),
    (locale) => schedule.lint(0, { locale }),
    (locale) => new Calendar("all").lint({ locale }),
    (locale) => inspect("@daily", { locale }),
    (locale) => error.localize(locale),
  ]) {
    const { message, hint } = refusal(() => use("EN_gb"), "invalid");
    assert.ok(message.endsWith(TAGS.join(", ")), message);
    assert.match(hint, /import en from "kalends\/locales\/en"/);
    for (const locale of [{}, 5, { default: de }, { ...de, pack: de.pack.slice(0, -1) }]) {
      refusal(() => use(locale), "invalid");
    }
  }
});

test("options are checked", () => {
  refusal(() => new Schedule("@daily").describe({ brief: "no" }), "invalid");
  refusal(() => new Schedule("@daily").lint(0, de), "unknown_key");
});

test("a translated error keeps all else, and can be translated again", () => {
  const { error } = inspect({ cron: "0 24 * * *" });
  const german = new Proxy(error, {}).localize(de);
  assert.ok(german instanceof KalendsError);
  assert.deepEqual({ ...german.toJSON(), message: error.message, hint: error.hint }, error.toJSON());
  assert.equal(JSON.parse(JSON.stringify(german)).hint, "Mitternacht ist Stunde 0");
  assert.deepEqual(german.localize(en).toJSON(), error.toJSON());
});

test("a refusal from the wasm of phrases is translated too", () => {
  const error = refusal(() => fromText("every blursday"), "syntax");
  assert.equal(error.params.text, "blursday");
  assert.equal(error.localize(de).message, "„blursday“ passt hier nicht");
});

test("an error that is not from typing stays as it is", () => {
  for (const { error } of [inspect({ cronn: "@daily" }), inspect(5)]) {
    assert.equal(error.localize(de), error);
    assert.deepEqual(error.params, {});
  }
});
