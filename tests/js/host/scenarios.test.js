// Plays the tables of tests/cases/hosts, as tests/python/hosts/test_scenarios.py does.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { ManualClock } from "kalends/testing";
import { label, Numbers, summary, worded } from "./scenario-answers.js";
import { HOSTS } from "./scenario-hosts.js";
import { event, settled } from "./support.js";

const [TABLE, OPERATING] = ["scenarios", "operating"].map((name) =>
  JSON.parse(readFileSync(new URL(`../../cases/hosts/${name}.json`, import.meta.url), "utf8")),
);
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
  onStoreAsleep = () => {};

  constructor(world) {
    this.world = world;
  }

  get options() {
    const onNotice = ({ kind, job, count }) =>
      this.see("notices", [kind, job, DROPS.includes(kind) && count].filter(Boolean).join(" "));
    const onRun = this.world.hears && ((record) => this.see("heard", summary(record)));
    const handlers = { work: (run, { signal }) => this.work(run, signal) };
    return { handlers, onNotice, onRun, ...this.world.options };
  }

  see(what, text) {
    if (!this.isDead) this.world.seen[what].push(text);
  }

  async work(run, signal) {
    const name = label(run);
    const { takes, throws, repeats } = this.world.handlers[name] ?? {};
    this.see("runs", name);
    this.world.handed[name] = run;
    signal.addEventListener("abort", () => this.see("cancels", `${name} ${signal.reason.code}`));
    if (takes) await this.world.clock.sleep(takes, signal);
    if (throws) throw new Error(throws === true ? "the handler failed" : throws.repeat(repeats));
  }

  reach() {
    if (this.isDead || this.world.isDown) throw new Error("the store is out of reach");
  }

  nextFault() {
    return this.world.faults.shift();
  }

  async wait(fault) {
    if (!fault?.takes) return;
    this.onStoreAsleep();
    await this.world.clock.sleep(fault.takes);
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
  seen = { runs: [], answers: [], notices: [], cancels: [], heard: [] };
  handed = {};
  numbers = new Numbers();
  /** One for each of the next commits that change a job. A gap is a commit that goes well. */
  faults = [];
  isDown = false;

  constructor(t, host, { handlers = {}, options, hears }) {
    Object.assign(this, { handlers, hears, options: { history: true, ...options } });
    this.hosting = HOSTS[host](t, this.clock);
    t.after(() => this.crash());
  }

  async start(options) {
    Object.assign(this.options, options);
    this.host = await this.hosting;
    if (this.process?.isDead) await this.crash();
    if (this.process?.isDead !== false) this.process = new Process(this);
    this.scheduler = this.host.open(this.process);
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
    const asleep = new Promise((resolve) => (process.onStoreAsleep = resolve));
    const answered = this.scheduler[name](...values).then(
      () => process.see("answers", name),
      (error) => process.see("answers", `${name} ${error.code}`),
    );
    await Promise.race([answered, asleep]);
    await settled();
  }

  async ask(name, values, options, by) {
    const scheduler = by
      ? this.host.another({ clock: new ManualClock(this.clock.now()), ...by })
      : this.scheduler;
    try {
      return await scheduler[name](...values, options);
    } finally {
      if (by) await scheduler.stop();
    }
  }

  async checkCall({ call, with: values = [], options, by, gives, fails, path }) {
    const asking = this.ask(call, values, options, by);
    if (fails) return assert.rejects(asking, { code: fails, ...(path && { path }) });
    const answer = await asking;
    if (gives !== undefined) assert.deepEqual([call, values, worded(answer, gives)], [call, values, gives]);
  }

  async history(where, by) {
    const last = this.page?.at(-1);
    const before = { record: last, number: last?.number }[where?.before];
    this.page = await this.ask("runs", [], where && { ...where, before }, by);
    this.numbers.check(this.page, { isWhole: !where });
    return this.page;
  }

  async play(step) {
    const expect = (actual, expected) => assert.deepEqual(worded(actual, expected), expected);
    if (step.add) await this.call("add", { handler: "work", ...step.add });
    else if (step.emit) await this.call("emit", event(step.emit, step.emit.split("-")[0]));
    else if (step.fault) this.faults.push(TABLE.faults[step.fault]);
    else if (step.jump) this.clock.jump(step.jump);
    else if (step.do) await this[step.do](step.options);
    else if (step.advance) await this.clock.advance(step.advance).then(settled);
    else if (step.call) await this.checkCall(step);
    else if (step.history) expect(await this.history(step.where, step.by), step.history);
    else if (step.handed) expect(this.handed, step.handed);
    else if (step.refuses) assert.throws(() => this.host.another(step.refuses), { code: step.fails });
    else assert.deepEqual(await this.outcomes(), step.last);
  }

  async outcomes() {
    const jobs = await this.scheduler.jobs();
    return Object.fromEntries(jobs.map(({ id, last }) => [id, last?.outcome ?? null]));
  }
}

const tidy = ({ runs = [], answers = [], notices = [], cancels = [], heard = [] }) => ({
  runs,
  answers,
  heard,
  notices: notices.toSorted(),
  cancels: cancels.toSorted(),
});

async function playRow(t, host, row) {
  const world = new World(t, host, row);
  await world.start();
  for (const job of row.jobs ?? []) await world.scheduler.add({ handler: "work", ...job });
  for (const [index, step] of row.steps.entries()) {
    await world.play(step);
    if (!step.advance) continue;
    const seen = Object.fromEntries(Object.entries(world.seen).map(([key, list]) => [key, list.splice(0)]));
    assert.deepEqual({ index, ...tidy(seen) }, { index, ...tidy(step) });
  }
  assert.deepEqual(world.faults, []);
}

/** Each attempt has one record, which has ended. One that a crash kept from its handler may have one too. */
function checkHistory(records, runs, why) {
  const ids = (labels) => labels.map((name) => name.split("/")[0]).sort();
  const begun = records.filter((record) => runs.includes(label(record)) || record.outcome !== "interrupted");
  const succeeded = records.filter(({ outcome }) => outcome === "succeeded");
  assert.equal(new Set(records.map(label)).size, records.length, why);
  assert.deepEqual(begun.map(label).sort(), runs.toSorted(), why);
  assert.deepEqual(ids(succeeded.map(label)), [...new Set(ids(runs))], why);
  assert.ok(
    records.every(({ outcome }) => outcome !== "running"),
    why,
  );
}

/** Says whether the history had that many commits. */
async function playWithCrash(t, host, sweep, fault, commit) {
  const world = new World(t, host, sweep);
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
  if (!TABLE.lacks[host]?.["stored history"]) checkHistory(await world.history(), runs, why);
  await world.crash();
  t.mock.restoreAll();
  return world.faults.length === 0;
}

for (const host of Object.keys(HOSTS)) {
  const skipping = ({ needs = [] }) => ({
    skip: needs.map((need) => TABLE.lacks[host]?.[need]).find(Boolean),
  });

  describe(host, () => {
    const rows = [...TABLE.rows, ...OPERATING.rows].filter(({ only }) => only?.includes(host) ?? true);
    for (const row of rows) test(row.id, skipping(row), (t) => playRow(t, host, row));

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
