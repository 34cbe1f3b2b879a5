import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { change, draft } from "../model/history.ts";
import { now, zone } from "../model/state.ts";
import type { Recipe } from "../queries/build.ts";
import { useQuery } from "../queries/client.ts";
import type { ClockChange, Outcome, Policy } from "../queries/clocks.ts";
import { Button, Stepper } from "../ui/controls.tsx";
import { counted, dateWithoutYear, duration, longDate, offsetOf, timeOfDay } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";

const POLICIES: Record<Policy, string> = {
  skip: "A missing time does not run.",
  next: "It runs as soon as the gap ends.",
  shift: "It moves by the length of the gap.",
  first: "A repeated time runs on its first pass.",
  last: "It runs on its second pass.",
  both: "It runs on both passes.",
};

export function ClockChanges({ recipe }: { recipe: Recipe }): JSX.Element {
  const [skipped, setSkipped] = useState(0);
  const { value: next, error } = useQuery("clockChange", recipe, now.value, skipped);
  return (
    <section class="card" aria-label="Clock change">
      <header>
        <h2>{next ? longDate(next.before) : next === null ? "No clock change ahead" : "Clock changes"}</h2>
        {next && <Button onPress={() => change({ now: next.eve, view: "runs" })}>Jump to this change</Button>}
        <Stepper
          noun="change"
          hasPrevious={skipped > 0}
          hasNext={!!next}
          onStep={(by) => setSkipped(skipped + by)}
        />
      </header>
      {error && <Message problem={error} />}
      {next && <Comparison clockChange={next} />}
      {next === null && (
        <p class="empty">
          {zone.value} keeps its offset from here on. Pick a zone with daylight saving time to compare
          policies.
        </p>
      )}
    </section>
  );
}

function Comparison({ clockChange }: { clockChange: ClockChange }): JSX.Element {
  const { kind, size, before, after, policies } = clockChange;
  const allAgree = policies.every(({ isActual }) => isActual);
  return (
    <>
      <p>
        In {zone.value} the clocks go {kind === "gap" ? "forward" : "back"} {duration(size)}, from{" "}
        <b>{timeOfDay(before)}</b> to <b>{timeOfDay(after)}</b>.{" "}
        {allAgree && "Every policy gives this schedule the same runs."}
      </p>
      <div class="policies">
        {policies.map((outcome) => (
          <PolicyCard
            key={outcome.policy}
            clockChange={clockChange}
            outcome={{ ...outcome, isActual: outcome.isActual && !allAgree }}
          />
        ))}
      </div>
    </>
  );
}

function PolicyCard({ clockChange, outcome }: { clockChange: ClockChange; outcome: Outcome }): JSX.Element {
  const { kind, size } = clockChange;
  const { policy, isActual, near, listed } = outcome;
  const isChosen = draft[kind].value === policy;
  const unlisted = near - listed.filter(({ isNear }) => isNear).length;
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
        {listed.map(({ local, isNear }) => (
          <li key={local} class={isNear ? "near" : ""}>
            {dateWithoutYear(local)} <time dateTime={local}>{timeOfDay(local)}</time>{" "}
            <small>{offsetOf(local)}</small>
          </li>
        ))}
      </ol>
      <footer>
        <small>
          {counted(near, "run")} within {duration(size)} of it
          {unlisted > 0 && `, ${unlisted.toLocaleString("en")} not listed`}
        </small>
        <button
          type="button"
          class="button"
          aria-pressed={isChosen}
          onClick={() => change({ [kind]: isChosen ? "" : policy })}
        >
          Use {policy}
        </button>
      </footer>
    </article>
  );
}
