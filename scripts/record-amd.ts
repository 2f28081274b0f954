// Records what clang's AMDGPU back end does, as docs/contributing/register-estimate.md describes.
//
//   node scripts/run.js record-amd builtins    what each library function needs
//   node scripts/run.js record-amd corpus      the corpus on the targets that clang.jsonl lacks
//   node scripts/run.js record-amd extra       the extra programs on every target
//   node scripts/run.js record-amd tuned       the generated tuning spaces and CLBlast on every target

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { recordMissing } from "./lib/answers.js";
import { CLANG, CLANG_FLAGS, deviceLibraries } from "./lib/clang.js";
import { fetchClblast, fetchCorpus, fetchExtraPrograms, type CorpusProgram } from "./lib/corpus.js";
import { root } from "./lib/paths.js";
import { ScriptError, main } from "./lib/process.js";
import { writeTunedPrograms } from "./lib/tuned/index.js";

const MAIN_TARGETS = ["gfx906", "gfx1030", "gfx1100"];
/** gfx942 is left out: it has no images, so many kernels lose their work there. */
const OTHER_TARGETS = ["gfx803", "gfx90a", "gfx1201"];

const UNARY = `acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf erfc exp exp2 exp10 expm1
  ilogb lgamma log log2 log10 log1p logb round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma`.split(/\s+/);
const BINARY = "atan2 atan2pi fdim fmod hypot nextafter pow powr remainder".split(" ");
const WITH_INTEGER = ["ldexp", "pown", "rootn"];

/** By name, an expression of `x`, `y` and `n`, and the types to measure it on. */
const PROBES: (readonly [string, string, readonly string[]])[] = [
  ...[
    ...UNARY.map((name) => [name, `${name}(x)`] as const),
    ...BINARY.map((name) => [name, `${name}(x, y)`] as const),
    ...WITH_INTEGER.map((name) => [name, `${name}(x, n)`] as const),
    ["divide", "x / y"] as const,
  ].map(([name, expression]) => [name, expression, ["float", "double"]] as const),
  ["divide_integers", "x / y", ["int", "long"]],
];

/** The vector instructions of a probe that only copies its operand. */
const PROBE_INSTRUCTIONS = 2;

interface Compiled {
  name: string;
  vgprs: number;
  sgprs: number;
  lds: number;
  scratch: number;
  occupancy: number;
  instructions: number;
  branches: boolean;
}

/** The figures of each kernel, leaving out those that call a function which was not linked. */
function compile(libraries: string, target: string, args: string[], input = ""): Compiled[] {
  const flags = [...CLANG_FLAGS, `-mcpu=${target}`, "-O3", "-mllvm", "-amdgpu-internalize-symbols", "-S", "-o", "-"];
  const options = { input, encoding: "utf8", maxBuffer: 1 << 30 } as const;
  const { status, stdout, stderr } = spawnSync(
    CLANG,
    [...flags, `--rocm-device-lib-path=${libraries}`, ...args],
    options,
  );
  if (status !== 0) throw new ScriptError(`clang-22 failed on ${args.join(" ")}\n${stderr}`);
  return stdout.split("; -- Begin function ").flatMap((text) => {
    const figure = (label: string): number =>
      Number(new RegExp(`^; ${label}: (\\d+)(?: bytes.*)?$`, "m").exec(text)?.[1]);
    const figures = {
      vgprs: figure(text.includes("; TotalNumVgprs") ? "TotalNumVgprs" : "NumVgprs"),
      sgprs: figure("TotalNumSgprs"),
      lds: figure("LDSByteSize"),
      scratch: figure("ScratchSize"),
      occupancy: figure("Occupancy"),
    };
    const name = text.slice(0, text.indexOf("\n"));
    return Object.values(figures).some(Number.isNaN)
      ? []
      : [{ name, ...figures, instructions: text.match(/^\tv_/gm)?.length ?? 0, branches: text.includes("s_cbranch") }];
  });
}

/**
 * Writes each function's registers, its instructions and whether it branches. Operands come from local memory and the
 * result goes to a fixed place there, so no address is live meanwhile.
 */
function recordBuiltins(libraries: string): void {
  const kernel = (
    name: string,
    expression: string,
    type: string,
  ): string => `kernel void ${name}_${type}(local ${type} *p) {
    uint i = get_local_id(0); ${type} x = p[i], y = p[i + 64]; int n = ((local int *)p)[i]; p[0] = ${expression}; }`;
  const source = PROBES.flatMap(([name, expression, types]) => types.map((type) => kernel(name, expression, type)));
  const compiled = new Map(compile(libraries, "gfx906", ["-"], source.join("\n")).map((each) => [each.name, each]));
  const rows = PROBES.map(([name, , types]) => {
    const costs = types.map((type) => {
      const found = compiled.get(`${name}_${type}`);
      if (!found) throw new ScriptError(`clang gave no figures for ${name} on ${type}`);
      return [found.vgprs, found.instructions - PROBE_INSTRUCTIONS, found.branches];
    });
    return `  "${name}": ${JSON.stringify(costs)}`;
  });
  writeFileSync(join(root, "src/device/estimate/builtins.json"), `{\n${rows.join(",\n")}\n}\n`);
}

function record(libraries: string, programs: CorpusProgram[], targets: string[], file: string): void {
  recordMissing(file, programs, ({ path, options }) => {
    const kernels = new Map<string, Record<string, Omit<Compiled, "name" | "instructions" | "branches">>>();
    for (const target of targets) {
      const compiled = compile(libraries, target, [path, ...options.split(/\s+/).filter(Boolean)]);
      for (const { name, vgprs, sgprs, lds, scratch, occupancy } of compiled) {
        kernels.set(name, { ...kernels.get(name), [target]: { vgprs, sgprs, lds, scratch, occupancy } });
      }
    }
    return [...kernels].map(([name, amd]) => ({ name, amd }));
  });
}

await main(async () => {
  const [what, libraries] = [process.argv[2], await deviceLibraries()];
  if (what === "builtins") {
    recordBuiltins(libraries);
  } else if (what === "corpus") {
    record(libraries, await fetchCorpus(), OTHER_TARGETS, "clang-other-targets.jsonl");
  } else if (what === "extra") {
    record(libraries, await fetchExtraPrograms(), [...MAIN_TARGETS, ...OTHER_TARGETS], "clang-extra.jsonl");
  } else if (what === "tuned") {
    const programs = [...writeTunedPrograms("cl"), ...(await fetchClblast())];
    record(libraries, programs, [...MAIN_TARGETS, ...OTHER_TARGETS], "clang-tuned.jsonl");
  } else {
    throw new ScriptError("usage: node scripts/run.js record-amd builtins|corpus|extra|tuned");
  }
});
