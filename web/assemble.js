// Puts the compiled program, the page, its libraries and a course into one folder. `build` calls it.

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { writePython } from "./assemble-python.js";
import { Program } from "./page/program.ts";

const [wasm, out, course] = process.argv.slice(2);
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** The extension of the files that the program reads in each folder of a course. */
const COURSE_FOLDERS = new Map([
  ["lessons", ".md"],
  ["exercises", ".toml"],
  ["scenarios", ".toml"],
  ["servers", ".toml"],
  ["recordings", ".jsonl"],
]);
const TASK_FILES = ["task.md", "mcp-tests.toml"];

// Only what the program reads is published. A teacher's notes and hand-ins may lie beside it.
function pack(folder, extension, subfolders = new Map()) {
  const packed = {};
  for (const name of fs.readdirSync(folder).sort()) {
    const file = path.join(folder, name);
    if (name.startsWith(".")) continue;
    if (fs.statSync(file).isDirectory()) {
      const inner = subfolders.get(name.toLowerCase());
      if (inner) packed[name] = pack(file, inner);
    } else if (name.toLowerCase().endsWith(extension)) {
      packed[name] = fs.readFileSync(file, "base64");
    }
  }
  return packed;
}

/** A task's model answer, and any tests that are kept beside it, are not published. */
function packTasks(folder) {
  const packed = {};
  for (const id of fs.readdirSync(folder).sort()) {
    const task = path.join(folder, id);
    if (!fs.statSync(task).isDirectory()) continue;
    const names = fs.readdirSync(task).filter((name) => TASK_FILES.includes(name.toLowerCase()));
    if (names.length < TASK_FILES.length) continue;
    packed[id] = Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(task, name), "base64")]));
  }
  return packed;
}

function packCourse(folder) {
  const packed = pack(folder, ".toml", COURSE_FOLDERS);
  for (const name of fs.readdirSync(folder)) {
    const file = path.join(folder, name);
    if (name.toLowerCase() === "tasks" && fs.statSync(file).isDirectory()) packed[name] = packTasks(file);
  }
  // Beside a folder of scenarios, the manifest is the only loose file that is read.
  if (Object.keys(packed).some((name) => name.toLowerCase() === "scenarios")) {
    for (const name of Object.keys(packed)) {
      if (typeof packed[name] === "string" && name.toLowerCase() !== "course.toml") delete packed[name];
    }
  }
  return packed;
}

const packed = course ? packCourse(course) : null;
if (packed && Object.keys(packed).length === 0) {
  console.error(`error: ${course} has no lessons, exercises or scenarios`);
  process.exit(2);
}

/** The licences of the libraries that these files belong to. */
function licences(inputs) {
  const packages = new Set(inputs.flatMap((file) => file.match(/^node_modules\/(@[^/]+\/)?[^/]+/g) ?? []));
  let text = "";
  for (const folder of [...packages].sort()) {
    text += `# ${folder.replace("node_modules/", "")}\n\n`;
    for (const name of fs.readdirSync(here(folder))) {
      if (/^licen[cs]e/i.test(name)) text += `${fs.readFileSync(here(`${folder}/${name}`), "utf8")}\n`;
    }
  }
  return text;
}

/** Runs the program as a new student would, and asks it for the screens that can be read without it. */
async function makePreviews(bytes) {
  const nowhere = { isSaving: false, read: () => null, write() {} };
  const program = new Program({ data: nowhere, tab: nowhere, download() {} });
  await program.start(bytes, packed);
  return program.previews();
}

const bytes = fs.readFileSync(wasm);
const previews = await makePreviews(bytes);
// A file's name changes with its content, so that no browser runs an older script with a newer program.
for (const name of fs.existsSync(out) ? fs.readdirSync(out) : []) {
  if (/^(main|page|editor|editor-python|zip|chunk)-[A-Z0-9]{8}\.(js|css)$/.test(name)) fs.rmSync(path.join(out, name));
}
const { metafile } = await build({
  absWorkingDir: here("."),
  entryPoints: ["page/main.ts", "page/page.css"],
  outdir: path.resolve(out),
  entryNames: "[name]-[hash]",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
});
const write = (name, content) => fs.writeFileSync(path.join(out, name), content);
let page = fs.readFileSync(here("page/index.html"), "utf8");
for (const [file, { entryPoint }] of Object.entries(metafile.outputs)) {
  if (entryPoint) page = page.replace(`"${path.basename(entryPoint)}"`, `"${path.basename(file)}"`);
}
write("index.html", page.replace("<!-- first screen -->", () => previews[""].html));
write("previews.json.gz", gzipSync(JSON.stringify(previews), { level: 9 }));
await writePython(path.join(out, "python"));
write("course.json", JSON.stringify(packed));
write("LICENSE.txt", fs.readFileSync(here("../LICENSE")));
write("LIBRARIES.txt", licences(Object.keys(metafile.inputs)));
// `shrink.js` compresses a published program again, and much better.
write("mcplings.wasm.gz", gzipSync(bytes, { level: 1 }));
