import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { Calendar, Hours, Schedule } from "kalends";
import { readCases } from "./support.js";

const schema = JSON.parse(readFileSync(new URL(import.meta.resolve("kalends/schema.json")), "utf8"));

test("kalends/schema.json compiles in Ajv's strict mode, and takes every good case", () => {
  const ajv = new Ajv({ strict: true, strictRequired: false, allowUnionTypes: true }).addSchema(
    schema,
    "kalends",
  );
  const good = readCases().filter((row) => "expect" in row && !row.or);
  for (const kind of ["schedule", "calendar", "hours"]) {
    const validate = ajv.getSchema(kind === "schedule" ? "kalends" : `kalends#/$defs/${kind}`);
    const documents = good.filter((row) => kind in row).map((row) => row[kind]);
    assert.ok(documents.length > 20);
    assert.deepEqual(
      documents.filter((document) => !validate(document)),
      [],
    );
    assert.equal(validate({ ...documents.find((document) => typeof document === "object"), typo: 1 }), false);
  }
});

const validate = (Class, value) => Class["~standard"].validate(value);

test("each class is a Standard Schema that gives an instance, also from a form's JSON", () => {
  for (const [Class, document] of [
    [Schedule, { cron: "0 9 * * *", timezone: "Asia/Tokyo" }],
    [Calendar, { easter: 1 }],
    [Hours, { open: "09:00-17:00" }],
  ]) {
    assert.equal(Class["~standard"].version, 1);
    for (const given of [document, ` ${JSON.stringify(document)}`, new Class(document)])
      assert.ok(validate(Class, given).value.equals(new Class(document)));
  }
});

test("a fault is an issue, with the path to it in a document", () => {
  assert.deepEqual(validate(Schedule, { union: ["@daily", { cron: "0 24 * * *" }] }), {
    issues: [{ message: "hour 24 is outside 0-23", path: ["union", 1, "cron"] }],
  });
  assert.deepEqual(validate(Schedule, '{"cron": "0 24 * * *"}'), {
    issues: [{ message: "hour 24 is outside 0-23" }],
  });
  for (const value of [undefined, null, 5, "", "{", [], Symbol()])
    assert.equal(validate(Schedule, value).issues.length, 1);
});
