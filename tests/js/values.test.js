// What becomes of JavaScript's values in jobs and events.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Schedule } from "kalends";
import { Engine, loadJobs } from "kalends/scheduler";
import { refusal } from "./support.js";

const NOW = "2027-01-04T09:00Z";
const EVENT = { specversion: "1.0", id: "1", source: "/test", type: "t" };
const withData = (json) => `${JSON.stringify(EVENT).slice(0, -1)},"data":${json}}`;

/** The run that this event starts, after a restart. */
function deliver(event, payload) {
  const engine = new Engine();
  engine.add({ id: "job", on: { any: [] }, payload }, NOW);
  engine.emit(event, NOW);
  return Engine.restore(engine.snapshot()).tick(NOW)[0];
}

test("numbers, bigints and odd keys come back as they went in", () => {
  const numbers = [2 ** 53 - 1, 2 ** 53, 2 ** 60, 1e21, 0.30000000000000004, -0];
  const texts = ['":12345678901234567890', "\\", "\0", "\u{10000}"];
  const bigints = [2n ** 53n, 2n ** 63n - 1n, -(2n ** 63n)];
  const data = { "$serde_json::private::RawValue": numbers, ["__proto__"]: bigints, texts };
  const run = deliver({ ...EVENT, data }, data);
  assert.deepEqual([run.input[0].data, run.payload], [data, data]);
  assert.deepEqual(new Engine().add({ id: "job", payload: data }, NOW).document.payload, data);
});

test("a long integer in text is a bigint", () => {
  assert.equal(deliver(withData("9007199254740993")).input[0].data, 9007199254740993n);
  const [{ payload }] = loadJobs("id: job\npayload: -9007199254740993");
  assert.equal(deliver(EVENT, payload).payload, -9007199254740993n);
});

test("an integer beyond 64 bits is refused", () => {
  assert.equal(refusal(() => deliver(withData("9223372036854775808")), "out_of_range").path, "data");
  assert.equal(refusal(() => deliver(EVENT, [2n ** 63n]), "out_of_range").path, "payload[0]");
  refusal(() => new Schedule({ every: "1h", limit: 2n ** 60n }), "out_of_range");
});

test("a lone surrogate is refused wherever it stands", () => {
  const engine = new Engine();
  for (const text of ["a\ud800", "\udc00a"]) {
    const calls = [
      () => engine.add({ id: text }, NOW),
      () => engine.add({ id: "job", handler: text }, NOW),
      () => engine.add({ id: "job", payload: { [text]: 1 } }, NOW),
      () => engine.emit({ ...EVENT, data: [text] }, NOW),
      () => engine.emit(withData(`"${text}"`), NOW),
      () => engine.emit(withData(JSON.stringify(text)), NOW),
      () => engine.remove(text, NOW),
      () => engine.finish({ id: `${text}#1`, attempt: 1 }, NOW),
      () => engine.addHandler(text),
      () => new Engine({ handlers: [text] }),
      () => loadJobs(`id: ${text}`),
      () => loadJobs(JSON.stringify({ id: text })),
    ];
    for (const call of calls) refusal(call, "syntax");
  }
});

test("an event may be its JSON in UTF-8", () => {
  const event = { ...EVENT, data: "é" };
  const bytes = new TextEncoder().encode(JSON.stringify(event));
  for (const given of [bytes, bytes.buffer, Buffer.from(bytes)])
    assert.deepEqual(deliver(given).input, [event]);
  refusal(() => deliver(Buffer.from(JSON.stringify(event), "latin1")), "syntax");
});

test("an event may be an object with toJSON, as the CloudEvents SDK's is", () => {
  class Binary {
    data = new Uint8Array([1]);
    toJSON = () => ({ ...EVENT, subject: undefined, data_base64: "AQ==" });
  }
  assert.deepEqual(deliver(new Binary()).input, [{ ...EVENT, data_base64: "AQ==" }]);
});
