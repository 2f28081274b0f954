// Builds the native driver into target/icd.

import { copyFileSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cargoTarget, root } from "./paths.js";
import { execute, step } from "./process.js";
import { setUpRust } from "./rust.js";

export const ICD_FEATURES = "icd,webgpu";

const LIBRARIES: Partial<Record<NodeJS.Platform, string>> = { darwin: "libclscope.dylib", win32: "clscope.dll" };

/** Gives the path of the `.icd` file. A quick build is not optimised. */
export async function buildIcd(quick: boolean): Promise<string> {
  await setUpRust();
  const build = ["rustc", "--locked", "--lib", "--crate-type=cdylib", `--features=${ICD_FEATURES}`];
  const place = [`--profile=${quick ? "dev" : "icd"}`, `--target-dir=${cargoTarget}`];
  await step("Compiling the native driver", () => execute("cargo", [...build, ...place]));

  const [folder, name] = [join(root, "target/icd"), LIBRARIES[process.platform] ?? "libclscope.so"];
  // Cargo's own output is in target/icd too. A copy of another name is safe from it, and a rename spares a program
  // that has the old one loaded.
  const [library, file] = [join(folder, name.replace("clscope", "clscope-icd")), join(folder, "clscope.icd")];
  mkdirSync(folder, { recursive: true });
  copyFileSync(join(cargoTarget, quick ? "debug" : "icd", name), `${library}.new`);
  renameSync(`${library}.new`, library);
  writeFileSync(file, `${library}\n`);
  return file;
}
