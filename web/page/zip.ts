// Packs a folder of the program's. This file is fetched when the first project is downloaded.

import { Directory } from "@bjorn3/browser_wasi_shim";
import type { File } from "@bjorn3/browser_wasi_shim";
import { zipSync } from "fflate";
import type { Zippable } from "fflate";

export function zip(folder: Directory): Uint8Array {
  return zipSync(contentsOf(folder));
}

function contentsOf(folder: Directory): Zippable {
  const contents: Zippable = {};
  for (const [name, entry] of folder.contents) {
    contents[name] = entry instanceof Directory ? contentsOf(entry) : (entry as File).data;
  }
  return contents;
}
