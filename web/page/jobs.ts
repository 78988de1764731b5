// Takes the program's jobs to the Worker, and brings their results back. src/base/system/web/job.rs is the other side.

import { fetchCompressed } from "./files.ts";
import type { JobOrder, JobUpdate, Send } from "./frame.ts";
import type { FromWorker, ToWorker } from "./worker/messages.ts";

/** A Worker that is in a job and is silent for this long is ended. */
const SILENCE_MS = 10_000;

async function fetchFiles(): Promise<{ script: Blob; wasm: Blob; library: Blob }> {
  const load = async (name: string) => (await fetchCompressed(`python/${name}.gz`)).blob();
  const [script, wasm, library] = await Promise.all([load("worker.js"), load("pyodide.wasm"), load("library.zip")]);
  return { script: new Blob([script], { type: "text/javascript" }), wasm, library };
}

export class Jobs {
  #module: WebAssembly.Module;
  #send: Send;
  #files: Awaited<ReturnType<typeof fetchFiles>> | undefined;
  #worker: Worker | undefined;
  #state: "absent" | "loading" | "ready" | "failed" = "absent";
  #wanted: JobOrder | null = null;
  /** The job that the Worker has last begun. */
  #runningId: number | undefined;
  #watchdog: number | undefined;

  constructor(module: WebAssembly.Module, send: Send) {
    this.#module = module;
    this.#send = send;
  }

  /** Loads Python, so that it is there for the first job. */
  prepare(): void {
    if (this.#state === "absent") void this.#load();
  }

  /** Makes this the Worker's job, in place of any other. */
  run(order: JobOrder | null): void {
    if (order?.id === this.#wanted?.id) return;
    this.#wanted = order;
    if (this.#state === "ready") this.#post({ job: order });
    else if (order && this.#state !== "loading") void this.#load();
  }

  async #load(): Promise<void> {
    this.#state = "loading";
    try {
      const { script, wasm, library } = (this.#files ??= await fetchFiles());
      // A Worker from a blob keeps the page's Content-Security-Policy, which one from a file would not.
      this.#worker = new Worker(URL.createObjectURL(script), { type: "module" });
      this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.#receive(data);
      this.#worker.onerror = (event) => this.#fail(event.message || "this browser cannot run Python");
      this.#post({ load: { program: this.#module, wasm, library } });
    } catch (error) {
      this.#fail(error instanceof Error ? error.message : String(error));
    }
  }

  #post(message: ToWorker): void {
    this.#worker?.postMessage(message);
  }

  #receive(message: FromWorker): void {
    clearTimeout(this.#watchdog);
    if (message === "ready") {
      this.#state = "ready";
      this.#post({ job: this.#wanted });
      this.#send({ python: "ready" });
    } else if ("failure" in message) {
      this.#fail(message.failure);
    } else {
      this.#runningId = message.id;
      if (!message.end) this.#watchdog = window.setTimeout(() => this.#endStuckWorker(), SILENCE_MS);
      if (message.end || message.results.length > 0) this.#send({ job: message });
    }
  }

  /** A job that was waiting behind the stuck one goes to the new Worker. */
  #endStuckWorker(): void {
    this.#endWorker();
    void this.#load();
    this.#endJob(this.#runningId, "stuck");
    this.#send({ python: "loading" });
  }

  /** The next job loads Python again. */
  #fail(why: string): void {
    this.#endWorker();
    this.#state = "failed";
    this.#endJob(this.#wanted?.id, { broken: why });
    this.#send({ python: "failed" });
  }

  #endWorker(): void {
    if (this.#worker) this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #endJob(id: number | undefined, end: JobUpdate["end"]): void {
    if (id !== undefined) this.#send({ job: { id, results: [], end } });
  }
}
