// Installs conda-forge's packages, with micromamba, mamba or conda.

import { attempt, which } from "./process.js";

export const findConda = (): string | undefined => which("micromamba", "mamba", "conda");

/** Tells whether `prefix` now has the packages. `request` is their names, and any flags. */
export async function condaCreate(prefix: string, request: readonly string[]): Promise<boolean> {
  const conda = findConda();
  const command = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
  return conda !== undefined && attempt(conda, [...command, ...request]);
}
