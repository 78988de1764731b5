// Runs the wheel with uvx and the npm packages with npx, from local files and with no Rust on PATH.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { binary, home } from "./support.js";

const script = join(import.meta.dirname, "../../.ci/package");
const withPython = { ...process.env, PATH: `${dirname(process.env.PYTHON)}:${process.env.PATH}` };
const pack = (file, folder) => spawnSync(script, [file, folder], { cwd: home, env: withPython, encoding: "utf8" });
// Without its symbols, a debug build is packed and unpacked in half the time.
assert.equal(spawnSync("strip", [binary, "-o", join(home, "stripped")]).status, 0);
const packed = pack("stripped", "packages");
assert.equal(packed.status, 0, packed.stderr);
const [wheel, npmProgram, npmLauncher] = packed.stdout.trim().split("\n").map((file) => join(home, file));

/** The whole PATH: what the launchers and these tests need, and nothing else. */
const tools = join(home, "tools");
mkdirSync(tools);
symlinkSync(process.env.PYTHON, join(tools, "python3"));
for (const name of ["node", "npx", "sh", "env", "script", "stty"]) {
  symlinkSync(spawnSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).stdout.trim(), join(tools, name));
}

const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n';
const NO_EXECVE = "data:text/javascript,delete process.execve";
const uvx = [join(import.meta.dirname, "uv/bin/uvx"), "--offline", "--no-index", "--from", wheel, "mcplings"];
const npx = ["npx", "-y", "--offline", "--no-update-notifier", "-p", npmLauncher, "-p", npmProgram, "mcplings"];

/** Somebody with a new home folder. Its name has a space, which printed commands must quote. */
function newUser(name) {
  const folder = join(home, `${name} user`);
  mkdirSync(folder);
  const options = { cwd: folder, env: { HOME: folder, PATH: tools, TERM: "xterm" } };
  const attempt = ([program, ...args], input = "") => spawnSync(program, args, { ...options, input, encoding: "utf8" });
  const run = (words, input) => {
    const done = attempt(words, input);
    assert.equal(done.status, 0, `${words.join(" ")}\n${done.stdout}\n${done.stderr}`);
    return done.stdout;
  };
  const start = ([program, ...args]) => spawn(program, args, { ...options, stdio: ["pipe", "pipe", "inherit"] });
  return { folder, attempt, run, start };
}

/** npx unpacks local files again at each run, which is slow. These words start what it has unpacked, as it does. */
function launcherInNpxCache(user) {
  const installs = join(user.folder, ".npm/_npx");
  const bin = join(installs, readdirSync(installs)[0], "node_modules/.bin");
  return ["env", `PATH=${bin}:${tools}`, join(bin, "mcplings")];
}

/** Waits until the child has printed `words`. */
function printed(child, words) {
  let output = "";
  return new Promise((resolve, reject) => {
    child.stdout.on("data", (piece) => (output += piece).includes(words) && resolve());
    child.on("close", () => reject(new Error(`it ended without "${words}": ${output}`)));
  });
}

/** A signal for the launcher reaches the recorded server, and the launcher ends as the bare program does. */
async function checkSignals(user, launcher) {
  const server = "for (const s of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(s, () => " +
    "process.exit(os.constants.signals[s])); process.stdin.resume(); console.log('{}')";
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    const child = user.start([...launcher, "record", "--", "node", "-e", server]);
    await printed(child, "{}");
    child.kill(signal);
    assert.deepEqual(await once(child, "close"), [constants.signals[signal], null], signal);
  }
}

async function checkTerminal(user, launcher) {
  const command = `stty rows 24 cols 80; ${launcher.map((word) => `'${word}'`).join(" ")}`;
  const child = user.start(["script", "--quiet", "--return", "--command", command, "/dev/null"]);
  await printed(child, "Workshop");
  const restored = printed(child, "\x1b[?1049l");
  const closed = once(child, "close");
  child.stdin.write("q");
  await restored;
  assert.deepEqual(await closed, [0, null]);
}

/** The command in a text that ends in `ending`, with the rows in which it goes on. */
function commandIn(text, ending) {
  const command = text.replaceAll("\\\n", "").split("\n").find((line) => ending.test(line));
  assert.ok(command, text);
  return command;
}

for (const [name, first, cache] of [["uvx", uvx, ".cache"], ["npx", npx, ".npm"]]) {
  describe(name, { timeout: 120_000 }, () => {
    const user = newUser(name);
    let launcher = first;
    const mcplings = (...args) => user.run([...launcher, ...args]);

    test("record runs serve, with the user's own Python in sight, and passes on the exit status", () => {
      const server = "mcplings serve memory; command -v python3 >&2; echo $npm_config_package >&2; exit 7";
      const done = user.attempt([...first, "record", "--dir", "saved", "--", "sh", "-c", server], PING);
      assert.equal(done.status, 7, done.stderr);
      assert.equal(JSON.parse(done.stdout).id, 1);
      assert.ok(done.stderr.includes(`${tools}/python3\n\n`), done.stderr);
      const [recording] = readdirSync(join(user.folder, "saved"));
      assert.match(readFileSync(join(user.folder, "saved", recording), "utf8"), /ping/);
      if (name === "npx") launcher = launcherInNpxCache(user);
    });

    test("the app runs in a terminal", () => checkTerminal(user, launcher));

    test("signals reach the server", () => checkSignals(user, launcher));

    if (name === "npx") {
      test("the same holds where Node has no execve", async () => {
        const spawning = [...launcher.slice(0, -1), "node", "--import", NO_EXECVE, launcher.at(-1)];
        await checkSignals(user, spawning);
        await checkTerminal(user, spawning);
        assert.equal(user.attempt([...spawning, "play", "no-such-flow"]).status, 2);
      });
    }

    test("printed and stored commands work when the cache is gone", () => {
      const next = commandIn(mcplings("workshop", "new", "trains", "--own"), / workshop trains$/);
      const fromReadme = commandIn(readFileSync(join(user.folder, "trains/README.md"), "utf8"), / test +#/);
      const fromLesson = commandIn(mcplings("lesson", "debugging"), /--call list_tables/);
      const config = JSON.parse(mcplings("workshop", "mcp-config", "--", "mcplings", "serve", "memory"));
      const [{ command, args }] = Object.values(config.mcpServers);

      rmSync(join(user.folder, cache), { recursive: true });
      assert.equal(JSON.parse(user.run([command, ...args], PING)).id, 1);
      assert.match(user.run(["sh", "-c", fromLesson]), /products/);
      assert.match(user.run(["sh", "-c", `${next} --help`]), /Usage: mcplings workshop/);
      assert.match(user.run(["sh", "-c", fromReadme.replace("#", "--help #")]), /Usage: mcplings test/);
    });
  });
}

test("a program that is not on PATH prints its path, and makes no copy", () => {
  const user = newUser("cargo");
  const next = commandIn(user.run([binary, "workshop", "new", "notes"]), / workshop notes$/);
  assert.match(user.run(["sh", "-c", `${next} --help`]), /Usage: mcplings workshop/);
  assert.ok(!existsSync(join(user.folder, ".local/share/mcplings/bin")));
});

test("the launcher says why it has no program", () => {
  const user = newUser("unlucky");
  assert.equal(spawnSync("tar", ["-xzf", npmLauncher], { cwd: user.folder }).status, 0);
  const missing = user.attempt(["node", "package/launcher.mjs"]);
  assert.match(missing.stderr, /^error: the package mcplings-linux-\S+, which holds the program, is missing/);
  const onAix = "data:text/javascript,Object.defineProperty(process, 'platform', { value: 'aix' })";
  const unsupported = user.attempt(["node", "--import", onAix, "package/launcher.mjs"]);
  assert.match(unsupported.stderr, /^error: mcplings has no ready-made program for aix-/);
  assert.deepEqual([missing.status, unsupported.status], [2, 2]);
});

test("the platform comes from the program's own headers", () => {
  const symbols = spawnSync("objdump", ["-T", binary], { encoding: "utf8" }).stdout;
  const newest = Math.max(...Array.from(symbols.matchAll(/GLIBC_2\.(\d+)/g), (found) => Number(found[1])));
  assert.match(wheel, new RegExp(`manylinux_2_${newest}_`));

  const header = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer);
  const machO = (cpu, ...command) => header(0xfeedfacf, cpu, 0, 2, 1, 0, 0, 0, ...command);
  for (const [bytes, wanted] of [
    [machO(0x0100000c, 0x32, 24, 1, 0x000b0000), /macosx_11_0_arm64\.whl\n.*darwin-arm64/],
    [machO(0x01000007, 0x24, 16, 0x000a0c00), /macosx_10_12_x86_64\.whl\n.*darwin-x64/],
    [header(0x5a4d, ...Array(14).fill(0), 64, 0x4550, 0x8664, 0, 0, 0, 0), /win_amd64\.whl\n.*win32-x64/],
    ["#!/bin/sh\n", /^error: other is not a 64-bit program/],
    [readFileSync(binary).subarray(0, 4096), /^error: other is cut short/],
  ]) {
    writeFileSync(join(home, "other"), bytes);
    const done = pack("other", "others");
    assert.match(done.stdout + done.stderr, wanted);
  }
});
