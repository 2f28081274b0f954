// Translated kernels beside the same algorithms in WGSL and beside the vendor's OpenCL, by the GPU's own clock.
//
// CLSCOPE_VENDOR is a part of the name of the OpenCL platform that drives the same GPU, such as `NVIDIA`.

import { CL, createContext, run, type CLDevice, type Launch } from "clscope";
import { create } from "webgpu";
import { difference } from "../lib/difference.js";
import { NativeRunner, POCL } from "../lib/native/index.js";
import type { Elements, NativeArgument, NativeLaunch } from "../lib/native/index.js";
import { ScriptError } from "../lib/process.js";
import { baselineRun } from "./baseline.js";
import { subjects } from "./kernel-launches.js";
import { reportProgress, threeDigits, type Figures } from "./measure.js";

const REPEATS = 100;
/** The best of these counts, since the first also wakes the GPU. */
const RUNS = 2;

interface Timed {
  args: readonly ({ data: Elements } | null)[];
  kernelMs: number;
}

type Way = (launch: NativeLaunch) => Promise<Timed>;

async function best(way: Way, launch: NativeLaunch): Promise<Timed> {
  const runs: Timed[] = [];
  while (runs.length < RUNS) runs.push(await way({ ...launch, repeat: REPEATS }));
  return { args: runs[0]!.args, kernelMs: Math.min(...runs.map(({ kernelMs }) => kernelMs)) / REPEATS };
}

const geometricMean = (values: number[]): number =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** Exported so that it is not collected, which would stop Dawn. */
export const unguardedGpu = create(["enable-dawn-features=disable_robustness"]);

/** The same GPU without the index clamps and loop counters that a browser adds, to show what they cost. */
async function unguardedDevice(): Promise<CLDevice> {
  const adapter = await unguardedGpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new ScriptError("WebGPU found no adapter");
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const gpuDevice = await adapter.requestDevice({
    requiredFeatures: ["timestamp-query"],
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize },
  });
  return (await createContext({ gpuDevice })).getInfo(CL.CONTEXT_DEVICES)[0]!;
}

/** A shader has one entry point, whose name WGSL may have had to change. */
function inWgsl(source: string, { global, local, args, repeat }: NativeLaunch): Launch {
  const asBuffer = (it: NativeArgument): NativeArgument => ("image" in it ? { buffer: "float", data: it.data } : it);
  return { source, global, local, repeat, args: args.map(asBuffer) };
}

export async function benchKernels(): Promise<Figures> {
  const platform = process.env.CLSCOPE_VENDOR;
  if (!platform) return { kernels: { skipped: "it needs a real GPU, and CLSCOPE_VENDOR" } };
  const vendor = new NativeRunner({ ...POCL, platform });
  const onWebGpu: Way = (launch) => run(launch, { device: "webgpu" });
  const [unguarded, baseline] = [await unguardedDevice(), await baselineRun()];
  const figures: Figures = {};
  const speeds: Record<string, number[]> = {};
  try {
    for (const { name, wgsl, ...subject } of await subjects()) {
      const launch = subject.launch();
      const ours = await best(onWebGpu, launch);
      const rivals: Record<string, Way> = {
        WGSL: (it) => run(inWgsl(wgsl, it), { device: "webgpu" }),
        OpenCL: (it) => vendor.run(it),
        unguarded: (it) => run(it, { device: unguarded }),
        ...(baseline && { baseline: (it: NativeLaunch) => baseline(it, { device: "webgpu" }) }),
      };
      const row: Figures[string] = (figures[name] = { "clscope ms": threeDigits(ours.kernelMs) });
      for (const [rival, way] of Object.entries(rivals)) {
        const theirs = await best(way, launch);
        const [fault] = theirs.args.flatMap((it, at) => (it && difference(ours.args[at]!.data, it.data)) ?? []);
        if (fault) throw new ScriptError(`${name} gives other results in ${rival}: ${fault}`);
        const speed = theirs.kernelMs / ours.kernelMs;
        Object.assign(row, {
          [`${rival} ms`]: threeDigits(theirs.kernelMs),
          [`of ${rival}'s speed`]: threeDigits(speed),
        });
        (speeds[`of ${rival}'s speed`] ??= []).push(speed);
      }
      reportProgress(name, row);
    }
  } finally {
    vendor.close();
  }
  const means = Object.entries(speeds).map(([column, values]) => [column, threeDigits(geometricMean(values))] as const);
  return { ...figures, "geometric mean": Object.fromEntries(means) };
}
