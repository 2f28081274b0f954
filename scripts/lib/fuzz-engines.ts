// Builds the fuzzers: cargo-fuzz for Rust, Jazzer.js for TypeScript. Both take libFuzzer's arguments.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { condaCreate } from "./conda.js";
import { cache, cargoTarget, root } from "./paths.js";
import { ScriptError, execute, output } from "./process.js";
import { setUpRust } from "./rust.js";

const CARGO_FUZZ = "cargo-fuzz@0.13.2";
const JAZZER = "@jazzer.js/core@4.0.0";
const JAZZER_GLIBC_MINOR = 38;

export interface Fuzzer {
  /** The command line for libFuzzer's `args`. */
  command(args: string[]): [program: string, args: string[]];
  /** The arguments that make the fuzzer continue after a fault, if it can. */
  persistence: string[];
}

export async function buildRustFuzzer(): Promise<Fuzzer> {
  await setUpRust();
  if (!output("cargo", ["fuzz", "--version"])) await execute("cargo", ["install", "--locked", CARGO_FUZZ]);
  // The release profile takes ten minutes to build, and safe Rust has nothing for a sanitizer to find.
  process.env.CARGO_PROFILE_DEV_OPT_LEVEL = "2";
  const folder = join(cargoTarget, "fuzz");
  const flags = ["--dev", "--sanitizer=none", "--debug-assertions", "--codegen-units=256", "--features=link"];
  await execute("cargo", ["fuzz", "build", ...flags, `--target-dir=${folder}`]);
  const program = join(folder, output("rustc", ["--print", "host-tuple"]) ?? "", "debug/parsers");
  return {
    command: (args) => [program, args],
    persistence: ["-fork=1", "-ignore_crashes=1", "-ignore_timeouts=1", "-ignore_ooms=1"],
  };
}

/** Node, on conda's C library where the system's is too old for Jazzer.js. */
async function nodeForJazzer(): Promise<[string, ...string[]]> {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const minor = Number(header.glibcVersionRuntime?.split(".")[1] ?? Infinity);
  if (minor >= JAZZER_GLIBC_MINOR || process.arch !== "x64") return [process.execPath];
  const prefix = join(cache, "glibc-2.39");
  if (!existsSync(prefix) && !(await condaCreate(prefix, ["sysroot_linux-64=2.39", "libstdcxx"]))) {
    throw new ScriptError(`Jazzer.js needs glibc 2.${JAZZER_GLIBC_MINOR}, or micromamba to install it`);
  }
  const libraries = join(prefix, "x86_64-conda-linux-gnu/sysroot/lib64");
  return [join(libraries, "ld-linux-x86-64.so.2"), "--library-path", `${libraries}:${prefix}/lib`, process.execPath];
}

/** The TypeScript fuzzer, which needs the built package. */
export async function buildLinkFuzzer(): Promise<Fuzzer> {
  const folder = join(cache, "jazzer");
  const jazzer = join(folder, "node_modules/.bin/jazzer");
  if (!existsSync(jazzer)) await execute("npm", ["install", "--no-audit", "--no-fund", `--prefix=${folder}`, JAZZER]);
  const outfile = join(cargoTarget, "fuzz/links.cjs");
  await build({
    entryPoints: [join(root, "fuzz/links.ts")],
    outfile,
    bundle: true,
    platform: "node",
    alias: { clscope: join(root, "pkg/dist/index.js") },
    external: [join(root, "pkg/dist/*")],
  });
  const [program, ...start] = await nodeForJazzer();
  const flags = ["--includes=links.cjs", "--disableBugDetectors=.*"];
  return { command: (args) => [program, [...start, jazzer, outfile, ...flags, "--", ...args]], persistence: [] };
}
