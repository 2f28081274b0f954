// `inspect` beside native clang, on each program of the corpus with all its kernels.

import { readFileSync } from "node:fs";
import { nodeReadFile } from "../../pkg/src/files.js";
import { CLANG, CLANG_FLAGS, deviceLibraries } from "../lib/clang.js";
import { corpusKernels } from "../lib/corpus-launch.js";
import { fetchCorpus, type CorpusProgram } from "../lib/corpus.js";
import { ScriptError } from "../lib/process.js";
import { setUpTools } from "../lib/system.js";
import { cpuMilliseconds, raceFigures, timeProgram, type Figures } from "./measure.js";

const RUNS = 3;
/** clang takes minutes to optimise the whole corpus, so it gets one program in this many. */
const SAMPLING_STEP = 4;

async function race(programs: CorpusProgram[], device: string, flags: string[], clangRuns: number): Promise<Figures> {
  await setUpTools(["clang"]);
  const [{ inspect }, readFile, expected] = [await import("clscope"), await nodeReadFile(), await corpusKernels()];
  const inspectOne = ({ path, options }: CorpusProgram): ReturnType<typeof inspect> =>
    inspect(readFileSync(path), { device, options, fileName: path, readFile });
  // A program that fails would flatter the figures. This pass also lets V8 optimise.
  for (const program of programs) {
    const { kernels } = await inspectOne(program);
    const isRight = ({ name, registers }: (typeof kernels)[number]): boolean =>
      expected.some((kernel) => kernel.program.id === program.id && kernel.name === name) &&
      (registers !== null) === device.startsWith("amd");
    if (!kernels.length || !kernels.every(isRight)) throw new ScriptError(`${program.id} has the wrong report`);
  }
  const results = [];
  for (const program of programs) {
    const args = [...CLANG_FLAGS, ...flags, program.path, ...program.options.split(/\s+/).filter(Boolean)];
    const theirs = Math.min(...Array.from({ length: clangRuns }, () => timeProgram(CLANG, args).cpu));
    const ours = await cpuMilliseconds(RUNS, () => inspectOne(program));
    results.push({ id: program.id, ours, theirs });
  }
  return raceFigures(`inspect on ${device}`, `clang ${flags[0]}`, results);
}

export async function benchInspect(): Promise<Figures> {
  return race(await fetchCorpus(), "webgpu-baseline", ["-fsyntax-only", "-nogpulib"], RUNS);
}

export async function benchEstimate(): Promise<Figures> {
  const sample = (await fetchCorpus()).filter((_, index) => index % SAMPLING_STEP === 0);
  const backEnd = ["-O3", "-mcpu=gfx1030", `--rocm-device-lib-path=${await deviceLibraries()}`, "-S", "-o", "-"];
  return race(sample, "amd-gfx1030", [...backEnd, "-mllvm", "-amdgpu-internalize-symbols"], 1);
}
