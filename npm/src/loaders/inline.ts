import type { Loader } from "./loader.js";

declare const WASM_BASE64: string;

const loader: Loader = {
  load() {
    const text = atob(WASM_BASE64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes;
  },
};
export default loader;
