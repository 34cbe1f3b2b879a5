// Builds the wasm of the Cargo profile named, so that make can build several at once.

import { buildWasm } from "./wasm.js";

buildWasm(process.argv[2]);
