// `node scripts/run.js corpus-functions [--every N] [--from N] [--only PATTERN]`
//
// Calls the first kernel of each program of the OpenCL C, CUDA and WGSL corpora as an imported function, with its suggested
// launch, and fails if the result is not that of `run` on WebGPU. The package must be built. The last line of output is a
// summary in JSON.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { check, inspect, suggestLaunch, type SuggestedLaunch } from "clscope";
import { create } from "webgpu";
import { nodeReadFile } from "../pkg/src/files.js";
import { compareWithRun, type Verdict } from "./lib/as-function.js";
import { fetchCorpus, fetchCudaCorpus, fetchWgslCorpus } from "./lib/corpus.js";
import { ScriptError, main } from "./lib/process.js";
import { exportBrowser, setUpTools } from "./lib/system.js";

const { values: flags } = parseArgs({
  options: {
    every: { type: "string", default: "1" },
    from: { type: "string", default: "0" },
    only: { type: "string", default: "" },
  },
});

/** Kept so that it is not collected, which would stop Dawn. */
let gpu: GPU;

/** A device with the adapter's highest limits, as `run` has. */
async function openGpu(): Promise<GPUDevice> {
  gpu = create([]);
  const adapter = (await gpu.requestAdapter())!;
  const requiredLimits: Record<string, number> = {};
  for (const name in adapter.limits) requiredLimits[name] = adapter.limits[name as "maxBufferSize"];
  return adapter.requestDevice({ requiredLimits, requiredFeatures: [...adapter.features] as GPUFeatureName[] });
}

await main(async () => {
  await setUpTools(["vulkan"]);
  exportBrowser();
  const [device, readFile] = [await openGpu(), await nodeReadFile()];
  const summary = { kernels: 0, identical: 0, close: 0, asBaseline: 0, faulty: 0, differs: 0, refused: 0, notRun: 0 };

  /** A kernel with a race or a stray read has no one result, and one with sub-groups has one for each size. */
  async function judge(launch: SuggestedLaunch): Promise<[Verdict | "asBaseline" | "faulty", string?]> {
    const outcome = await compareWithRun(launch, device, { device: "webgpu", readFile });
    if (outcome[0] !== "differs") return outcome;
    const fault = (await check(launch, { readFile })).findings.find(({ severity }) => severity === "error");
    if (fault) return ["faulty", `line ${fault.line}: ${fault.message}`];
    const [verdict] = await compareWithRun(launch, device, { device: "webgpu-baseline", readFile });
    return verdict === "identical" || verdict === "close" ? ["asBaseline", outcome[1]] : outcome;
  }

  const programs = [...(await fetchCorpus()), ...(await fetchCudaCorpus()), ...(await fetchWgslCorpus())];
  for (const [index, { id, path, options: given, instantiate }] of programs.slice(Number(flags.from)).entries()) {
    if (index % Number(flags.every) !== 0 || !new RegExp(flags.only).test(id)) continue;
    const source = readFileSync(path);
    const options = { options: given, instantiate, fileName: path, readFile, device: "webgpu-baseline" };
    const [first] = (await inspect(source, options)).kernels;
    const launch = first && (await suggestLaunch(source, { ...options, kernel: first.name }).catch(() => undefined));
    const [verdict, detail] = launch ? await judge(launch) : ["notRun" as const, "it has no launch"];
    console.log(`${id}/${first?.name}: ${verdict}${detail ? `: ${detail.slice(0, 200)}` : ""}`);
    summary[verdict]++;
    summary.kernels++;
  }
  console.log(JSON.stringify(summary));
  if (summary.differs > 0 || summary.identical === 0) throw new ScriptError("not all functions agree with `run`");
});
