import type { ComponentChildren, JSX } from "preact";
import type { Problem } from "../model/result.ts";
import { capitalised } from "./format.ts";

interface Props {
  problem: Problem;
  kind?: "error" | "warning" | "info";
  lang?: string;
  children?: ComponentChildren;
}

export function Message({ problem, kind = "error", lang, children }: Props): JSX.Element {
  return (
    <div class={`message ${kind}`} role={kind === "error" ? "alert" : "note"}>
      <p lang={lang}>
        <strong>{capitalised(problem.message)}</strong> {problem.path && <code>{problem.path}</code>}
        {problem.hint && <span>{capitalised(problem.hint)}</span>}
      </p>
      {children}
    </div>
  );
}
