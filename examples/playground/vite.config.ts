import { join } from "node:path";
import { defineConfig, type Plugin } from "vite";
import { places } from "./places.ts";

const repository = join(import.meta.dirname, "../..");

/** `data:` workers run code calendars. They inherit this policy, so that code reaches no other site. */
const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self' data:",
  "base-uri 'none'",
].join("; ");

/** Left out of the development server, which injects inline styles. */
const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [
    { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: POLICY } },
  ],
};

export default defineConfig({
  base: "./",
  appType: "mpa",
  plugins: [contentSecurityPolicy, places()],
  worker: { format: "es", plugins: () => [places()] },
  build: {
    outDir: join(repository, "build/site"),
    emptyOutDir: true,
    assetsInlineLimit: 0,
    // The package carries its wasm inside the JavaScript.
    chunkSizeWarningLimit: Number.POSITIVE_INFINITY,
  },
  server: { host: "127.0.0.1" },
});
