import { answer, show } from "./answer.js";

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

  slimWithoutInit: async () => answer(await import("kalends/slim")),

  async bothWasms() {
    const [preview, full] = await Promise.all([import("kalends"), import("kalends/scheduler")]);
    const calendar = new preview.Calendar((year) => [`${year}-12-25`]);
    const schedule = new full.Schedule({ union: [new preview.Schedule("0 9 * * *", { calendar })] });
    return {
      ...answer({ ...full, KalendsError: preview.KalendsError }),
      separate: preview.Schedule !== full.Schedule,
      christmas: schedule.next("2026-06-01"),
    };
  },
};

show(PAGES[location.search.slice(1)]);
