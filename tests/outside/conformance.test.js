// docs/real-servers.md says which scenarios are left out, and why.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { binary, run, start } from "./support.js";

const [OLD, NEW] = ["2025-11-25", "2026-07-28"];

const asServer = {
  "server-initialize": [OLD],
  "server-session-lifecycle": [OLD],
  ping: [OLD],
  "tools-list": [OLD, NEW],
  "resources-list": [OLD, NEW],
  "prompts-list": [OLD, NEW],
  "dns-rebinding-protection": [OLD, NEW],
  "server-sse-multiple-streams": [OLD, NEW],
  caching: [NEW],
  "sep-2164-resource-not-found": [NEW],
  "http-header-validation": [NEW],
};

const asClient = {
  initialize: [OLD],
  tools_call: [OLD, NEW],
  "sse-retry": [OLD],
  "request-metadata": [NEW],
  "http-standard-headers": [NEW],
  "http-custom-headers": [NEW],
  "http-invalid-tool-headers": [NEW],
  "json-schema-ref-no-deref": [NEW],
};

const server = await start(binary, ["serve", "database", "--http", "0"]);
after(server.stop);

for (const [role, scenarios, target] of [
  ["server", asServer, ["--url", server.words.match(/http:\S+/)[0]]],
  ["client", asClient, ["--command", `node ${join(import.meta.dirname, "conformance-client.js")}`]],
]) {
  for (const [scenario, revisions] of Object.entries(scenarios)) {
    for (const revision of revisions) {
      test(`our ${role} passes ${scenario} in ${revision}`, () => {
        const output = run("conformance", [role, ...target, "--scenario", scenario, "--spec-version", revision]);
        assert.match(output, /Passed: ([1-9]\d*)\/\1, 0 failed/);
      });
    }
  }
}
