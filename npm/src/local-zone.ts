/** The host's zone. Asking `Intl` takes ten times as long as building a schedule, so its answer is kept a while. */

/** Grows whenever a build depends on the host's zone. */
export let localZoneReads = 0;

const KEPT_MILLIS = 1000;
/** In 1811 each place kept its own mean time. With 2012, the two tell apart any zones whose clocks now differ. */
const PROBES = [-5e12, 1.342e12].map((epoch) => new Date(epoch));

let known: { name: string | undefined; at: number; clocks: number } | undefined;
let pinned: typeof known;

export function localZone(): string | undefined {
  if (pinned) return pinned.name;
  localZoneReads++;
  let clocks = 0;
  for (const probe of PROBES)
    clocks = clocks * 86_400 + probe.getHours() * 3600 + probe.getMinutes() * 60 + probe.getSeconds();
  const now = Date.now();
  if (known?.clocks !== clocks || Math.abs(now - known.at) > KEPT_MILLIS)
    known = { name: globalThis.Intl?.DateTimeFormat().resolvedOptions().timeZone, at: now, clocks };
  return known.name;
}

/** `build`, which from now on sees the zone that was read last, whatever the host's becomes. */
export function inLastZone(build: () => number): () => number {
  const reading = known;
  return () => {
    const outer = pinned;
    pinned = reading;
    try {
      return build();
    } finally {
      pinned = outer;
    }
  };
}
