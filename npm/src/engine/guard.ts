/** Calls into the full wasm, which a trap leaves with its locks held and its work half done. */

import { KalendsError } from "../error.js";
import { isOutOfMemory } from "../out-of-memory.js";

/**
 * Wraps a wasm object, as in `guard(() => new (wasm().Engine)(…))`. Once memory has run out, every guarded
 * call throws `out_of_memory`. After any other trap, that object's later calls throw the same error.
 */
export function guard<Native extends object>(create: () => Native): Native {
  let trap: unknown;

  function attempt<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      if (isOutOfMemory) throw outOfMemory();
      if (error instanceof WebAssembly.RuntimeError) trap = error;
      throw error;
    }
  }

  if (isOutOfMemory) throw outOfMemory();
  return new Proxy(attempt(create), {
    get(native, key) {
      // Here, and not in the call, because capturing the call's arguments may use the wasm.
      if (isOutOfMemory) throw outOfMemory();
      if (trap) throw trap;
      const member: unknown = Reflect.get(native, key);
      if (typeof member !== "function") return member;
      return (...values: unknown[]) => attempt(() => member.apply(native, values));
    },
  });
}

function outOfMemory(): KalendsError {
  return new KalendsError("out_of_memory", "the WebAssembly memory ran out, and no engine in it can go on", {
    hint: "restart the process, and keep fewer or smaller jobs and events in it",
  });
}
