import { localTime, type Preview, type Schedule } from "kalends";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { attempt } from "../model/result.ts";
import { now, viewerZone } from "../model/state.ts";
import { Segmented } from "../ui/controls.tsx";
import { dayAndMonth, offsetOf, relative, shortDate, timeOfDay } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";

const PAGE = 8;

/** The runs up to and including `time`, latest first. */
function previous(schedule: Schedule, count: number, time: number): Preview[] {
  const runs: Preview[] = [];
  for (let run = schedule.prev(time + 1); run && runs.length < count; run = schedule.prev(run)) {
    runs.push(...schedule.preview(1, run.getTime() - 1));
  }
  return runs;
}

export function RunList({ schedule }: { schedule: Schedule }): JSX.Element {
  const [direction, setDirection] = useState<"Next" | "Previous">("Next");
  const [count, setCount] = useState(PAGE);
  const time = now.value;
  const { value: runs = [], error } = useMemo(
    () =>
      attempt(() => (direction === "Next" ? schedule.preview(count, time) : previous(schedule, count, time))),
    [schedule, direction, count, time],
  );
  const otherZones = [...new Set([viewerZone, "UTC"])].filter((zone) => zone !== schedule.timezone);

  return (
    <section class="card">
      <header>
        <h2>{direction} runs</h2>
        <Segmented
          label="Direction"
          value={direction}
          options={["Previous", "Next"]}
          onChange={setDirection}
        />
      </header>
      {error && <Message problem={error} />}
      <table class="runs" hidden={runs.length === 0}>
        <thead>
          <tr>
            <th colSpan={2}>{schedule.timezone}</th>
            {otherZones.map((zone) => (
              <th key={zone} title={zone}>
                {zone === "UTC" ? zone : "Yours"}
              </th>
            ))}
          </tr>
        </thead>
        {runs.map((run) => (
          <Run key={run.local} run={run} otherZones={otherZones} />
        ))}
      </table>
      {runs.length === count ? (
        <button type="button" class="button more" onClick={() => setCount(count + 3 * PAGE)}>
          Show more
        </button>
      ) : (
        !error && <p class="empty">No {direction === "Next" ? "later" : "earlier"} runs.</p>
      )}
    </section>
  );
}

function Run({ run, otherZones }: { run: Preview; otherZones: string[] }): JSX.Element {
  return (
    <tbody>
      <tr>
        <th scope="row">
          {shortDate(run.local)}
          <small>{relative(run.time.getTime() - now.value)}</small>
        </th>
        <td>
          <time dateTime={run.local}>{timeOfDay(run.local)}</time>
          <small>{offsetOf(run.local)}</small>
        </td>
        {otherZones.map((zone) => {
          const local = attempt(() => localTime(run.time, zone)).value;
          return (
            <td key={zone} class="muted">
              {local && timeOfDay(local)}
              <small>{local && dayAndMonth(local)}</small>
            </td>
          );
        })}
      </tr>
      {run.note && (
        <tr>
          <td class="note" colSpan={2 + otherZones.length}>
            {run.note}
          </td>
        </tr>
      )}
    </tbody>
  );
}
