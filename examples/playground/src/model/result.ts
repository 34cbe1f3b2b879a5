import type { Span } from "kalends";

/** What a `KalendsError` and a lint warning have in common. */
export interface Problem {
  readonly message: string;
  readonly hint?: string | null | undefined;
  readonly path?: string | null | undefined;
  readonly text?: string | null | undefined;
  readonly span?: Span | null | undefined;
}

export type Result<Value> = { value: Value; error?: undefined } | { value?: undefined; error: Problem };

/** Queries can fail as well as constructors: a search may give up, or leave the years 1 to 9999. */
export function attempt<Value>(work: () => Value): Result<Value> {
  try {
    return { value: work() };
  } catch (error) {
    if (error instanceof Error) return { error };
    throw error;
  }
}

/** An error loses its own fields on the way out of a worker, and a plain object does not. */
export function plain({ message, hint, path }: Problem): Problem {
  return { message, hint, path };
}
