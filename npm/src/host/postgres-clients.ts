/** Where clients of the package `pg` come from: a URL, or a user's pool. */

import type * as pg from "pg";
import loader from "#loader";
import { KalendsError } from "../error.js";

/** `pg` has had these for years, though its types leave them out. */
export type Client = pg.Client & { ref?(): void; unref?(): void };
type Pool = pg.Pool & { Client: typeof pg.Client };

export interface Source {
  /** A client that is not connected yet. */
  create(): Client;
  /** Does to a client, once it is connected, what the user does to theirs. */
  prepare(client: Client): Promise<void>;
  /** A client of the user's pool, unless that would mean waiting for one. */
  borrow?(): Promise<pg.PoolClient> | undefined;
}

/** So that a network which drops packets is an error, and not a hang. */
const PATIENCE = { connectionTimeoutMillis: 10_000, keepAlive: true, keepAliveInitialDelayMillis: 10_000 };

/** For `error` events, which end the process if nothing listens. The next query fails all the same. */
export function ignore(): void {}

export function urlSource(connectionString: string): Source {
  const { Client } = loadPg();
  const create = () => new Client({ ...PATIENCE, fallback_application_name: "kalends", connectionString });
  try {
    create();
  } catch (error) {
    // Any error but that of a certificate's file might quote the password.
    const reason = (error as NodeJS.ErrnoException).syscall ? `: ${(error as Error).message}` : "";
    throw new KalendsError("invalid", `the PostgreSQL URL is not valid${reason}`, {
      hint: "characters such as / and # in a password must be percent-encoded",
    });
  }
  return { create, prepare: async () => {} };
}

export function isPool(value: unknown): value is Pool {
  const pool = value as Partial<Pool> | undefined;
  return typeof pool?.connect === "function" && typeof pool.Client === "function" && Boolean(pool.options);
}

export function poolSource(pool: Pool): Source {
  const { options } = pool;
  return {
    // The pool hides its password from copying.
    create: () => new pool.Client({ ...PATIENCE, ...options, password: options.password }),
    async prepare(client) {
      // These may choose the role or the schema.
      await options.onConnect?.(client);
      for (const listener of pool.listeners("connect")) await listener.call(pool, client);
    },
    borrow() {
      if (!pool.listeners("error").includes(ignore)) pool.on("error", ignore);
      const room = options.max - pool.totalCount + pool.idleCount - pool.waitingCount;
      return room > 0 && !pool.ending ? pool.connect() : undefined;
    },
  };
}

/** Unlike an import, this is hidden from bundlers. It looks from this package, and then from the program. */
function loadPg(): typeof pg {
  let cause: unknown;
  for (const load of [loader.require, requireFromProgram]) {
    try {
      const found = load?.("pg");
      if (found) return found as typeof pg;
    } catch (error) {
      cause ??= error;
    }
  }
  throw new KalendsError("unsupported", "the PostgreSQL store needs Node and the package pg", {
    hint: "npm install pg; in a bundle, import it yourself and give new PostgresStore(new pg.Pool(…))",
    cause,
  });
}

function requireFromProgram(name: string): unknown {
  const modules = globalThis.process?.getBuiltinModule?.("node:module");
  return modules?.createRequire(process.argv[1] ?? `${process.cwd()}/`)(name);
}
