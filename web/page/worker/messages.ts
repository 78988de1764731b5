// What the page and its Worker say to each other.

import type { JobOrder, JobUpdate } from "../frame.ts";

export interface PythonFiles {
  wasm: Blob;
  /** Python's standard library. */
  library: Blob;
}

export type ToWorker = { load: PythonFiles & { program: WebAssembly.Module } } | { job: JobOrder | null };

/** An update with no results and no end is a sign of life. */
export type FromWorker = "ready" | { failure: string } | JobUpdate;
