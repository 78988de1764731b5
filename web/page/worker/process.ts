// One launch of the learner's code: its pipes, and the limits that stop an endless loop.

export type Waiting = "reading" | { sleeping_ms: number } | "stuck";
type State = Waiting | { exited: number };

export interface Output {
  stdout: Uint8Array;
  stderr: Uint8Array;
}

/** Is told why the process cannot go on, and what it has written. It returns its input, or `null` to end it. */
export type Wait = (state: State, output: Output) => string | null;

/** How long the code may work on one piece of input. launcher.py says this limit in words. */
const WORK_MS = 3000;
/** How much it may write in that time. The bytes are a little more than the longest line that is read. */
const MAX_BYTES = 17 << 20;
const MAX_LINES = 2000;
const MAX_LOG_LINES = 20_000;
/** After so many reads past the end of stdin, the code will never stop reading. */
const MAX_EMPTY_READS = 100;
const SIGXCPU = 24;
const SIGXFSZ = 25;
const LINE_FEED = 10;
/** Is thrown through Python to end it. */
export const KILLED = Symbol("killed");

class Pipe {
  #pieces: Uint8Array[] = [];
  #size = 0;
  #lines = 0;
  #maxLines: number;

  constructor(maxLines: number) {
    this.#maxLines = maxLines;
  }

  get isFull(): boolean {
    return this.#size >= MAX_BYTES || this.#lines >= this.#maxLines;
  }

  push(bytes: Uint8Array): void {
    let length = 0;
    while (length < bytes.length && !this.isFull) {
      this.#size++;
      if (bytes[length++] === LINE_FEED) this.#lines++;
    }
    if (length > 0) this.#pieces.push(bytes.slice(0, length));
  }

  /** Adds our own words, even if it is full. */
  pushText(text: string): void {
    const bytes = new TextEncoder().encode(text);
    this.#pieces.push(bytes);
    this.#size += bytes.length;
  }

  take(): Uint8Array {
    const all = new Uint8Array(this.#size);
    let position = 0;
    for (const piece of this.#pieces.splice(0)) {
      all.set(piece, position);
      position += piece.length;
    }
    this.#size = this.#lines = 0;
    return all;
  }
}

export class Process {
  stdout = new Pipe(MAX_LINES);
  stderr = new Pipe(MAX_LOG_LINES);
  #wait: Wait;
  #input = new Uint8Array();
  #emptyReads = 0;
  #deadline = performance.now() + WORK_MS;
  #quietUntil = 0;
  /** What `wait` has thrown, which is no fault of the learner's code. */
  failure: unknown;

  constructor(wait: Wait) {
    this.#wait = wait;
  }

  /** Throws if the process is not to go on. */
  waitAs(state: State): string {
    let input = null;
    try {
      input = this.#wait(state, { stdout: this.stdout.take(), stderr: this.stderr.take() });
    } catch (error) {
      this.failure = error;
    }
    if (input === null) throw KILLED;
    return input;
  }

  /** The launcher reports that the code sleeps or has exited, or where it was stopped. */
  takeReport(report: State | { stopped: string }): void {
    if (typeof report !== "object" || !("stopped" in report)) return void this.waitAs(report);
    // Code that only fails to leave at the end of its input has no traceback in a terminal either.
    if (this.#emptyReads === 0) this.stderr.pushText(report.stopped);
    this.waitAs("stuck");
  }

  read(into: Uint8Array): number {
    if (this.#input.length === 0 && this.#emptyReads === 0) {
      this.#input = new TextEncoder().encode(this.waitAs("reading"));
      this.#deadline = performance.now() + WORK_MS;
    }
    if (this.#input.length === 0 && ++this.#emptyReads > MAX_EMPTY_READS) this.waitAs("stuck");
    const piece = this.#input.subarray(0, into.length);
    this.#input = this.#input.subarray(piece.length);
    into.set(piece);
    return piece.length;
  }

  /** The signal for a limit that it has passed, or 0. */
  signal(): number {
    const isFlood = this.stdout.isFull || this.stderr.isFull;
    if (!isFlood && performance.now() < this.#deadline) return 0;
    // The launcher must have time to say where the code is.
    if (performance.now() < this.#quietUntil) return 0;
    this.#quietUntil = performance.now() + WORK_MS / 3;
    return isFlood ? SIGXFSZ : SIGXCPU;
  }
}
