import { answer, show } from "./answer.js";

function phrase({ Schedule }, { fromText }) {
  const schedule = fromText("weekdays at 9am");
  return [schedule.constructor === Schedule, schedule.toJSON().cron];
}

const PAGES = {
  plain: async () => answer(await import("kalends")),

  async slim() {
    const slim = await import("kalends/slim");
    await slim.init();
    return answer(slim);
  },

  async slimByUrl() {
    const slim = await import("kalends/slim");
    await slim.init("/missing.wasm").catch(() => {});
    await slim.init((await import("kalends/kalends.wasm?url")).default);
    return answer(slim);
  },

  text: async () => phrase(await import("kalends"), await import("kalends/text")),

  async slimText() {
    const slim = await import("kalends/slim");
    await slim.init();
    return phrase(slim, await import("kalends/slim/text"));
  },

  slimWithoutInit: async () => answer(await import("kalends/slim")),

  async bothWasms() {
    const [preview, full] = await Promise.all([import("kalends"), import("kalends/scheduler")]);
    const calendar = new preview.Calendar((year) => [`${year}-12-25`]);
    const schedule = new preview.Schedule("0 9 * * *", { calendar });
    const engine = new full.Engine({ calendars: { christmas: calendar } });
    const jobs = [schedule, { union: [schedule] }, { cron: "0 9 * * *", calendar: "christmas" }];
    return {
      ...answer({ ...full, KalendsError: preview.KalendsError }),
      separate: preview.Schedule !== full.Schedule,
      christmas: jobs.map((schedule, at) => engine.add({ id: `job${at}`, schedule }, "2026-06-01").next),
      reverse: answer({ ...preview, KalendsError: full.KalendsError }).error,
    };
  },
};

show(PAGES[location.search.slice(1)]);
