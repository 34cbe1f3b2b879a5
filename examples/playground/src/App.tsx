import { type Schedule, TZDB_VERSION } from "kalends";
import type { JSX } from "preact";
import { Calendars } from "./calendars/Calendars.tsx";
import { ClockChanges } from "./clocks/ClockChanges.tsx";
import { Editor } from "./editor/Editor.tsx";
import { Export } from "./export/Export.tsx";
import { linkProblem, shareLink } from "./model/address.ts";
import type { View } from "./model/draft.ts";
import { applyPreset, PRESETS } from "./model/presets.ts";
import { built, draft, shownSchedule, updateDraft } from "./model/state.ts";
import { HeatMap } from "./runs/HeatMap.tsx";
import { RunList } from "./runs/RunList.tsx";
import { LazySimulator } from "./simulator/LazySimulator.tsx";
import { CopyButton } from "./ui/controls.tsx";
import { Message } from "./ui/Message.tsx";
import { Tabs } from "./ui/Tabs.tsx";

const TITLES: Record<View, string> = {
  runs: "Runs",
  clocks: "DST",
  calendars: "Calendars",
  simulator: "Simulator",
  export: "Export",
};

export function App(): JSX.Element {
  return (
    <>
      <header class="masthead">
        <h1 class="brand">
          <img src="icon.svg" alt="" />
          Kalends
        </h1>
        <nav aria-label="Site">
          <span aria-current="page">Playground</span>
          <a href="docs/index.html">Docs</a>
        </nav>
        <CopyButton text={shareLink}>Share</CopyButton>
      </header>
      <main class="playground">
        {linkProblem.value && <Message problem={linkProblem.value} />}
        <Presets />
        <Editor />
        <Tabs titles={TITLES} current={draft.view.value} onChange={(view) => updateDraft({ view })}>
          <CurrentView />
        </Tabs>
      </main>
      <footer class="colophon">Computed in this browser, with time zone data {TZDB_VERSION}.</footer>
    </>
  );
}

function Presets(): JSX.Element {
  return (
    <section class="chips presets" aria-label="Presets">
      {Object.entries(PRESETS).map(([name, preset]) => (
        <button
          key={name}
          type="button"
          class="chip"
          onClick={() => updateDraft(applyPreset(preset, draft.calendars.value))}
        >
          {name}
        </button>
      ))}
    </section>
  );
}

function Runs({ schedule }: { schedule: Schedule }): JSX.Element {
  return (
    <div class="overview">
      <RunList schedule={schedule} />
      <HeatMap schedule={schedule} />
    </div>
  );
}

const SCHEDULE_VIEWS = { runs: Runs, clocks: ClockChanges, simulator: LazySimulator, export: Export };

function CurrentView(): JSX.Element {
  const view = draft.view.value;
  if (view === "calendars") return <Calendars />;
  const schedule = shownSchedule.value;
  if (!schedule) return <p class="card empty">This appears once the schedule has no error.</p>;
  const ScheduleView = SCHEDULE_VIEWS[view];
  return (
    <div inert={built.value.error !== undefined}>
      <ScheduleView schedule={schedule} />
    </div>
  );
}
