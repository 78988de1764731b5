import assert from "node:assert/strict";
import { test } from "node:test";
import { home, mcplings } from "./support.js";

const servers = [
  ["list_allowed_directories", {}, "mcp-server-filesystem", home],
  ["read_graph", {}, "mcp-server-memory"],
  ["echo", { message: "hello" }, "mcp-server-everything"],
];

for (const [tool, args, ...command] of servers) {
  test(`doctor finds no fault in ${command[0]}`, () => {
    const call = ["--call", tool, "--args", JSON.stringify(args)];
    const report = JSON.parse(mcplings("doctor", "--format", "json", ...call, "--", ...command));
    assert.deepEqual(report.findings.filter((finding) => finding.severity !== "note"), []);
    assert.ok(report.tools.includes(tool));
    assert.equal(report.call.outcome, "ok");
  });
}
