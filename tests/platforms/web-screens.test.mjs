// Walks through one screen of each kind, and checks each with axe-core.
// WEB_PICTURES names a folder that gets a picture of each.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { accessibilityFaults } from "./web-axe.mjs";
import { SOLUTIONS } from "./web-stages.mjs";
import { LAPTOP, PHONE, student } from "./web-support.mjs";
import { EDITOR, MAIN_ACTION } from "./web-tab.mjs";

const { SLOW_CHECKS, WEB_PICTURES } = process.env;

const FIELD = "[data-field]";

const visit = (link) => (tab) => tab.visit(link);
const choose = (text) => (tab) => tab.choose(text);
const use = (selector, text) => (tab) => tab.use(selector, text);
const fill = (selector, text) => (tab) => tab.fill(selector, text);
const goOn = use(MAIN_ACTION);
const allow = choose(/^Allow/);
const hint = choose(/^(Hint|Solution)/);
const stepTo = (selector) => async (tab) => {
  while (!(await tab.query(selector))) await tab.choose(/^Next/);
};

/** A screen's name, a text that it shows, and the steps that lead to it from the screen before. */
const SCREENS = [
  ["first screen", "Begin:"],
  ["menu", "Begin:", choose(/^Menu$/)],
  ["reset", "Begin:", choose("Reset this course")],
  ["help", "Keys that work here", choose("Keep my progress"), choose(/^Close$/), choose(/^Help/)],
  ["flows", "First flows", visit("#flows")],
  ["labs", "Draw a lab", visit("#labs")],
  ["test of labs", "1 of 10", choose("The test: ten")],
  ["tools", "Playground", visit("#tools")],
  ["installed program", /installed program/, choose("Record, debug")],
  ["assigned", "points", visit("#assigned")],
  ["lesson", "page 1 of", visit("#lesson/json-rpc/1")],
  ["flow beside a lesson", "step 1 of", visit("#lesson/layers/1"), use("button.link")],
  ["lesson's last page", "page 6 of", visit("#lesson/layers/6")],
  ["more actions", "page 6 of", use("#more-actions summary")],
  ["flow", "step 3 of", visit("#play/simple-request/3")],
  ["raw bytes", "step 3 of", choose(/^Raw bytes/)],
  ["what the host knows", "step 3 of", choose(/^Host/)],
  ["prediction", /next/i, visit("#play/simple-request/1?predict"), goOn],
  ["slide", "tools/call", visit("#play/simple-request/3?present")],
  ["all steps", "tools/call", visit("#play/simple-request/3;steps")],
  ["timeline", "Timeline", visit("#play/parallel-startup/3;timeline")],
  ["two revisions", "2026-07-28", visit("#play/simple-request/3;compare")],
  ["model's input", "list_directory", visit("#play/simple-request/2;model-input")],
  ["fault in a flow", "stdout", visit("#play/stdout-pollution/1"), stepTo("button.finding")],
  ["findings", "What the rules find", use("button.finding")],
  ["export", ".html", visit("#play/simple-request/3;export")],
  ["what-if menu", "the reply is lost", visit("#play/simple-request/3;what-if")],
  ["what-if", "What if filesystem crashes", use(".choice", "crashes")],
  ["recording", "A recording of library", visit("#recording/library-visit")],
  ["wrong option", "✘", visit("#exercise/who-does-what"), use("input", "The server"), goOn],
  ["right option", "✔", use("input", "The model"), goOn],
  ["options to mark", "Audit a server", visit("#exercise/audit-server"), choose(/^Hint/)],
  ["flow to build", "1 of 7", visit("#exercise/trace-count-lines")],
  ["editor", "✘", visit("#exercise/email-schema"), fill(EDITOR, '{"name": 1, "strict": true}'), goOn],
  ["solution", "One solution", visit("#exercise/done-but-failed"), hint, hint, hint],
  ["passed exercise", "✔", (tab) => tab.back(), fill(EDITOR, "8:late"), goOn],
  ["review", "Review", visit("#review")],
  ["exercises", "Who does what?", visit("#exercises")],
  ["lab", "Listed as failed", visit("#exercise/lab-failed"), use(".options button")],
  ["lab's wire", "3 of 3", visit("#lab/7/3"), choose(/^Wire$/)],
  ["mini-project", "Where should your servers", visit("#exercise/mini-project")],
  ["paste", "Nothing has been pasted", choose("Paste your own servers")],
  ["diagram", "Client 1", fill("[data-paste]", "notes: node notes.js - ✔ Connected"), goOn],
  ["requests", "scenario", goOn],
  ["reflection", "1 of 4", visit("#exercise/mini-project/question-1"), fill(EDITOR, "My own words.")],
  ["report", "Save the report", visit("#exercise/mini-project/save")],
  ["playground", "Be the model", visit("#playground")],
  ["faults", "Healthy", use(".choice", "filesystem")],
  ["be the client", "The handshake", use("button.leave"), choose("Be the client")],
  ["client's reply", "serverInfo", use(".choice", /^initialize/), (tab) => tab.find(EDITOR), goOn],
  ["be the model", "First be the user", visit("#playground;1")],
  ["pick a tool", "read_file", fill(FIELD, "hi"), goOn],
  ["fill in a call", "path", use(".choice", "read_file"), goOn],
  ["consent", "The host asks the user", fill(FIELD, "main.py"), goOn],
  ["call's result", "def ", allow],
  ["another question", "send_message", visit("#tools"), visit("#playground;1"), fill(FIELD, "hello"), goOn],
  ["two fields", "What to say", use(".choice", "send_message"), goOn],
  ["server's question", "Which channel?", fill(`${FIELD}[aria-label^=text]`, "hi"), goOn, allow],
  ["explain", "Paste an error", visit("#explain")],
  ["explanation", "evidence", fill("[data-paste]", "Error: spawn npx ENOENT")],
  ["search", "stdio", visit("#search?for=stdio")],
  ["glossary", "Access token", visit("#glossary")],
  ["symptom map", "A common cause", visit("#symptoms")],
  ["flowchart", "Is the server listed?", visit("#flowchart")],
  ["bad link", "leads to no page", visit("#nowhere")],
  ["workshop", "Say hello", visit("#workshop")],
  ["failed stage", "✘", visit("#workshop/hello"), choose(/^Check/)],
  ["stage's hint", "Hint", hint],
  ["stage's solution", "flush=True", choose(/^Solution/)],
  ["passed stage", "Go on", fill(EDITOR, SOLUTIONS.hello)],
  ["task", "The tests", visit("#assigned"), choose("Convert temperatures")],
  ["failed task", "✘", (tab) => tab.isAt(/^#task\//), (tab) => tab.reload(), goOn],
  ["stage to read", /installed program/, visit("#workshop/host-launch")],
  ["repair", /installed program/, visit("#repair/binder")],
];

const LOOKS = [
  { name: "laptop, light", viewport: LAPTOP, scheme: "light" },
  { name: "phone, dark", viewport: PHONE, scheme: "dark", input: "touch", isSlow: true },
  { name: "laptop, dark", viewport: LAPTOP, scheme: "dark", isSlow: true },
  { name: "phone, light", viewport: PHONE, scheme: "light", input: "touch", isSlow: true },
];

for (const look of LOOKS) {
  test(`axe-core finds nothing serious: ${look.name}`, { skip: look.isSlow && !SLOW_CHECKS }, async (t) => {
    const tab = await (await student(t, look)).open("", "class");
    const isDark = await tab.page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches);
    assert.equal(isDark, look.scheme === "dark");
    for (const [name, text, ...steps] of SCREENS) {
      for (const step of steps) await step(tab);
      await tab.sees(text);
      if (WEB_PICTURES) await tab.page.screenshot({ path: path.join(WEB_PICTURES, `${name} (${look.name}).png`) });
      await t.test(name, async () => assert.deepEqual(await accessibilityFaults(tab), []));
    }
  });
}
