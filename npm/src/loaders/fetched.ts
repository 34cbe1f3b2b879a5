import { KalendsError } from "../error.js";
import type { Loader } from "./loader.js";

let compiled: WebAssembly.Module | undefined;

const loader: Loader = {
  load() {
    if (compiled) return compiled;
    throw new KalendsError("invalid", "kalends/slim was used before `await init()`", {
      hint: 'call `await init()` first, or import from "kalends", which needs no init',
    });
  },

  async fetch(source = new URL("./kalends.wasm", import.meta.url)) {
    const isUrl = typeof source === "string" || source instanceof URL;
    const found: unknown = await (isUrl ? fetch(source) : source);
    const body = found instanceof Response ? await bytesOf(found) : (found as BufferSource);
    compiled = body instanceof WebAssembly.Module ? body : await WebAssembly.compile(body);
  },
};
export default loader;

/** Streaming compilation would refuse a server that does not know the wasm media type. */
function bytesOf(response: Response): Promise<ArrayBuffer> {
  if (response.ok) return response.arrayBuffer();
  throw new KalendsError("invalid", `fetching the wasm from ${response.url} gave status ${response.status}`, {
    hint: "give init() the URL at which you serve kalends/kalends.wasm",
  });
}
