// Checks the screen that a tab shows against WCAG 2.2 AA, with axe-core.

import { createRequire } from "node:module";

const axe = createRequire(new URL("../../web/", import.meta.url))("axe-core");
const TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];

/** What axe-core finds serious. A page that is wider than its window is a fault too. */
export async function accessibilityFaults({ page }) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  return page.evaluate(async (tags) => {
    // What is far from sight is not laid out yet, and axe-core would measure it in the wrong place.
    const layOutAll = new CSSStyleSheet();
    layOutAll.replaceSync(".menu, .menu > li { content-visibility: visible !important; }");
    document.adoptedStyleSheets.push(layOutAll);
    // Until the page is scrolled to its end, the bar of actions lies over a part of it.
    scrollTo({ top: document.documentElement.scrollHeight, behavior: "instant" });
    const { violations } = await window.axe.run({ runOnly: tags, resultTypes: ["violations"], preload: false });
    document.adoptedStyleSheets.pop();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const faults = serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    const { scrollWidth, clientWidth } = document.documentElement;
    return scrollWidth > clientWidth ? [...faults, `it is ${scrollWidth} px wide`] : faults;
  }, TAGS);
}
