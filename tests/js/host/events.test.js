// Events and calendars in stores that a host reads piece by piece.

import assert from "node:assert/strict";
import { test } from "node:test";
import { durableHost, testEachHost } from "./hosts.js";
import { DAY, event, HOUR, hourly, SECOND } from "./support.js";

testEachHost("partial sets are never evicted, and one too many is refused", async (open) => {
  const options = { limits: { sets: 20 } };
  const host = await open(options);
  const half = (type) => ({ with: { type }, correlate: { order: { from: ".subject" } } });
  await host.scheduler.add({ id: "a", handler: "log", on: { all: [half("order"), half("payment")] } });
  const emit = (type, n) => host.scheduler.emit({ ...event(`${type}-${n}`, type), subject: `${n}` });
  for (let n = 0; n < 20; n++) await emit("order", n);
  await assert.rejects(emit("order", 20), { code: "queue_full" });
  await host.restart(options);
  for (let n = 0; n < 20; n++) assert.deepEqual(await emit("payment", n), [`a#${n + 1}`]);
  await host.advance(SECOND);
  assert.equal(host.ran.length, 20);
});

testEachHost("an event's data comes through a restart whole", async (open) => {
  const data = { "$serde_json::private::RawValue": "{", text: "\0'日本", long: 2n ** 63n - 1n };
  const host = await open();
  await host.scheduler.add({ id: "a", on: { one: { with: { type: "order" } } } });
  await host.scheduler.emit({ ...event("1"), data });
  const seen = [];
  await host.restart({ handlers: { a: ({ input }) => seen.push(input[0].data) } });
  await host.advance(HOUR);
  assert.deepEqual(seen, [data]);
});

testEachHost("a job whose calendar ran out resumes when a longer one is deployed", async (open) => {
  const host = await open({ calendars: { open: { dates: ["2027-01-04"] } } });
  await host.scheduler.add(hourly({ schedule: { cron: "0 9 * * *", calendar: "open" } }));
  await host.advance(10 * DAY);
  assert.deepEqual(host.kinds(), ["ended"]);
  await host.restart({ calendars: { open: { dates: ["2027-01-04", "2027-01-16"] } } });
  await host.advance(3 * DAY);
  assert.deepEqual(host.ran, ["a@2027-01-04T09:00:00Z 1", "a@2027-01-16T09:00:00Z 1"]);
});

test("an event reads neither the listeners that it misses nor its job's queue", async (t) => {
  const { scheduler, storage } = durableHost(t);
  const listen = (n) =>
    scheduler.add({ id: `job-${n}`, on: { one: { with: { type: "order", subject: `${n}` } } } });
  async function readBy(id) {
    storage.recordsRead = 0;
    assert.deepEqual(await scheduler.emit({ ...event(`${id}`), subject: "0" }), [`job-0#${id}`]);
    return storage.recordsRead;
  }
  await listen(0);
  const reads = [];
  for (let n = 1; n <= 80; n++) {
    await listen(n);
    reads.push(await readBy(n));
  }
  // It does read the ids of recent events, of which a record holds many.
  assert.ok(
    reads.every((count) => count > 0 && count < 15),
    `${reads}`,
  );
});
