// Starts the browser that WEB_BROWSER names, `chromium` or `firefox`, and gives each test a student of its own.

import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { Server } from "./web-server.mjs";
import { Tab } from "./web-tab.mjs";

const puppeteer = createRequire(new URL("../../web/", import.meta.url))("puppeteer-core");
const { WEB_BROWSER = "chromium", CHROMIUM = "/usr/bin/chromium", FIREFOX = "/usr/bin/firefox-esr" } = process.env;

export const LAPTOP = { width: 1280, height: 720 };
export const PHONE = { width: 360, height: 640, hasTouch: true, isMobile: true };

/** Firefox cannot change its colour scheme while it runs, so there is a browser for each scheme. */
const browsers = new Map();
after(async () => {
  for (const browser of browsers.values()) await browser.close();
});

function launch(scheme) {
  // Both browsers number the schemes in this way.
  const number = scheme === "dark" ? 0 : 1;
  const launchOptions = {
    chromium: {
      executablePath: CHROMIUM,
      // Chromium's sandbox does not start for root, and the checks run as root in a container.
      args: ["--no-sandbox", "--force-prefers-reduced-motion", `--blink-settings=preferredColorScheme=${number}`],
    },
    firefox: {
      browser: "firefox",
      executablePath: FIREFOX,
      extraPrefsFirefox: {
        "ui.prefersReducedMotion": 1,
        "layout.css.prefers-color-scheme.content-override": number,
        // The list of downloads would take the keys that are meant for the page.
        "browser.download.alwaysOpenPanel": false,
      },
    },
  };
  assert.ok(WEB_BROWSER in launchOptions, `WEB_BROWSER is chromium or firefox, and not ${WEB_BROWSER}`);
  return puppeteer.launch({ ...launchOptions[WEB_BROWSER], timeout: 120_000 });
}

/**
 * A browser profile and a server for one test. `input` is `mouse`, `touch` or `keyboard`.
 * The test fails on a script's error, or on a request to another host.
 */
export async function student(t, { viewport = LAPTOP, scheme = "light", input = "mouse" } = {}) {
  if (!browsers.has(scheme)) browsers.set(scheme, await launch(scheme));
  const downloads = fs.mkdtempSync(path.join(os.tmpdir(), "mcplings-downloads-"));
  const downloadBehavior = { policy: "allow", downloadPath: downloads };
  const context = await browsers.get(scheme).createBrowserContext({ downloadBehavior });
  const server = new Server();
  await server.start();
  const faults = [];
  t.after(async () => {
    await context.close();
    server.stop();
    fs.rmSync(downloads, { recursive: true });
    assert.deepEqual(faults, []);
  });

  /** A tab that is still empty. */
  async function newTab() {
    const page = await context.newPage();
    await page.setViewport(viewport);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => {
      const { protocol, origin } = new URL(request.url());
      if (protocol !== "data:" && origin !== server.origin) faults.push(`it asked for ${request.url()}`);
    });
    // A request that the page's own policy stops is never sent, and is a fault all the same.
    await page.evaluateOnNewDocument(() => {
      addEventListener("securitypolicyviolation", (event) => {
        throw new Error(`the page's policy stopped ${event.blockedURI}`);
      });
    });
    return new Tab(page, input, downloads);
  }

  /** A tab in which the program has started. */
  async function open(link = "", site = "plain") {
    const tab = await newTab();
    await tab.page.goto(`${server.origin}/${site}/${link}`);
    await tab.started();
    return tab;
  }

  return { server, newTab, open };
}

/** The text of a file of this repository. */
export function read(file) {
  return fs.readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
}
