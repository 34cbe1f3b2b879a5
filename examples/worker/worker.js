// Customers' own reminders, in one Durable Object for each tenant, and the service's own jobs on a cron trigger.
// Run it with `npx wrangler dev --var API_TOKEN:dev`, then:
//
//   curl -X PUT localhost:8787/acme/reminders/stretch -H 'authorization: Bearer dev' \
//     -d '{"schedule": {"cron": "* * * * *", "timezone": "Asia/Tokyo"}, "text": "Stand up"}'
//   curl localhost:8787/acme/reminders -H 'authorization: Bearer dev'

import { DurableScheduler, scheduled } from "kalends/workers";

/** Posts to WEBHOOK_URL if there is one. A run may be delivered twice, so the receiver gets a key to tell by. */
async function send(key, text, { env, signal }) {
  if (!env.WEBHOOK_URL) return console.log(key, text);
  const response = await fetch(env.WEBHOOK_URL, {
    method: "POST",
    body: JSON.stringify({ key, text }),
    signal,
  });
  if (!response.ok) throw new Error(`the webhook answered ${response.status}`);
}

export class Reminders extends DurableScheduler {
  constructor(ctx, env) {
    super(ctx, env, {
      handlers: {
        remind: ({ key, payload }, context) => send(`${payload.tenant}/${key}`, payload.text, context),
      },
      limits: { interval: "1m" },
    });
  }
}

const POLICIES = {
  handler: "remind",
  catchup: "latest",
  timeout: "30s",
  retry: { attempts: 5, delay: "1s" },
};
const ROUTE = new URLPattern({ pathname: "/:tenant/:kind(reminders|events)/:id?" });

const describe = ({ id, next, last, document }) => ({ id, next, last, text: document.payload.text });

async function route(request, env) {
  const { tenant, kind, id } = ROUTE.exec(request.url)?.pathname.groups ?? {};
  const reminders = tenant && env.REMINDERS.getByName(tenant);
  switch (`${request.method} ${kind}${id ? "/id" : ""}`) {
    case "GET reminders": {
      const after = new URL(request.url).searchParams.get("after");
      return Response.json((await reminders.jobs({ after })).map(describe));
    }
    case "PUT reminders/id": {
      const { schedule, on, text } = (await request.json()) ?? {};
      return Response.json(
        describe(await reminders.add({ ...POLICIES, id, schedule, on, payload: { tenant, text } })),
      );
    }
    case "DELETE reminders/id":
      return Response.json({ removed: await reminders.remove(id) });
    case "POST events":
      return Response.json({ runs: await reminders.emit(await request.text()) });
    default:
      return Response.json({ error: "not found" }, { status: 404 });
  }
}

const digest = (timezone) => ({
  id: `digest-${timezone}`,
  handler: "digest",
  schedule: { times: ["09:00"], timezone, calendar: "weekdays" },
});

export default {
  async fetch(request, env) {
    // One token for your own back end, which has already checked who the tenant is.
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

  scheduled: scheduled({
    jobs: ["America/New_York", "Europe/Berlin", "Asia/Kathmandu"].map(digest),
    handlers: { digest: (run, context) => send(run.key, `Your digest for ${run.local}`, context) },
  }),
};
