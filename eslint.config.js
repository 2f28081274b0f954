import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const NODE = {
  regex: "^node:",
  allowTypeImports: true,
  message: "This file also runs in browsers, and bundlers choke on a static import of Node's modules.",
};
const OUTSIDE_THE_PACKAGE = { regex: "/(scripts|www|tests)/", message: "The package stands alone." };
const BY_NAME = 'Import the package as "clscope", as its users do.';

function restrict(folder, ...patterns) {
  return {
    files: [[folder, "**/*.ts"]],
    rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
  };
}

export default defineConfig(
  {
    ignores: [
      "target",
      "pkg/dist",
      "pkg/wasm",
      "pkg/src/bindings/exports.ts",
      "www/dist",
      "examples/blur",
      "editors/*/dist",
    ],
  },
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
    files: ["editors/vscode/*.ts"],
    languageOptions: { parserOptions: { project: "editors/vscode/tsconfig.json" } },
  },
  // Dependencies point inward. Where several of these fit a file, the last one counts.
  restrict("pkg/src/**", NODE, OUTSIDE_THE_PACKAGE, {
    regex: "(^|/)(cli|element)/|^(clscope|lit)\\b",
    message: "The API knows neither the command line nor the components.",
  }),
  restrict("pkg/src/element/**", NODE, OUTSIDE_THE_PACKAGE, {
    regex:
      "\\.\\./(bindings/(?!launch-format)|cli/|gpu/|objects/|wasm/|(derived-types|device|devices|emit|files|inspect|launch-arguments|node|suggest)\\.js)",
    message: "Components use the API through its index.",
  }),
  restrict("pkg/src/capture/panel/**", NODE, OUTSIDE_THE_PACKAGE),
  restrict("pkg/src/config/**", { regex: "^\\.\\./", message: BY_NAME }),
  restrict("pkg/src/plugin/**", { regex: "^\\.\\./(?!bindings/|function/)", message: BY_NAME }),
  restrict("pkg/src/lsp/**", { regex: "^\\.\\./(?!cli/text)", message: BY_NAME }),
  restrict("pkg/src/cli/*", { regex: "^\\.\\./", message: BY_NAME }),
  restrict("pkg/src/cli/*/*", { regex: "^\\.\\./\\.\\./", message: BY_NAME }),
  restrict("www/{playground,pages}/**", NODE, { regex: "^\\.\\./", message: BY_NAME }),
  restrict("scripts/**", { regex: "/(www|tests)/", message: "The site and the tests use the scripts." }),
  {
    // Callbacks of page.evaluate run in the browser.
    files: ["examples/**", "tests/**", "www/**"],
    languageOptions: { globals: { ...globals.browser, ...globals.serviceworker } },
  },
);
