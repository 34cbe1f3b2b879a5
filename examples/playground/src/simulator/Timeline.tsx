import type { JSX } from "preact";
import { dayAndMonth, duration, timeOfDay } from "../ui/format.ts";
import type { Fate, Story } from "./simulate.ts";

const DROPS: Partial<Record<string, string>> = {
  overlap: "Skipped: still running",
  catchup: "Dropped for a later run",
  grace: "Dropped: too late",
  replaced: "Replaced before it began",
};

function verdict({ due, attempts, droppedBy = "never" }: Fate): string {
  const last = attempts.at(-1);
  if (!last) return DROPS[droppedBy] ?? `Dropped: ${droppedBy}`;
  if (last.outcome === "replaced") return "Replaced";
  if (last.outcome === "crashed") return "Crashed, then replaced";
  if (attempts.length > 1) return "Crashed, then run again";
  return last.start > due ? `${duration(last.start - due)} late` : "On time";
}

/** A row for each occurrence: when it fell due, how long it waited, and each attempt at it. */
export function Timeline({ story: { fates, gap, down } }: { story: Story }): JSX.Element {
  const times = fates.flatMap(({ due, attempts }) => [due, ...attempts.map(({ end }) => end)]);
  const [from, to] = [Math.min(...times) - gap / 4, Math.max(...times) + gap / 4];
  const percent = (time: number): number => (100 * (Math.min(time, to) - from)) / (to - from);
  const place = (start: number, end: number): Record<string, string> => ({
    left: `${percent(start)}%`,
    right: `${100 - percent(end)}%`,
  });

  return (
    <>
      <ol class="timeline" aria-label="Timeline">
        {fates.map((fate) => {
          const last = fate.attempts.at(-1);
          return (
            <li key={fate.due}>
              <time dateTime={fate.local}>
                {dayAndMonth(fate.local)} <b>{timeOfDay(fate.local)}</b>
              </time>
              <div class="track">
                <i class="down" style={place(down.start, down.end)} />
                {last && <i class="waiting" style={place(fate.due, last.start)} />}
                {fate.attempts.map(({ start, end, outcome }) => (
                  <i key={start} class={`attempt ${outcome}`} style={place(start, end)} />
                ))}
                <i class={last ? "due" : "due dropped"} style={place(fate.due, fate.due)} />
              </div>
              <span class={last ? "verdict" : "verdict dropped"}>{verdict(fate)}</span>
            </li>
          );
        })}
      </ol>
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

const LEGEND = {
  due: "due",
  "due dropped": "dropped",
  waiting: "waiting",
  "attempt done": "running",
  "attempt crashed": "cut short",
  down: "host down",
};
