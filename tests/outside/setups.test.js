import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { HOSTILE, launch, withMermaid } from "./browser.js";
import { binary, home, run } from "./support.js";

const browser = await launch();
after(() => browser.close());

const diagram = (servers, ...args) => run(binary, ["diagram", ...args], JSON.stringify({ mcpServers: servers }));
const named = (names) => Object.fromEntries(names.map((name) => [name, { command: name }]));
const thirty = Array.from({ length: 30 }, (_, n) => `server-${n}`);

test("the probe lists the tools of the real filesystem and memory servers", () => {
  const servers = { files: { command: "mcp-server-filesystem", args: ["${HOME}"] }, memory: { command: "mcp-server-memory" } };
  const [files, memory] = JSON.parse(diagram(servers, "--probe", "--yes", "--format", "json")).servers;
  assert.ok(files.tools.some((tool) => tool.name === "read_text_file" && tool.description));
  assert.ok(memory.tools.some((tool) => tool.name === "read_graph"));
});

for (const [kind, names] of [["hostile names", HOSTILE], ["30 servers", thirty]]) {
  test(`Mermaid shows ${kind} as they are`, async () => {
    const { page, draw } = await withMermaid(browser);
    const shown = await draw(diagram(named(names), "--format", "mermaid"));
    names.forEach((name) => assert.ok(shown.includes(name), name));
    assert.equal(await page.locator("img, a, math, em, i").count(), 0);
  });

  for (const format of ["svg", "html"]) {
    test(`${format} shows ${kind} as they are, inside their boxes`, async () => {
      const [page, file] = [await browser.newPage(), join(home, `setup.${format}`)];
      writeFileSync(file, diagram(named(names), "--format", format));
      await page.goto(`file://${file}`);
      const shown = await page.locator("svg text").allTextContents();
      names.forEach((name) => assert.ok(shown.includes(name), name));
      assert.equal(await page.locator("img, a, script, parsererror").count(), 0);
      const spills = (card) => card.parentNode.querySelectorAll("text")[2].getBBox().width > card.getBBox().width;
      for (const card of await page.locator("rect.card").all()) assert.ok(!(await card.evaluate(spills)));
    });
  }
}
