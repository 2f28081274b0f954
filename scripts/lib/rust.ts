// Finds or installs a Rust toolchain that can build for the web, and puts it first on this process's PATH.

import { existsSync, readFileSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { condaCreate } from "./conda.js";
import { cache, root } from "./paths.js";
import { ScriptError, attempt, executableName, output, step, which } from "./process.js";

export const WASM_TARGET = "wasm32-unknown-unknown";
/** Native builds that name the same features share what Cargo has compiled. */
export const TEST_FEATURES = "--features=typescript";

/** What is installed where the machine's own Rust will not do. */
const FALLBACK_VERSION = "1.96.0";
const condaPrefix = join(cache, `rust-${FALLBACK_VERSION}`);
const condaBin = join(condaPrefix, process.platform === "win32" ? "Library/bin" : "bin");

function minorVersion(text: string | undefined): number {
  return Number(/\b1\.(\d+)/.exec(text ?? "")?.[1] ?? 0);
}

const oldestMinor = minorVersion(/^rust-version = .*/m.exec(readFileSync(join(root, "Cargo.toml"), "utf8"))?.[0]);

function isRecent(rustc: string): boolean {
  return minorVersion(output(rustc, ["--version"])) >= oldestMinor;
}

function isUsable(rustc: string): boolean {
  const libraries = output(rustc, ["--print", "target-libdir", "--target", WASM_TARGET]);
  return libraries !== undefined && existsSync(libraries) && isRecent(rustc);
}

function useCondaToolchain(): boolean {
  if (!isUsable(join(condaBin, executableName("rustc")))) return false;
  process.env.PATH = `${condaBin}${delimiter}${process.env.PATH}`;
  // Build scripts need a linker, and conda's own is not called cc.
  const linker = readdirSync(condaBin).find((name) => name.endsWith("-cc"));
  const host = output("rustc", ["--print", "host-tuple"]);
  if (linker && host && !which("cc")) {
    process.env[`CARGO_TARGET_${host.toUpperCase().replaceAll("-", "_")}_LINKER`] = linker;
  }
  return true;
}

async function installWithRustup(): Promise<boolean> {
  if (!which("rustup")) return false;
  if (isRecent("rustc")) return (await attempt("rustup", ["target", "add", WASM_TARGET])) && isUsable("rustc");
  const parts = ["--profile=minimal", "--component=clippy,rustfmt", `--target=${WASM_TARGET}`, "--no-self-update"];
  if (!(await attempt("rustup", ["toolchain", "install", FALLBACK_VERSION, ...parts]))) return false;
  process.env.RUSTUP_TOOLCHAIN = FALLBACK_VERSION;
  return isUsable("rustc");
}

async function installWithConda(): Promise<boolean> {
  const packages = [`rust=${FALLBACK_VERSION}`, `rust-std-${WASM_TARGET}=${FALLBACK_VERSION}`];
  return (await condaCreate(condaPrefix, packages)) && useCondaToolchain();
}

export async function setUpRust(): Promise<void> {
  if (isUsable("rustc") || useCondaToolchain()) return;
  const install = async (): Promise<boolean> => (await installWithRustup()) || (await installWithConda());
  if (await step(`Installing Rust for ${WASM_TARGET}`, install)) return;
  throw new ScriptError(
    `clscope needs Rust 1.${oldestMinor} or later with the ${WASM_TARGET} target, and could not install it. ` +
      "Install rustup or micromamba, then run this command again.",
  );
}

/** Adds clippy and rustfmt, which rustup's minimal profile leaves out. */
export async function setUpLinters(): Promise<void> {
  if (["clippy", "fmt"].every((tool) => output("cargo", [tool, "--version"]))) return;
  if (await attempt("rustup", ["component", "add", "clippy", "rustfmt"])) return;
  throw new ScriptError("the tests need Rust's clippy and rustfmt: install them, then run this command again");
}
