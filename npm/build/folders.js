// The folders of npm/dist, which the "exports" of package.json choose between.
//
// The `entries` of one folder share one copy of the classes, and one instance of its `wasm`, which its `loader` gets.
// Under `outside` are the modules that it imports from another folder, and does not copy.

const ENGINE = ["otel", "scheduler", "testing", "workers"];

/** Where one build serves a runtime for every entry. */
const RUNTIMES = [
  { name: "node", wasm: "fast", loader: "file" },
  { name: "workerd", wasm: "preview", loader: "workerd" },
  // Next.js compiles a wasm for its edge runtime only if the import asks for that.
  { name: "edge", wasm: "preview", loader: "workerd", query: "?module" },
  { name: "inline", wasm: "fast", loader: "inline" },
];

const LIBRARIES = [
  ...RUNTIMES.map((runtime) => ({ ...runtime, entries: ["index", "slim"] })),
  { name: "browser", wasm: "preview", loader: "inline", entries: ["index"] },
  { name: "slim", wasm: "preview", loader: "fetched", entries: ["slim"] },
];

/** `kalends/text` builds the very class of the library above it. It has no `init` to fetch a wasm with. */
const textBelow = ({ name, loader, query, entries }) => ({
  name: `${name}/text`,
  wasm: "text",
  loader: loader === "fetched" ? "inline" : loader,
  query,
  entries: ["text"],
  outside: { "entries/index": `../${entries[0]}` },
});

export const FOLDERS = [
  ...LIBRARIES,
  ...LIBRARIES.map(textBelow),
  ...RUNTIMES.map((runtime) => ({
    ...runtime,
    name: `${runtime.name}/cron`,
    wasm: "cron",
    entries: ["cron"],
  })),
  {
    name: "node-full",
    wasm: "full",
    loader: "file",
    entries: ENGINE,
    outside: { "entries/index": "../node/index" },
  },
  { name: "workerd-full", wasm: "full", loader: "workerd", entries: ENGINE },
  { name: "inline-full", wasm: "full", loader: "inline", entries: ENGINE },
  {
    name: "browser/element",
    entries: ["element"],
    outside: { "entries/index": "../index", "entries/text": "../text/text", error: "../index" },
  },
];
