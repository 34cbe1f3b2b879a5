import assert from "node:assert/strict";
import { test } from "node:test";
import { FlakyStore, START, setUp } from "./support.js";

const PERIOD = 300_000;
const JOBS = ["allow", "queue"].flatMap((overlap) =>
  [1, 2].map((n) => ({ id: `${overlap}-${n}`, handler: "work", schedule: "*/5 * * * *", overlap })),
);

for (const seed of [7919, 104_729, 1_299_709]) {
  test(`outages, restarts and downtime in the order of seed ${seed} lose no run`, async (t) => {
    let state = seed;
    const below = (limit) => {
      state = (state * 48_271) % 2_147_483_647;
      return state % limit;
    };
    const store = new FlakyStore();
    const done = new Set();
    const work = (run, { signal }) => clock.sleep(below(20_000), signal).then(() => done.add(run.id));
    const { scheduler, clock, kinds } = setUp(t, { store, concurrency: 3, handlers: { work } });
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
    for (let time = Date.parse(START) + PERIOD; time <= clock.now(); time += PERIOD) {
      due.push(...JOBS.map(({ id }) => `${id}@${new Date(time).toISOString().replace(".000", "")}`));
    }
    store.down = false;
    await clock.advance("30m");

    assert.deepEqual(
      due.filter((id) => !done.has(id)),
      [],
    );
    assert.deepEqual(new Set(kinds()), new Set(["store"]));
  });
}
