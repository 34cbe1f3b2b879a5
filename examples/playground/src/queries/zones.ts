/** Finds zones by what people call them: a city, a country, an abbreviation or an offset. */

import places from "virtual:places";
import { localTime, zones } from "kalends";
import { isZone } from "./build.ts";

const MOST_FOUND = 40;

export interface ZoneMatch {
  zone: string;
  /** The name by which it was found, if that is not its own. */
  place: string | undefined;
  localNow: string;
}

const folded = (text: string): string =>
  text
    .normalize("NFD")
    .replace(/\p{M}|\./gu, "")
    .replace(/[\s_]+/g, " ")
    .trim()
    .toLowerCase();

const bundled = new Set(zones());

/** The most populous first. A zone's own name comes after the places in it. */
const entries = [
  ...places.filter(([zone]) => bundled.has(zone)),
  ...[...bundled].map((zone): [string, string] => [zone, zone]),
].map(([zone, name]) => ({ zone, name, key: folded(name) }));

const OFFSET = /^(?:utc|gmt)? ?([+−-]) ?(\d\d?)(?::?(\d\d))?$/;

export function searchZones(query: string, now: number, viewerZone: string): ZoneMatch[] {
  const wanted = folded(query);
  const found = new Map<string, string | undefined>();
  const add = (zone: string, place?: string): void => {
    if (!found.has(zone) && found.size < MOST_FOUND && isZone(zone))
      found.set(zone, place === zone ? undefined : place);
  };
  const addAll = (test: (entry: (typeof entries)[number]) => boolean): void => {
    for (const entry of entries) if (!found.has(entry.zone) && test(entry)) add(entry.zone, entry.name);
  };

  const [, sign, hours = "", minutes = "00"] = OFFSET.exec(wanted) ?? [];
  if (sign) {
    // Not the zone `Etc/GMT+2`, which is two hours behind.
    const offset = `${sign.replace("−", "-")}${hours.padStart(2, "0")}:${minutes}`;
    add(offset, "Fixed offset");
    for (const [zone] of new Map(places))
      if (isZone(zone) && localTime(now, zone).endsWith(offset)) add(zone);
  } else if (wanted === "") {
    for (const zone of [viewerZone, "UTC", ...new Map(places).keys()]) add(zone);
  } else {
    if (wanted === "utc" || wanted === "gmt") add("UTC");
    addAll(({ key }) => key === wanted || key.endsWith(`/${wanted}`));
    // Windows names are zones too, though they are not listed.
    if (found.size === 0) add(query.trim());
    addAll(({ key }) => key.startsWith(wanted));
    addAll(({ key }) => wanted.split(" ").every((word) => key.includes(word)));
  }
  return [...found].map(([zone, place]) => ({ zone, place, localNow: localTime(now, zone) }));
}
