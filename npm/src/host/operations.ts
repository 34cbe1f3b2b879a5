/** The operations on jobs, which every host that keeps them has. */

import { toText, toTime } from "../arguments.js";
import type { TimeLike } from "../documents.js";
import type { EventLike, JobDocument, Status } from "../engine/index.js";
import { toStatus } from "../engine/results.js";
import { captureData, captureEvent } from "../engine/values.js";
import type { Loop } from "./loop.js";
import type { Handler, HandlerContext } from "./options.js";
import { toHandler } from "./values.js";

export class Operations<Context extends HandlerContext> {
  readonly #loop: Loop<Context>;

  constructor(loop: Loop<Context>) {
    this.#loop = loop;
  }

  async add(job: JobDocument, handler?: Handler<Context>): Promise<Status> {
    if (handler !== undefined) toHandler(handler, "a handler");
    const document = captureData(job, this.#loop.limits);
    const status = await this.#loop.ask<unknown[]>((driver) => {
      const [call, name] = driver.add(document, handler !== undefined) as [number, string];
      if (handler) this.#loop.handlers.set(name, handler);
      return call;
    });
    return toStatus(status);
  }

  remove(id: string): Promise<boolean> {
    return this.#call("remove", id);
  }

  async get(id: string): Promise<Status | null> {
    const status = await this.#call<unknown[] | null>("get", id);
    return status && toStatus(status);
  }

  async jobs(after = "", limit?: number): Promise<Status[]> {
    return (await this.#call<unknown[][]>("jobs", after, limit)).map(toStatus);
  }

  async emit(event: EventLike): Promise<string[]> {
    return this.#call("emit", "", captureEvent(event, this.#loop.limits));
  }

  async pause(id: string): Promise<Status> {
    return toStatus(await this.#call("pause", id));
  }

  async resume(id: string): Promise<Status> {
    return toStatus(await this.#call("resume", id));
  }

  trigger(id: string): Promise<string> {
    return this.#call("trigger", id);
  }

  async backfill(id: string, start: TimeLike, end: TimeLike): Promise<string[]> {
    return this.#call("backfill", id, toTime(start), toTime(end));
  }

  rebase(): Promise<string[]> {
    return this.#call("rebase", "");
  }

  #call<Answer>(name: string, id: string, first?: unknown, second?: unknown): Promise<Answer> {
    return this.#loop.ask((driver) => driver.call(name, toText(id, "a job's id"), first, second));
  }
}
