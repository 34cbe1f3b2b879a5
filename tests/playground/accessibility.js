import axe from "axe-core";

/** What axe finds that is serious or critical. `rules` turns some of its rules on or off. */
export async function seriousFaults(page, rules) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  const options = { rules, resultTypes: ["violations"] };
  const { violations } = await page.evaluate((options) => window.axe.run(options), options);
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 120)} ${nodes[0].failureSummary}`);
}
