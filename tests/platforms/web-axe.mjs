// Checks the screen that a tab shows against WCAG 2.2 AA, with axe-core.

import { createRequire } from "node:module";

const axe = createRequire(new URL("../../web/", import.meta.url))("axe-core");
const TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];

/** What axe-core finds serious. A page that is wider than its window is a fault too. */
export async function accessibilityFaults({ page }) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  return page.evaluate(async (tags) => {
    // Until the page is scrolled to its end, the bar of actions lies over a part of it.
    // The end of a long menu is laid out only as it comes near, which moves that end.
    let height;
    do {
      height = document.documentElement.scrollHeight;
      scrollTo({ top: height, behavior: "instant" });
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    } while (height !== document.documentElement.scrollHeight);
    const { violations } = await window.axe.run({ runOnly: tags, resultTypes: ["violations"], preload: false });
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const faults = serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    const { scrollWidth, clientWidth } = document.documentElement;
    return scrollWidth > clientWidth ? [...faults, `it is ${scrollWidth} px wide`] : faults;
  }, TAGS);
}
