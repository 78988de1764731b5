// Writes what the page fetches only for the workshop: its Worker, and Pyodide.

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export async function writePython(folder) {
  const { outputFiles } = await build({
    entryPoints: [here("page/worker/main.ts")],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    loader: { ".py": "text" },
    // Pyodide imports these only when it runs in Node.
    external: ["node:*", "ws"],
    logOverride: { "direct-eval": "silent" },
    write: false,
  });
  const pyodide = (name) => fs.readFileSync(here(`node_modules/pyodide/${name}`));
  const files = {
    "worker.js": outputFiles[0].contents,
    "pyodide.wasm": pyodide("pyodide.asm.wasm"),
    "library.zip": pyodide("python_stdlib.zip"),
  };
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(files)) fs.writeFileSync(path.join(folder, `${name}.gz`), gzipSync(bytes));
  fs.copyFileSync(here("pyodide-licence.txt"), path.join(folder, "LICENSE.txt"));
}
