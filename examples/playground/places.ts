/** Makes the zone picker's list of names when the site is built, so that the page downloads only those. */

import timeZones from "@vvo/tzdb/raw-time-zones.json" with { type: "json" };
import cities from "city-timezones";
import type { Plugin } from "vite";

const MODULE = "virtual:places";
const SMALLEST_CITY = 150_000;

/** A name that several zones share, such as EST or Brazil, finds first the one with the most people in its cities. */
function listPlaces(): [zone: string, name: string][] {
  const zoneOf = new Map(timeZones.flatMap(({ name, group }) => group.map((alias) => [alias, name])));
  for (const { name } of timeZones) zoneOf.set(name, name);
  const people = new Map<string, number>();
  for (const { timezone, pop } of cities.cityMapping) {
    const zone = zoneOf.get(timezone) ?? timezone;
    people.set(zone, (people.get(zone) ?? 0) + pop);
  }

  const ofZones = timeZones
    .toSorted((one, other) => (people.get(other.name) ?? 0) - (people.get(one.name) ?? 0))
    .flatMap(
      ({ name, countryName, countryCode, abbreviation, dstAbbreviation, alternativeName, mainCities }) => {
        // North Americans also write ET for EST and EDT.
        const generic = countryCode === "US" ? abbreviation.replace(/ST$/, "T") : undefined;
        const names = [countryName, abbreviation, dstAbbreviation, generic, alternativeName, ...mainCities];
        return names.flatMap((place): [string, string][] => (place ? [[name, place]] : []));
      },
    );
  const ofCities = cities.cityMapping
    .filter(({ pop, timezone }) => pop >= SMALLEST_CITY && timezone)
    .toSorted((one, other) => other.pop - one.pop)
    .map(({ timezone, city }): [string, string] => [zoneOf.get(timezone) ?? timezone, city]);
  return [...new Map([...ofZones, ...ofCities].map((place) => [String(place), place])).values()];
}

export const places = (): Plugin => ({
  name: "places",
  resolveId: (id) => (id === MODULE ? `\0${MODULE}` : undefined),
  load: (id) => (id === `\0${MODULE}` ? `export default ${JSON.stringify(listPlaces())}` : undefined),
});
