// Links, and the browser's history, with a mouse and the shortcut keys.

import assert from "node:assert/strict";
import { test } from "node:test";
import { student } from "./web-support.mjs";
import { EDITOR, MAIN_ACTION } from "./web-tab.mjs";

test("the links of version 0.1.0 still open", async (t) => {
  const tab = await (await student(t)).open("#lesson/json-rpc/3");
  await tab.sees(/JSON-RPC[^]*page 3 of/);
  await tab.visit("#play/simple-request/5");
  await tab.sees("step 5 of 7");
  await tab.visit("#lesson/json-rpc");
  await tab.sees("page 3 of");
  await tab.visit("#exercise/email-schema");
  await tab.find(EDITOR);
  await tab.sees("Define send_email");
  await tab.visit("#playground");
  await tab.sees("Be the model");

  await tab.visit("#play/lifecycle/1?protocol=2026-07-28&all&present");
  await tab.sees("2026-07-28");
  await tab.choose("Full screen");
  await tab.until("the full screen", () => tab.page.evaluate(() => document.fullscreenElement !== null));
  await tab.press("PageDown");
  await tab.isAt(/lifecycle\/2/);
});

test("Back, Forward and reload, in a lesson and in the screens that a flow opens", async (t) => {
  const tab = await (await student(t)).open();
  await tab.choose("JSON-RPC");
  await tab.press("ArrowRight");
  await tab.isAt(/#lesson\/json-rpc\/2$/);
  assert.equal(await tab.page.evaluate(() => document.activeElement.tagName), "H1");
  await tab.reload();
  await tab.sees("A response answers");
  await tab.back();
  await tab.sees("page 1 of");
  await tab.back();
  await tab.sees("The route");
  await tab.forward();
  await tab.sees("page 1 of");

  await tab.visit("#play/simple-request/3?what-if=3:crash");
  await tab.press("t");
  await tab.isAt(/crash;timeline$/);
  await tab.reload();
  await tab.back();
  await tab.isAt(/crash$/);
  await tab.press("e");
  const file = await tab.downloaded(() => tab.use(MAIN_ACTION));
  assert.match(file.text, /tools\/call/);
  await tab.sees(`Downloaded ${file.name}`);

  await tab.press("/");
  await tab.type("stdio pipe");
  await tab.isAt(/#search\?for=stdio\+pipe$/);
});

test("a teacher's site has links to the teacher's own servers and recordings", async (t) => {
  const tab = await (await student(t)).open("#play/library-books/7", "class");
  await tab.sees("The Time Machine");
  await tab.visit("#lesson/library/4");
  await tab.choose("Two loans of one book");
  await tab.sees("A recording of library");
});
