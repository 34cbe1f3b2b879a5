/** Answers one query at a time. */

import type { Problem } from "../model/result.ts";
import type { Queries } from "./queries.ts";

// Apart from this file, so that no later chunk imports it: Safari would run it a second time.
const queries = import("./queries.ts");

addEventListener("message", async ({ data: [name, args] }: MessageEvent<[keyof Queries, unknown[]]>) => {
  try {
    postMessage({ value: await Reflect.apply((await queries).QUERIES[name], undefined, args) });
  } catch (error) {
    const { message, hint, path } = error as Problem;
    postMessage({ error: { message, hint, path } });
  }
});

const ready = (): void => postMessage("ready");
queries.then(ready, ready);
