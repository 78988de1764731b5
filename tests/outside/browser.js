import { join } from "node:path";
import { chromium } from "playwright-core";

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM });

/** A page with the real Mermaid in it, and a function that draws a diagram there and gives the text shown. */
export async function withMermaid(browser) {
  const page = await browser.newPage();
  await page.addScriptTag({ path: join(import.meta.dirname, "node_modules/mermaid/dist/mermaid.min.js") });
  const draw = (source) =>
    page.evaluate(async (source) => {
      document.body.innerHTML = "";
      document.body.innerHTML = (await mermaid.render("picture", source)).svg;
      document.querySelectorAll("svg style").forEach((style) => document.head.append(style));
      return document.body.textContent;
    }, source);
  return { page, draw };
}

export const HOSTILE = [
  `<img src=x onerror=alert(1)>`,
  `"]); click s1 call alert() %%`,
  "`**bold**` [a](b) _c_ $$x$$",
  `end; #35; &amp; a|b \\ {{x}}`,
  `fa:fa-user www.example.com`,
  `direction TB`,
  `日本語 🚀 ﬂ°°60¶ß`,
];
