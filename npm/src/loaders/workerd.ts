// Workers may not compile wasm at run time, so it is imported as a module that the platform has compiled.
// @ts-expect-error The file is beside the bundle, not beside this source.
import compiled from "./kalends.wasm";
import type { Loader } from "./loader.js";

// Next.js compiles it in another realm, where the glue's `instanceof` would take it for bytes.
const loader: Loader = { load: () => Object.setPrototypeOf(compiled, WebAssembly.Module.prototype) };
export default loader;
