// `node scripts/run.js corpus-functions [--every N] [--from N] [--only PATTERN] [--seconds N]`
//
// Calls the first kernel of each program of the OpenCL C, CUDA and WGSL corpora as an imported function, with its suggested
// launch, and fails if the result is not that of `run` on WebGPU. The package must be built. The last line of output is a
// summary in JSON.

import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { check, inspect, suggestLaunch } from "clscope";
import { create } from "webgpu";
import { nodeReadFile } from "../pkg/src/files.js";
import { compareWithRun, type Verdict } from "./lib/as-function.js";
import { fetchCorpus, fetchCudaCorpus, fetchWgslCorpus, type CorpusProgram } from "./lib/corpus.js";
import { root } from "./lib/paths.js";
import { ScriptError, main } from "./lib/process.js";
import { exportBrowser, setUpTools } from "./lib/system.js";

const { values: flags } = parseArgs({
  options: {
    every: { type: "string", default: "1" },
    from: { type: "string", default: "0" },
    only: { type: "string", default: "" },
    seconds: { type: "string", default: "60" },
    worker: { type: "boolean" },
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

type Outcome = [Verdict | "asBaseline" | "faulty" | "tooSlow", string?];

async function judge({ path, options: given, instantiate }: CorpusProgram, device: GPUDevice): Promise<Outcome> {
  const [source, readFile] = [readFileSync(path), await nodeReadFile()];
  const options = { options: given, instantiate, fileName: path, readFile, device: "webgpu-baseline" };
  const [first] = (await inspect(source, options)).kernels;
  const launch = first && (await suggestLaunch(source, { ...options, kernel: first.name }).catch(() => undefined));
  if (!launch) return ["notRun", "it has no launch"];
  const outcome = await compareWithRun(launch, device, { device: "webgpu", readFile });
  if (outcome[0] !== "differs") return outcome;
  // A kernel with a race or a stray read has no one result, and one with sub-groups has one for each size.
  const fault = (await check(launch, { readFile })).findings.find(({ severity }) => severity === "error");
  if (fault) return ["faulty", `line ${fault.line}: ${fault.message}`];
  const [verdict] = await compareWithRun(launch, device, { device: "webgpu-baseline", readFile });
  return verdict === "identical" || verdict === "close" ? ["asBaseline", outcome[1]] : outcome;
}

/** A software adapter can take minutes to compile a shader, and only ending its process stops that. */
async function startWorker(): Promise<ChildProcess> {
  const worker = fork(join(root, "scripts/run.js"), ["corpus-functions", "--worker"]);
  await once(worker, "message");
  return worker;
}

async function work(): Promise<void> {
  const device = await openGpu();
  process.on("message", (program: CorpusProgram) => void judge(program, device).then((it) => process.send!(it)));
  process.on("disconnect", () => process.exit());
  process.send!("ready");
}

await main(async () => {
  if (flags.worker) return work();
  await setUpTools(["vulkan"]);
  exportBrowser();
  const programs = [...(await fetchCorpus()), ...(await fetchCudaCorpus()), ...(await fetchWgslCorpus())];
  const summary: Partial<Record<Outcome[0], number>> = {};
  let worker = await startWorker();
  for (const [index, program] of programs.slice(Number(flags.from)).entries()) {
    if (index % Number(flags.every) !== 0 || !new RegExp(flags.only).test(program.id)) continue;
    worker.send(program);
    const answer = once(worker, "message", { signal: AbortSignal.timeout(1000 * Number(flags.seconds)) });
    const [[verdict, detail]] = (await answer.catch(() => [["tooSlow"]])) as [Outcome];
    if (verdict === "tooSlow") {
      worker.kill("SIGKILL");
      worker = await startWorker();
    }
    console.log(`${program.id}: ${verdict}${detail ? `: ${detail.slice(0, 200)}` : ""}`);
    summary[verdict] = (summary[verdict] ?? 0) + 1;
  }
  worker.kill("SIGKILL");
  console.log(JSON.stringify(summary));
  if (summary.differs || !summary.identical) throw new ScriptError("not all functions agree with `run`");
});
