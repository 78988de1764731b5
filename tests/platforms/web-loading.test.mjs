// What the site fetches, and how much. A request to another host fails any test: see `student`.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { student } from "./web-support.mjs";
import { EDITOR, MAIN_ACTION } from "./web-tab.mjs";

const { SITE, WEB_PROFILE = "web" } = process.env;

const gzipped = (files) => files.reduce((sum, file) => sum + gzipSync(fs.readFileSync(file)).length, 0);
const isPyodide = (file) => path.basename(path.dirname(file)) === "python";

test("without Pyodide, all of it is at most 3.5 MB gzipped", { skip: WEB_PROFILE !== "web" }, () => {
  const entries = fs.readdirSync(path.join(SITE, "plain"), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
  const size = gzipped(files.filter((file) => !isPyodide(file)));
  assert.ok(size <= 3.5e6, `${size} bytes`);
});

test("the lessons can be read before the program has come, in under 200 kB", async (t) => {
  const { server, newTab } = await student(t);
  const sendProgram = server.hold("mcplings.wasm.gz");
  const tab = await newTab();
  await tab.page.goto(`${server.origin}/plain/`);
  await tab.sees("MCP is how an AI app talks to tools and data.");
  await tab.page.waitForNetworkIdle({ concurrency: 1 });
  await tab.choose("JSON-RPC");
  await tab.sees("page 1 of");
  await tab.use(MAIN_ACTION);
  await tab.sees("A response answers");
  assert.ok(gzipped(server.sent) < 200e3, `${gzipped(server.sent)} bytes`);

  sendProgram();
  await tab.started();
  assert.equal((await tab.progress()).lessons["json-rpc"].place, 1);
});

test("Pyodide is fetched only when a stage of the workshop is opened", async (t) => {
  const { server, open } = await student(t);
  const tab = await open("#exercise/email-schema");
  await tab.find(EDITOR);
  await tab.visit("#workshop");
  await tab.sees("Say hello");
  await tab.page.waitForNetworkIdle();
  assert.deepEqual(server.sent.filter(isPyodide), []);

  await tab.choose("Say hello");
  await tab.sees("Your code is checked whenever you pause");
  assert.ok(server.sent.some(isPyodide));
});
