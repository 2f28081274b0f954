// `node scripts/run.js cts-validation [--every N] [--only PATTERN] [--naga]`
//
// Compares our verdict with Tint's on the shaders of the WebGPU CTS's shader validation suite, and lists the
// differences by kind. With --naga, it compares our notes on Firefox with naga's verdict instead, on the compute-stage
// shaders that Tint accepts. CLSCOPE_CTS names the suite. The last line of output is a summary in JSON.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { recordings, type Recorded } from "./lib/cts/record.js";
import { cargoTarget } from "./lib/paths.js";
import { ScriptError, executableName, execute, main } from "./lib/process.js";

const REQUIRED_SHARE = 0.99;

/** A line from the example `wgsl_verdicts`. */
type Ours = Record<"moduleError" | "pipelineError" | "firefoxNote" | "nagaError", string | null>;

const { values: flags } = parseArgs({
  options: {
    every: { type: "string", default: "1" },
    only: { type: "string", default: "" },
    naga: { type: "boolean", default: false },
  },
});

const isCompute = ({ code }: Recorded) => !/@\s*(vertex|fragment)\b/.test(code);

function judge(shaders: Recorded[]): Ours[] {
  const program = join(cargoTarget, "debug", "examples", executableName("wgsl_verdicts"));
  const input = shaders.map(({ code, pipeline }) => `${JSON.stringify({ code, pipeline })}\n`).join("");
  const output = execFileSync(program, flags.naga ? ["--naga"] : [], { input, encoding: "utf8", maxBuffer: Infinity });
  return output.split("\n", shaders.length).map((line) => JSON.parse(line) as Ours);
}

/** A message without the names, types and numbers that make it particular. */
function kindOf(message: string): string {
  return message
    .replace(/^Error while parsing WGSL: \S+ error: /, "")
    .replace(/'[^']*'|`[^`]*`|\S*\d\S*/g, "_")
    .slice(0, 80);
}

function difference(tint: Recorded, ours: Ours): string | undefined {
  if (flags.naga) {
    if (ours.nagaError && !ours.firefoxNote) return `naga refuses, with no note: ${kindOf(ours.nagaError)}`;
    return ours.firefoxNote && !ours.nagaError
      ? `naga accepts, despite the note: ${kindOf(ours.firefoxNote)}`
      : undefined;
  }
  for (const step of ["moduleError", "pipelineError"] as const) {
    const [theirs, own] = [tint[step], ours[step]];
    if (theirs && !own) return `only Tint has a ${step}: ${kindOf(theirs)}`;
    if (own && !theirs) return `only we have a ${step}: ${kindOf(own)}`;
  }
  return undefined;
}

await main(async () => {
  const files = await recordings(new RegExp(flags.only));
  await execute("cargo", ["build", "--quiet", "--package", "clscope-compiler", "--example", "wgsl_verdicts"]);
  const tally = () => ({ shaders: 0, refused: 0, differences: 0 });
  const summary = { compute: tally(), otherStages: tally() };
  const kinds = new Map<string, string[]>();
  for (const file of files) {
    const recorded = readFileSync(file, "utf8")
      .split("\n")
      .filter((line, index) => line && index % Number(flags.every) === 0)
      .map((line) => JSON.parse(line) as Recorded);
    const shaders = flags.naga ? recorded.filter((shader) => isCompute(shader) && !shader.moduleError) : recorded;
    for (const [index, ours] of judge(shaders).entries()) {
      const tint = shaders[index]!;
      const [counts, kind] = [isCompute(tint) ? summary.compute : summary.otherStages, difference(tint, ours)];
      counts.shaders++;
      if (flags.naga ? ours.nagaError : (tint.moduleError ?? tint.pipelineError)) counts.refused++;
      if (kind === undefined) continue;
      counts.differences++;
      if (!kinds.get(kind)?.push(tint.test)) kinds.set(kind, [tint.test]);
    }
  }
  for (const [kind, tests] of [...kinds].sort(([, a], [, b]) => b.length - a.length)) {
    console.log(`${String(tests.length).padStart(6)}  ${kind} (as in ${tests[0]})`);
  }
  console.log(JSON.stringify(summary));
  if (!flags.naga && !(1 - summary.compute.differences / summary.compute.shaders >= REQUIRED_SHARE)) {
    throw new ScriptError("too few verdicts are Tint's");
  }
});
