// Installs conda-forge's packages, with whichever of conda's kin the machine has.

import { attempt, which } from "./process.js";

/** Tells whether `prefix` now has the packages. `request` is their names, and any flags. */
export async function condaCreate(prefix: string, request: readonly string[]): Promise<boolean> {
  const conda = which("micromamba", "mamba", "conda");
  const command = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
  return conda !== undefined && attempt(conda, [...command, ...request]);
}
