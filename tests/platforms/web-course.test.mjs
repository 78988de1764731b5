// One student takes the course by touch alone on a phone, and another by keyboard alone.
// They follow no link: each activity is reached from the first screen.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SOLUTIONS } from "./web-stages.mjs";
import { PHONE, student } from "./web-support.mjs";
import { EDITOR, MAIN_ACTION } from "./web-tab.mjs";

/** No question has this many options, and no exercise this many hints. */
const MOST_TRIES = 12;

async function begin(tab, list, title) {
  await tab.use("#home");
  await tab.choose(new RegExp(`^${list}$`));
  await tab.use(".choice", title);
}

async function lesson(tab) {
  await tab.choose("Begin:");
  await tab.use("button.link", "Watch your first request");
  await tab.use(MAIN_ACTION);
  await tab.sees("step 2 of");
  await tab.back();
  const pages = Number((await tab.text()).match(/page 1 of (\d+)/)[1]);
  for (let page = 2; page <= pages; page++) {
    await tab.use(MAIN_ACTION);
    await tab.sees(`page ${page} of`);
  }
  await tab.reload();
  await tab.back();
  await tab.sees(`page ${pages - 1} of`);
}

/** Tries the options in turn, until one is right. */
async function pickOption(tab) {
  for (let tries = 0; tries < MOST_TRIES && !(await tab.query(".note.right")); tries++) {
    await tab.use(".choice:not(.wrong) input[type=radio]");
    await tab.use(MAIN_ACTION);
    await tab.find(".note.right, .note.wrong");
  }
  await tab.find(".note.right");
}

/** Fails once, takes hints up to the solution, goes Back, and pastes that. */
async function writeAnswer(tab) {
  await tab.fill(EDITOR, "wrong");
  await tab.use(MAIN_ACTION);
  await tab.find(".note.wrong");
  for (let hints = 0; hints < MOST_TRIES && (await tab.query("[data-editor]")); hints++) {
    await tab.choose(/^(Hint|Solution)/);
  }
  await tab.sees("One solution");
  const solution = await tab.text("#screen pre");
  await tab.back();
  await tab.find(EDITOR, /^wrong$/);
  await tab.fill(EDITOR, solution);
  await tab.use(MAIN_ACTION);
  await tab.find(".note.right");
}

async function answerEachPart(tab, title) {
  await begin(tab, "Exercises", title);
  const count = Number((await tab.text()).match(/1 of (\d+)/)[1]);
  for (let part = 1; part <= count; part++) {
    if (part === 2) await tab.reload();
    await tab.sees(`${part} of ${count}`);
    await ((await tab.query("[data-editor]")) ? writeAnswer(tab) : pickOption(tab));
    if (part < count) await tab.use(MAIN_ACTION);
  }
}

async function questions(tab) {
  await answerEachPart(tab, "Who does what?");
}

async function flowToBuild(tab) {
  await answerEachPart(tab, "Build the flow: count the lines");
}

async function optionsToMark(tab) {
  await begin(tab, "Exercises", "Audit a server");
  for (const flaw of ["any SQL", "A path can lead out", "stack traces", "too many", "any size", "any rate"]) {
    await tab.use("input[type=checkbox]", flaw);
  }
  await tab.use(MAIN_ACTION);
  await tab.find(".note.right");
}

async function writtenAnswers(tab) {
  await begin(tab, "Exercises", "Define send_email");
  await tab.enter(EDITOR);
  await tab.type("ü-typed");
  await tab.reload();
  await tab.find(EDITOR, "ü-typed");
  // A schema, a request, a response and a server's design.
  for (const title of ["Define send_email", "Call a tool by hand", "Report a count", "Design a notes server"]) {
    await begin(tab, "Exercises", title);
    await writeAnswer(tab);
  }
}

async function flowToBreak(tab) {
  await begin(tab, "Exercises", "Done, but told that it failed");
  await tab.choose(/^Open flow/);
  for (let step = 1; step < 8; step++) await tab.use(MAIN_ACTION);
  await tab.choose(/^What if/);
  await tab.use(".choice", "replies too late");
  await tab.use("button.leave");
  await tab.find(EDITOR, "8:late");
  await tab.reload();
  await tab.use(MAIN_ACTION);
  await tab.find(".note.right");
}

async function solveLab(tab) {
  for (let tries = 0; tries < 3 * MOST_TRIES && !/Solved/.test(await tab.text()); tries++) {
    const option = ".options button:not(.wrong)";
    if (await tab.query(option)) {
      await tab.use(option);
    } else {
      // The last hint puts the pointer on the right line of the evidence.
      await tab.choose("Get a hint");
      await tab.use(MAIN_ACTION);
    }
  }
  await tab.sees("Solved");
}

async function labs(tab) {
  await begin(tab, "Fault labs", "Listed as failed");
  await tab.choose(/^stderr$/);
  await solveLab(tab);

  await begin(tab, "Fault labs", "Draw a lab");
  await tab.isAt(/#lab\/\d+\/1$/);
  for (let tries = 0; tries < MOST_TRIES && !/2 of 3/.test(await tab.text()); tries++) {
    await tab.use(".options button:not(.wrong)");
  }
  await tab.reload();
  await tab.sees("What is the cause?");
  await solveLab(tab);
}

async function whatIf(tab) {
  await begin(tab, "Flows", "One question, seven stages");
  await tab.use(MAIN_ACTION);
  await tab.use(MAIN_ACTION);
  await tab.choose(/^What if/);
  await tab.isAt(/3;what-if$/);
  await tab.reload();
  await tab.use(".choice", "crashes");
  await tab.isAt(/what-if=3%3Acrash$/);
  await tab.reload();
  await tab.sees("What if filesystem crashes");
  await tab.back();
  await tab.isAt(/;what-if$/);
}

async function miniProject(tab) {
  await begin(tab, "Exercises", "Report on your own setup");
  await tab.choose("Paste your own servers");
  const servers = ["notes: node notes.js --token hunter2 - ✔ Connected", "db: uvx db - ✘ Failed to connect"];
  await tab.fill("[data-paste]", servers.join("\n"));
  await tab.sees("2 lines");
  await tab.use(MAIN_ACTION);
  await tab.sees("Client 2");
  await tab.reload();
  await tab.sees("Client 2");
  await tab.use(MAIN_ACTION);
  for (let request = 0; request < 2; request++) await tab.choose(/scenario$/);
  for (let question = 1; question <= 4; question++) {
    await tab.fill(EDITOR, `My own words ${question}.`);
    if (question === 2) await tab.reload();
    await tab.use(MAIN_ACTION);
  }
  await tab.back();
  await tab.find(EDITOR, "My own words 4.");
  await tab.forward();
  await tab.sees("Save the report");
  const report = await tab.downloaded(() => tab.use(MAIN_ACTION));
  assert.match(report.text, /--token \*\*\*[^]*My own words 2/);
  await tab.sees("Every section is there");
  assert.doesNotMatch(await tab.text(), /\/Downloads|mcplings check/);
  const stored = await tab.page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));
  assert.doesNotMatch(stored, /hunter2/);
}

async function workshop(tab) {
  await begin(tab, "Workshop", "Say hello");
  for (const [stage, code] of Object.entries(SOLUTIONS)) {
    await tab.isAt(new RegExp(`#workshop/${stage}$`));
    // The code of the stage before is not enough.
    await tab.choose(/^Check/);
    await tab.find(".note.wrong");
    await tab.fill(EDITOR, code);
    await tab.find(".note.right");
    await tab.choose(/^Go on/);
  }
  await tab.reload();
  await tab.back();
  await tab.isAt(/#workshop\/requests$/);
  await tab.find(EDITOR, "def handle(line):    try:");
}

async function allIsCounted(tab) {
  const { lessons, exercises, workshop } = await tab.progress();
  assert.deepEqual(Object.keys(SOLUTIONS).filter((stage) => !workshop[stage]?.done), []);
  assert.equal(lessons.layers.done, true);
  const taken = [
    "who-does-what", "trace-count-lines", "audit-server", "email-schema", "call-by-hand", "respond-count",
    "design-notes-server", "done-but-failed", "lab-failed", "mini-project",
  ];
  assert.deepEqual(taken.filter((id) => !exercises[id]?.done), []);
}

const ACTIVITIES = [
  lesson, questions, optionsToMark, flowToBuild, writtenAnswers, flowToBreak, labs, whatIf, miniProject, workshop,
  allIsCounted,
];

async function takeCourse(t, options) {
  const tab = await (await student(t, options)).open();
  for (const activity of ACTIVITIES) await t.test(activity.name, () => activity(tab));
}

test("by touch alone, at 360x640", (t) => takeCourse(t, { input: "touch", viewport: PHONE }));

test("by keyboard alone", { skip: !process.env.SLOW_CHECKS }, (t) => takeCourse(t, { input: "keyboard" }));
