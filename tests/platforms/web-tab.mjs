// What a student can do and see in one tab. The same call works with a mouse, by touch, or by keyboard.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const MAIN_ACTION = "#main-action";
export const EDITOR = ".cm-content";
const BUTTON = "button, a";

/** Only a test that fails waits this long. */
const PATIENCE_MS = 120_000;
const MOST_TAB_PRESSES = 250;

/** Calls `check` until it gives something, and returns that. Returns null if it never does. */
export async function waitFor(check) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const result = await check();
    if (result) return result;
    await sleep(25);
  }
  return null;
}

/** Runs in the page. While a dialog is open, nothing outside it can be used. */
function firstMatch(selector, pattern, flags) {
  const root = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  const wanted = new RegExp(pattern, flags);
  for (const element of root.querySelectorAll(selector)) {
    const text = (element.labels?.[0] ?? element).textContent.trim();
    const isNamed = wanted.test(text) || wanted.test(element.ariaLabel ?? "");
    if (isNamed && element.checkVisibility() && !element.disabled) return element;
  }
  return null;
}

function patternOf(text) {
  return text instanceof RegExp ? [text.source, text.flags] : [text.replace(/[^\w\s]/g, "\\$&"), ""];
}

/** Each `text` below is a regular expression, or a string that the element's name or text must hold. */
export class Tab {
  #downloads;

  constructor(page, input, downloads) {
    /** Puppeteer's own object. */
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    this.input = input;
    this.#downloads = downloads;
  }

  /** Waits until `check` gives something, and returns that. */
  async until(what, check) {
    const result = await waitFor(check);
    return result ?? assert.fail(`waited in vain for ${what} at ${await this.link()}:\n${await this.text("body")}`);
  }

  /** The element, if it is shown now. */
  async query(selector, text = "") {
    return (await this.page.evaluateHandle(firstMatch, selector, ...patternOf(text))).asElement();
  }

  find(selector, text = "") {
    return this.until(`${selector} ${text}`, () => this.query(selector, text));
  }

  text(selector = "#screen") {
    return this.page.evaluate((selector) => document.querySelector(selector).innerText, selector);
  }

  sees(text) {
    const pattern = new RegExp(...patternOf(text));
    const screen = () => this.page.evaluate(() => document.querySelector("#screen").textContent);
    return this.until(`"${text}"`, async () => pattern.test(await screen()));
  }

  link() {
    return this.page.evaluate(() => location.hash);
  }

  isAt(pattern) {
    return this.until(`the link ${pattern}`, async () => pattern.test(await this.link()));
  }

  async started() {
    await this.until("the program", () => this.page.evaluate(() => document.querySelector("#loading").hidden));
    assert.equal(await this.text("#cause"), "");
  }

  async reload() {
    await this.page.reload();
    await this.started();
  }

  /** Follows a link within the open page. */
  visit(link) {
    return this.#navigate((link) => (location.hash = link), link);
  }

  back() {
    return this.#navigate(() => history.back());
  }

  forward() {
    return this.#navigate(() => history.forward());
  }

  /** The page's own listener is older than this one, so the new screen is there when this returns. */
  async #navigate(move, argument) {
    await this.page.evaluate(() => {
      window.hasMoved = false;
      addEventListener("popstate", () => (window.hasMoved = true), { once: true });
    });
    await this.page.evaluate(move, argument);
    await this.until("another address", () => this.page.evaluate(() => window.hasMoved));
  }

  /** Presses keys such as `Control+a Delete`, one after another. */
  press(keys) {
    assert.notEqual(this.input, "touch", "a phone has no such keys");
    return this.#sendKeys(keys);
  }

  async #sendKeys(keys) {
    const { keyboard } = this.page;
    for (const chord of keys.split(" ")) {
      const held = chord.split("+");
      for (const key of held) await keyboard.down(key);
      for (const key of held.reverse()) await keyboard.up(key);
    }
  }

  /** Clicks a control, taps it, or goes to it with Tab and presses its key. */
  async use(selector, text = "") {
    const control = await this.find(selector, text);
    if (this.input !== "keyboard") return this.#point(control);
    const type = await control.evaluate((element) => element.type);
    await this.#tabTo(control);
    await this.press(type === "radio" || type === "checkbox" ? "Space" : "Enter");
  }

  /** Uses a button or a link. If it is in the screen's menu of further actions, that is opened first. */
  async choose(text) {
    const isInMenu = await this.page.evaluate((pattern, flags) => {
      const hidden = document.querySelectorAll("#more-actions:not([open]) button");
      return [...hidden].some((button) => new RegExp(pattern, flags).test(button.textContent));
    }, ...patternOf(text));
    if (isInMenu && !(await this.query(BUTTON, text))) await this.use("#more-actions summary");
    await this.use(BUTTON, text);
  }

  /** Puts the cursor in a field or an editor. */
  async enter(selector) {
    const field = await this.find(selector);
    await (this.input === "keyboard" ? this.#tabTo(field) : this.#point(field));
  }

  /** Types where the cursor is. */
  type(text) {
    return this.page.keyboard.type(text);
  }

  /** Replaces all the text of a field or an editor, by a paste. */
  async fill(selector, text) {
    await this.enter(selector);
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    // On a phone, these keys stand for the browser's own "Select all" and "Paste", which a test cannot tap.
    await this.#sendKeys("Control+a Control+v");
  }

  /** Fails if something else lies over the control. */
  async #point(control) {
    const { x, y } = await this.until(`a way to ${await control.evaluate((element) => element.outerHTML)}`, () =>
      control.evaluate(async (element) => {
        const topBefore = element.getClientRects()[0].top;
        element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
        const { left, right, top, bottom } = element.getClientRects()[0];
        // The rows of a long list get their true height in the frames after they have come into sight.
        if (element.closest(".menu") && Math.abs(top - topBefore) > 1) {
          for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
          return null;
        }
        const x = Math.round((Math.max(left, 0) + Math.min(right, innerWidth)) / 2);
        const y = Math.round((Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2);
        return element.contains(document.elementFromPoint(x, y)) && { x, y };
      }),
    );
    if (this.input === "mouse") return this.page.mouse.click(x, y);
    await this.page.touchscreen.tap(x, y);
  }

  /** Tab stops at one radio button of a group, and the arrows lead to the others. */
  async #tabTo(control) {
    for (let presses = 0; presses < MOST_TAB_PRESSES; presses++) {
      const keys = await control.evaluate((element) => {
        const focused = document.activeElement;
        if (focused === element) return null;
        if (element.type === "radio" && focused.name === element.name) return "ArrowDown";
        const isBefore = focused.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_PRECEDING;
        const tab = isBefore ? "Shift+Tab" : "Tab";
        // In the editor of Python, Tab indents unless Escape comes first.
        return focused.closest("[data-language=python]") ? `Escape ${tab}` : tab;
      });
      if (keys === null) return;
      await this.press(keys);
    }
    assert.fail(`Tab does not reach ${await control.evaluate((element) => element.outerHTML)}`);
  }

  /** The file that the browser saves when `cause` is called. */
  async downloaded(cause) {
    await cause();
    const name = await this.until("a download", () => {
      const names = fs.readdirSync(this.#downloads);
      if (names.length !== 1 || /^\.|\.(crdownload|part)$/.test(names[0])) return null;
      // Firefox makes an empty file first.
      return fs.statSync(path.join(this.#downloads, names[0]), { throwIfNoEntry: false })?.size && names[0];
    });
    const bytes = fs.readFileSync(path.join(this.#downloads, name));
    fs.rmSync(path.join(this.#downloads, name));
    return { name, bytes, text: bytes.toString() };
  }

  /** Gives these bytes to "Import a file". */
  async upload(bytes) {
    const file = path.join(this.#downloads, "upload.json");
    fs.writeFileSync(file, bytes);
    const before = await this.text();
    await (await this.page.$("#upload")).uploadFile(file);
    await this.until("the import", async () => (await this.text()) !== before);
    fs.rmSync(file);
  }

  /** The student's progress, as the menu downloads it. */
  async progress() {
    await this.use("#open-menu");
    return JSON.parse((await this.downloaded(() => this.choose("Download progress"))).text);
  }
}
