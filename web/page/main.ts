// Joins the program to the screen, the keys, the menu and the address bar.

import { download, fetchCompressed, fetchFile } from "./files.ts";
import type { Frame, PageEvent, Preview } from "./frame.ts";
import { currentLink, eventForAddress, showAddress } from "./history.ts";
import { Jobs } from "./jobs.ts";
import { shortcutFor } from "./keys.ts";
import { byId, hasLetterKeys, setUpMenu, updateHeader } from "./menu.ts";
import { Program } from "./program.ts";
import type { PackedFolder } from "./program.ts";
import { Screen } from "./screen.ts";
import { data, prepareStorage, resetStorage, tab, watchOtherTabs } from "./storage.ts";

const JOURNAL = "journal";
/** Keys and clicks are handled in the pauses of the warm-up. */
const WARM_UP_PAUSE_MS = 10;

const screen = new Screen(byId("screen"), send);
let program: Program | undefined;
let jobs: Jobs | undefined;
let frame: Frame | undefined;
let timer: number | undefined;
/** Empty once the program has come. */
let previews: Record<string, Preview> = {};

function send(event: PageEvent): void {
  if (!program) return followPreview(event);
  clearTimeout(timer);
  try {
    frame = program.step(event);
    if (frame.journal !== null) tab.write(JOURNAL, frame.journal);
    // The program saves a draft at its next tick, and a reload could come before a timer.
    if (typeof event === "object" && "edit" in event && frame.wake_ms === 0) frame = program.step("tick");
  } catch (error) {
    return fail(error);
  }
  showAddress(frame);
  document.title = frame.title;
  updateHeader(frame);
  screen.show(frame.html, frame.screen);
  if (document.querySelector("[data-language=python]")) jobs?.prepare();
  jobs?.run(frame.job);
  if (frame.wake_ms !== null) timer = window.setTimeout(() => send("tick"), frame.wake_ms);
}

function fail(error: unknown): void {
  program = undefined;
  byId("loading").hidden = true;
  byId("failure").hidden = false;
  byId("cause").textContent = error instanceof Error ? error.message : String(error);
  scrollTo(0, 0);
}

function openAddress(): void {
  if (program) return send(eventForAddress());
  if (frame) return;
  const preview = previews[currentLink()];
  if (preview) document.title = preview.title;
  screen.show(preview?.html ?? "", currentLink());
}

function followPreview(event: PageEvent): void {
  if (typeof event !== "object" || !("act" in event)) return;
  const link = previews[currentLink()]?.links[event.act];
  if (link !== undefined) location.hash = link;
}

async function loadPreviews(): Promise<void> {
  const loaded = (await (await fetchCompressed("previews.json.gz")).json()) as Record<string, Preview>;
  if (frame) return;
  previews = loaded;
  screen.forgetName();
  openAddress();
}

async function loadProgram(): Promise<void> {
  const bar = byId<HTMLProgressElement>("loaded");
  const [wasm, course] = await Promise.all([
    fetchCompressed("mcplings.wasm.gz", (part) => (bar.value = part)),
    fetchFile("course.json"),
  ]);
  const started = new Program({ data, tab, download });
  const module = await started.start(await wasm.arrayBuffer(), (await course.json()) as PackedFolder | null);
  jobs = new Jobs(module, send);
  // The program gives the journal back once it has replayed it. So one that stops the program is not tried twice.
  const journal = tab.read(JOURNAL);
  tab.write(JOURNAL, null);
  if (journal !== null) started.step({ restore: journal });
  program = started;
  previews = {};
  byId("loading").hidden = true;
  screen.forgetName();
  openAddress();
  setTimeout(warmUp, WARM_UP_PAUSE_MS);
}

function warmUp(): void {
  const start = performance.now();
  // On a slow device the pauses grow too, so that the page is free for most of the time.
  if (program?.warmUp()) setTimeout(warmUp, WARM_UP_PAUSE_MS + 2 * (performance.now() - start));
}

/** Starts again at the first screen, and saves nothing of the screens that are open. */
function restart(): void {
  program = undefined;
  history.replaceState(null, "", location.pathname + location.search);
  location.reload();
}

prepareStorage();
setUpMenu({
  send,
  importProgress(bytes) {
    program?.upload(bytes);
    send("import");
  },
  reset() {
    resetStorage();
    restart();
  },
});
watchOtherTabs(() => send("refresh"), restart);
addEventListener("popstate", openAddress);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && screen.closeMenu()) return;
  const shortcut = frame && shortcutFor(event, frame, hasLetterKeys());
  if (!shortcut) return;
  event.preventDefault();
  send(shortcut);
});

// The page comes with the first screen in it, which is not the one that a link names.
if (currentLink()) openAddress();
// The program shows all that the previews do, so nothing is lost if they do not come.
loadPreviews().catch(console.warn);
loadProgram().catch(fail);
