import { refuseUnknown, toOptions } from "../arguments.js";
import { brand } from "../brand.js";
import type { DurationLike } from "../documents.js";
import { KalendsError } from "../error.js";
import type { Optional } from "../shapes.js";
import {
  type Backend,
  type Command,
  type PostgresSettings,
  performAll,
  type Statement,
  type Step,
  toResponse,
  toStatements,
} from "./backend.js";
import { realTime } from "./clock.js";
import { isPool, poolSource, type Source, urlSource } from "./postgres-clients.js";
import { Connection } from "./postgres-connection.js";
import { toMilliseconds } from "./values.js";

/** A `Pool` of the package `pg`. */
export interface PostgresPool {
  connect(): Promise<unknown>;
  readonly idleCount: number;
}

/** Numbers are milliseconds. */
export type PostgresOptions = Optional<{
  /** Where the tables are, if not in the connection's current schema. It is made if need be. */
  schema: string;
  /** How long a worker may be silent before its runs move to another. Default: 30 seconds. */
  lease: DurationLike | number;
  /** How often a worker looks for what other processes have changed. Default: 1 second. */
  poll: DurationLike | number;
}>;

const SCHEME = /^\s*postgres(ql)?:\/\//i;

/** @internal */
export function isPostgresUrl(value: unknown): value is string | URL {
  return (typeof value === "string" || value instanceof URL) && SCHEME.test(String(value));
}

/** A PostgreSQL database that any number of workers share, in JavaScript or Python. It needs the package `pg`. */
export class PostgresStore {
  readonly #source: Source;
  readonly #settings: PostgresSettings;

  /** @param database a `postgresql://` URL, or a pool, which is never ended for you. */
  constructor(database: string | { readonly href: string } | PostgresPool, options?: PostgresOptions) {
    const { schema, lease, poll, ...unknown } = toOptions(options, '{ schema: "jobs" }');
    refuseUnknown(unknown, "schema, lease and poll");
    this.#settings = [toSchema(schema), toPeriod(lease ?? 30_000, "lease"), toPeriod(poll ?? 1000, "poll")];
    if (isPostgresUrl(database)) this.#source = urlSource(String(database).trim());
    else if (isPool(database)) this.#source = poolSource(database);
    else throw new KalendsError("invalid", "expected a postgresql:// URL, or a Pool of the package pg");
  }

  /** A scheduler's own way to the database. @internal */
  backend(): Backend {
    return new PostgresBackend(this.#source, this.#settings);
  }

  static {
    brand(PostgresStore, "PostgresStore");
  }
}

function toSchema(schema: unknown): string | null {
  if (schema === undefined || schema === null) return null;
  if (typeof schema === "string" && /^[^\0\p{Surrogate}]+$/u.test(schema)) return schema;
  throw new KalendsError("invalid", "schema must be the name of a schema", { path: "schema" });
}

function toPeriod(duration: DurationLike | number, path: string): number {
  const period = Math.ceil(toMilliseconds(duration, 0));
  if (period > 0 && Number.isSafeInteger(period)) return period;
  throw new KalendsError("out_of_range", `${path} must be more than zero, and finite`, { path });
}

class PostgresBackend implements Backend {
  readonly kind = "postgres";
  readonly postgres: PostgresSettings;
  readonly #source: Source;
  readonly #connection: Connection;
  #heartbeat: Heartbeat | undefined;

  constructor(source: Source, settings: PostgresSettings) {
    this.postgres = settings;
    this.#source = source;
    this.#connection = new Connection(source);
  }

  async transact(step: Step): Promise<void> {
    await this.#connection.use(() => performAll(step, (command) => this.#perform(command)));
  }

  disconnect(): void {
    this.#connection.close();
    // The heartbeat may hang on the same server, and would then be slow to find the next.
    this.#heartbeat?.connection.close();
  }

  async #perform(command: Command): Promise<string | undefined> {
    if (command[0] === "run") return toResponse(await this.#connection.run(toStatements(command[1])));
    if (command[0] === "close") this.#connection.close();
    else this.#heartbeat?.stop();
    if (command[0] === "beat") {
      this.#heartbeat = new Heartbeat(this.#source, toStatements(command[1]), command[2]);
    }
    return undefined;
  }
}

/** Node cannot have the system give up on a socket whose packets are lost, so a beat has this long. */
const SLOWEST_BEAT = 10_000;

/** Its connection is its own, so that neither a slow pass nor a busy pool can cost a live worker its runs. */
class Heartbeat {
  readonly connection: Connection;
  #cancel: (() => void) | undefined;

  constructor({ create, prepare }: Source, statements: Statement[], period: number) {
    const connection = new Connection({ create, prepare });
    const beat = async () => {
      const cancel = realTime.setTimer(() => connection.close(), SLOWEST_BEAT);
      // The scheduler's own passes report an outage.
      await connection.use(() => connection.run(statements)).catch(() => {});
      cancel();
      this.#cancel &&= realTime.setTimer(beat, period, { keepsAlive: false });
    };
    this.connection = connection;
    this.#cancel = realTime.setTimer(beat, period, { keepsAlive: false });
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = undefined;
    this.connection.close();
  }
}
