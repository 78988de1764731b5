// A short visit in WebKitGTK, which has Safari's engine. Puppeteer cannot drive it, so this speaks plain WebDriver.
// It needs a display: run it under xvfb-run. WEB_PICTURES names a folder that gets a picture of each screen.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, afterEach, before, test } from "node:test";
import { Server } from "./web-server.mjs";
import { SOLUTIONS } from "./web-stages.mjs";
import { EDITOR, MAIN_ACTION, waitFor } from "./web-tab.mjs";

const { WEB_PICTURES } = process.env;
const [BROWSER] = fs.globSync("/usr/lib/*/webkit2gtk-4.1/MiniBrowser");
/** WebDriver's codes for keys. A key such as Control stays down until `RELEASE`. */
const CONTROL = "\uE009";
const RELEASE = "\uE000";

const server = new Server();
const home = fs.mkdtempSync(path.join(os.tmpdir(), "mcplings-webkit-"));
let driver;
/** The driver's address, and then that of its session. */
let address;

async function command(method, route, body) {
  const response = await fetch(address + route, { method, body: body && JSON.stringify(body) });
  const { value } = await response.json();
  assert.ok(response.ok, `${route}: ${value?.error} ${value?.message}`);
  return value;
}

const post = (route, body = {}) => command("POST", route, body);
const run = (script, ...args) => post("/execute/sync", { script: `return (${script})(...arguments)`, args });
const pageText = () => run(() => document.body.innerText);

async function until(what, check) {
  return (await waitFor(check)) ?? assert.fail(`waited in vain for ${what}:\n${await pageText()}`);
}

const sees = (text) => until(text, async () => (await pageText()).includes(text));
const started = () => until("the program", () => run(() => document.querySelector("#loading")?.hidden));

/** The route of the element, which is brought into sight. */
async function find(selector) {
  const show = (selector) => {
    const element = document.querySelector(selector);
    element?.scrollIntoView({ block: "center", behavior: "instant" });
    return element;
  };
  const reference = await until(selector, () => run(show, selector));
  return `/element/${Object.values(reference)[0]}`;
}

const click = async (selector) => post(`${await find(selector)}/click`);

/** The editor would add its own indents to typed text, so this gives it a paste. */
async function replaceText(text) {
  await click(EDITOR);
  await post(`${await find(EDITOR)}/value`, { text: `${CONTROL}a${RELEASE}` });
  await run((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
}

async function visit(link) {
  await post("/url", { url: `${server.origin}/plain/${link}` });
  await started();
}

async function freePort() {
  const probe = new Server();
  await probe.start();
  probe.stop();
  return new URL(probe.origin).port;
}

before(async () => {
  await server.start();
  const port = await freePort();
  driver = spawn("WebKitWebDriver", [`--port=${port}`], { stdio: "ignore", env: { ...process.env, HOME: home } });
  address = `http://127.0.0.1:${port}`;
  assert.ok(await waitFor(() => command("GET", "/status").catch(() => null)), "the driver does not answer");
  const options = { "webkitgtk:browserOptions": { binary: BROWSER, args: ["--automation"] } };
  address += `/session/${(await post("/session", { capabilities: { alwaysMatch: options } })).sessionId}`;
  await post("/window/rect", { width: 1280, height: 800 });
});

afterEach(async (t) => {
  if (!WEB_PICTURES) return;
  fs.writeFileSync(path.join(WEB_PICTURES, `${t.name} (WebKit).png`), await command("GET", "/screenshot"), "base64");
});

after(async () => {
  server.stop();
  await command("DELETE", "").finally(() => driver.kill());
  fs.rmSync(home, { recursive: true, force: true });
});

test("a lesson", async () => {
  await visit("#lesson/layers/1");
  await click(MAIN_ACTION);
  await sees("page 2 of");
  await post("/refresh");
  await started();
  await sees("page 2 of");
  await run(() => history.back());
  await sees("page 1 of");
});

test("a flow", async () => {
  await visit("#play/simple-request/2");
  await click(MAIN_ACTION);
  await sees("step 3 of 7");
  await find("svg .current");
});

test("an exercise", async () => {
  await visit("#exercise/done-but-failed");
  await replaceText("8:late");
  await click(MAIN_ACTION);
  await find(".note.right");
});

test("a workshop stage", async () => {
  await visit("#workshop/hello");
  await replaceText(SOLUTIONS.hello);
  await find(".note.right");
});
