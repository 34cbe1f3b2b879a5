// Jobs, events and workflow files past a limit, or written to use up time or memory. ../capped.test.js runs this.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Engine, loadJobs } from "kalends/scheduler";
import { refusal } from "../support.js";

const NOW = "2027-01-04T00:00Z";
const event = (id, data) => ({ specversion: "1.0", id: String(id), source: "test", type: "ping", data });
const filtered = (data) => ({ id: "job", on: { one: { with: { type: "ping", data } } } });
const jq = (program) => filtered(`\${ ${program} }`);

test("YAML aliases that multiply are refused", () => {
  const levels = Array.from(
    { length: 30 },
    (_, at) => `  l${at + 1}: &l${at + 1} [*l${at}, *l${at}, *l${at}]`,
  );
  const yaml = ["id: job", 'schedule: "@daily"', "payload:", "  l0: &l0 [ha]", ...levels].join("\n");
  refusal(() => loadJobs(yaml), "too_large");
});

test("deeply nested text is refused", () => {
  const deep = "[".repeat(100_000) + "]".repeat(100_000);
  refusal(() => loadJobs(`{"id": "job", "schedule": "@daily", "payload": ${deep}}`));
  refusal(() => loadJobs(`id: job\nschedule: "@daily"\npayload: ${deep}`));
  refusal(() => new Engine().emit(`{"id": "1", "source": "test", "type": "ping", "data": ${deep}}`, NOW));
  refusal(() => Engine.restore(deep));
  refusal(() => new Engine().add(jq(`${"(".repeat(2000)}1${")".repeat(2000)}`), NOW));
});

test("a payload or event that refers to itself is refused", () => {
  const loop = {};
  loop.again = loop;
  refusal(() => new Engine().add({ id: "job", schedule: "@daily", payload: loop }, NOW), "too_large");
  refusal(() => new Engine().emit(event(1, loop), NOW), "too_large");
});

test("jq that could run without end is refused when the job is added", () => {
  for (const program of ["def f: f; f", "[repeat(1)]", "[range(1e18)]", "until(false; .)"]) {
    refusal(() => new Engine().add(jq(program), NOW));
  }
});

test("jq that would use up time or memory starts no run, and the engine lives on", () => {
  for (const program of [
    '"x" * 1000000000',
    `"ha"${" | . + .".repeat(40)}`,
    `[1]${" | [., .]".repeat(40)} | tojson`,
    `[${"(.data[]) as $item | ".repeat(6)}1]`,
    "reduce .data[] as $item ([1]; . + .)",
    "reduce .data[] as $item (1; [.]) | tojson | error",
  ]) {
    const engine = new Engine();
    engine.add({ id: "other", on: { one: { with: { type: "ping" } } } }, NOW);
    try {
      engine.add(jq(program), NOW);
    } catch (error) {
      assert.match(error.code, /^(unsupported|too_large)$/, program);
    }
    assert.deepEqual(engine.emit(event(1, new Array(50_000).fill(0)), NOW), ["other#1"], program);
  }
});

test("a regular expression that backtracks elsewhere is quick", () => {
  const engine = new Engine();
  engine.add({ id: "job", on: { one: { with: { type: "(a+)+b" } } } }, NOW);
  assert.deepEqual(engine.emit({ ...event(1), type: "a".repeat(10_000) }, NOW), []);
});

test("a large event is refused", () => {
  refusal(() => new Engine().emit(event(1, "x".repeat(2 ** 20 + 1)), NOW), "too_large");
});

test("a full queue refuses more, and loses none", () => {
  const engine = new Engine();
  engine.add({ ...filtered(), overlap: "allow", batch: 2000 }, NOW);
  for (let id = 0; id < 1000; id++) engine.emit(event(id), NOW);
  refusal(() => engine.emit(event(1000), NOW), "queue_full");
  refusal(() => engine.trigger("job", NOW), "queue_full");
  assert.equal(engine.tick(NOW).length, 1000);
});

test("a huge backlog is handed out in batches, and so is a huge backfill", () => {
  const engine = new Engine();
  engine.add({ id: "job", schedule: "* * * * * *", overlap: "allow" }, "1970-01-01T00:00Z");
  assert.equal(engine.tick(NOW).length, 500);

  const other = new Engine();
  other.add({ id: "job", schedule: "* * * * * *", overlap: "allow" }, NOW);
  other.backfill("job", "1970-01-01", "2027-01-01", NOW);
  const runs = other.tick(NOW);
  assert.deepEqual([runs.length, runs[0].cause, runs[499].time], [500, "backfill", new Date(499_000)]);
});

test("undrained notices are merged into counts", () => {
  const engine = new Engine();
  engine.add({ id: "job", schedule: "* * * * * *" }, 0);
  for (let second = 1; second <= 20_001; second++) {
    const [run] = engine.tick(second * 1000);
    engine.finish(run, second * 1000, "failed");
  }
  const notices = engine.notices();
  assert.ok(notices.length < 1100, `${notices.length} notices`);
  assert.equal(
    notices.reduce((sum, { count }) => sum + (count ?? 1), 0),
    20_001,
  );
});
