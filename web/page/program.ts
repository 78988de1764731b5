// Runs the WebAssembly program, and gives it its files. It runs in Node too, when the site is built.

import { Directory, File } from "@bjorn3/browser_wasi_shim";
import type { Inode } from "@bjorn3/browser_wasi_shim";
import type { Frame, PageEvent, Preview } from "./frame.ts";
import { Instance } from "./instance.ts";

/** A folder of a course. A file is its bytes in base64. */
export interface PackedFolder {
  [name: string]: PackedFolder | string;
}

/** Where the files of one of the program's folders are kept while the page is closed. */
export interface FileStore {
  /** False once the browser has refused to store something. */
  readonly isSaving: boolean;
  read(name: string): string | null;
  write(name: string, text: string | null): void;
}

export interface Surroundings {
  /** Keeps the progress, which all tabs share. */
  data: FileStore;
  /** Keeps the work in progress of this tab alone. */
  tab: FileStore;
  download(name: string, bytes: Uint8Array): void;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** A folder whose JSON files are kept in a store. The program reads only the one that is named. */
class StoredFolder {
  readonly directory = new Directory([]);
  #store: FileStore;
  #name: string;
  /** The program replaces a file and never edits one, so a file that is not among these is new. */
  #stored = new WeakSet<Inode>();

  constructor(store: FileStore, name: string) {
    this.#store = store;
    this.#name = name;
  }

  load(): void {
    const text = this.#store.read(this.#name);
    if (text === null || !this.#store.isSaving) return;
    const file = new File(encoder.encode(text));
    this.#stored.add(file);
    this.directory.contents.set(this.#name, file);
  }

  save(): void {
    for (const [name, file] of this.directory.contents) {
      if (file instanceof File && name.endsWith(".json") && !this.#stored.has(file)) {
        this.#stored.add(file);
        this.#store.write(name, decoder.decode(file.data));
      }
    }
    // A damaged file has been set aside under another name.
    if (!this.directory.contents.has(this.#name)) this.#store.write(this.#name, null);
  }
}

export class Program {
  #surroundings: Surroundings;
  #data: StoredFolder;
  #tab: StoredFolder;
  #downloads = new Directory([]);
  #upload = new Directory([]);
  #instance = new Instance();

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
    this.#data = new StoredFolder(surroundings.data, "progress.json");
    this.#tab = new StoredFolder(surroundings.tab, "project.json");
  }

  /** Returns the compiled program, of which a Worker can make another instance. */
  async start(bytes: BufferSource, course: PackedFolder | null): Promise<WebAssembly.Module> {
    const root = new Map<string, Inode>([
      ["data", this.#data.directory],
      ["tab", this.#tab.directory],
      ["Downloads", this.#downloads],
      ["upload", this.#upload],
    ]);
    if (course) root.set("course", unpack(course));
    const module = await WebAssembly.compile(bytes);
    await this.#instance.start(module, root);
    return module;
  }

  /** Hands over one event, and returns the frame that follows it. */
  step(event: PageEvent): Frame {
    return this.#call(event) as Frame;
  }

  /** The screens that can be read without the program, by their links. */
  previews(): Record<string, Preview> {
    return this.#call("previews") as Record<string, Preview>;
  }

  /** Does a small piece of work that a later event would wait for. Returns whether more is left. */
  warmUp(): boolean {
    return this.#call("warm_up") as boolean;
  }

  /** Gives the file that the next `import` event reads. */
  upload(bytes: ArrayBuffer): void {
    this.#upload.contents.set("progress.json", new File(bytes));
  }

  #call(event: PageEvent | "previews" | "warm_up"): unknown {
    // The program reads its file afresh before each change, so two tabs lose nothing of each other's.
    this.#data.load();
    this.#tab.load();
    const answer = this.#instance.call(event);
    this.#data.save();
    this.#tab.save();
    this.#handOver(this.#downloads);
    return answer;
  }

  /** Offers each file as a download and removes it, so that the program never finds a name taken. */
  #handOver(folder: Directory): void {
    for (const [name, entry] of folder.contents) {
      if (entry instanceof Directory && name.endsWith(".zip")) void this.#handOverPacked(name, entry);
      else if (entry instanceof Directory) this.#handOver(entry);
      if (entry instanceof File) this.#surroundings.download(name, entry.data);
    }
    folder.contents.clear();
  }

  async #handOverPacked(name: string, folder: Directory): Promise<void> {
    const { zip } = await import("./zip.ts");
    this.#surroundings.download(name, zip(folder));
  }
}

function unpack(entry: PackedFolder | string): Inode {
  if (typeof entry === "string") return new File(Uint8Array.from(atob(entry), (byte) => byte.charCodeAt(0)));
  return new Directory(Object.entries(entry).map(([name, inner]) => [name, unpack(inner)]));
}
