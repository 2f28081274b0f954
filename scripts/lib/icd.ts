// Builds the native driver into target/icd.

import { copyFileSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cargoTarget, root } from "./paths.js";
import { execute, step } from "./process.js";
import { TEST_FEATURES, setUpRust } from "./rust.js";

const LIBRARIES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "libclscope_icd.dylib",
  win32: "clscope_icd.dll",
};

/** Gives the path of the `.icd` file. A quick build is not optimised. */
export async function buildIcd(quick: boolean): Promise<string> {
  await setUpRust();
  // With the tests among its targets, a quick build has their features, and so reuses all that `cargo test` compiled.
  const build = ["build", "--locked", ...(quick ? ["--lib", "--tests", TEST_FEATURES] : ["--package=clscope-icd"])];
  const place = [`--profile=${quick ? "dev" : "icd"}`, `--target-dir=${cargoTarget}`];
  await step("Compiling the native driver", () => execute("cargo", [...build, ...place]));

  const [folder, name] = [join(root, "target/icd"), LIBRARIES[process.platform] ?? "libclscope_icd.so"];
  // Cargo's own output is in target/icd too. A copy of another name is safe from it, and a rename spares a program
  // that has the old one loaded.
  const [library, file] = [join(folder, name.replace("_", "-")), join(folder, "clscope.icd")];
  mkdirSync(folder, { recursive: true });
  copyFileSync(join(cargoTarget, quick ? "debug" : "icd", name), `${library}.new`);
  renameSync(`${library}.new`, library);
  writeFileSync(file, `${library}\n`);
  return file;
}
