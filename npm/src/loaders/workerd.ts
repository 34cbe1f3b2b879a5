// Workers may not compile wasm at run time, so it is imported as a module that the platform has compiled.
// @ts-expect-error The file is beside the bundle, not beside this source.
import compiled from "./kalends.wasm";
import type { Loader } from "./loader.js";

const loader: Loader = { load: () => compiled };
export default loader;
