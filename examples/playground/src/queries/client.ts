/** The page's side of the workers that run Kalends. However long a query takes, the page stays live. */

import { signal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Result } from "../model/result.ts";
import type { Queries } from "./queries.ts";

type Name = keyof Queries;
type Answer<Query extends Name> = Result<Awaited<ReturnType<Queries[Query]>>>;

/** How long a query that nobody wants any more may hold up the next, before its worker is replaced. */
const PATIENCE = 1000;

interface Call {
  name: Name;
  args: unknown[];
  settle(result: Result<never>): void;
}

export const unanswered = signal(0);

/** A worker, and the calls that wait for it. */
class Lane {
  #worker: Worker | undefined;
  #isReady = false;
  #running: Call | undefined;
  readonly #waiting: Call[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;

  add(call: Call): void {
    unanswered.value = unanswered.peek() + 1;
    this.#waiting.push(call);
    this.#next();
  }

  drop(call: Call): void {
    call.settle = () => {};
    if (this.#waiting.includes(call)) {
      this.#waiting.splice(this.#waiting.indexOf(call), 1);
      unanswered.value = unanswered.peek() - 1;
    } else if (call === this.#running) {
      this.#timer ??= setTimeout(() => this.#abandon("it was no longer wanted"), PATIENCE);
    }
  }

  #next(): void {
    if (this.#running || this.#waiting.length === 0) return;
    this.#worker ??= this.#start();
    if (!this.#isReady) return;
    const call = this.#waiting.shift() as Call;
    this.#running = call;
    this.#worker.postMessage([call.name, call.args]);
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => {
      this.#isReady = true;
      this.#finish(data);
    };
    worker.onerror = ({ message }) => {
      this.#running ??= this.#waiting.shift();
      this.#abandon(message ?? "Kalends could not be loaded: check the connection, and reload");
    };
    return worker;
  }

  #abandon(message: string): void {
    this.#worker?.terminate();
    [this.#worker, this.#isReady] = [undefined, false];
    this.#finish({ error: { message } });
  }

  #finish(result: Result<never>): void {
    const call = this.#running;
    clearTimeout(this.#timer);
    [this.#running, this.#timer] = [undefined, undefined];
    call?.settle(result);
    if (call) unanswered.value = unanswered.peek() - 1;
    this.#next();
  }
}

/** What answers a keystroke has a worker to itself, so that a slow year or simulation does not delay it. */
const [quick, slow] = [new Lane(), new Lane()];
const QUICK: Name[] = ["read", "runs", "zones", "period"];
const laneOf = (name: Name): Lane => (QUICK.includes(name) ? quick : slow);

export function ask<Query extends Name>(
  name: Query,
  ...args: Parameters<Queries[Query]>
): Promise<Answer<Query>> {
  return new Promise((settle) => laneOf(name).add({ name, args, settle }));
}

/** A question that is asked again and again, of which only the latest answer matters. */
export class Subscription<Query extends Name> {
  readonly #name: Query;
  #call: Call | undefined;

  constructor(name: Query) {
    this.#name = name;
  }

  ask(args: Parameters<Queries[Query]>, settle: (answer: Answer<Query>) => void): void {
    const outdated = this.#call;
    this.#call = { name: this.#name, args, settle };
    laneOf(this.#name).add(this.#call);
    if (outdated) laneOf(this.#name).drop(outdated);
  }

  end(): void {
    if (this.#call) laneOf(this.#name).drop(this.#call);
  }
}

/** The latest answer, which stays while the next is worked out. It asks again when an argument is another object. */
export function useQuery<Query extends Name>(
  name: Query,
  ...args: Parameters<Queries[Query]>
): Partial<Answer<Query>> {
  const [answer, setAnswer] = useState<Answer<Query>>();
  const subscription = useMemo(() => new Subscription(name), [name]);
  useEffect(() => () => subscription.end(), [subscription]);
  useLayoutEffect(() => subscription.ask(args, setAnswer), args);
  return answer ?? {};
}
