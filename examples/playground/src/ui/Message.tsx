import type { ComponentChildren, JSX } from "preact";
import type { Problem } from "../model/result.ts";
import { capitalised } from "./format.ts";

interface Props {
  problem: Problem;
  kind?: "error" | "warning";
  children?: ComponentChildren;
}

export function Message({ problem, kind = "error", children }: Props): JSX.Element {
  return (
    <div class={`message ${kind}`} role={kind === "error" ? "alert" : "note"}>
      <p>
        <strong>{capitalised(problem.message)}</strong> {problem.path && <code>{problem.path}</code>}
        {problem.hint && <span>{capitalised(problem.hint)}</span>}
      </p>
      {children}
    </div>
  );
}
