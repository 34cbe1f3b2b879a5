import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { draft } from "../model/history.ts";
import { now, viewerZone } from "../model/state.ts";
import type { Recipe } from "../queries/build.ts";
import { useQuery } from "../queries/client.ts";
import type { Run } from "../queries/runs.ts";
import { Segmented } from "../ui/controls.tsx";
import { dayAndMonth, offsetOf, relative, shortDate, timeOfDay } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";

export const FIRST_RUNS = 5;
const MORE_RUNS = 20;

export function RunList({ recipe }: { recipe: Recipe }): JSX.Element {
  const [direction, setDirection] = useState<"Next" | "Previous">("Next");
  const [count, setCount] = useState(FIRST_RUNS);
  const answer = useQuery("runs", recipe, now.value, direction === "Next" ? count : -count, viewerZone);
  const { zone, otherZones = [], runs = [], error = answer.error, hasEnded } = answer.value ?? {};

  return (
    <section class="card" aria-label="Runs">
      <header>
        <h2>{direction} runs</h2>
        <Segmented
          label="Direction"
          value={direction}
          options={["Previous", "Next"]}
          onChange={setDirection}
        />
      </header>
      <table class="runs" hidden={runs.length === 0}>
        <thead>
          <tr>
            <th>Date</th>
            <th>{zone?.split("/").at(-1)?.replaceAll("_", " ")}</th>
            {otherZones.map((other) => (
              <th key={other} title={other}>
                {other === "UTC" ? other : "Yours"}
              </th>
            ))}
          </tr>
        </thead>
        {runs.map((run) => (
          <Row key={run.local} run={run} />
        ))}
      </table>
      {error && <Message problem={error} />}
      {hasEnded && <p class="empty">No {direction === "Next" ? "later" : "earlier"} runs.</p>}
      {runs.length > 0 && !hasEnded && !error && (
        <button type="button" class="link" onClick={() => setCount(count + MORE_RUNS)}>
          Show more
        </button>
      )}
    </section>
  );
}

function Row({ run }: { run: Run }): JSX.Element {
  const date = run.local.slice(0, 10);
  return (
    <tbody>
      <tr>
        <th scope="row">
          <span lang={draft.language.value}>{shortDate(run.local)}</span>{" "}
          <small>{relative(run.time - now.value)}</small>
        </th>
        <td>
          <time dateTime={run.local}>{timeOfDay(run.local)}</time> <small>{offsetOf(run.local)}</small>
        </td>
        {run.elsewhere.map((local, index) => (
          <td key={index} class="muted">
            {local && timeOfDay(local)}{" "}
            <small>{local && !local.startsWith(date) && dayAndMonth(local)}</small>
          </td>
        ))}
      </tr>
      {run.note && (
        <tr>
          <td class="note" colSpan={2 + run.elsewhere.length}>
            {run.note}
          </td>
        </tr>
      )}
    </tbody>
  );
}
