// `node scripts/run.js record-nvcc` records what nvcc makes of the generated tuning spaces, as
// docs/contributing/register-estimate.md describes. nvcc must be on the path.

import { spawnSync } from "node:child_process";
import { devNull } from "node:os";
import { recordMissing } from "./lib/answers.js";
import { ScriptError, main } from "./lib/process.js";
import { writeTunedPrograms } from "./lib/tuned/index.js";

const TARGETS = { sm86: "sm_86", sm90: "sm_90" };
const KERNEL = /entry function '(\w+)'.*?(\d+) bytes stack frame.*?Used (\d+) registers/gs;

function compile(path: string, architecture: string): Map<string, { registers: number; stack: number }> {
  const args = ["-w", "-cubin", "-Xptxas", "-v", `-arch=${architecture}`, "-o", devNull, path];
  const { status, stderr, error } = spawnSync("nvcc", args, { encoding: "utf8" });
  if (status !== 0) throw new ScriptError(`nvcc failed on ${path}\n${error?.message ?? stderr}`);
  return new Map(
    [...stderr.matchAll(KERNEL)].map(([, name, stack, registers]) => [
      name!,
      { registers: Number(registers), stack: Number(stack) },
    ]),
  );
}

await main(() => {
  recordMissing("nvcc-tuned.jsonl", writeTunedPrograms("cu"), ({ path }) => {
    const kernels = new Map<string, object>();
    for (const [target, architecture] of Object.entries(TARGETS)) {
      for (const [name, figures] of compile(path, architecture)) {
        kernels.set(name, { ...kernels.get(name), [target]: figures });
      }
    }
    return [...kernels].map(([name, nvidia]) => ({ name, nvidia }));
  });
});
