// `npm test [-- [--quick] [SUITE]...]` sets everything up, then runs every suite even if one fails.

import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseChoice } from "./lib/arguments.js";
import { build } from "./lib/build.js";
import { CLANG } from "./lib/clang.js";
import { buildIcd } from "./lib/icd.js";
import { root } from "./lib/paths.js";
import { ScriptError, execute, executeNode, main, step, which } from "./lib/process.js";
import { WASM_TARGET, setUpLinters, setUpRust } from "./lib/rust.js";
import { exportBrowser, setUpTools } from "./lib/system.js";

/** Stops a hung test. It is no measure of speed. */
const TEST_FILE_TIMEOUT_MS = 15 * 60_000;

async function lintRust(): Promise<void> {
  await setUpRust();
  await setUpLinters();
  await execute("cargo", ["fmt", "--check", "--all"]);
  await execute("cargo", ["fmt", "--check", "--manifest-path=scripts/bindgen/Cargo.toml"]);
  const native = ["--workspace", "--exclude=clscope-web", "--all-targets", "--features=typescript"];
  for (const build of [native, ["--package=clscope-web", `--target=${WASM_TARGET}`]]) {
    await execute("cargo", ["clippy", "--locked", ...build, "--", "-D", "warnings"]);
  }
}

async function lintScripts(): Promise<void> {
  await executeNode("prettier/bin/prettier.cjs", ["--check", "**/*.{ts,js,mjs}"]);
  await executeNode("typescript/bin/tsc", []);
  await executeNode("eslint/bin/eslint.js", ["--max-warnings=0", "."]);
}

async function testRust(): Promise<void> {
  await setUpRust();
  const test = ["test", "--locked", "--features=typescript"];
  await execute("cargo", [...test, "--no-fail-fast", "--", "--quiet"], 1);
  // The comparison of diagnostics with clang's is ignored by default, so that `cargo test` needs only Rust.
  await setUpTools(["clang"]);
  if (which(CLANG)) await execute("cargo", [...test, "--test=opencl", "--", "--quiet", "--ignored"], 1);
}

/** Runs the tests in a folder of `tests`, against the built package. */
async function testBuilt(folder: string, quick: boolean): Promise<void> {
  await setUpTools(["chromium", "vulkan", "firefox", "pocl", "oclgrind", "mpfr"]);
  exportBrowser();
  await build(quick);
  const files = readdirSync(join(root, "tests", folder)).filter((name) => name.endsWith(".test.mjs"));
  const flags = ["--test", "--test-reporter=spec", `--test-timeout=${TEST_FILE_TIMEOUT_MS}`];
  // Node would leave a core idle. A browser uses several by itself.
  if (folder === "node") flags.push(`--test-concurrency=${availableParallelism()}`);
  await execute(process.execPath, [...flags, ...files.map((name) => `tests/${folder}/${name}`)], 1);
}

/** Its tests need the system's OpenCL loader, which they know how to use only on Linux. */
async function testDriver(quick: boolean): Promise<void> {
  if (process.platform !== "linux") return console.error("warning: the native driver is tested only on Linux");
  await setUpTools(["headers", "clinfo", "pocl", "pyopencl"]);
  await buildIcd(true);
  await testBuilt("icd", quick);
}

const SUITES = {
  "lint-rust": lintRust,
  "lint-scripts": lintScripts,
  rust: testRust,
  node: (quick) => testBuilt("node", quick),
  browser: (quick) => testBuilt("browser", quick),
  icd: testDriver,
  install: (quick) => testBuilt("install", quick),
} satisfies Record<string, (quick: boolean) => Promise<void>>;

await main(async () => {
  const { quick, chosen } = parseChoice(Object.keys(SUITES) as (keyof typeof SUITES)[]);
  const failures: string[] = [];
  for (const name of chosen) {
    await step(`Suite ${name}`, () => SUITES[name](quick)).catch((error: unknown) => {
      console.error(error instanceof ScriptError ? `error: ${error.message}` : error);
      failures.push(name);
    });
  }
  if (failures.length) throw new ScriptError(`failed suites: ${failures.join(", ")}`);
  console.log(`Passed: ${chosen.join(", ")}`);
});
