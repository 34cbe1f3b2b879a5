// Every host that keeps jobs, started, behind one face: `scheduler`, `advance` and `sleep` in milliseconds,
// `restart` as after a crash, and `spoil`, which cuts a job's record short.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MemoryStore } from "kalends/scheduler";
import { ManualClock } from "kalends/testing";
import { durableObject, Storage } from "./durable-storage.js";
import { execute, recorder, START, settled, setUp, temporaryFile } from "./support.js";

const cutShort = (id) =>
  `UPDATE kalends_records SET value = substr(value, 1, 30) WHERE job = '${id}' AND key = 'job'`;

/** A crash leaves the old scheduler on a clock that never moves again, and gives the new one a copy of its store. */
async function schedulerHost(t, options, { copy, spoil }) {
  const host = recorder();
  let clock = new ManualClock(START);
  let store;
  host.advance = (duration) => clock.advance(duration);
  host.sleep = (duration) => clock.sleep(duration);
  host.spoil = (id) => spoil(store, id);
  host.restart = (options) => {
    [store, clock] = [copy(store), new ManualClock(clock.now())];
    host.scheduler = setUp(t, { store, clock, ...host.options(options) }).scheduler;
    return host.scheduler.start();
  };
  await host.restart(options);
  return host;
}

function customHost(t, options) {
  return schedulerHost(t, options, {
    copy(old) {
      const store = new MemoryStore();
      store.commit(old?.load() ?? []);
      return store;
    },
    spoil(store, id) {
      const record = store.load().find(({ job, key }) => job === id && key === "job");
      store.commit([{ ...record, value: record.value.slice(0, 30) }]);
    },
  });
}

function sqliteHost(t, options) {
  return schedulerHost(t, options, {
    copy(old) {
      const file = temporaryFile(t);
      if (old) execute(old, `VACUUM INTO '${file}'`);
      return file;
    },
    spoil: (file, id) => execute(file, cutShort(id)),
  });
}

/** It also has its `storage`, and the cost of each of its `passes`. */
export function durableHost(t, options) {
  t.mock.timers.enable({ apis: ["Date", "setTimeout"], now: Date.parse(START) });
  const [storage, passes] = [new Storage(), []];
  const host = Object.assign(recorder(), { storage, passes });
  let sleepers;
  host.spoil = (id) => storage.database.exec(cutShort(id));
  host.sleep = (duration) =>
    new Promise((wake) => {
      sleepers.push({ time: Date.now() + duration, wake });
      sleepers.sort((one, other) => one.time - other.time);
    });
  host.restart = (options) => {
    sleepers = [];
    host.scheduler = durableObject(storage, host.options(options));
  };

  async function ring() {
    assert.ok(passes.length < 2000, "the alarm spins");
    const before = host.ran.length;
    Object.assign(storage, { alarm: null, recordsRead: 0 });
    host.scheduler.alarm();
    await settled();
    passes.push({ runs: host.ran.length - before, read: storage.recordsRead });
  }

  host.advance = async (duration) => {
    const end = Date.now() + duration;
    const next = () => Math.min(storage.alarm ?? Infinity, sleepers[0]?.time ?? Infinity);
    for (await settled(); next() <= end; await settled()) {
      t.mock.timers.setTime(Math.max(next(), Date.now()));
      if (sleepers[0]?.time === next()) sleepers.shift().wake();
      else await ring();
    }
    t.mock.timers.setTime(end);
  };

  host.restart(options);
  return host;
}

/** Declares a test for each host. The body gets a function that opens it with the given options. */
export function testEachHost(name, body) {
  const hosts = { "load and commit": customHost, SQLite: sqliteHost, "Durable Object": durableHost };
  for (const [kind, open] of Object.entries(hosts)) {
    test(`${kind}: ${name}`, (t) => body((options) => open(t, options), t));
  }
}
