// Makes the gzipped program of a site about a tenth smaller, in place. `build` calls it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import zopfli from "@gfx/zopfli";

const [file] = process.argv.slice(2);
const wasmOpt = fileURLToPath(new URL("node_modules/binaryen/bin/wasm-opt", import.meta.url));

// These are the quick ones among the passes of `-Oz`. All of it takes over a minute, and saves no more after gzip.
const PASSES = [
  "--duplicate-function-elimination",
  "--remove-unused-names",
  "--remove-unused-brs",
  "--optimize-instructions",
  "--coalesce-locals",
  "--reorder-locals",
  "--merge-blocks",
  "--vacuum",
  "--memory-packing",
  // This saves most. gzip looks back only 32 kB, and now the copies of a generic function stand side by side.
  "--reorder-functions-by-name",
];

fs.writeFileSync(file, gunzipSync(fs.readFileSync(file)));
execFileSync(process.execPath, [wasmOpt, file, ...PASSES, "--output", file], { stdio: "inherit" });
fs.writeFileSync(file, await zopfli.gzipAsync(fs.readFileSync(file), { numiterations: 1, blocksplittingmax: 0 }));
