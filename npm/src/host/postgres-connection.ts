import type { PoolClient, QueryArrayResult } from "pg";
import type { Statement } from "./backend.js";
import { type Client, ignore, type Source } from "./postgres-clients.js";

/** Every column is text, whatever parsers the program has given `pg`. */
const AS_TEXT = { getTypeParser: () => String };

const broken = () => new Error("the connection was closed");

/** A way to PostgreSQL that is made when it is needed, and dropped at any failure: it may lead to a standby. */
export class Connection {
  readonly #source: Source;
  #own: Client | undefined;
  #borrowed: PoolClient | undefined;
  /** Changes at each `close`, so that the work which that broke off does not connect again. */
  #closings = 0;
  #breakOff: (() => void) | undefined;

  constructor(source: Source) {
    this.#source = source;
  }

  /** Does some work that calls `run`. In between, it has nothing of a pool's and lets the process end. */
  async use(work: () => Promise<unknown>): Promise<void> {
    this.#own?.ref?.();
    try {
      await work();
    } catch (error) {
      this.close();
      throw error;
    }
    this.#own?.unref?.();
    this.#borrowed?.off("error", ignore).release();
    this.#borrowed = undefined;
  }

  async run(statements: Statement[]): Promise<unknown[][]> {
    const results: QueryArrayResult[][] = [];
    for (const statement of statements) {
      results.push(
        await (statement[0].startsWith("BEGIN") ? this.#begin(statement) : this.#query(statement)),
      );
    }
    return results.flat().flatMap(({ rows }) => rows);
  }

  /** Rolls back, and ends any wait on the server. */
  close(): void {
    this.#closings++;
    this.#breakOff?.();
    this.#drop();
  }

  async #begin(statement: Statement): Promise<QueryArrayResult[]> {
    const closings = this.#closings;
    const checkOpen = () => {
      if (closings !== this.#closings) throw broken();
    };
    if (!this.#own && !this.#borrowed) await this.#borrow(closings);
    if (this.#own || this.#borrowed) {
      try {
        return await this.#query(statement);
      } catch {
        // The server may have closed it while it was idle, which is no outage.
        this.#drop();
      }
    }
    checkOpen();
    const client = this.#source.create().on("error", ignore);
    this.#own = client;
    await this.#wait(client.connect().then(() => this.#source.prepare(client)));
    return this.#query(statement);
  }

  async #borrow(closings: number): Promise<void> {
    const taken = this.#source.borrow?.()?.then((client) => {
      if (closings === this.#closings) this.#borrowed = client.on("error", ignore);
      else client.release();
    });
    if (taken) await this.#wait(taken);
  }

  /** No statement has a name, as a pooler may give each transaction to a session that has not prepared it. */
  async #query([text, values]: Statement): Promise<QueryArrayResult[]> {
    const client = this.#borrowed ?? this.#own;
    if (!client) throw broken();
    return [await this.#wait(client.query({ text, values, rowMode: "array", types: AS_TEXT }))].flat();
  }

  #wait<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#breakOff = () => reject(broken());
      work.then(resolve, reject);
    });
  }

  #drop(): void {
    const client = (this.#borrowed ?? this.#own) as Partial<Client> | undefined;
    this.#borrowed?.release(true);
    this.#own?.end().catch(ignore);
    // The goodbye has been sent. A silent server would never close its end.
    client?.connection?.stream.destroy();
    [this.#own, this.#borrowed] = [undefined, undefined];
  }
}
