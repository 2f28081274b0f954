// `node scripts/run.js random-kernels [--first SEED] [--count N] [--native PLATFORM|none] [--device ID]... [--print]`
//
// Runs random kernels on the simulator before and after optimisation, on WebGPU and on a native driver, and fails if
// any two disagree. The package must be built. The last line of output is a summary in JSON.
//
// PoCL 3.1 crashes on some barriers under conditions and miscompiles others, so where the native driver fails or
// differs, Oclgrind decides.

import { parseArgs } from "node:util";
import { check, run } from "clscope";
import { NativeRunner, OCLGRIND, POCL } from "./lib/native/index.js";
import type { NativeLaunch } from "./lib/native/index.js";
import { ScriptError, main } from "./lib/process.js";
import { PRELUDE, randomLaunch } from "./lib/random-kernel/index.js";
import { exportBrowser, setUpTools } from "./lib/system.js";

/** Kernels in one native build, most of whose time goes to its headers. */
const BATCH = 25;
const NATIVE_TIMEOUT_SECONDS = 20;
const NATIVE_OPTIONS = "-w -cl-opt-disable";
/** Oclgrind 21.10 swaps these two rounding modes for negative numbers. */
const OCLGRIND_REPAIRS = "#define convert_int_rtp(x) (int)ceil(x)\n#define convert_int_rtn(x) (int)floor(x)\n";

interface Buffers {
  args: readonly ({ data: { join(): string } } | null)[];
}

/** The buffers as text, or the error. */
async function outcome(result: Promise<Buffers>): Promise<string | Error> {
  try {
    return (await result).args.map((argument) => argument?.data.join()).join("\n");
  } catch (error) {
    return error as Error;
  }
}

async function unoptimised(launch: NativeLaunch): Promise<Buffers> {
  const result = await check(launch);
  const fault = result.findings.find(({ severity }) => severity === "error");
  if (fault) throw new Error(`line ${fault.line}: ${fault.message}`);
  return result;
}

/** What our devices give that differs from the unoptimised kernel's result. */
async function compareOurs(launch: NativeLaunch): Promise<{ expected: string | Error; differences: string[] }> {
  const expected = await outcome(unoptimised(launch));
  const differences = expected instanceof Error ? [`check: ${expected.message}`] : [];
  for (const device of flags.device) {
    const actual = await outcome(run(launch, { device }));
    if (actual !== expected) differences.push(`${device}: ${actual instanceof Error ? actual.message : "differs"}`);
  }
  return { expected, differences };
}

const { values: flags } = parseArgs({
  options: {
    first: { type: "string", default: "0" },
    count: { type: "string", default: "200" },
    native: { type: "string", default: POCL.platform },
    device: { type: "string", multiple: true, default: ["simulator", "webgpu"] },
    print: { type: "boolean" },
  },
});
const seeds = Array.from({ length: Number(flags.count) }, (_, index) => Number(flags.first) + index);

await main(async () => {
  if (flags.print) return seeds.forEach((seed) => console.log(randomLaunch(seed).source));
  await setUpTools(flags.native === POCL.platform ? ["vulkan", "pocl", "oclgrind"] : []);
  exportBrowser();
  const native = new NativeRunner({ ...POCL, platform: flags.native }, NATIVE_TIMEOUT_SECONDS);
  const oclgrind = new NativeRunner(OCLGRIND);
  const summary = { kernels: seeds.length, nativeAgrees: 0, nativeFails: 0, nativeDiffers: 0, disagreements: 0 };
  while (seeds.length > 0) {
    const launches = seeds.splice(0, BATCH).map(randomLaunch);
    const source = PRELUDE + launches.map((launch) => launch.source.slice(PRELUDE.length)).join("");
    for (const launch of launches) {
      const theirs =
        flags.native === "none" ? undefined : outcome(native.run({ ...launch, source, options: NATIVE_OPTIONS }));
      const { expected, differences } = await compareOurs(launch);
      const answer = await theirs;
      if (answer === expected) summary.nativeAgrees++;
      else if (answer !== undefined) {
        summary[answer instanceof Error ? "nativeFails" : "nativeDiffers"]++;
        const repaired = { ...launch, source: OCLGRIND_REPAIRS + launch.source, options: NATIVE_OPTIONS };
        if ((await outcome(oclgrind.run(repaired))) !== expected) differences.push("Oclgrind does not agree either");
      }
      if (differences.length > 0) console.log(`${launch.kernel}: ${differences.join("; ")}`);
      summary.disagreements += Math.min(differences.length, 1);
    }
  }
  native.close();
  oclgrind.close();
  console.log(JSON.stringify(summary));
  if (summary.disagreements > 0) throw new ScriptError("see one with --print --first SEED --count 1");
});
