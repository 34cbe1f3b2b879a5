import type { JSX } from "preact";
import type { Entry, Moment, Story } from "../queries/simulate.ts";
import { capitalised, dayAndMonth, duration, timeOfDay } from "../ui/format.ts";

const VERDICTS: Partial<Record<string, string>> = {
  overlap: "Skipped: still running",
  catchup: "Dropped for a later run",
  grace: "Dropped: too late",
  timeout: "Timed out",
  running: "Still running",
};

function verdict(due: Moment, entries: Entry[]): string {
  const last = entries.at(-1);
  if (!last) return "Still waiting";
  if (last.outcome !== "succeeded") return VERDICTS[last.reason ?? last.outcome] ?? capitalised(last.outcome);
  if (last.attempt > 1)
    return entries.at(-2)?.outcome === "interrupted"
      ? "Crashed, then run again"
      : `Done on attempt ${last.attempt}`;
  const lateness = (last.start?.epoch ?? due.epoch) - due.epoch;
  return lateness > 0 ? `${duration(lateness)} late` : "On time";
}

/** A date where a mark is at midnight, and otherwise a time. */
function markName({ local }: Moment, spansYears: boolean): string {
  if (!/T00:00:00[^.]/.test(local)) return timeOfDay(local);
  return spansYears && local.includes("-01-01T") ? local.slice(0, 4) : dayAndMonth(local);
}

const LEGEND = {
  due: "due",
  waiting: "waiting",
  "attempt succeeded": "running",
  "attempt failed": "cut short or failed",
  down: "host down",
};

/** A row for each occurrence, over one time axis: when it fell due, how long it waited, and each attempt at it. */
export function Timeline({ story: { fates, outage, from, to, ticks } }: { story: Story }): JSX.Element {
  const percent = (time: number): number => (100 * (Math.min(time, to) - from)) / (to - from);
  const place = (start: number, end = start): Record<string, string> => ({
    left: `${percent(start)}%`,
    right: `${100 - percent(end)}%`,
  });
  const spansYears = new Set(ticks.map(({ local }) => local.slice(0, 4))).size > 1;
  // The history ends an interrupted attempt when the crash is noticed, but it stopped at the crash.
  const endOf = ({ outcome, end }: Entry): number =>
    (outcome === "interrupted" ? outage?.start : end?.epoch) ?? to;

  return (
    <>
      <div class="timeline">
        <ol class="axis" aria-label="Time axis">
          {ticks.map((tick) => (
            <li key={tick.epoch} style={{ left: `${percent(tick.epoch)}%` }}>
              {markName(tick, spansYears)}
            </li>
          ))}
        </ol>
        <ol class="fates" aria-label="Timeline">
          {fates.map(({ due, entries }) => {
            const attempts = entries.flatMap((entry) =>
              entry.start ? [{ ...entry, start: entry.start }] : [],
            );
            const isDropped = entries.length > 0 && attempts.length === 0;
            return (
              <li key={due.epoch}>
                <time dateTime={due.local}>
                  {dayAndMonth(due.local)} <b>{timeOfDay(due.local)}</b>
                </time>
                <div class="track">
                  {outage && outage.start < to && <i class="down" style={place(outage.start, outage.end)} />}
                  {ticks.map(({ epoch }) => (
                    <i key={epoch} class="tick" style={place(epoch)} />
                  ))}
                  {!isDropped && (
                    <i class="waiting" style={place(due.epoch, attempts.at(-1)?.start.epoch ?? to)} />
                  )}
                  <i class={isDropped ? "due dropped" : "due"} style={place(due.epoch)} />
                  {attempts.map((entry) => (
                    <i
                      key={entry.attempt}
                      class={`attempt ${entry.outcome}`}
                      style={place(entry.start.epoch, endOf(entry))}
                    />
                  ))}
                </div>
                <span class={isDropped ? "verdict dropped" : "verdict"}>{verdict(due, entries)}</span>
              </li>
            );
          })}
        </ol>
      </div>
      <ul class="legend">
        {Object.entries(LEGEND).map(([classes, name]) => (
          <li key={name}>
            <i class={classes} /> {name}
          </li>
        ))}
      </ul>
    </>
  );
}
