// One instance of the WebAssembly program. The page has one, and so has its Worker.

import { ConsoleStdout, File, OpenFile, PreopenDirectory, WASI } from "@bjorn3/browser_wasi_shim";
import type { Inode } from "@bjorn3/browser_wasi_shim";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Instance {
  #stdin = new OpenFile(new File([]));
  #stdout = "";
  #stderr = "";
  #step = () => {};

  /** `root` is all the files that the program has. */
  async start(module: WebAssembly.Module, root: Map<string, Inode>): Promise<void> {
    const streams = [
      this.#stdin,
      ConsoleStdout.lineBuffered((line) => (this.#stdout = line)),
      ConsoleStdout.lineBuffered((line) => (this.#stderr += `${line}\n`)),
    ];
    const wasi = new WASI(["mcplings"], [], [...streams, new PreopenDirectory("/", root)], { debug: false });
    const instance = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: wasi.wasiImport });
    const exports = instance.exports as { memory: WebAssembly.Memory; step: () => void };
    wasi.initialize({ exports });
    this.#step = exports.step;
  }

  /** Hands over one event, and returns the program's answer. */
  call(event: unknown): unknown {
    this.#stdin.file.data = encoder.encode(JSON.stringify({ event }, wellFormed));
    this.#stdin.file_pos = 0n;
    this.#stdout = this.#stderr = "";
    try {
      this.#step();
    } catch (trap) {
      throw new Error(this.#stderr || String(trap), { cause: trap });
    }
    if (!this.#stdout) throw new Error(this.#stderr);
    return JSON.parse(this.#stdout);
  }
}

/** Half of a surrogate pair is no text to Rust. */
function wellFormed(_: string, value: unknown): unknown {
  return typeof value === "string" ? decoder.decode(encoder.encode(value)) : value;
}
