import type { JSX } from "preact";
import type { Entry, Moment } from "../queries/simulate.ts";
import { dayAndMonth, duration, timeOfDay } from "../ui/format.ts";

const when = (moment: Moment | undefined): string =>
  moment ? `${dayAndMonth(moment.local)} ${timeOfDay(moment.local)}` : "";

/** An interrupted attempt's record ends when the crash is noticed, which says nothing of the attempt. */
const took = ({ start, end, outcome }: Entry): string =>
  start && end && outcome !== "interrupted" ? duration(end.epoch - start.epoch) : "";

function detail({ reason, count, error, attempt }: Entry): string {
  const parts = [
    attempt > 1 && `attempt ${attempt}`,
    reason,
    count && count > 1 && `${count.toLocaleString("en")} runs`,
    error,
  ];
  return parts.filter(Boolean).join(", ");
}

export function RunHistory({ history }: { history: Entry[] }): JSX.Element {
  return (
    <section class="card" aria-label="Run history">
      <header>
        <h2>Run history</h2>
        <small>
          The records of <code>scheduler.runs()</code>
        </small>
      </header>
      <table class="records">
        <thead>
          <tr>
            <th>Due</th>
            <th>Started</th>
            <th>Took</th>
            <th>Outcome</th>
          </tr>
        </thead>
        <tbody>
          {history.map((entry, index) => (
            <tr key={index}>
              <th scope="row">{when(entry.time)}</th>
              <td>{when(entry.start)}</td>
              <td>{took(entry)}</td>
              <td>
                <span class={`outcome ${entry.outcome}`}>{entry.outcome}</span> <small>{detail(entry)}</small>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
