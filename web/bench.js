// Measures how long a site takes to draw a key or a click: node web/bench.js http://localhost:8000/
// It counts the time that the page's thread spends on a processor, so other programs disturb it little.

import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";

const [site] = process.argv.slice(2);
const { CHROMIUM = "/usr/bin/chromium" } = process.env;
/** How long the user reads the first screen. */
const READING_MS = 5000;

const keys = (names) => names.map((name) => (page) => page.keyboard.press(name));
const forward = (count) => keys(Array(count).fill("ArrowRight"));
const follow = (link) => (page) => page.evaluate((link) => (globalThis.location.hash = link), link);
const FLOWS = ["lifecycle", "oauth-sign-in", "paging", "prompt-injection", "sampling", "session-lost", "sql-injection"];

/** A case opens its link and clicks its field. Then each of its events is timed. */
const CASES = [
  { name: "A tab of the first screen", link: "", events: forward(6) },
  { name: "The next page of a lesson", link: "lesson/json-rpc/1", events: forward(3) },
  { name: "A flow opens", link: "flows", events: FLOWS.map((id) => follow(`play/${id}/1`)) },
  { name: "A step of a flow", link: "play/simple-request/1", events: forward(6) },
  { name: "A step of a long flow", link: "play/readme-to-issue/1?all", events: forward(20) },
  { name: "A key in an editor", link: "exercise/email-schema", field: ".cm-content", events: keys([..."required"]) },
  { name: "A key in the search", link: "search", field: "[type=search]", events: keys([..."tool call"]) },
  { name: "A drawn lab opens", link: "labs", events: [7, 8, 9, 10, 11].map((seed) => follow(`lab/${seed}`)) },
];

/** The milliseconds that the page has worked so far, once it has drawn all that is due. */
async function timeUsed(devTools) {
  await sleep(100);
  const { metrics } = await devTools.send("Performance.getMetrics");
  const ms = (name) => 1000 * metrics.find((metric) => metric.name === name).value;
  return {
    script: ms("ScriptDuration"),
    layout: ms("RecalcStyleDuration") + ms("LayoutDuration"),
    all: ms("TaskDuration") - ms("DevToolsCommandDuration"),
  };
}

async function measure(page, devTools, { name, link, field, events }) {
  await follow(link)(page);
  if (field) await page.locator(field).click();
  const times = { script: [], layout: [], all: [] };
  let before = await timeUsed(devTools);
  for (const event of events) {
    await event(page);
    const after = await timeUsed(devTools);
    for (const part of Object.keys(times)) times[part].push(after[part] - before[part]);
    before = after;
  }
  const median = (list) => list.toSorted((a, b) => a - b)[list.length >> 1];
  const cells = [median(times.script), median(times.layout), median(times.all), Math.max(...times.all)];
  console.log(`| ${name} | ${cells.map((ms) => `${ms.toFixed(0)} ms`).join(" | ")} |`);
}

// Chromium's sandbox does not start for root. With motion, the later frames of an animation would be counted too.
const args = ["--no-sandbox", "--force-prefers-reduced-motion"];
const browser = await puppeteer.launch({ executablePath: CHROMIUM, args });
try {
  const page = await browser.newPage();
  await page.setViewport({ width: 1280, height: 720 });
  await page.goto(site);
  await page.waitForSelector("#loading[hidden]");
  await sleep(READING_MS);
  const devTools = await page.createCDPSession();
  await devTools.send("Performance.enable", { timeDomain: "threadTicks" });
  console.log("| Event | Script | Style and layout | In all | At worst |\n|---|---|---|---|---|");
  for (const one of CASES) await measure(page, devTools, one);
} finally {
  await browser.close();
}
