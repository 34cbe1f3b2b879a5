/** What the loop needs of a store: to carry out the driver's commands. See `core/src/driver/sql`. */

import { KalendsError, messageOf } from "../error.js";

export type Statement = [sql: string, parameters: (string | null)[]];

export type Command =
  | [name: "load" | "lock" | "unlock" | "close"]
  | [name: "commit", fields: unknown[]]
  | [name: "run", statements: string]
  | [name: "beat", statements: string, period: number];

export type PostgresSettings = [schema: string | null, lease: number, poll: number];

/** Takes the response to the last command, and gives the next. */
export type Step = (response?: unknown) => Command | undefined;

export interface Backend {
  readonly kind: "memory" | "stateless" | "custom" | "sqlite" | "durable" | "postgres";
  readonly postgres?: PostgresSettings;
  /** Carries out commands until there is none. If it fails, it has rolled back. */
  transact?(step: Step): void | Promise<void>;
  /** Breaks off a transaction that hangs. */
  disconnect?(): void;
}

export async function performAll(step: Step, perform: (command: Command) => unknown): Promise<void> {
  for (let command = step(); command; ) command = step(await perform(command));
}

export function toStatements(json: string): Statement[] {
  return JSON.parse(json) as Statement[];
}

/** Rows, each an object or array of three texts, as the driver takes them. */
export function toResponse(rows: object[]): string {
  return JSON.stringify(rows.map(Object.values));
}

export function storeError(cause: unknown): KalendsError {
  if (cause instanceof KalendsError) return cause;
  // When none of a host's addresses answers, Node gives their errors and no message.
  const reason = messageOf(cause) || (cause as Partial<AggregateError>).errors?.map(messageOf).join("; ");
  return new KalendsError("store_failed", `the store failed: ${reason ?? ""}`, { cause });
}
