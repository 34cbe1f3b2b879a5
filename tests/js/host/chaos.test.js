import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded, shortIso } from "../support.js";
import { FlakyStore, MINUTE, START, setUp } from "./support.js";

const PERIOD = 300_000;
const SLOTS = 3;
const JOBS = ["allow", "queue", undefined].flatMap((overlap) =>
  [1, 2].map((n) => ({
    id: `${overlap ?? "default"}-${n}`,
    handler: "work",
    schedule: "*/5 * * * *",
    overlap,
  })),
);

for (const seed of [7919, 104_729, 110_879, 190_069, 1_299_709]) {
  test(`outages, restarts and downtime in the order of seed ${seed} lose no run`, async (t) => {
    const below = seeded(seed);
    const store = new FlakyStore();
    const done = new Set();
    const attempts = [];
    async function work({ id, job, start }, { signal }) {
      const attempt = { job, start, end: Number.POSITIVE_INFINITY };
      attempts.push(attempt);
      await clock.sleep(below(20_000), signal).finally(() => (attempt.end = clock.now()));
      done.add(id);
    }
    const { scheduler, clock, notices } = setUp(t, { store, concurrency: SLOTS, handlers: { work } });
    for (const job of JOBS) await scheduler.add(job);
    await scheduler.start();

    const due = [];
    const unlessDown = (error) => assert.equal(error.code, "store_failed");
    const steps = [
      () => (store.down = !store.down),
      () =>
        scheduler
          .stop()
          .catch(unlessDown)
          .then(() => scheduler.start()),
      () => scheduler.trigger(JOBS[below(JOBS.length)].id).then((id) => due.push(id), unlessDown),
      () => clock.jump(below(2 * PERIOD)),
      () => clock.advance(below(PERIOD)),
      () => clock.advance(below(10_000)),
    ];
    store.down = true;
    await clock.advance(PERIOD);
    for (let step = 0; step < 40; step++) await steps[below(steps.length)]();
    const occurrences = [];
    for (let time = Date.parse(START) + PERIOD; time <= clock.now(); time += PERIOD) {
      for (const { id } of JOBS) {
        const isSkipped = ({ kind, job, first, last }) =>
          kind === "overlap" && job === id && first <= time && time <= last;
        // Neither an outage nor a stop excuses an occurrence: only a run that was in progress.
        const wasBusy = attempts.some(({ job, start, end }) => job === id && start <= time && time <= end);
        const mayBeSkipped = id.startsWith("default") && wasBusy;
        occurrences.push({
          id: `${id}@${shortIso(new Date(time))}`,
          mayBeSkipped,
          isSkipped,
        });
      }
    }
    store.down = false;
    await clock.advance("30m");

    for (const { id, mayBeSkipped, isSkipped } of occurrences) {
      if (!(mayBeSkipped && notices.some(isSkipped))) due.push(id);
    }
    assert.deepEqual(
      due.filter((id) => !done.has(id)),
      [],
    );
    const inProgress = (time) => attempts.filter(({ start, end }) => start <= time && time < end).length;
    const wasFull = (time) => [1, MINUTE / 2, MINUTE].every((ago) => inProgress(time - ago) === SLOTS);
    const isExpected = ({ kind, time }) => (kind === "waiting" ? wasFull(time) : kind === "overlap");
    assert.deepEqual(
      new Set(notices.filter((notice) => !isExpected(notice)).map(({ kind }) => kind)),
      new Set(["store"]),
    );
  });
}
