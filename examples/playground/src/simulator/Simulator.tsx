import type { Schedule } from "kalends";
import type { JSX } from "preact";
import { CATCHUPS, OVERLAPS, SIMULATION_RANGES, type Simulation } from "../model/draft.ts";
import { attempt } from "../model/result.ts";
import { draft, now, updateDraft } from "../model/state.ts";
import { Segmented } from "../ui/controls.tsx";
import { counted, duration } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";
import { simulate } from "./simulate.ts";
import { Timeline } from "./Timeline.tsx";

const SLIDERS: Record<keyof typeof SIMULATION_RANGES, string> = {
  runLength: "Each run takes",
  downFrom: "The host crashes after",
  downFor: "It is down for",
  grace: "Drop runs later than",
};

function change(changes: Partial<Simulation>): void {
  updateDraft({ simulation: { ...draft.simulation.value, ...changes } });
}

export function Simulator({ schedule }: { schedule: Schedule }): JSX.Element {
  const settings = draft.simulation.value;
  const { value: story, error } = attempt(() => simulate(schedule, now.value, settings));
  if (error) return <Message problem={error} />;
  if (!story) return <p class="card empty">This schedule has no runs ahead to simulate.</p>;
  const ran = story.fates.filter(({ attempts }) => attempts.at(-1)?.outcome === "done");

  return (
    <div class="with-sidebar">
      <section class="card">
        <h2>The job and its host</h2>
        {(Object.keys(SLIDERS) as (keyof typeof SLIDERS)[]).map((key) => {
          const text =
            key === "grace" && !settings.grace ? "no limit" : duration(Math.round(settings[key] * story.gap));
          return (
            <div key={key} class="control">
              <label for={key}>{SLIDERS[key]}</label>
              <b>{text}</b>
              <input
                id={key}
                type="range"
                max={SIMULATION_RANGES[key]}
                step={0.05}
                value={settings[key]}
                aria-valuetext={text}
                onInput={(event) => change({ [key]: event.currentTarget.valueAsNumber })}
              />
            </div>
          );
        })}
        <Segmented
          label="Overlap"
          value={settings.overlap}
          options={OVERLAPS}
          onChange={(overlap) => change({ overlap })}
        />
        <Segmented
          label="Catch-up"
          value={settings.catchup}
          options={CATCHUPS}
          onChange={(catchup) => change({ catchup })}
        />
      </section>
      <section class="card">
        <h2>
          {ran.length} of {counted(story.fates.length, "run")} finished
        </h2>
        <Timeline story={story} />
        {story.notices.length > 0 && (
          <details>
            <summary>{counted(story.notices.length, "notice")} from the engine</summary>
            <pre>{story.notices.join("\n")}</pre>
          </details>
        )}
      </section>
    </div>
  );
}
