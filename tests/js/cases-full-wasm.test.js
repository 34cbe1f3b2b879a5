import { runTablesOn } from "./other-wasm.js";

await runTablesOn("inline-full/scheduler.js");
