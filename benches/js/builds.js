import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** The `npm/dist` of this checkout, and of each other built checkout that is named on the command line. */
export function builds() {
  const own = ["this build", fileURLToPath(new URL("../..", import.meta.url))];
  const others = process.argv.slice(2).map((folder) => [folder, resolve(folder)]);
  return [own, ...others].map(([name, root]) => ({ name, dist: join(root, "npm/dist") }));
}
