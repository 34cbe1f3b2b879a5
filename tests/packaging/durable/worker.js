// Passes each request, a JSON list of a method and its arguments, to the object that the path names.

import { DurableScheduler } from "kalends/workers";

export class Jobs extends DurableScheduler {
  #ran = [];

  constructor(ctx, env) {
    const handlers = { log: (run) => this.#ran.push(run.id) };
    super(ctx, env, { handlers, calendars: { open: "weekdays" }, onNotice() {} });
  }

  ran() {
    return this.#ran;
  }

  storage(method) {
    return this.ctx.storage[method]();
  }

  execute(sql) {
    return this.ctx.storage.sql.exec(sql).toArray();
  }
}

export default {
  async fetch(request, env) {
    const [method, ...values] = await request.json();
    const object = env.JOBS.getByName(new URL(request.url).pathname);
    return Response.json((await object[method](...values)) ?? null);
  },
};
