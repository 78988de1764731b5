// Lets Python and the program take turns at a job. src/base/system/web/worker.rs is the other side.

import { Directory, File } from "@bjorn3/browser_wasi_shim";
import type { Inode } from "@bjorn3/browser_wasi_shim";
import type { JobOrder, JobUpdate } from "../frame.ts";
import { Instance } from "../instance.ts";
import { copyFromPython, copyToPython, removeStrayFiles } from "./folders.ts";
import type { Output, Waiting } from "./process.ts";
import type { Command, Python } from "./python.ts";

type ProcessState = "absent" | Waiting | { exited: number };
type Instruction = { launch: Command } | { input: string } | "wake" | "kill" | "done";

const SIGN_OF_LIFE_MS = 500;

export class Checker {
  #python: Python;
  #post: (update: JobUpdate) => void;
  #instance = new Instance();
  #root = new Map<string, Inode>();
  #id = 0;
  #postedAt = 0;

  constructor(python: Python, post: (update: JobUpdate) => void) {
    this.#python = python;
    this.#post = post;
  }

  load(program: WebAssembly.Module): Promise<void> {
    return this.#instance.start(program, this.#root);
  }

  /** Between two launches it gives up, unless the job `isWanted` still. */
  async run(order: JobOrder, isWanted: () => boolean): Promise<void> {
    if (!isWanted()) return;
    this.#id = order.id;
    this.#report([], null);
    this.#root.clear();
    for (const name of ["home", "tmp"]) this.#root.set(name, new Directory([]));
    removeStrayFiles(this.#python.files);
    let next = this.#step({ start: order.order });
    while (next !== "done" && isWanted()) {
      if (typeof next === "object" && "launch" in next) next = this.#launch(next.launch);
      else next = this.#step({ process: "absent" });
      await new Promise((resolve) => setTimeout(resolve));
    }
    this.#report([], "done");
  }

  /** Runs one process to its end, and returns the instruction that follows it. */
  #launch(command: Command): Instruction {
    copyToPython(this.#root, this.#python.files);
    let last: Instruction = "kill";
    this.#python.run(command, (state, output) => {
      last = this.#takeTurn(state, output);
      if (last === "wake") return "";
      return typeof last === "object" && "input" in last ? last.input : null;
    });
    return last;
  }

  #takeTurn(state: ProcessState, { stdout, stderr }: Output): Instruction {
    copyFromPython(this.#python.files, this.#root);
    const output = new Directory([
      ["stdout", new File(stdout)],
      ["stderr", new File(stderr)],
    ]);
    this.#root.set("output", output);
    return this.#step({ process: state });
  }

  #step(event: { start: string } | { process: ProcessState }): Instruction {
    const { results, next } = this.#instance.call({ worker: event }) as { results: string[]; next: Instruction };
    if (results.length > 0 || performance.now() - this.#postedAt > SIGN_OF_LIFE_MS) this.#report(results, null);
    return next;
  }

  #report(results: string[], end: JobUpdate["end"]): void {
    this.#postedAt = performance.now();
    this.#post({ id: this.#id, results, end });
  }
}
