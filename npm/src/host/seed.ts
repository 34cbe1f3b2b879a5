import type { Backend } from "./backend.js";

/** Sets a scheduler apart from every other, and begins the `worker` of its records. */
export function newSeed(kind: Backend["kind"]): string {
  const random = Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");
  // Workers make up a host name and a process id.
  const place = kind === "durable" || kind === "stateless" ? [] : [hostName(), globalThis.process?.pid];
  return [...place, random].filter(Boolean).join(":");
}

function hostName(): string | undefined {
  // Deno would stop to ask for a permission.
  return "Deno" in globalThis ? undefined : globalThis.process?.getBuiltinModule?.("node:os")?.hostname();
}
