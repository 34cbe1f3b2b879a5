import { runTablesOn } from "./other-wasm.js";

await runTablesOn("browser/index.js");
