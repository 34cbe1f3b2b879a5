import { localTime, zones } from "kalends";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { attempt } from "../model/result.ts";
import { now, viewerZone } from "../model/state.ts";
import { offsetOf } from "../ui/format.ts";

function searchZones(query: string): string[] {
  const words = query
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .split(/[\s_]+/);
  const names = [...new Set([viewerZone, "UTC", ...zones()])];
  const found = names.filter((name) => words.every((word) => name.toLowerCase().includes(word)));
  // Windows names and fixed offsets are zones too, though they are not listed.
  if (found.length === 0 && !attempt(() => localTime(0, query)).error) return [query.trim()];
  return found;
}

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
  const isOpen = query !== undefined;
  const found = isOpen ? searchZones(query) : [];

  useEffect(() => {
    document.getElementById(`zone-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);

  function search(text: string | undefined): void {
    setQuery(text);
    setActive(0);
  }

  function choose(name: string | undefined): void {
    if (name === undefined) return;
    onChange(name);
    search(undefined);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") choose(found[active]);
    else if (event.key === "Escape") search(undefined);
    else if (step) {
      event.preventDefault();
      if (isOpen) setActive(Math.max(0, Math.min(active + step, found.length - 1)));
      else search("");
    }
  }

  return (
    <div class="control wide zone-picker">
      <label for="zone">Time zone</label>
      {locked && <small>set by the schedule</small>}
      <input
        id="zone"
        role="combobox"
        aria-expanded={isOpen}
        aria-controls="zones"
        aria-autocomplete="list"
        aria-activedescendant={found[active] && `zone-${active}`}
        autocomplete="off"
        spellcheck={false}
        placeholder="Search for a city"
        disabled={locked}
        value={query ?? zone}
        onFocus={(event) => event.currentTarget.select()}
        onClick={() => isOpen || search("")}
        onInput={(event) => search(event.currentTarget.value)}
        onBlur={() => search(undefined)}
        onKeyDown={onKeyDown}
      />
      {/* Pressing the list must not take the focus, whose loss closes it. */}
      <div
        id="zones"
        role="listbox"
        aria-label="Zones"
        tabIndex={-1}
        hidden={!isOpen}
        onMouseDown={(event) => event.preventDefault()}
      >
        {found.map((name, index) => (
          <button
            key={name}
            id={`zone-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onClick={() => choose(name)}
          >
            {name} <small>{offsetOf(localTime(now.value, name))}</small>
          </button>
        ))}
        {found.length === 0 && <p class="empty">No zone has that name.</p>}
      </div>
    </div>
  );
}
