// The steps of a build, in order.

import { buildBundles, buildDeclarations } from "./bundle.js";
import { buildNotices } from "./notices.js";
import { execute, step } from "./process.js";
import { buildWasm } from "./wasm.js";

const STEPS = {
  wasm: buildWasm,
  bundles: buildBundles,
  types: buildDeclarations,
  notices: buildNotices,
  site: () => step("Building the site", () => execute(process.execPath, ["scripts/run.js", "../www/build/main"])),
} satisfies Record<string, (quick: boolean) => Promise<void>>;

export type StepName = keyof typeof STEPS;
export const STEP_NAMES = Object.keys(STEPS) as StepName[];

export async function build(quick: boolean, steps: readonly StepName[] = STEP_NAMES): Promise<void> {
  for (const name of steps) await STEPS[name](quick);
}
