// `npm run bench [-- [--quick] [NAME]...]` prints the figures of docs/performance.md.

import { cpus } from "node:os";
import { parseChoice } from "./lib/arguments.js";
import { build } from "./lib/build.js";
import { main } from "./lib/process.js";
import { exportBrowser } from "./lib/system.js";

/** Each is imported on demand, because most import the package, which has to be built first. */
const BENCHMARKS = {
  sizes: async () => (await import("./bench/sizes.js")).benchSizes(),
  inspect: async () => (await import("./bench/inspect.js")).benchInspect(),
  estimate: async () => (await import("./bench/inspect.js")).benchEstimate(),
  nvcc: async () => (await import("./bench/nvcc.js")).benchNvcc(1),
  "nvcc-sample": async () => (await import("./bench/nvcc.js")).benchNvcc(6),
  startup: async () => (await import("./bench/startup.js")).benchStartup(),
  memory: async () => (await import("./bench/memory.js")).benchMemory(),
  "huge-source": async () => (await import("./bench/huge-source.js")).benchHugeSource(),
  scaling: async () => (await import("./bench/scaling.js")).benchScaling(),
  "first-result": async () => (await import("./bench/launch.js")).benchFirstResult(),
  launch: async () => (await import("./bench/launch.js")).benchLaunch(),
  kernels: async () => (await import("./bench/kernels.js")).benchKernels(),
  "kernels-wgsl": async () => (await import("./bench/kernels-wgsl.js")).benchKernelsWgsl(),
  simulator: async () => (await import("./bench/simulator.js")).benchSimulator(),
  "private-arrays": async () => (await import("./bench/private-arrays.js")).benchPrivateArrays(),
  "double-literals": async () => (await import("./bench/double-literals.js")).benchDoubleLiterals(),
  keystroke: async () => (await import("./bench/keystroke.js")).benchKeystroke(),
  step: async () => (await import("./bench/step.js")).benchStep(),
  lsp: async () => (await import("./bench/lsp.js")).benchLsp(),
  suggest: async () => (await import("./bench/suggest.js")).benchSuggest(),
  "suggest-others": async () => (await import("./bench/suggest.js")).benchSuggestOthers(),
  predict: async () => (await import("./bench/predict.js")).benchPredict(),
  check: async () => (await import("./bench/check.js")).benchCheck(),
  debug: async () => (await import("./bench/debug.js")).benchDebug(),
  "debug-corpus": async () => (await import("./bench/debug.js")).benchDebugCorpus(),
  tune: async () => (await import("./bench/tune.js")).benchTune(),
  programs: async () => (await import("./bench/programs.js")).benchPrograms(),
};

await main(async () => {
  const { quick, chosen } = parseChoice(Object.keys(BENCHMARKS) as (keyof typeof BENCHMARKS)[]);
  // A machine that only has the GPU may lack the tools.
  if (!process.env.CLSCOPE_NO_BUILD) await build(quick);
  exportBrowser();
  console.log(`Node ${process.versions.node} on ${cpus()[0]?.model}`);
  for (const name of chosen) console.table(await BENCHMARKS[name]());
});
