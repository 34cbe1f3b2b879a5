// Each JavaScript host on each of its stores, with its commits led through a process that can fail them.

import { MemoryStore, PostgresStore, Scheduler, SqliteStore } from "kalends/scheduler";
import { durableObject, Storage } from "./durable-storage.js";
import { query, postgres as server } from "./postgres-server.js";
import { settled, temporaryFile } from "./support.js";

/** Every change to a job rewrites its main record, which has its document. */
const changesJob = (sent) => JSON.stringify(sent).includes("document");

function memory(_, clock) {
  let scheduler;
  const open = ({ options }) => (scheduler ??= new Scheduler({ clock, ...options }));
  return { open, another: (options) => new Scheduler(options) };
}

function custom(_, clock) {
  const records = new MemoryStore();
  const open = (process) => {
    const commit = async (changes) => {
      process.reach();
      const fault = process.nextFault();
      if (fault?.stores !== false) records.commit(changes);
      await process.wait(fault);
      process.conclude(fault);
    };
    return new Scheduler({ clock, store: { load: () => records.load(), commit }, ...process.options });
  };
  return { open, another: (options) => new Scheduler({ store: records, ...options }) };
}

function sqlite(t, clock) {
  const path = temporaryFile(t);
  return shared(clock, () => new SqliteStore(path));
}

async function postgres(_, clock) {
  const url = await server().newUrl();
  const endLeases = () => query(url, "UPDATE kalends_leases SET seen = seen - 2 * lease");
  return shared(clock, () => new PostgresStore(url, { poll: "1h" }), endLeases);
}

function shared(clock, newStore, afterDeath) {
  const open = (process) => {
    const store = newStore();
    const backend = store.backend();
    const transact = backend.transact.bind(backend);
    backend.transact = (step) => transactWithFaults(process, transact, step);
    store.backend = () => backend;
    const closing = [["unlock"], ["close"]];
    process.release = () => transact(() => closing.shift()).then(afterDeath);
    return new Scheduler({ clock, store, ...process.options });
  };
  return { open, another: (options) => new Scheduler({ store: newStore(), ...options }) };
}

/** The write is a transaction's last command, so its response can be held back from outside. */
async function transactWithFaults(process, transact, step) {
  let [fault, lastResponse] = [];
  const intercept = (response) => {
    lastResponse = response;
    if (fault) return undefined;
    const command = step(response);
    if (command?.[0] === "run") process.reach();
    if (command?.[0] === "run" && changesJob(JSON.parse(command[1]).map(([, values]) => values))) {
      fault = process.nextFault();
    }
    if (fault?.stores === false) throw new Error("rolled back");
    return command;
  };
  await transact(intercept).catch((error) => {
    if (fault?.stores !== false) throw error;
  });
  if (!fault) return;
  await process.wait(fault);
  process.conclude(fault);
  step(lastResponse);
}

function durable(t, clock) {
  const storage = new Storage();
  let [object, cancel] = [];
  t.mock.method(Date, "now", () => clock.now());

  const ring = () => {
    if (!object) return;
    storage.alarm = null;
    void object.alarm();
    clock.watch(settled());
  };
  const arm = (time) => {
    cancel?.();
    storage.alarm = time;
    if (time !== null) cancel = clock.setTimer(ring, time - clock.now());
  };

  const open = (process) => {
    let [hasChanged, isCommitting] = [false, false];
    const exec = (sql, ...values) => {
      hasChanged ||= changesJob(values);
      return storage.sql.exec(sql, ...values);
    };
    const transactionSync = (action) => {
      let fault;
      process.reach();
      hasChanged = false;
      storage.transactionSync(() => {
        action();
        if (hasChanged) fault = process.nextFault();
        if (fault?.stores === false) process.conclude(fault);
      });
      if (fault?.ending !== "crashes") return process.conclude(fault);
      // The platform commits the records together with an alarm that is set in the same turn.
      process.die();
      isCommitting = true;
      queueMicrotask(() => (isCommitting = false));
    };
    const setAlarm = async (time = null) => void ((isCommitting || !process.isDead) && arm(time));
    const seen = { sql: { exec }, transactionSync, setAlarm, deleteAlarm: setAlarm, sync: async () => {} };
    const made = durableObject(seen, process.options);
    // An object is never stopped, only evicted. Its alarm is kept until the platform can run it again.
    const start = () => {
      object = made;
      arm(storage.alarm);
    };
    process.release = () => {
      object = undefined;
    };
    return Object.assign(made, { start, stop: () => process.die() });
  };
  return { open, another: (options) => durableObject(storage, options) };
}

/** Each makes an empty store. `open` makes a process's scheduler on it, and `another` one that meets no fault. */
export const HOSTS = { memory, custom, sqlite, postgres, durable };
