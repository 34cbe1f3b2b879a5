import loader from "#loader";
import { KalendsError } from "./error.js";
import * as glue from "./glue.js";

let started: typeof glue | undefined;

/** The functions of `bindings-wasm`. The wasm starts on the first call, so importing does no work. */
export function wasm(): typeof glue {
  return started ?? start();
}

function start(): typeof glue {
  try {
    glue.initSync({ module: loader.load() });
  } catch (error) {
    throw explain(error);
  }
  // A copy has plain properties where a bundled namespace has getters.
  const functions = { ...glue };
  started = "lacks" in functions ? refusingOthers(functions, functions.lacks as () => Error) : functions;
  return started;
}

/** The wasm of `kalends/cron` has only some of the functions, and an error for the others. */
function refusingOthers(functions: typeof glue, lacks: () => Error): typeof glue {
  const get = () => {
    throw lacks();
  };
  return Object.setPrototypeOf(functions, new Proxy({}, { get }));
}

/** Starts the wasm, after fetching it if this build does not carry its own. */
export async function fetchAndStart(source?: string | object): Promise<void> {
  if (started) return;
  try {
    await loader.fetch?.(source);
  } catch (error) {
    throw explain(error);
  }
  wasm();
}

const EMPTY_MODULE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/** Browsers word a refusal differently, so tell it from other faults by whether an empty module compiles. */
function explain(error: unknown): unknown {
  try {
    new WebAssembly.Module(new Uint8Array(EMPTY_MODULE));
    return error;
  } catch {
    return new KalendsError(
      "wasm_blocked",
      "WebAssembly is blocked here; a content security policy must allow 'wasm-unsafe-eval'",
      { hint: "add 'wasm-unsafe-eval' to the policy's script-src", cause: error },
    );
  }
}
