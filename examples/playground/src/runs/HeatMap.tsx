import type { Schedule } from "kalends";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { attempt, type Result } from "../model/result.ts";
import { datesOfYear } from "../ui/dates.ts";
import { counted } from "../ui/format.ts";
import { Message } from "../ui/Message.tsx";
import { type DayLook, useYear, YearGrid } from "../ui/YearGrid.tsx";
import { type Day, dayReader } from "./days.ts";
import { Why } from "./Why.tsx";

const CHANGES = { excluded: "excluded", "moved-away": "moved away", "moved-here": "moved here" };
const SLICE_MILLISECONDS = 12;

/** Reads a year in slices, so that typing stays smooth however dense the schedule is. */
function useDays(schedule: Schedule, year: number): Result<Map<string, Day>> {
  const [result, setResult] = useState<Result<Map<string, Day>>>({ value: new Map() });
  useEffect(() => {
    const days = new Map<string, Day>();
    const waiting = datesOfYear(year);
    let read: (date: string) => Day;
    let timer = setTimeout(function slice() {
      const { error } = attempt(() => {
        read ??= dayReader(schedule);
        const deadline = performance.now() + SLICE_MILLISECONDS;
        for (
          let date = waiting.pop();
          date;
          date = performance.now() < deadline ? waiting.pop() : undefined
        ) {
          days.set(date, read(date));
        }
      });
      if (error) setResult({ error });
      else if (waiting.length > 0) timer = setTimeout(slice);
      else setResult({ value: days });
    });
    return () => clearTimeout(timer);
  }, [schedule, year]);
  return result;
}

export function HeatMap({ schedule }: { schedule: Schedule }): JSX.Element {
  const [year, stepper] = useYear();
  const [picked, setPicked] = useState<string>();
  const { value: days, error } = useDays(schedule, year);
  const counts = [...(days?.values() ?? [])].map(({ runs }) => runs);
  const most = Math.max(0, ...counts);
  const total = counts.reduce((sum, runs) => sum + runs, 0);

  function look(date: string): DayLook {
    const { runs = 0, change } = days?.get(date) ?? {};
    return {
      class: `heat-${Math.ceil((3 * runs) / most) || 0} ${change ?? ""}`,
      label: counted(runs, "run") + (change ? `, ${CHANGES[change]}` : ""),
      pressed: date === picked,
    };
  }

  return (
    <section class="card heat-map" aria-label="Year">
      <header>
        <h2>{days?.size ? counted(total, "run") : "Runs"} in the year</h2>
        {stepper}
      </header>
      {error && <Message problem={error} />}
      <YearGrid year={year} look={look} onPick={(date) => setPicked(date === picked ? undefined : date)} />
      <ul class="legend">
        <li>
          <i class="day heat-1" />
          <i class="day heat-2" />
          <i class="day heat-3" /> up to {counted(most, "run")} a day
        </li>
        {Object.entries(CHANGES).map(([change, name]) => (
          <li key={change}>
            <i class={`day ${change}`} /> {name}
          </li>
        ))}
        <li class="tip">Pick a date to ask why</li>
      </ul>
      {picked && <Why schedule={schedule} date={picked} onClose={() => setPicked(undefined)} />}
    </section>
  );
}
