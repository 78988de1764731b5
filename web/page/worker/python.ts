// Pyodide as a process: it has three pipes, starts clean, and can be killed.
//
// Python's memory is copied once it has started, and put back before each launch. So nothing of one launch is left in
// the next, and an exception that is thrown through Python ends it at once, as a kill does.

import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import type { PythonFolders } from "./folders.ts";
import launcher from "./launcher.py";
import type { PythonFiles } from "./messages.ts";
import { KILLED, Process } from "./process.ts";
import type { Wait } from "./process.ts";

export interface Command {
  words: string[];
  env: Record<string, string>;
  folder: string | null;
}

/** `buffer` is Python's memory. Both return the number of bytes that they have moved. */
interface Device {
  read?(stream: unknown, buffer: Int8Array, offset: number, length: number): number;
  write?(stream: unknown, buffer: Int8Array, offset: number, length: number): number;
}

/** The part of Emscripten's module that is used here. */
interface Emscripten {
  HEAPU8: Uint8Array;
  FS: PythonFolders & {
    streams: ({ fd: number } | null)[];
    closeStream(fd: number): void;
    open(path: string, flags: string): unknown;
    makedev(major: number, minor: number): number;
    registerDevice(id: number, device: Device): void;
    mkdev(path: string, id: number): void;
  };
  stackSave(): number;
  stackRestore(pointer: number): void;
  stringToUTF8OnStack(text: string): number;
  _PyRun_SimpleString(code: number): number;
}

export class Python {
  #module: Emscripten;
  #memory = new Uint8Array();
  #stack: number;
  #process = new Process(() => null);

  static async load({ wasm, library }: PythonFiles): Promise<Python> {
    // Pyodide fetches its own files, which the page has fetched already.
    const headers = { "Content-Type": "application/wasm" };
    globalThis.fetch = async (address) => new Response(String(address).endsWith(".wasm") ? wasm : library, { headers });
    const pyodide = await loadPyodide({
      indexURL: "pyodide:/",
      lockFileContents: JSON.stringify({ info, packages: {} }),
      createPyodideModule,
      jsglobals: Object.create(null),
      env: { HOME: "/home/learner" },
    });
    const module = (pyodide as unknown as { _module: Emscripten })._module;
    const python = new Python(module);
    module.FS.writeFile("/lib/launcher.py", launcher);
    pyodide.runPython("import sys; sys.path[0] = '/lib'; from launcher import launch");
    // Python looks at this many times a second, and takes its first number for a signal.
    const signals = Object.defineProperty({}, 0, { get: () => python.#process.signal(), set() {} });
    pyodide.setInterruptBuffer(signals as Int32Array);
    python.#memory = module.HEAPU8.slice();
    return python;
  }

  private constructor(module: Emscripten) {
    this.#module = module;
    this.#stack = module.stackSave();
    const view = (buffer: Int8Array, offset: number, length: number) => new Uint8Array(buffer.buffer, offset, length);
    const writer = (take: (bytes: Uint8Array) => void): Device => ({
      write: (_, buffer, offset, length) => (take(view(buffer, offset, length)), length),
    });
    const devices: Record<string, Device> = {
      stdin: { read: (_, buffer, offset, length) => this.#process.read(view(buffer, offset, length)) },
      stdout: writer((bytes) => this.#process.stdout.push(bytes)),
      stderr: writer((bytes) => this.#process.stderr.push(bytes)),
      state: writer((bytes) => this.#process.takeReport(JSON.parse(new TextDecoder().decode(bytes)))),
    };
    for (const [minor, [name, device]] of Object.entries(devices).entries()) {
      const id = module.FS.makedev(90, minor);
      module.FS.registerDevice(id, device);
      if (module.FS.readdir("/dev").includes(name)) module.FS.unlink(`/dev/${name}`);
      module.FS.mkdev(`/dev/${name}`, id);
    }
    this.#openPipes();
  }

  /** Closes every file, so that the pipes get the numbers 0, 1 and 2. */
  #openPipes(): void {
    const { FS } = this.#module;
    for (const stream of FS.streams) if (stream) FS.closeStream(stream.fd);
    FS.open("/dev/stdin", "r");
    FS.open("/dev/stdout", "w");
    FS.open("/dev/stderr", "w");
  }

  get files(): PythonFolders {
    return this.#module.FS;
  }

  /** Runs the command until `wait` ends it. */
  run(command: Command, wait: Wait): void {
    const module = this.#module;
    const process = (this.#process = new Process(wait));
    module.HEAPU8.set(this.#memory);
    module.stackRestore(this.#stack);
    this.#openPipes();
    const quoted = JSON.stringify(JSON.stringify(command));
    try {
      module._PyRun_SimpleString(module.stringToUTF8OnStack(`launch(${quoted})`));
      throw new Error("its own parts have been changed");
    } catch (error) {
      if (process.failure) throw process.failure;
      if (error === KILLED) return;
      // Such as a recursion that is too deep for the browser.
      process.stderr.pushText(`\nFatal Python error: ${(error as Error).message}\n`);
      wait({ exited: 1 }, { stdout: process.stdout.take(), stderr: process.stderr.take() });
    }
  }
}
