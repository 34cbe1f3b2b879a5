// Plays tests/cases/hosts/scenarios.json, as tests/python/hosts/test_scenarios.py does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { ManualClock } from "kalends/testing";
import { HOSTS } from "./scenario-hosts.js";
import { event, settled } from "./support.js";

const TABLE = JSON.parse(readFileSync(new URL("../../cases/hosts/scenarios.json", import.meta.url), "utf8"));
const DROPS = ["overlap", "catchup", "grace"];

/** A store may sleep on it, as a handler does. */
class Clock extends ManualClock {
  watch(work) {
    super.watch(work, "handler");
  }
}

/** One scheduler's life. Once it is dead, it reaches no store and nothing that it does is seen. */
class Process {
  isDead = false;
  release = () => {};

  constructor(world) {
    this.world = world;
  }

  get options() {
    const onNotice = ({ kind, job, count }) =>
      this.see("notices", [kind, job, DROPS.includes(kind) && count].filter(Boolean).join(" "));
    return { handlers: { work: (run, { signal }) => this.work(run, signal) }, onNotice };
  }

  see(what, label) {
    if (!this.isDead) this.world.seen[what].push(label);
  }

  async work(run, signal) {
    const label = `${run.id.replace(/\d{4}-.*T(.*):00Z/, "$1")}/${run.attempt}`;
    const { takes, throws } = this.world.handlers[label] ?? {};
    this.see("runs", label);
    signal.addEventListener("abort", () => this.see("cancels", `${label} ${signal.reason.code}`));
    if (takes) await this.world.clock.sleep(takes, signal);
    if (throws) throw new Error("the handler failed");
  }

  reach() {
    if (this.isDead || this.world.isDown) throw new Error("the store is out of reach");
  }

  nextFault() {
    return this.world.faults.shift();
  }

  async wait(fault) {
    if (fault?.takes) await this.world.clock.sleep(fault.takes);
  }

  conclude(fault) {
    if (fault?.ending === "crashes") this.die();
    if (fault && fault.ending !== "answers") throw new Error("the commit failed");
  }

  die() {
    this.isDead = true;
    this.released ??= Promise.resolve().then(this.release);
  }
}

class World {
  clock = new Clock(TABLE.start, { patience: "1m" });
  seen = { runs: [], answers: [], notices: [], cancels: [] };
  /** One for each of the next commits that change a job. A gap is a commit that goes well. */
  faults = [];
  isDown = false;

  constructor(t, host, handlers = {}) {
    this.handlers = handlers;
    this.open = HOSTS[host](t, this.clock);
    t.after(() => this.crash());
  }

  async start() {
    if (this.process?.isDead) await this.crash();
    if (this.process?.isDead !== false) this.process = new Process(this);
    this.scheduler = this.open(this.process);
    await this.scheduler.start();
  }

  async stop() {
    await this.scheduler.stop();
  }

  async crash() {
    this.process.die();
    await this.process.released;
    await this.scheduler.stop({ timeout: 0 })?.catch(() => {});
  }

  down() {
    this.isDown = true;
  }

  up() {
    this.isDown = false;
  }

  rebase() {
    return this.call("rebase");
  }

  /** It does not wait for an answer that needs time to pass. */
  async call(name, ...values) {
    const { process } = this;
    this.scheduler[name](...values).then(
      () => process.see("answers", name),
      (error) => process.see("answers", `${name} ${error.code}`),
    );
    await settled();
  }

  async play(step) {
    if (step.add) await this.call("add", { handler: "work", ...step.add });
    else if (step.emit) await this.call("emit", event(step.emit, step.emit.split("-")[0]));
    else if (step.fault) this.faults.push(TABLE.faults[step.fault]);
    else if (step.jump) this.clock.jump(step.jump);
    else if (step.do) await this[step.do]();
    else if (step.advance) await this.clock.advance(step.advance).then(settled);
    else assert.deepEqual(await this.outcomes(), step.last);
  }

  async outcomes() {
    const jobs = await this.scheduler.jobs();
    return Object.fromEntries(jobs.map(({ id, last }) => [id, last?.outcome ?? null]));
  }
}

const tidy = ({ runs = [], answers = [], notices = [], cancels = [] }) => ({
  runs,
  answers,
  notices: notices.toSorted(),
  cancels: cancels.toSorted(),
});

async function playRow(t, host, row) {
  const world = new World(t, host, row.handlers);
  await world.start();
  for (const [index, step] of row.steps.entries()) {
    await world.play(step);
    if (!step.advance) continue;
    const seen = Object.fromEntries(Object.entries(world.seen).map(([key, list]) => [key, list.splice(0)]));
    assert.deepEqual({ index, ...tidy(seen) }, { index, ...tidy(step) });
  }
  assert.deepEqual(world.faults, []);
}

/** Says whether the history had that many commits. */
async function playWithCrash(t, host, sweep, fault, commit) {
  const world = new World(t, host, sweep.handlers);
  world.faults[commit] = TABLE.faults[fault];
  await world.start();
  for (const step of sweep.steps) {
    await world.play(step);
    if (!world.process.isDead) continue;
    await world.start();
    await world.play(step.advance ? { advance: "10m" } : step);
  }
  const { runs } = world.seen;
  const why = `${fault} commit ${commit}: ${runs}`;
  const ids = runs.map((label) => label.split("/")[0]).sort((a, b) => a[0].localeCompare(b[0]));
  const retries = Object.values(sweep.handlers).filter(({ throws }) => throws).length;
  assert.deepEqual([...new Set(ids)], sweep.runs, why);
  assert.equal(new Set(runs).size, runs.length, why);
  assert.ok(runs.length <= sweep.runs.length + retries + 1, why);
  assert.deepEqual(await world.outcomes(), sweep.last, why);
  await world.crash();
  t.mock.restoreAll();
  return world.faults.length === 0;
}

for (const host of Object.keys(HOSTS)) {
  const skipping = ({ needs = [] }) => ({
    skip: needs.map((need) => TABLE.lacks[host]?.[need]).find(Boolean),
  });

  describe(host, () => {
    for (const row of TABLE.rows) test(row.id, skipping(row), (t) => playRow(t, host, row));

    for (const sweep of TABLE.sweeps) {
      for (const fault of ["crash before", "crash after"]) {
        test(`${sweep.id}, with a ${fault} each commit`, skipping(sweep), async (t) => {
          let commit = 0;
          while (await playWithCrash(t, host, sweep, fault, commit)) commit++;
          assert.ok(commit > 2 * sweep.runs.length);
        });
      }
    }
  });
}
