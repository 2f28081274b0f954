// CLSCOPE_BASELINE is the folder of another built copy of the package, such as an earlier release, to time beside this one.

import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { run } from "clscope";

export async function baselineRun(): Promise<typeof run | undefined> {
  const folder = process.env.CLSCOPE_BASELINE;
  if (!folder) return undefined;
  return ((await import(pathToFileURL(resolve(folder, "pkg/dist/index.js")).href)) as { run: typeof run }).run;
}
