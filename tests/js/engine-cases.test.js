// Runs the engine scenarios of the case tables.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Engine, loadJobs } from "kalends/scheduler";
import { ids, readCases, shortIso } from "./support.js";

/** The keys that a step may have beside its action and `now`. */
const DETAILS = { finish: ["error"], tick: ["attempts", "inputs"] };

/** The runs in the form that `expected` has. */
function described(runs, expected) {
  if (Array.isArray(expected)) return ids(runs);
  const times = runs.map((run) => shortIso(run.time));
  const all = { count: runs.length, first: runs[0]?.id, last: runs.at(-1)?.id, times };
  return Object.fromEntries(Object.keys(expected).map((key) => [key, all[key]]));
}

function play(steps) {
  let engine = new Engine();
  const latest = new Map();
  const kinds = new Set();
  const actions = {
    add: (job, now) => engine.add(job, now),
    load: (source, now) => loadJobs(source).map((job) => engine.add(job, now)),
    emit: (event, now) => engine.emit(event, now),
    pause: (id, now) => engine.pause(id, now),
    resume: (id, now) => engine.resume(id, now),
    trigger: (id, now) => engine.trigger(id, now),
    remove: (id, now) => engine.remove(id, now),
    rebase: (_, now) => engine.rebase(now),
    backfill: (span, now) => engine.backfill(...span, now),
    finish: (id, now, { error }) => engine.finish(latest.get(id), now, error),
    restart(_, now) {
      engine = Engine.restore(engine.snapshot());
      engine.recover(now);
    },
    tick(expected, now, { attempts, inputs }) {
      const runs = engine.tick(now);
      for (const run of runs) latest.set(run.id, run);
      assert.deepEqual(described(runs, expected), expected, now);
      const seen = { attempts: runs.map((run) => run.attempt), inputs: runs.map((run) => ids(run.input)) };
      assert.deepEqual({ attempts: attempts ?? seen.attempts, inputs: inputs ?? seen.inputs }, seen, now);
    },
    materialize: (expected, now) => assert.deepEqual(described(engine.materialize(now), expected), expected),
    wake: (expected, now) => assert.equal(shortIso(engine.nextWake()), expected, now),
    notices: (expected, now) => assert.deepEqual(kinds, new Set(expected), now),
  };
  for (const { now, ...step } of steps) {
    const action = Object.keys(step).find((key) => Object.hasOwn(actions, key));
    const unknown = Object.keys(step).filter((key) => key !== action && !DETAILS[action]?.includes(key));
    assert.deepEqual(unknown, [], now);
    actions[action](step[action], now, step);
    for (const notice of engine.notices()) kinds.add(notice.kind);
  }
}

for (const { name, steps } of readCases()) {
  if (steps) test(name, () => play(steps));
}
