// The conformance suite names a scenario and a URL, and expects certain calls. `doctor` makes one at a time.
import { execFileSync } from "node:child_process";

const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const calls = context.toolCalls ?? {
  tools_call: [{ name: "add_numbers", arguments: { a: 2, b: 3 } }],
  "sse-retry": [{ name: "test_reconnection", arguments: {} }],
  "http-standard-headers": [{ name: "test_headers", arguments: {} }],
  "http-invalid-tool-headers": [{ name: "valid_tool", arguments: { region: "west" } }],
}[process.env.MCP_CONFORMANCE_SCENARIO] ?? [null];

for (const call of calls) {
  const options = call ? ["--call", call.name, "--args", JSON.stringify(call.arguments)] : [];
  execFileSync(process.env.MCPLINGS, ["doctor", "--timeout", "10", ...options, process.argv[2]], { stdio: "inherit" });
}
