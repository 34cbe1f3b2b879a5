import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { Calendars } from "./calendars/Calendars.tsx";
import { ClockChanges } from "./clocks/ClockChanges.tsx";
import { Editor } from "./editor/Editor.tsx";
import { Export } from "./export/Export.tsx";
import { OpenHours } from "./hours/OpenHours.tsx";
import type { View } from "./model/draft.ts";
import { draft, show, steps, travel } from "./model/history.ts";
import { isVisiting, openingProblem } from "./model/session.ts";
import { reading, soundRecipe } from "./model/state.ts";
import { hasSaveFailed } from "./model/storage.ts";
import { unanswered } from "./queries/client.ts";
import { HeatMap } from "./runs/HeatMap.tsx";
import { RunList } from "./runs/RunList.tsx";
import { OpenMenu } from "./share/OpenMenu.tsx";
import { ShareMenu } from "./share/ShareMenu.tsx";
import { Simulator } from "./simulator/Simulator.tsx";
import { Button } from "./ui/controls.tsx";
import { Message } from "./ui/Message.tsx";
import { Tabs } from "./ui/Tabs.tsx";

const TITLES: Record<View, string> = {
  runs: "Runs",
  year: "Year",
  calendars: "Calendars",
  hours: "Hours",
  clocks: "DST",
  simulator: "Simulator",
  export: "Export",
};

const isBusy = computed(() => unanswered.value > 0);
const tzdb = computed(() => reading.value?.tzdb);
const hasError = computed(() => reading.value?.error !== undefined);

export function App(): JSX.Element {
  return (
    <>
      <header class="masthead">
        <h1 class="brand">
          <img src="icon.svg" alt="" />
          <span>Kalends</span>
        </h1>
        <nav aria-label="Site">
          <a href="docs/index.html">Docs</a>
        </nav>
        <UndoButtons />
        <OpenMenu />
        <ShareMenu />
      </header>
      <main class="playground" data-busy={isBusy}>
        <Notices />
        <Editor />
        <Tabs titles={TITLES} current={draft.view.value} onChange={show}>
          <CurrentView />
        </Tabs>
      </main>
      <footer class="colophon">
        Computed and kept in this browser{tzdb.value && `, with time zone data ${tzdb.value}`}.
      </footer>
    </>
  );
}

function UndoButtons(): JSX.Element {
  const { drafts, at } = steps.value;
  const button = (name: string, by: number, disabled: boolean): JSX.Element => (
    <button
      type="button"
      class={`icon ${name.toLowerCase()}`}
      aria-label={name}
      title={name}
      disabled={disabled}
      onClick={() => travel(by)}
    >
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <path d="M7 4 3 8l4 4M3 8h9.5a4.5 4.5 0 0 1 0 9H9" />
      </svg>
    </button>
  );
  return (
    <div class="history">
      {button("Undo", -1, at === 0)}
      {button("Redo", 1, at === drafts.length - 1)}
    </div>
  );
}

function Notices(): JSX.Element {
  const { drafts, at } = steps.value;
  return (
    <>
      {openingProblem.value && <Message problem={openingProblem.value} />}
      {hasSaveFailed.value && (
        <Message
          problem={{
            message: "this browser is not keeping your work",
            hint: "save it as a file, under Share",
          }}
        />
      )}
      {isVisiting.value && at === drafts.length - 1 && (
        <Message
          kind="info"
          problem={{ message: "this is a shared schedule", hint: "your own work is kept, under Open" }}
        >
          <Button onPress={() => travel(-1)}>Back to my work</Button>
        </Message>
      )}
    </>
  );
}

const SCHEDULE_VIEWS = {
  runs: RunList,
  year: HeatMap,
  clocks: ClockChanges,
  simulator: Simulator,
  export: Export,
};

function CurrentView(): JSX.Element | null {
  const view = draft.view.value;
  if (tzdb.value === undefined) return null;
  if (view === "calendars") return <Calendars />;
  if (view === "hours") return <OpenHours />;
  const recipe = soundRecipe.value;
  if (!recipe) return <p class="card empty">This appears once the schedule has no error.</p>;
  const ScheduleView = SCHEDULE_VIEWS[view];
  return (
    <div inert={hasError.value}>
      <ScheduleView recipe={recipe} />
    </div>
  );
}
