import assert from "node:assert/strict";
import { test } from "node:test";
import { Schedule } from "kalends";
import { scheduled } from "kalends/workers";
import { refusal } from "../support.js";
import { hourly } from "./support.js";

function setUp(jobs, handlers) {
  const ran = [];
  const log = (run, { env }) => env.ran.push(run.local);
  const handler = scheduled({ jobs, handlers: { log, ...handlers }, onNotice() {} });
  return {
    ran,
    fire: (cron, time, noRetry) =>
      handler({ cron, scheduledTime: new Date(time).getTime(), noRetry }, { ran }, {}),
  };
}

test("the firings of an uneven trigger, each a little late, cover every occurrence once", async () => {
  const schedule = { cron: "*/20 1-3 * * *", timezone: "America/New_York" };
  const { ran, fire } = setUp([hourly({ schedule })]);
  const cron = "*/42 */5 * * *";
  const firings = new Schedule(cron).between("2027-11-06T00:00Z", "2027-11-09T00:01Z");
  for (const [n, time] of firings.entries()) await fire(cron, time.getTime() + (n % 4) * 9000);
  const expected = new Schedule(schedule).preview(30, "2027-11-06T00:00Z").map(({ local }) => local);
  assert.deepEqual(ran, expected);
});

test("the trigger is read as Cloudflare reads it, where weekday 2 is Monday", async () => {
  const { ran, fire } = setUp([hourly({ schedule: "0 12 * * *" })]);
  await fire("0 12 * * 2-6", "2027-01-04T12:00Z");
  assert.deepEqual(
    ran.map((local) => local.slice(0, 10)),
    ["2027-01-02", "2027-01-03", "2027-01-04"],
  );
});

test("jobs that throw, hang or are invalid fail the firing, but only after the rest have run", async () => {
  const jobs = async () => [
    { id: "throws", schedule: "@hourly" },
    { id: "hangs", schedule: "@hourly", timeout: { milliseconds: 5 } },
    hourly({ id: "invalid", schedule: "61 * * * *" }),
    hourly(),
  ];
  const { ran, fire } = setUp(jobs, { throws: () => assert.fail("no"), hangs: () => new Promise(() => {}) });
  await assert.rejects(fire("0 * * * *", "2027-01-04T12:00Z"), (error) => error.errors.length === 3);
  assert.equal(ran.length, 1);
});

test("the platform is told not to repeat a firing whose jobs have run, but may repeat any other", async (t) => {
  const noRetry = t.mock.fn();
  const fire = (jobs, log) => setUp(jobs, { log }).fire("0 * * * *", "2027-01-04T12:00Z", noRetry);
  await fire([hourly()], () => {});
  await assert.rejects(
    fire(() => Promise.reject(new Error("no list")), assert.fail),
    /no list/,
  );
  assert.equal(noRetry.mock.callCount(), 0);
  await assert.rejects(
    fire([hourly()], () => assert.fail("no")),
    AggregateError,
  );
  assert.equal(noRetry.mock.callCount(), 1);
});

test("a long gap in a schedule fails no firing, and the runs after it happen", async () => {
  const { ran, fire } = setUp([hourly({ schedule: { cron: "*/5 * * * * *", except: "* * * * * SUN" } })]);
  for (const time of ["2027-01-03T00:00Z", "2027-01-03T00:01Z", "2027-01-04T00:01Z"])
    await fire("* * * * *", time);
  assert.deepEqual([ran.length, ran.at(-1)], [11 + 12, "2027-01-04T00:01:00+00:00"]);
});

test("what needs state, or could never run, is refused when the Worker starts", async () => {
  const phased = { schedule: "1h", phase: "added" };
  for (const more of [
    { retry: { attempts: 2 } },
    { jitter: "1m" },
    { after: "1h" },
    { on: { any: [] } },
    phased,
  ]) {
    assert.match(refusal(() => setUp([hourly(more)]), "unsupported").hint, /DurableScheduler/);
  }
  refusal(() => setUp([hourly({ handler: "missing" })]), "invalid");
  refusal(() => setUp([hourly(), hourly()]), "invalid");
  refusal(() => setUp(undefined), "invalid");
  await assert.rejects(setUp([hourly()]).fire("", 0), { code: "invalid" });
});
