import type { JSX } from "preact";
import { CATCHUPS, type Job, OVERLAPS } from "../model/draft.ts";
import { change, draft } from "../model/history.ts";
import { now } from "../model/state.ts";
import type { Recipe } from "../queries/build.ts";
import { useQuery } from "../queries/client.ts";
import type { Story } from "../queries/simulate.ts";
import { Checkbox, Field, Segmented } from "../ui/controls.tsx";
import { counted } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";
import { RunHistory } from "./RunHistory.tsx";
import { Timeline } from "./Timeline.tsx";

const set = (changes: Partial<Job>): void => change({ job: { ...draft.job.value, ...changes } });

export function Simulator({ recipe }: { recipe: Recipe }): JSX.Element {
  const { value: story, error } = useQuery("simulate", recipe, now.value, draft.job.value);
  return (
    <div class="with-sidebar">
      <JobForm />
      <div class="stack">
        {error && <Message problem={error} />}
        {story && <Outcome story={story} />}
        {story === null && <p class="card empty">This schedule has no runs ahead to simulate.</p>}
        {story === undefined && !error && <p class="card empty">Starting the scheduler…</p>}
      </div>
    </div>
  );
}

function JobForm(): JSX.Element {
  const job = draft.job.value;
  const length = (
    key: "takes" | "grace" | "timeout" | "retryAfter" | "crashAfter" | "downFor",
    label: string,
    placeholder: string,
  ) => (
    <Field
      label={label}
      value={job[key]}
      placeholder={placeholder}
      onInput={(text) => set({ [key]: text })}
    />
  );
  return (
    <section class="card" aria-label="Job">
      <h2>The job</h2>
      {length("takes", "Each run takes", "such as 90s or 2h30m")}
      <Segmented
        label="If the last run is still going"
        value={job.overlap}
        options={OVERLAPS}
        onChange={(overlap) => set({ overlap })}
      />
      <Segmented
        label="Of a backlog, run"
        value={job.catchup}
        options={CATCHUPS}
        onChange={(catchup) => set({ catchup })}
      />
      <div class="pair">
        {length("timeout", "Time limit", "none")}
        {length("retryAfter", "Retry after", "never")}
      </div>
      {length("grace", "Drop runs later than", "no limit")}
      <h2>What goes wrong</h2>
      <Checkbox
        label="Every third run fails at first"
        checked={job.fails}
        onChange={(fails) => set({ fails })}
      />
      <Checkbox label="The host crashes" checked={job.crashes} onChange={(crashes) => set({ crashes })} />
      {job.crashes && (
        <>
          <div class="pair">
            {length("crashAfter", "It crashes after", "such as 5m")}
            {length("downFor", "It is down for", "such as 3h")}
          </div>
          <small>Counted from the first run.</small>
        </>
      )}
    </section>
  );
}

function Outcome({ story }: { story: Story }): JSX.Element {
  const succeeded = story.fates.filter(({ entries }) => entries.at(-1)?.outcome === "succeeded");
  const isUnfinished = story.fates.some(
    ({ entries }) => (entries.at(-1)?.outcome ?? "running") === "running",
  );
  return (
    <>
      <section class="card" aria-label="Simulation">
        <h2>
          {succeeded.length} of the next {counted(story.fates.length, "run")} succeeded
        </h2>
        {story.outage && story.outage.start > story.to && (
          <Message kind="info" problem={{ message: "the crash comes after these runs have ended" }} />
        )}
        <Timeline story={story} />
        {isUnfinished && <small>The simulation ends at the right edge, before every run has.</small>}
      </section>
      <RunHistory history={story.history} />
    </>
  );
}
