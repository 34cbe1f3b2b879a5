// A tutor's diary in a Durable Object: recurring lessons that pupils edit, free slots, and reminders.
// Run it with `npx wrangler dev --var API_TOKEN:dev`, then:
//
//   curl -X PUT localhost:8787/ann/lessons/piano -H 'authorization: Bearer dev' \
//     -d '{"rrule": {"freq": "weekly", "count": 10}, "start": "2027-03-02T10:00", "lasting": "1h"}'
//   curl localhost:8787/ann/lessons/piano/skip -H 'authorization: Bearer dev' -d '{"time": "2027-03-09"}'
//   curl 'localhost:8787/ann/free?start=2027-03-02&end=2027-03-04&lasting=1h' -H 'authorization: Bearer dev'

import { DurableScheduler, Hours, KalendsError, Schedule, WORKER_LIMITS } from "kalends/workers";

const ZONE = "Europe/Berlin";
const OFFICE = { open: { "mon-fri": ["09:00-12:30", "13:30-18:00"] }, timezone: ZONE };
const REMINDERS = { tomorrow: "-1d", soon: "-15m" };
/** How far ahead a change is checked for clashes. */
const HORIZON = 2 * 366 * 86_400_000;
const limits = { ...WORKER_LIMITS, interval: "10m" };

/** Posts to WEBHOOK_URL if there is one. A run may be delivered twice, so the receiver gets a key to tell by. */
async function remind({ key, payload }, { env, signal }) {
  const body = JSON.stringify({ key, ...payload });
  if (!env.WEBHOOK_URL) return console.log(body);
  const response = await fetch(env.WEBHOOK_URL, { method: "POST", body, signal });
  if (!response.ok) throw new Error(`the webhook answered ${response.status}`);
}

export class Diary extends DurableScheduler {
  constructor(ctx, env) {
    super(ctx, env, { handlers: { remind } });
  }

  book(id, document) {
    return this.#save({ [id]: new Schedule({ timezone: ZONE, ...document }, { limits }) });
  }

  /** This one. */
  skip(id, { time }) {
    return this.#save({ [id]: this.#series(id).skip(time) });
  }

  move(id, { time, to }) {
    return this.#save({ [id]: this.#series(id).move(time, to) });
  }

  /** This and following: the rest becomes a series of its own, with the keys in `change`. */
  following(id, { time, change }) {
    const [before, rest] = this.#series(id).split(time);
    const changed = new Schedule(rest, { ...change, limits });
    return this.#save({ [id]: before, [`${id}-${crypto.randomUUID().slice(0, 8)}`]: changed });
  }

  /** All of them. Skips and moves stay with their dates. */
  all(id, change) {
    return this.#save({ [id]: new Schedule(this.#series(id), { ...change, limits }) });
  }

  free({ start, end, lasting }) {
    return new Hours(OFFICE, { limits }).free(Object.values(this.#lessons()), start, end, { lasting });
  }

  #lessons() {
    const stored = [...this.ctx.storage.kv.list()];
    return Object.fromEntries(stored.map(([id, document]) => [id, new Schedule(document, { limits })]));
  }

  #series(id) {
    const document = this.ctx.storage.kv.get(id);
    if (!document) throw new KalendsError("invalid", "there is no such series");
    return new Schedule(document, { limits });
  }

  async #save(changed) {
    const lessons = { ...this.#lessons(), ...changed };
    for (const [id, series] of Object.entries(changed)) {
      for (const [otherId, other] of Object.entries(lessons).filter(([otherId]) => otherId !== id)) {
        const [clash] = series.conflicts(other, Date.now(), Date.now() + HORIZON);
        if (clash) throw new KalendsError("invalid", `${clash[0].toISOString()} clashes with ${otherId}`);
      }
    }
    for (const [id, series] of Object.entries(changed)) this.ctx.storage.kv.put(id, series.toJSON());

    // Reminders are made from the edited series, so a skipped lesson has none and a moved one takes its own along.
    const jobs = Object.entries(lessons).flatMap(([lesson, series]) =>
      Object.entries(REMINDERS).map(([kind, before]) => ({
        id: `${lesson}/${kind}`,
        handler: "remind",
        schedule: series.shifted(before),
        payload: { lesson, kind },
        grace: "10m",
        retry: { attempts: 3, delay: "10s" },
      })),
    );
    await this.sync(jobs);
    return Object.entries(changed).map(([id, series]) => ({
      id,
      description: series.describe(),
      next: series.take(10),
    }));
  }
}

const ROUTE = new URLPattern({
  pathname: "/:tutor/:kind(lessons|free)/:id?/:edit(skip|move|following|all)?",
});

async function route(request, env) {
  const { tutor, kind, id, edit } = ROUTE.exec(request.url)?.pathname.groups ?? {};
  const diary = tutor && env.DIARIES.getByName(tutor);
  if (request.method === "GET" && kind === "free") {
    return Response.json(await diary.free(Object.fromEntries(new URL(request.url).searchParams)));
  }
  if (kind === "lessons" && id && request.method === (edit ? "POST" : "PUT")) {
    return Response.json(await diary[edit ?? "book"](id, { ...(await request.json()) }));
  }
  return Response.json({ error: "not found" }, { status: 404 });
}

export default {
  async fetch(request, env) {
    // One token for your own back end, which has already checked who may edit which diary.
    if (!env.API_TOKEN || request.headers.get("authorization") !== `Bearer ${env.API_TOKEN}`) {
      return Response.json({ error: "unauthorized" }, { status: 401 });
    }
    try {
      return await route(request, env);
    } catch (error) {
      // An error that has crossed RPC keeps its name and fields, but not its class.
      if (!["KalendsError", "SyntaxError"].includes(error.name) || error.code === "store_failed") throw error;
      return Response.json({ error: error.message, code: error.code, hint: error.hint }, { status: 400 });
    }
  },
};
