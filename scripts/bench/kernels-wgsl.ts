// Translated kernels beside the same algorithms in WGSL, and beside themselves without a browser's guards.

import { CL, createContext, run, type CLDevice, type Launch } from "clscope";
import { create } from "webgpu";
import type { NativeArgument, NativeLaunch } from "../lib/native/index.js";
import { ScriptError } from "../lib/process.js";
import { REPEATS, WARM_UP_MS, subjects } from "./kernel-launches.js";
import { geometricMean, reportProgress, threeDigits, type Figures } from "./measure.js";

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

export async function benchKernelsWgsl(): Promise<Figures> {
  if (!process.env.CLSCOPE_VENDOR) return { "kernels-wgsl": { skipped: "it needs a real GPU, and CLSCOPE_VENDOR" } };
  const unguarded = await unguardedDevice();
  const rows: Record<string, { "of WGSL's speed": number; "of unguarded": number }> = {};
  for (const subject of await subjects()) {
    if (!subject.wgsl) continue;
    const launch = { ...subject.launch(), repeat: REPEATS };
    const ours = await run(launch, { device: "webgpu", warmUpMs: WARM_UP_MS });
    const shareOf = async (rival: Launch, device: CLDevice | "webgpu"): Promise<number> => {
      const theirs = await run(rival, { device, warmUpMs: WARM_UP_MS });
      subject.compare(ours, theirs);
      return threeDigits(theirs.kernelMs / ours.kernelMs);
    };
    const row = (rows[subject.name] = {
      "of WGSL's speed": await shareOf(inWgsl(subject.wgsl, launch), "webgpu"),
      "of unguarded": await shareOf(launch, unguarded),
    });
    reportProgress(subject.name, row);
  }
  const means = (["of WGSL's speed", "of unguarded"] as const).map(
    (column) => [column, geometricMean(Object.values(rows).map((row) => row[column]))] as const,
  );
  return { ...rows, "geometric mean": Object.fromEntries(means) };
}
