// `node scripts/run.js tint [--cuda] [--every N] [--only PATTERN]`
//
// Translates the corpus's kernels and has Tint judge each shader. It fails if Tint rejects one, or if fewer than 97% of
// the OpenCL C kernels translate, or 95% of the CUDA ones. The package must be built. The last line of output is a summary
// in JSON. With `--cuda`, PATTERN chooses whole programs.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { CLError, emit, run, suggestLaunch } from "clscope";
import { nodeReadFile } from "../pkg/src/files.js";
import { liveDevice } from "../pkg/src/gpu/live.js";
import { corpusKernels } from "./lib/corpus-launch.js";
import { fetchCudaCorpus, type CorpusProgram } from "./lib/corpus.js";
import { reportsOn } from "./lib/nvcc/cases.js";
import { ScriptError, main } from "./lib/process.js";
import { exportBrowser, setUpTools } from "./lib/system.js";

/** For the kernels that have `extern __shared__`. */
const SHARED_BYTES = 4096;

interface Kernel {
  program: CorpusProgram;
  name: string;
}

type Verdict = { outcome: "accepted" } | { outcome: "refused" | "rejected"; reason: string };

async function cudaKernels(): Promise<Kernel[]> {
  const kernels = [];
  for (const program of (await fetchCudaCorpus()).filter(({ id }) => new RegExp(flags.only).test(id)))
    for (const name of (await reportsOn(program)).keys()) kernels.push({ program, name });
  return kernels;
}

async function judge(device: GPUDevice, { program, name }: Kernel): Promise<Verdict> {
  const cuda = flags.cuda ? { instantiate: program.instantiate, shared: SHARED_BYTES } : {};
  const options = {
    kernel: name,
    options: program.options,
    fileName: program.path,
    readFile: await nodeReadFile(),
    ...cuda,
  };
  let code;
  try {
    code = (await emit(readFileSync(program.path), { ...options, device: "webgpu" })).wgsl;
  } catch (error) {
    if (error instanceof CLError && ["CL_INVALID_WORK_GROUP_SIZE", "CL_OUT_OF_RESOURCES"].includes(error.name)) {
      return { outcome: "refused", reason: error.message };
    }
    const diagnostic = error instanceof CLError && error.diagnostics?.find(({ severity }) => severity === "error");
    if (!diagnostic) throw error;
    // Only a launch has bindings for textures and for the pointers inside values. Tint judges its shader as it runs.
    if (diagnostic.message.includes("a shader by itself")) {
      return run(await suggestLaunch(readFileSync(program.path), options), { device: "webgpu" }).then(
        () => ({ outcome: "accepted" }),
        ({ message }: Error) => ({ outcome: "rejected", reason: message }),
      );
    }
    return { outcome: "refused", reason: `line ${diagnostic.line}: ${diagnostic.message}` };
  }
  device.pushErrorScope("validation");
  device.createShaderModule({ code });
  const error = await device.popErrorScope();
  return error ? { outcome: "rejected", reason: error.message } : { outcome: "accepted" };
}

const { values: flags } = parseArgs({
  options: {
    cuda: { type: "boolean" },
    every: { type: "string", default: "1" },
    only: { type: "string", default: "" },
  },
});

await main(async () => {
  await setUpTools(["vulkan"]);
  exportBrowser();
  const { device } = await liveDevice();
  const summary = { kernels: 0, accepted: 0, refused: 0, rejected: 0 };
  /** By package and by program, the kernels that are accepted and all of them. */
  const groups: Record<string, [number, number]> = {};
  for (const [index, kernel] of (flags.cuda ? await cudaKernels() : await corpusKernels()).entries()) {
    const name = `${kernel.program.id}/${kernel.name}`;
    if (index % Number(flags.every) !== 0 || !new RegExp(flags.only).test(name)) continue;
    const verdict = await judge(device, kernel);
    if ("reason" in verdict) console.log(`${name}: ${verdict.outcome}: ${verdict.reason}`);
    summary[verdict.outcome]++;
    summary.kernels++;
    for (const group of [kernel.program.id.split("/")[0]!, kernel.program.id]) {
      const [accepted, all] = groups[group] ?? [0, 0];
      groups[group] = [accepted + Number(verdict.outcome === "accepted"), all + 1];
    }
  }
  device.destroy();
  for (const [group, [accepted, all]] of Object.entries(groups))
    if (accepted < all || !group.includes("/")) console.log(`${group}: ${accepted} of ${all}`);
  console.log(JSON.stringify(summary));
  if (summary.rejected > 0) throw new ScriptError("Tint rejects a shader that we wrote");
  if (!(summary.accepted / summary.kernels >= (flags.cuda ? 0.95 : 0.97)))
    throw new ScriptError("too few kernels translate");
});
