#!/usr/bin/env node
// The command of the npm package. It runs the program, which is in a second package for this platform.
import { spawn } from "node:child_process";
import { accessSync, constants as fileModes, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";

const require = createRequire(import.meta.url);
const isWindows = process.platform === "win32";

/** @type {(sentence: string) => never} */
function fail(sentence) {
  console.error(`error: ${sentence}`);
  process.exit(2);
}

/** @returns {string} */
function findProgram() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `mcplings-${platform}`;
  const manifest = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
  if (!(name in manifest.optionalDependencies)) {
    fail(`mcplings has no ready-made program for ${platform}. Build it from its source, with Rust.`);
  }
  try {
    const program = require.resolve(`${name}/mcplings${isWindows ? ".exe" : ""}`);
    accessSync(program, fileModes.X_OK);
    return program;
  } catch {
    const aboutMusl = process.platform === "linux" ? " It needs glibc, so on Alpine, build mcplings with Rust." : "";
    fail(
      `the package ${name}@${manifest.version}, which holds the program, is missing or damaged. ` +
        "Install mcplings again without --omit=optional. If you install from files, name that package's file too." +
        aboutMusl,
    );
  }
}

/** @type {(program: string, args: string[]) => void} */
function runAsChild(program, args) {
  const child = spawn(program, args, { stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])) {
    // On Windows the console tells the child itself, and `kill` would end it before it has tidied up.
    process.on(signal, () => isWindows || child.kill(signal));
  }
  child.on("error", (error) => fail(`cannot start ${program}: ${error.message}`));
  child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
}

// npx passes its own options on in these. A server that is started with npx would take them for its own.
delete process.env.npm_config_package;
delete process.env.npm_config_call;

const program = findProgram();
const args = process.argv.slice(2);
if (!isWindows && "execve" in process && typeof process.execve === "function") {
  // The program takes the place of this process, so signals and the terminal reach it directly.
  process.execve(program, [program, ...args], process.env);
} else {
  runAsChild(program, args);
}
