// `node scripts/run.js tint [--every N] [--only PATTERN]`
//
// Translates the corpus's kernels and has Tint judge each shader. It fails if Tint rejects one, or if fewer than 97%
// translate. The package must be built. The last line of output is a summary in JSON.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { CLError, emit } from "clscope";
import { nodeReadFile } from "../pkg/src/files.js";
import { liveDevice } from "../pkg/src/gpu/live.js";
import { corpusKernels, type CorpusKernel } from "./lib/corpus-launch.js";
import { ScriptError, main } from "./lib/process.js";
import { exportBrowser, setUpTools } from "./lib/system.js";

const REQUIRED_SHARE = 0.97;

type Verdict = { outcome: "accepted" } | { outcome: "refused" | "rejected"; reason: string };

async function judge(device: GPUDevice, { program, name }: CorpusKernel): Promise<Verdict> {
  const options = { kernel: name, options: program.options, fileName: program.path, readFile: await nodeReadFile() };
  let code;
  try {
    code = (await emit(readFileSync(program.path), { ...options, device: "webgpu" })).wgsl;
  } catch (error) {
    if (error instanceof CLError && error.name === "CL_INVALID_WORK_GROUP_SIZE") {
      return { outcome: "refused", reason: error.message };
    }
    const diagnostic = error instanceof CLError && error.diagnostics?.find(({ severity }) => severity === "error");
    if (!diagnostic) throw error;
    return { outcome: "refused", reason: `line ${diagnostic.line}: ${diagnostic.message}` };
  }
  device.pushErrorScope("validation");
  device.createShaderModule({ code });
  const error = await device.popErrorScope();
  return error ? { outcome: "rejected", reason: error.message } : { outcome: "accepted" };
}

const { values: flags } = parseArgs({
  options: { every: { type: "string", default: "1" }, only: { type: "string", default: "" } },
});

await main(async () => {
  await setUpTools(["vulkan"]);
  exportBrowser();
  const { device } = await liveDevice();
  const summary = { kernels: 0, accepted: 0, refused: 0, rejected: 0 };
  for (const [index, kernel] of (await corpusKernels()).entries()) {
    const name = `${kernel.program.id}/${kernel.name}`;
    if (index % Number(flags.every) !== 0 || !new RegExp(flags.only).test(name)) continue;
    const verdict = await judge(device, kernel);
    if ("reason" in verdict) console.log(`${name}: ${verdict.outcome}: ${verdict.reason}`);
    summary[verdict.outcome]++;
    summary.kernels++;
  }
  device.destroy();
  console.log(JSON.stringify(summary));
  if (summary.rejected > 0) throw new ScriptError("Tint rejects a shader that we wrote");
  if (!(summary.accepted / summary.kernels >= REQUIRED_SHARE)) throw new ScriptError("too few kernels translate");
});
