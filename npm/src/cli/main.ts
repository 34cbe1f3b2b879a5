#!/usr/bin/env node
/** `npx kalends`. The core reads the arguments and words the answer. */

import { readFileSync } from "node:fs";
import { initSync, runCommand } from "#cli-glue";
import { errnoName } from "./files.js";

initSync({ module: readFileSync(new URL("./kalends.wasm", import.meta.url)) });
const [output, remarks, status] = runCommand(process.argv.slice(2), Date.now());

process.exitCode = status;
process.stdout.on("error", (error) => {
  // The reader, such as `head`, has had enough.
  if (errnoName(error) !== "EPIPE") throw error;
});
process.stdout.write(output);
process.stderr.write(remarks);
