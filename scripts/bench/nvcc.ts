// `inspect` beside `nvcc -cubin`, on the CUDA corpus. Both give each kernel's registers and shared memory.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { nodeReadFile } from "../../pkg/src/files.js";
import { fetchCudaCorpus, type CorpusProgram } from "../lib/corpus.js";
import { ScriptError } from "../lib/process.js";
import { cpuMilliseconds, raceFigures, timeProgram, type Figures } from "./measure.js";

const NVCC = process.env.CLSCOPE_NVCC ?? "nvcc";
const FLAGS = ["-std=c++17", "--expt-relaxed-constexpr", "-w", "-cubin", "-arch=sm_90"];
const RUNS = 3;

/** nvcc's CPU time, in milliseconds. Taking the address of a template's instance makes nvcc compile it. */
function timeNvcc({ path, options, instantiate = [] }: CorpusProgram): number {
  const folder = mkdtempSync(join(tmpdir(), "clscope-"));
  try {
    const [main, uses] = [join(folder, "main.cu"), instantiate.map((name, at) => `auto instance${at} = &${name};`)];
    writeFileSync(main, [`#include "${path}"`, ...uses].join("\n"));
    const flags = [...FLAGS, ...options.split(/\s+/).filter(Boolean)];
    return timeProgram(NVCC, [...flags, main, "-o", join(folder, "main.cubin")]).cpu;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Times one program in every `step`. */
export async function benchNvcc(step: number): Promise<Figures> {
  const programs = (await fetchCudaCorpus()).filter((_, index) => index % step === 0);
  const [{ inspect }, readFile] = [await import("clscope"), await nodeReadFile()];
  const inspectOne = ({ path, options, instantiate }: CorpusProgram): ReturnType<typeof inspect> =>
    inspect(readFileSync(path), { device: "nvidia-sm90", options, instantiate, fileName: path, readFile });
  // A program that fails would flatter the figures. This pass also lets V8 optimise.
  for (const program of programs) {
    const { kernels } = await inspectOne(program);
    if (!kernels.length || kernels.some(({ registers }) => !registers))
      throw new ScriptError(`${program.id} has the wrong report`);
  }
  const results = [];
  for (const program of programs) {
    const ours = await cpuMilliseconds(RUNS, () => inspectOne(program));
    results.push({ id: program.id, ours, theirs: timeNvcc(program) });
  }
  return raceFigures("inspect on nvidia-sm90", "nvcc -cubin", results);
}
