// Checked against Cloudflare's types. It is never run.

import { DurableScheduler, type Run, scheduled } from "kalends/workers";

interface Env {
  REMINDERS: DurableObjectNamespace<Reminders>;
  WEBHOOK_URL: string;
}

export class Reminders extends DurableScheduler<Env> {
  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env, {
      history: true,
      handlers: {
        remind: (run: Run<string>, { signal }) => fetch(env.WEBHOOK_URL, { body: run.payload, signal }),
      },
    });
  }
}

export default {
  async fetch(_, env) {
    const reminders = env.REMINDERS.getByName("acme");
    const { next, running } = await reminders.add({ id: "a", schedule: "@daily" });
    const [record] = await reminders.runs({ job: "a" });
    const { removed } = await reminders.sync([{ id: "a" }], { group: "code" });
    return Response.json([
      record.end?.getTime(),
      removed[0],
      next?.getTime(),
      running.length,
      (await reminders.jobs())[0].id,
    ]);
  },
  scheduled: scheduled<Env>({ jobs: [], handlers: { a: (_, { env }) => fetch(env.WEBHOOK_URL) } }),
} satisfies ExportedHandler<Env>;
