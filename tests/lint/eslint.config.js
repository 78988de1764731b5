import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  js.configs.recommended,
  { files: ["**/*.ts"], extends: [typescript.configs.recommended] },
  { languageOptions: { globals: globals.node } },
  {
    files: ["web/page/*.ts", "tests/platforms/*.mjs", "src/view/templates/*.js"],
    languageOptions: { globals: globals.browser },
  },
  // These scripts are older than the linter, and are left as they are.
  {
    ignores: [
      "src/view/templates/report.js",
      "tests/outside/{browser,conformance-client,sign-in-browser,sign-in-client,support}.js",
      "tests/outside/{conformance,exports,pages,report,servers,setups,sign-in,workshop}.test.js",
      "tests/outside/{sdks,workshop}/",
    ],
  },
);
