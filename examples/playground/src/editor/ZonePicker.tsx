import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { now, viewerZone } from "../model/state.ts";
import { ask, useQuery } from "../queries/client.ts";
import { offsetOf } from "../ui/format.ts";

interface Props {
  zone: string;
  /** The schedule names its own zone. */
  locked: boolean;
  onChange(zone: string): void;
}

export function ZonePicker({ zone, locked, onChange }: Props): JSX.Element {
  /** Undefined while the list is closed. */
  const [query, setQuery] = useState<string>();
  const [active, setActive] = useState(0);
  const [unknown, setUnknown] = useState<string>();
  const isOpen = query !== undefined;

  function search(text: string | undefined): void {
    setQuery(text);
    setActive(0);
    setUnknown(undefined);
  }

  /** Asks afresh, since the list on show may be for the keystroke before. */
  async function accept(): Promise<void> {
    search(undefined);
    if (query === undefined || (!query.trim() && active === 0)) return;
    const { value: found = [] } = await ask("zones", query, now.value, viewerZone);
    const match = found[active] ?? found.at(-1);
    if (match) onChange(match.zone);
    else setUnknown(query);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") accept();
    else if (event.key === "Escape") search(undefined);
    else if (step) {
      event.preventDefault();
      const count = document.getElementById("zones")?.childElementCount ?? 0;
      if (isOpen) setActive(Math.max(0, Math.min(active + step, count - 1)));
      else search("");
    }
  }

  return (
    <div class="zone-picker">
      <label for="zone">Time zone</label>
      <input
        id="zone"
        role="combobox"
        aria-expanded={isOpen}
        aria-controls={isOpen ? "zones" : undefined}
        aria-autocomplete="list"
        aria-activedescendant={isOpen ? `zone-${active}` : undefined}
        data-uncommitted={isOpen}
        autocomplete="off"
        spellcheck={false}
        placeholder="City, country or offset"
        disabled={locked}
        value={query ?? zone}
        onFocus={(event) => event.currentTarget.select()}
        onClick={() => isOpen || search("")}
        onInput={(event) => search(event.currentTarget.value)}
        onBlur={() => isOpen && accept()}
        onKeyDown={onKeyDown}
      />
      {locked && <small>set by the schedule</small>}
      {unknown && (
        <small class="fault" role="alert">
          No zone or city is called “{unknown}”.
        </small>
      )}
      {isOpen && (
        <Matches
          query={query}
          active={active}
          onChoose={(name) => {
            search(undefined);
            onChange(name);
          }}
        />
      )}
    </div>
  );
}

function Matches({
  query,
  active,
  onChoose,
}: {
  query: string;
  active: number;
  onChoose(zone: string): void;
}): JSX.Element {
  const { value: found } = useQuery("zones", query, now.value, viewerZone);
  useEffect(() => {
    document.getElementById(`zone-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);
  if (!found?.length)
    return <p class="matches empty">{found ? "No zone or city has that name." : "Searching…"}</p>;
  return (
    // Pressing the list must not take the focus, whose loss closes it.
    <div
      id="zones"
      class="matches"
      role="listbox"
      aria-label="Zones"
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
    >
      {found.map(({ zone, place, localNow }, index) => (
        <button
          key={zone}
          id={`zone-${index}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          onClick={() => onChoose(zone)}
        >
          <span>
            {zone} {place && <small>{place}</small>}
          </span>
          <small>{offsetOf(localNow)}</small>
        </button>
      ))}
    </div>
  );
}
