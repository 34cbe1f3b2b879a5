import { createRequire } from "node:module";
import type { Loader } from "./loader.js";

const loader: Loader = {
  load() {
    // Importing node:fs loads its streams and promises too, which takes longer than starting the wasm.
    // The quickest way to get it arrived in Node 20.16.
    const fs = process.getBuiltinModule?.("node:fs") ?? createRequire(import.meta.url)("node:fs");
    return fs.readFileSync(new URL("./kalends.wasm", import.meta.url));
  },
  require: (name) => createRequire(import.meta.url)(name),
};
export default loader;
