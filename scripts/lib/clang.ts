// clang's compiler for AMD GPUs, which the register estimate is fitted to and the benchmarks race.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { condaCreate } from "./conda.js";
import { cache } from "./paths.js";
import { ScriptError } from "./process.js";

export const CLANG = "clang-22";
/** Turns off two errors of clang for code that drivers accept. */
const LENIENCE = ["-Wno-parentheses", "-Wno-incompatible-pointer-types"];
export const CLANG_FLAGS: string[] = ["-target", "amdgcn-amd-amdhsa", "-w", ...LENIENCE, "-x", "cl"];

/** AMD's built-in library comes from conda-forge, because Debian's has no gfx1100. */
const LIBRARIES = "rocm-device-libs=6.4.3";

/** The folder of AMD's built-in library, which is installed into the cache if need be. */
export async function deviceLibraries(): Promise<string> {
  const prefix = join(cache, LIBRARIES.replace("=", "-"));
  const folder = join(prefix, "lib/amdgcn/bitcode");
  if (existsSync(folder)) return folder;
  if (await condaCreate(prefix, ["--no-deps", LIBRARIES])) return folder;
  throw new ScriptError(`cannot install ${LIBRARIES} from conda-forge: install micromamba, then try again`);
}
