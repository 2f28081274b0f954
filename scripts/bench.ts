// `npm run bench [-- [--quick] [NAME]...]` prints the figures of docs/performance.md.

import { cpus } from "node:os";
import { benchCheck } from "./bench/check.js";
import { benchEstimate, benchInspect } from "./bench/inspect.js";
import { benchKernels } from "./bench/kernels.js";
import { benchKeystroke } from "./bench/keystroke.js";
import { benchFirstResult, benchLaunch } from "./bench/launch.js";
import { benchMemory } from "./bench/memory.js";
import { benchScaling } from "./bench/scaling.js";
import { benchSizes } from "./bench/sizes.js";
import { benchStartup } from "./bench/startup.js";
import { parseChoice } from "./lib/arguments.js";
import { build } from "./lib/build.js";
import { main } from "./lib/process.js";
import { exportBrowser } from "./lib/system.js";

const BENCHMARKS = {
  sizes: benchSizes,
  inspect: benchInspect,
  estimate: benchEstimate,
  startup: benchStartup,
  memory: benchMemory,
  scaling: benchScaling,
  "first-result": benchFirstResult,
  launch: benchLaunch,
  kernels: benchKernels,
  keystroke: benchKeystroke,
  check: benchCheck,
};

await main(async () => {
  const { quick, chosen } = parseChoice(Object.keys(BENCHMARKS) as (keyof typeof BENCHMARKS)[]);
  await build(quick);
  exportBrowser();
  console.log(`Node ${process.versions.node} on ${cpus()[0]?.model}`);
  for (const name of chosen) console.table(await BENCHMARKS[name]());
});
