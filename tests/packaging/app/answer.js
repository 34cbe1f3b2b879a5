/** Uses the zone data, a code calendar and an error: all the ways across the wasm's boundary. */
export function answer({ Calendar, KalendsError, Schedule }) {
  const next = new Schedule("0 9 * * 1-5", { timezone: "America/Vancouver" })
    .next("2027-01-02")
    .toISOString();
  const working = new Calendar("weekdays").difference((year) => [`${year}-12-25`]).next("2026-12-24");
  try {
    return new Schedule("30 24 * * *");
  } catch (error) {
    return { next, working, error: error instanceof KalendsError && error.code };
  }
}

/** Writes what `action` gives, or the error that it throws, into the page. */
export async function show(action) {
  const output = document.createElement("output");
  try {
    output.textContent = JSON.stringify(await action());
  } catch ({ code, message }) {
    output.textContent = JSON.stringify({ code, message });
  }
  document.body.append(output);
}
