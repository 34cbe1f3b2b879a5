import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Recipe } from "../queries/build.ts";
import { useQuery } from "../queries/client.ts";
import type { Change } from "../queries/year.ts";
import { counted } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";
import { type DayLook, useYear, YearGrid } from "../ui/YearGrid.tsx";
import { DayPanel } from "./DayPanel.tsx";

const CHANGES: Record<Change, string> = {
  excluded: "excluded",
  skipped: "skipped",
  "moved-away": "moved away",
  "moved-here": "moved here",
};

export function HeatMap({ recipe }: { recipe: Recipe }): JSX.Element {
  const [year, stepper] = useYear();
  const [picked, setPicked] = useState<string>();
  const { value: days, error } = useQuery("year", recipe, year);
  const all = [...(days?.values() ?? [])];
  const most = Math.max(0, ...all.map(({ runs }) => runs));
  const total = all.reduce((sum, { runs }) => sum + runs, 0);

  function look(date: string): DayLook {
    const day = days?.get(date);
    return {
      class: `heat-${Math.ceil((3 * (day?.runs ?? 0)) / most) || 0} ${day?.change ?? ""}`,
      label: day && counted(day.runs, "run") + (day.change ? `, ${CHANGES[day.change]}` : ""),
      pressed: date === picked,
    };
  }

  return (
    <section class="card heat-map" aria-label="Year">
      <header>
        <h2>{days ? counted(total, "run") : "Runs"} in the year</h2>
        {stepper}
      </header>
      {error && <Message problem={error} />}
      <ul class="legend">
        <li>
          {most > 1 && <i class="day heat-1" />}
          <i class="day heat-3" /> {most > 1 ? `up to ${counted(most, "run")} a day` : "runs"}
        </li>
        {Object.entries(CHANGES)
          .filter(([change]) => all.some((day) => day.change === change))
          .map(([change, name]) => (
            <li key={change}>
              <i class={`day ${change}`} /> {name}
            </li>
          ))}
        <li class="tip">Pick a date to ask why, or to skip or move a run.</li>
      </ul>
      <YearGrid year={year} look={look} onPick={setPicked} />
      {picked && <DayPanel key={picked} recipe={recipe} date={picked} onClose={() => setPicked(undefined)} />}
    </section>
  );
}
