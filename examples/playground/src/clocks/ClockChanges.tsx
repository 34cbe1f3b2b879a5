import { localTime, Schedule } from "kalends";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { FOLDS, GAPS } from "../model/draft.ts";
import { attempt } from "../model/result.ts";
import { draft, now, updateDraft } from "../model/state.ts";
import { Stepper } from "../ui/controls.tsx";
import { counted, duration, longDate, offsetOf, shortDate, timeOfDay } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";
import { type ClockChange, clockChange, runsAround, type Surroundings } from "./change.ts";

const POLICIES = {
  skip: "A time that never comes does not run.",
  next: "It runs as soon as the gap ends.",
  shift: "It moves by the length of the gap.",
  first: "A repeated time runs on its first pass.",
  last: "It runs on its second pass.",
  both: "It runs on both passes.",
};

type Policy = keyof typeof POLICIES;

export function ClockChanges({ schedule }: { schedule: Schedule }): JSX.Element {
  const [skipped, setSkipped] = useState(0);
  const zone = schedule.timezone;
  const change = attempt(() => clockChange(zone, now.value, skipped)).value;

  function jump({ time, size }: ClockChange): void {
    updateDraft({ now: localTime(time - size - 60_000, zone).slice(0, 16), view: "runs" });
  }

  return (
    <section class="card">
      <header>
        <h2>{change ? longDate(change.before) : "No clock change ahead"}</h2>
        {change && (
          <button type="button" class="button" onClick={() => jump(change)}>
            Jump to this change
          </button>
        )}
        <Stepper
          noun="change"
          hasPrevious={skipped > 0}
          hasNext={!!change}
          onStep={(by) => setSkipped(skipped + by)}
        />
      </header>
      {change ? (
        <Comparison schedule={schedule} change={change} />
      ) : (
        <p class="empty">
          {zone} keeps its offset from here on. Pick a zone with daylight saving time to compare policies.
        </p>
      )}
    </section>
  );
}

function Comparison({ schedule, change }: { schedule: Schedule; change: ClockChange }): JSX.Element {
  const { kind, size, before, after } = change;
  const { value, error } = attempt(() => ({
    actual: String(runsAround(schedule, change).near),
    columns: (kind === "gap" ? GAPS : FOLDS).map((policy) => {
      const dst = { ...schedule.toJSON().dst, [kind]: policy };
      return { policy, runs: runsAround(new Schedule(schedule, { dst }), change) };
    }),
  }));
  if (error) return <Message problem={error} />;
  const isActual = (runs: Surroundings): boolean => String(runs.near) === value.actual;
  const allAgree = value.columns.every(({ runs }) => isActual(runs));
  return (
    <>
      <p class="lead">
        In {schedule.timezone} the clocks go {kind === "gap" ? "forward" : "back"} {duration(size)}, from{" "}
        <b>{timeOfDay(before)}</b> to <b>{timeOfDay(after)}</b>.{" "}
        {allAgree && "Every policy gives this schedule the same runs."}
      </p>
      <div class="policies">
        {value.columns.map(({ policy, runs }) => (
          <PolicyCard
            key={policy}
            change={change}
            policy={policy}
            runs={runs}
            isActual={!allAgree && isActual(runs)}
          />
        ))}
      </div>
    </>
  );
}

interface CardProps {
  change: ClockChange;
  policy: Policy;
  runs: Surroundings;
  /** The schedule as it stands has these runs. */
  isActual: boolean;
}

function PolicyCard({ change, policy, runs, isActual }: CardProps): JSX.Element {
  const { kind } = change;
  const isChosen = draft[kind].value === policy;
  return (
    <article class={isActual ? "actual" : ""} aria-label={`${kind}: ${policy}`}>
      <h3>
        <code>
          {kind}: {policy}
        </code>
        {isActual && <span class="badge">As it runs now</span>}
      </h3>
      <p class="muted">{POLICIES[policy]}</p>
      <ol>
        {runs.listed.map(({ time, local, note }) => (
          <li key={local} class={runs.near.includes(time.getTime()) ? "near" : ""} title={note ?? undefined}>
            {shortDate(local)} <time dateTime={local}>{timeOfDay(local)}</time>{" "}
            <small>{offsetOf(local)}</small>
          </li>
        ))}
      </ol>
      <footer>
        <small>
          {counted(runs.near.length, "run")} within {duration(change.size)} of it
          {runs.unlisted > 0 && `, ${runs.unlisted} not listed`}
        </small>
        <button
          type="button"
          class="button"
          aria-pressed={isChosen}
          onClick={() => updateDraft({ [kind]: isChosen ? "" : policy })}
        >
          Use {policy}
        </button>
      </footer>
    </article>
  );
}
