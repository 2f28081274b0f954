// `npm test [-- [--quick] [SUITE]...]` sets everything up, then runs every suite even if one fails.
//
// Much of installing, compiling and linting uses one core, so the system's tools and the package are prepared while the
// suites that need no build run.

import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseChoice } from "./lib/arguments.js";
import { build } from "./lib/build.js";
import { CLANG } from "./lib/clang.js";
import { buildIcd } from "./lib/icd.js";
import { root } from "./lib/paths.js";
import { ScriptError, execute, executeNode, main, step, which } from "./lib/process.js";
import { TEST_FEATURES, WASM_TARGET, setUpLinters, setUpRust } from "./lib/rust.js";
import { type ToolName, exportBrowser, setUpTools } from "./lib/system.js";

/** Stops a hung test. It is no measure of speed. */
const TEST_FILE_TIMEOUT_MS = 15 * 60_000;

interface Suite {
  tools?: ToolName[];
  /** Whether the suite tests the built package. */
  needsBuild?: true;
  run: () => Promise<void>;
}

async function lintRust(): Promise<void> {
  await setUpLinters();
  await execute("cargo", ["fmt", "--check", "--all"]);
  await execute("cargo", ["fmt", "--check", "--manifest-path=scripts/bindgen/Cargo.toml"]);
  const native = ["--workspace", "--exclude=clscope-web", "--all-targets", TEST_FEATURES];
  for (const build of [native, ["--package=clscope-web", `--target=${WASM_TARGET}`]]) {
    await execute("cargo", ["clippy", "--locked", "--quiet", ...build, "--", "-D", "warnings"]);
  }
}

async function lintScripts(): Promise<void> {
  await executeNode("prettier/bin/prettier.cjs", ["--check", "**/*.{ts,js,mjs}"]);
  await executeNode("typescript/bin/tsc", []);
  // The extension for VS Code has dependencies of its own.
  await execute("npm", ["ci", "--silent", "--ignore-scripts", "--include=dev", "--prefix=editors/vscode"]);
  await executeNode("typescript/bin/tsc", ["--project", "editors/vscode", "--noEmit"]);
  await executeNode("eslint/bin/eslint.js", ["--max-warnings=0", "."]);
}

async function testRust(): Promise<void> {
  const test = ["test", "--locked", "--quiet", TEST_FEATURES];
  await execute("cargo", [...test, "--no-fail-fast"], 1);
  // The comparisons with clang and g++ are ignored by default, so that `cargo test` needs only Rust.
  if (which(CLANG)) await execute("cargo", [...test, "--test=opencl", "--", "--ignored"], 1);
  if (which("g++")) await execute("cargo", [...test, "--test=cxx", "--", "--ignored"], 1);
}

/** Runs the tests in a folder of `tests`, against the built package. */
async function testFolder(folder: string): Promise<void> {
  exportBrowser();
  const files = readdirSync(join(root, "tests", folder)).filter((name) => name.endsWith(".test.mjs"));
  const flags = ["--test", "--test-reporter=spec", `--test-timeout=${TEST_FILE_TIMEOUT_MS}`];
  // By default Node leaves one core idle. The files of `install` rebuild what the others read, so they take turns.
  flags.push(`--test-concurrency=${folder === "install" ? 1 : availableParallelism()}`);
  await execute(process.execPath, [...flags, ...files.map((name) => `tests/${folder}/${name}`)], 1);
}

/** The driver's tests need the system's OpenCL loader, which they know how to use only on Linux. */
async function testDriver(): Promise<void> {
  if (process.platform !== "linux") return console.error("warning: the native driver is tested only on Linux");
  await buildIcd(true);
  await testFolder("icd");
}

const WEB_TOOLS: ToolName[] = ["chromium", "vulkan", "firefox", "pocl", "oclgrind", "mpfr"];
const DRIVER_TOOLS: ToolName[] = process.platform === "linux" ? [...WEB_TOOLS, "headers", "clinfo", "pyopencl"] : [];

const SUITES = {
  "lint-scripts": { run: lintScripts },
  "lint-rust": { run: lintRust },
  rust: { tools: ["clang"], run: testRust },
  node: { tools: WEB_TOOLS, needsBuild: true, run: () => testFolder("node") },
  browser: { tools: WEB_TOOLS, needsBuild: true, run: () => testFolder("browser") },
  icd: { tools: DRIVER_TOOLS, needsBuild: true, run: testDriver },
  install: { tools: WEB_TOOLS, needsBuild: true, run: () => testFolder("install") },
} satisfies Record<string, Suite>;

/** Holds back a failure of `work` until a suite awaits it. Unhandled, it would end the process. */
function inBackground(work: Promise<void>): Promise<void> {
  work.catch(() => {});
  return work;
}

await main(async () => {
  const { quick, chosen } = parseChoice(Object.keys(SUITES) as (keyof typeof SUITES)[]);
  const suites = chosen.map((name): Suite & { name: string } => ({ name, ...SUITES[name] }));
  const installed = inBackground(setUpTools([...new Set(suites.flatMap(({ tools }) => tools ?? []))]));
  if (chosen.some((name) => name !== "lint-scripts")) await setUpRust();
  const built = suites.some(({ needsBuild }) => needsBuild) ? inBackground(build(quick)) : undefined;

  const failures: string[] = [];
  for (const { name, tools, needsBuild, run } of suites) {
    try {
      await Promise.all([tools && installed, needsBuild && built]);
      await step(`Suite ${name}`, run);
    } catch (error) {
      console.error(error instanceof ScriptError ? `error: ${error.message}` : error);
      failures.push(name);
    }
  }
  if (failures.length) throw new ScriptError(`failed suites: ${failures.join(", ")}`);
  console.log(`Passed: ${chosen.join(", ")}`);
});
