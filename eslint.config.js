import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["target", "pkg/dist", "pkg/wasm", "www/dist"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: "tsconfig.json", tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      // Lit binds event listeners to their element.
      "@typescript-eslint/unbound-method": "off",
    },
  },
  {
    // These files also run in browsers, and bundlers choke on a static import of Node's modules.
    files: ["pkg/src/**/*.ts"],
    ignores: ["pkg/src/cli/**"],
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        { patterns: [{ group: ["node:*"], allowTypeImports: true }] },
      ],
    },
  },
  {
    // Callbacks of page.evaluate run in the browser.
    files: ["examples/**", "tests/**", "www/**"],
    languageOptions: { globals: { ...globals.browser, ...globals.serviceworker } },
  },
);
