// `node scripts/run.js corpus-nvcc [--device ID] [--every N] [--only PATTERN]`
//
// Runs CUDA kernels, and fails if they do not give what nvcc's build gave on a real GPU. The package must be built. The
// last line of output is a summary in JSON.
//
// To record those outputs anew in a FOLDER, for all programs or for those that `--only` matches at each step:
// 1. `corpus-nvcc --choose FOLDER` chooses the launches.
// 2. `corpus-nvcc --prepare FOLDER [--nvcc PATH]` builds the programs and the runner, and writes the inputs.
// 3. `./runner *.job`, in FOLDER on a machine with an sm_90 GPU, runs them.
// 4. `corpus-nvcc --collect FOLDER` writes the record.

import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { run, type NamedResult } from "clscope";
import type { CorpusProgram } from "./lib/corpus.js";
import {
  DOUBLES_FROM_FLOATS,
  TEXTURES,
  cudaPrograms,
  inspectOptions,
  launchOf,
  readLines,
  recordedCases,
  titleOf,
  writeCases,
  type Case,
} from "./lib/nvcc/cases.js";
import { chooseCases } from "./lib/nvcc/choose.js";
import { TOLERANCES, errorOf } from "./lib/nvcc/digest.js";
import { buffersOf, cubinOf, numbersIn, withOutputs, writeJob } from "./lib/nvcc/job.js";
import { root } from "./lib/paths.js";
import { ScriptError, execute, main } from "./lib/process.js";
import { exportBrowser, setUpTools } from "./lib/system.js";

const { values: flags } = parseArgs({
  options: {
    device: { type: "string", default: "simulator" },
    every: { type: "string", default: "1" },
    only: { type: "string", default: "" },
    choose: { type: "string" },
    prepare: { type: "string" },
    collect: { type: "string" },
    nvcc: { type: "string", default: "nvcc" },
  },
});
const only = new RegExp(flags.only);

/** What the files of a program start with. */
const stemOf = (folder: string, { id }: CorpusProgram): string => join(folder, id.replace("/", "."));

async function prepare(folder: string, program: CorpusProgram): Promise<void> {
  const stem = stemOf(folder, program);
  for (const [index, each] of readLines(`${stem}.jsonl`).entries()) {
    if (!each.launch) continue;
    copyFileSync(await cubinOf(flags.nvcc, program), `${stem}.cubin`);
    await writeJob(`${stem}.${index}`, `${stemOf(".", program)}.cubin`, program, each);
  }
}

async function collect(folder: string, program: CorpusProgram): Promise<Case[]> {
  const [stem, cases] = [stemOf(folder, program), [] as Case[]];
  for (const [index, each] of readLines(`${stem}.jsonl`).entries())
    cases.push(each.launch ? await withOutputs(`${stem}.${index}`, program, each) : each);
  return cases;
}

type Verdict = "identical" | "close" | "refused" | "disagree";

async function judge(program: CorpusProgram, each: Case): Promise<[Verdict, string]> {
  const { readFile } = await inspectOptions(program);
  let result: NamedResult;
  try {
    result = await run(launchOf(program, each), { device: flags.device, readFile });
  } catch (error) {
    const { name, message } = error as Error;
    const isRefusal = flags.device === "webgpu" && /EXECUTABLE|WORK_GROUP_SIZE|WORK_ITEM_SIZE/.test(name);
    return [isRefusal ? "refused" : "disagree", message];
  }
  const leastTolerance = DOUBLES_FROM_FLOATS.test(titleOf(each)) ? TOLERANCES.float : 0;
  const errors = (await buffersOf(program, each)).map((part) => ({
    name: part.name,
    error: errorOf(numbersIn(result, part), part.item, each.outputs![part.name]!, leastTolerance),
  }));
  const { name, error } = errors.reduce((worst, next) => (next.error > worst.error ? next : worst));
  if (error === 0) return ["identical", ""];
  return [error <= 1 ? "close" : "disagree", `\`${name}\` is off by ${error.toPrecision(2)} tolerances`];
}

async function compare(programs: Map<string, CorpusProgram>): Promise<void> {
  if (flags.device === "webgpu") await setUpTools(["vulkan"]).then(exportBrowser);
  const summary: Record<string, Record<Verdict, number>> = {};
  const cases = readLines(recordedCases).filter((each) => each.outputs && only.test(titleOf(each)));
  for (const each of cases.filter((_, index) => index % Number(flags.every) === 0)) {
    const [verdict, reason] = await judge(programs.get(each.program)!, each);
    console.log(`${titleOf(each)}: ${verdict} ${reason}`);
    for (const group of each.program === TEXTURES.id ? ["textures"] : ["corpus", each.program.split("/")[0]!])
      (summary[group] ??= { identical: 0, close: 0, refused: 0, disagree: 0 })[verdict]++;
  }
  console.log(JSON.stringify(summary));
  if (Object.values(summary).some(({ disagree }) => disagree > 0)) throw new ScriptError("not all agree with the GPU");
}

await main(async () => {
  const programs = await cudaPrograms();
  const chosen = [...programs.values()].filter(({ id }) => only.test(id));
  if (flags.choose) {
    mkdirSync(flags.choose, { recursive: true });
    for (const program of chosen) writeCases(`${stemOf(flags.choose, program)}.jsonl`, await chooseCases(program));
  } else if (flags.prepare) {
    for (const program of chosen) await prepare(flags.prepare, program);
    const [source, runner] = [join(root, "scripts/lib/nvcc/runner.cu"), join(flags.prepare, "runner")];
    if (!existsSync(runner)) await execute(flags.nvcc, ["-std=c++17", "-cudart", "shared", source, "-o", runner]);
  } else if (flags.collect) {
    const cases = readLines(recordedCases).filter(({ program }) => !only.test(program));
    for (const program of chosen) cases.push(...(await collect(flags.collect, program)));
    writeCases(recordedCases, cases);
  } else await compare(programs);
});
