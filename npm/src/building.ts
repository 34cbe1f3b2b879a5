/** Builds the handles behind the classes, each with the way to build it again: see `handle.ts`. */

import { Capture, type Captured, SMALL } from "./capture.js";
import { Compiled, PORTABLE, type Portable } from "./compiled.js";
import type { Limits } from "./documents.js";
import { KalendsError, tagOf } from "./error.js";
import { type Build, Handle, type Saver } from "./handle.js";
import { inLastZone, localZone, localZoneReads } from "./local-zone.js";
import { wasm } from "./wasm.js";
import { orThrow } from "./wasm-imports.js";

type Kind = Portable["kind"];
type Options = { readonly limits?: Limits | undefined; readonly timezone?: unknown };

/** A longer line of handles would keep each other alive, and be built again by deep recursion. */
const MOST_ANCESTORS = 16;
/** The core counts a document as up to this many times the size that a capture does. */
const SIZE_MARGIN = 4;

function create(kind: Kind, document: Captured, keys: Captured, limits: Captured): number {
  if (kind === "Calendar") return wasm().calendarNew(document, limits);
  return (kind === "Hours" ? wasm().hoursNew : wasm().scheduleNew)(document, keys, limits);
}

/** Only `limits.interval` makes a build ask code calendars. */
function mayRunCode(capture: Capture, limits: Limits | undefined): boolean {
  return capture.mayHoldCode && limits?.interval !== undefined;
}

/** For a value that cannot be built again as it first was. Writing its document costs about as much as a build. */
function byDocument(kind: Kind, given: Limits | undefined): Saver {
  const limits = given && { ...given };
  return (handle) => {
    try {
      const capture = new Capture(limits);
      const [document, bounds] = [capture.of(wasm().liveDocument(handle)), capture.limits];
      wasm().checkBounds(bounds, 0, SIZE_MARGIN * capture.size);
      return mayRunCode(capture, limits) ? undefined : () => create(kind, document, null, bounds);
    } catch (error) {
      // So near a limit, its document may be past it.
      if (error instanceof KalendsError) return undefined;
      throw error;
    }
  };
}

/** A handle that is built again by repeating `build`, unless that has a long past. */
export function repeated(kind: Kind, limits: Limits | undefined, build: Build, ancestors = 0): Handle {
  const zoneReads = localZoneReads;
  const id = build();
  if (ancestors > MOST_ANCESTORS) return derived(kind, limits, id);
  const again = zoneReads === localZoneReads ? build : inLastZone(build);
  return new Handle(id, () => again, ancestors);
}

/** A handle for what a method made, which may have taken code calendars' answers to make. */
export function derived(kind: Kind, limits: Limits | undefined, id: number): Handle {
  return new Handle(id, byDocument(kind, limits));
}

export function build(kind: Kind, source: unknown, { limits, ...keys }: Options): Handle {
  const capture = new Capture(limits);
  const [document, more, bounds] = [capture.of(source), capture.of(keys), capture.limits];
  const again = () => create(kind, document, more, bounds);
  return mayRunCode(capture, limits)
    ? derived(kind, limits, again())
    : repeated(kind, limits, again, capture.ancestors);
}

export function buildSchedule(source: unknown, options: Options): Handle {
  if (typeof source === "string" && hasOnlyZone(options)) {
    // Left to ask for the host's zone itself, the wasm takes a fifth longer.
    const zone = (options.timezone === "local" && localZone()) || options.timezone;
    if (
      (zone === undefined || typeof zone === "string") &&
      source.length + (zone?.length ?? 0) <= SMALL.size
    ) {
      return repeated("Schedule", undefined, () => orThrow(wasm().scheduleFromText(source, zone)));
    }
  }
  return build("Schedule", source, options);
}

function hasOnlyZone(options: object): boolean {
  for (const key in options) if (key !== "timezone") return false;
  return true;
}

/** The handle for an argument that stands for a value of this kind. One that is built here gets `limits`. */
export function handleFor(kind: Kind, source: unknown, limits: Limits | undefined): Handle {
  const isBuilt =
    typeof source === "object" && source !== null && PORTABLE in source && tagOf(source) === kind;
  return isBuilt ? adopt(source as Compiled) : build(kind, source, { limits });
}

const adopted = new WeakMap<Compiled, Handle>();

/** The handle of a schedule, a calendar or hours. One made by another copy of the package is built here, once. */
export function adopt(value: Compiled): Handle {
  if (Compiled.owns(value)) return Compiled.handleOf(value);
  const foreign: Compiled = value;
  let handle = adopted.get(foreign);
  if (!handle) {
    const { kind, document, limits }: Portable = foreign[PORTABLE]();
    handle = build(kind, document, { limits });
    adopted.set(foreign, handle);
  }
  return handle;
}
