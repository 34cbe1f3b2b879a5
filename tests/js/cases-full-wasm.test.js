import { runTablesOn } from "./other-wasm.js";

await runTablesOn("inline", "module");
