// Python and the program each have files of their own. The shared folders are copied from one to the other.

import { Directory, File } from "@bjorn3/browser_wasi_shim";
import type { Inode, wasi } from "@bjorn3/browser_wasi_shim";

/** The part of Emscripten's file system that is used here. */
export interface PythonFolders {
  readdir(path: string): string[];
  lstat(path: string): { mode: number; mtime: Date };
  isDir(mode: number): boolean;
  isFile(mode: number): boolean;
  readFile(path: string): Uint8Array;
  writeFile(path: string, data: Uint8Array | string): void;
  utime(path: string, accessed: number, changed: number): void;
  mkdir(path: string): void;
  rmdir(path: string): void;
  unlink(path: string): void;
  chdir(path: string): void;
  /** While this is set, no permission is asked for. */
  ignorePermissions: boolean;
}

const SHARED = ["home", "tmp"];
const SYSTEM = ["dev", "lib", "proc"];

/** The shim's own files have no time, and a check looks at that to see which have been written. */
class DatedFile extends File {
  changedMs = 0;

  override stat(): wasi.Filestat {
    return Object.assign(super.stat(), { mtim: BigInt(this.changedMs) * 1_000_000n });
  }
}

function namesIn(files: PythonFolders, folder: string): string[] {
  return files.readdir(folder).filter((name) => name !== "." && name !== "..");
}

/** Runs `work` as the owner of every file, whatever the learner's code has done to them. */
function withAllRights(files: PythonFolders, work: () => void): void {
  files.ignorePermissions = true;
  work();
  files.ignorePermissions = false;
}

function remove(files: PythonFolders, path: string): void {
  if (!files.isDir(files.lstat(path).mode)) return files.unlink(path);
  for (const name of namesIn(files, path)) remove(files, `${path}/${name}`);
  files.rmdir(path);
}

function removeFromRoot(files: PythonFolders, isRemoved: (name: string) => boolean): void {
  withAllRights(files, () => {
    files.chdir("/");
    for (const name of namesIn(files, "/").filter(isRemoved)) remove(files, `/${name}`);
  });
}

/** Removes all that an earlier job has left. */
export function removeStrayFiles(files: PythonFolders): void {
  removeFromRoot(files, (name) => !SYSTEM.includes(name));
}

export function copyToPython(root: Map<string, Inode>, files: PythonFolders): void {
  const write = (path: string, entry: Inode | undefined) => {
    if (entry instanceof File) {
      const changed = entry instanceof DatedFile ? entry.changedMs : 0;
      files.writeFile(path, entry.data);
      files.utime(path, changed, changed);
    } else if (entry instanceof Directory) {
      files.mkdir(path);
      for (const [name, inner] of entry.contents) write(`${path}/${name}`, inner);
    }
  };
  removeFromRoot(files, (name) => SHARED.includes(name));
  for (const name of SHARED) write(`/${name}`, root.get(name));
}

export function copyFromPython(files: PythonFolders, root: Map<string, Inode>): void {
  const readInto = (contents: Map<string, Inode>, folder: string, names: string[]) => {
    for (const name of names) {
      const path = `${folder}/${name}`;
      const { mode, mtime } = files.lstat(path);
      if (files.isFile(mode)) {
        contents.set(name, Object.assign(new DatedFile(files.readFile(path)), { changedMs: mtime.getTime() }));
      } else if (files.isDir(mode)) {
        const inner = new Map<string, Inode>();
        readInto(inner, path, namesIn(files, path));
        contents.set(name, new Directory(inner));
      }
    }
  };
  withAllRights(files, () => {
    const present = namesIn(files, "/").filter((name) => SHARED.includes(name));
    readInto(root, "", present);
  });
}
