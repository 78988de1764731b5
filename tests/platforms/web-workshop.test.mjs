// The workshop and a task in the page, against the installed program, which MCPLINGS names.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { read, student } from "./web-support.mjs";
import { EDITOR } from "./web-tab.mjs";

const { unzipSync } = createRequire(new URL("../../web/", import.meta.url))("fflate");
const here = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url));
const { MCPLINGS = here("target/debug/mcplings") } = process.env;
const STAGES = [
  ...["hello", "notifications", "requests", "list-tools", "call-tools", "tool-errors", "arguments", "search"],
  ...["resources", "prompts", "persist", "safe", "shutdown"],
];
const VERDICT = "[data-subject=verdict] .note";
const DETAILS = "[aria-label=Details]";

const home = fs.mkdtempSync(path.join(os.tmpdir(), "mcplings-workshop-"));
after(() => fs.rmSync(home, { recursive: true }));

function installed(...words) {
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home }, encoding: "utf8" };
  const { stdout, error } = spawnSync(path.resolve(MCPLINGS), words, options);
  assert.ifError(error);
  return stdout;
}

const check = (...words) => JSON.parse(installed("workshop", "check", "--format", "json", ...words));

function solution(stage) {
  if (!fs.existsSync(path.join(home, stage))) installed("workshop", "new", stage, "--solved", stage);
  return fs.readFileSync(path.join(home, stage, "server.py"), "utf8");
}

/** The solution of a stage, with these lines from line 4 on. */
const withLines = (lines, stage = "hello") => solution(stage).replace("import json\n", `import json\n${lines}\n`);

/** Without the titles and numbers that each run draws afresh. */
const words = (text) => text.replace(/\S*\d\S*|[`✔✘]/g, "").replace(/\s+/g, " ").trim();

async function verdict(tab) {
  await tab.find(`${VERDICT}:is(.right, .wrong)`);
  return tab.text(VERDICT);
}

async function verdictOn(tab, code) {
  await tab.fill(EDITOR, code);
  return verdict(tab);
}

const codeOf = async (tab) => (await tab.progress()).code;

const TEMPERATURES = `
def call_tool(params):
    is_celsius = params["name"] == "to_fahrenheit"
    degrees = params.get("arguments", {}).get("celsius" if is_celsius else "fahrenheit")
    if degrees is None or degrees < (-273.15 if is_celsius else -459.67):
        return tool_error("Give a temperature above absolute zero.")
    return tool_result(str(round(degrees * 9 / 5 + 32 if is_celsius else (degrees - 32) * 5 / 9, 1)))

TOOLS = [
    {"name": name, "description": "Convert a temperature.",
     "inputSchema": {"type": "object", "properties": {unit: {"type": "number"}}, "required": [unit]}}
    for name, unit in [("to_fahrenheit", "celsius"), ("to_celsius", "fahrenheit")]
]

if __name__`;

test("the stages and a task are judged as when installed, count in the hand-in, and download", async (t) => {
  const tab = await (await student(t)).open("#workshop/hello", "class");
  for (const [position, stage] of STAGES.entries()) {
    assert.match(await verdictOn(tab, solution(stage)), /Passed/, stage);
    await tab.choose("Go on");
    // The solution of `safe` passes `shutdown` too.
    if (position >= STAGES.indexOf("safe")) continue;
    const { stages } = check("--stage", STAGES[position + 1], stage);
    assert.equal(words(await verdict(tab)), words(stages.at(-1).feedback.split("\n")[0]), stage);
  }

  const { name, bytes } = await tab.downloaded(() => tab.choose(/^Download(D|$| Download)/));
  assert.equal(name, "notes.zip");
  for (const [file, content] of Object.entries(unzipSync(bytes))) {
    if (file.endsWith("/")) fs.mkdirSync(path.join(home, file));
    else fs.writeFileSync(path.join(home, file), content);
  }
  const { stages } = check("notes");
  assert.deepEqual(stages.map(({ status }) => status), Array(13).fill("passed"));

  await tab.visit("#assigned");
  await tab.choose("Convert temperatures");
  await tab.choose(/^Check/);
  assert.match(await verdict(tab), /0 of 10 points.*water boils/s);
  assert.match(await verdictOn(tab, solution("arguments").replace("\nif __name__", TEMPERATURES)), /10 of 10 points/);

  await tab.choose(/^Menu$/);
  await tab.fill("#student-name", "Ada");
  fs.writeFileSync(path.join(home, "hand-in.json"), (await tab.downloaded(() => tab.choose("Hand in"))).bytes);
  const table = installed("grade", "--course", here("examples/course"), "--format", "csv", "hand-in.json");
  const [titles, points] = table.split("\n").map((row) => row.split(","));
  const pointsFor = (title) => Number(points[titles.findIndex((it) => it.startsWith(title))]);
  assert.deepEqual([pointsFor("A server"), pointsFor("A second server")], [25, 10], table);
});

test("mistakes are named, and no code can hang the page or leave its Worker", async (t) => {
  const { server, open } = await student(t);
  const tab = await open("#workshop/hello");
  const endless = "while True:\n    try:\n        while True: pass\n    except BaseException: pass";
  for (const [code, problem, details] of [
    [solution("hello").replace("message), flush=True", "message)"), /sat in a buffer/, /unflushed-stdout/],
    [withLines("json.loads('')"), /JSONDecodeError/, /where\s+server\.py, line 4\b/],
    [withLines(endless), /got stuck/, /where\s+server\.py, line 6\b/],
    [withLines("while True: print('hi')"), /not an MCP message/, /wrote without end/],
    [withLines("import js"), /ModuleNotFoundError/, /no other package/],
    [withLines("import threading; threading.Thread().start()"), /has no threads/, /line 4/],
    [withLines(`import urllib.request as it; it.urlopen("${server.origin}/plain/LICENSE.txt")`), /URLError/, /line 4/],
    [withLines("import os; os._exit(3)"), /exit status 3/, /nothing/],
  ]) {
    assert.match(await verdictOn(tab, code), problem);
    assert.match(await tab.text(DETAILS), details);
    assert.doesNotMatch(await tab.text(DETAILS), /launcher|terminal|\/home\//);
  }
  assert.ok(!server.sent.some((file) => file.endsWith("LICENSE.txt")));

  const usual = "import asyncio, sqlite3, time\ntime.sleep(9)\nasyncio.run(asyncio.to_thread(sqlite3.connect, 'a.db'))";
  assert.match(await verdictOn(tab, withLines(usual)), /Passed/);

  // Nothing of one launch is left in the next, and nothing is written after a kill.
  await tab.visit("#workshop/persist");
  const atExit = "import atexit\njson.kept = getattr(json, 'kept', {})";
  const forgetful = withLines(atExit, "persist")
    .replace(/^NOTES\b.*$/m, "NOTES = json.kept")
    .replace(/note_path\(title\)\.write_bytes\(/, "atexit.register(note_path(title).write_bytes, ");
  assert.match(await verdictOn(tab, forgetful), /gone after your server is killed.*wrote nothing/);
});

test("kept code is there in each tab, and runs only when it is asked to", async (t) => {
  const { server, newTab, open } = await student(t);
  const stored = JSON.parse(read("tests/fixtures/browser-with-code/local-storage.json"));
  const { page } = await newTab();
  await page.goto(`${server.origin}/`);
  await page.evaluate((stored) => void Object.assign(localStorage, stored), stored);

  const tab = await open();
  assert.ok(!server.sent.some((file) => file.includes("/python/")));
  await tab.visit("#workshop/hello");
  await tab.find(VERDICT, "whenever you pause");
  await tab.find(EDITOR, "Zoë's server");
  await tab.choose(/^Check/);
  assert.match(await verdict(tab), /Passed/);

  const second = await open("#workshop/hello");
  await second.fill(EDITOR, "print('from the second tab')");
  await second.reload();
  await second.find(EDITOR, "from the second tab");
  await tab.page.bringToFront();
  await tab.find(EDITOR, "from the second tab");
  await tab.find(VERDICT, "whenever you pause");
  const before = JSON.parse(stored["mcplings:/plain/:progress.json"]).code;
  assert.deepEqual(await codeOf(tab), { ...before, notes: "print('from the second tab')" });
  assert.equal(await codeOf(await open("", "class")), undefined);
});
