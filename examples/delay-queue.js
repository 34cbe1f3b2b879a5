// Exact start times on a platform that offers only a once-a-minute trigger and a queue with delayed messages.
// No process lives between calls. Time, the queue and the database are simulated, so this ends at once.

import { Engine } from "kalends/scheduler";
import { ManualClock } from "kalends/testing";

const clock = new ManualClock("2027-01-04T08:58:00Z");
let database = new Engine().snapshot();

/** Stands for a transaction on one locked row. */
function withEngine(action) {
  const engine = Engine.restore(database);
  const result = action(engine, clock.now());
  database = engine.snapshot();
  return result;
}

/** Like real queues, it may deliver a message twice. */
function sendWakeUp(time) {
  for (const lateness of [0, 400]) clock.setTimer(onWakeUp, time - clock.now() + lateness);
}

function onMinute() {
  // A wake-up that the queue lost costs lateness, not the run.
  onWakeUp();
  const coming = withEngine((engine, now) => engine.materialize(now, "2m"));
  for (const run of coming) sendWakeUp(run.start);
}

// A wake-up carries no run. Only `tick` starts runs, so duplicates and wake-ups from before an edit do nothing.
function onWakeUp() {
  for (const run of withEngine((engine, now) => engine.tick(now))) {
    console.log(`${new Date(clock.now()).toISOString()} ${run.job}`);
    withEngine((engine, now) => engine.finish(run, now));
  }
}

// The timeout frees a job whose process died between `tick` and `finish`, and the retry runs it again.
const add = (id, schedule) =>
  withEngine((engine, now) => engine.add({ id, schedule, timeout: "5m", retry: { attempts: 3 } }, now));

add("open-auction", "15 0 9 * * *");
add("close-auction", "30 1 9 * * *");
for (let minute = 0; minute < 6; minute++) {
  onMinute();
  if (minute === 2) add("close-auction", "45 2 9 * * *");
  await clock.advance("1m");
}
// → 2027-01-04T09:00:15.000Z open-auction
// → 2027-01-04T09:02:45.000Z close-auction
