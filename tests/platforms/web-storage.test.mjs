// The progress that the browser keeps: between tabs, between courses, and from an earlier version.

import assert from "node:assert/strict";
import { test } from "node:test";
import { read, student } from "./web-support.mjs";

test("two tabs lose nothing, and another course on the host has none of it until it is imported", async (t) => {
  const { open } = await student(t);
  const first = await open("#lesson/layers/99");
  await open("#lesson/json-rpc/99");
  await first.page.bringToFront();
  const stored = () => first.page.evaluate(() => JSON.stringify({ ...localStorage }));
  await first.until("the other tab's progress", async () => (await stored()).includes("json-rpc"));
  await first.choose(/^Menu$/);
  await first.fill("#student-name", "Zoë Ada");
  const file = await first.downloaded(() => first.choose("Hand in"));
  const { name, lessons } = JSON.parse(file.text);
  assert.deepEqual([file.name, name], ["hand-in.json", "Zoë Ada"]);
  assert.ok(lessons.layers.done && lessons["json-rpc"].done);

  const other = await open("", "class");
  assert.deepEqual((await other.progress()).lessons, {});
  await other.upload("a shopping list");
  await other.sees("cannot import");
  await other.upload(Buffer.from(`\ufeff${file.text}`, "utf16le"));
  await other.sees(/Imported. The course is [1-9]/);
  await other.choose(/^Menu$/);
  await other.choose("Your own labs");
  await other.isAt(/#own-lab\/1$/);
});

test("what version 0.1.0 stored is still there, until the course is reset", async (t) => {
  const { server, newTab, open } = await student(t);
  const stored = JSON.parse(read("tests/fixtures/browser-v1/local-storage.json"));
  const { page } = await newTab();
  await page.goto(`${server.origin}/`);
  await page.evaluate((stored) => void Object.assign(localStorage, stored), stored);

  const tab = await open();
  const before = JSON.parse(stored["mcplings/progress.json"]);
  const now = await tab.progress();
  assert.deepEqual([now.name, now.lessons], [before.name, before.lessons]);
  assert.deepEqual(Object.keys(now.own_labs), Object.keys(before.own_labs));
  assert.deepEqual(now.exercises["email-schema"].work, before.exercises["email-schema"].work);

  await tab.choose(/^Menu$/);
  await tab.choose("Reset this course");
  await Promise.all([tab.page.waitForNavigation({ ignoreSameDocumentNavigation: true }), tab.use("#reset")]);
  await tab.started();
  const { name, lessons, exercises } = await tab.progress();
  assert.deepEqual([name, lessons, exercises], [undefined, {}, {}]);
});
