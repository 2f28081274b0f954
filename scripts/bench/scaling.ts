// How the time and memory of `inspect` grow when a program grows ten times, in each of the ways that it can.

import { newInspector } from "../lib/inspector.js";
import { ScriptError } from "../lib/process.js";
import { cpuMilliseconds, threeDigits, type Figures } from "./measure.js";
import { SHAPES } from "./shapes.js";

const RUNS = 5;
const SMALL = 200;
const LARGE = 10 * SMALL;

async function cost(source: string, device: string): Promise<{ milliseconds: number; megabytes: number }> {
  const inspector = await newInspector();
  const { kernels, diagnostics } = inspector.inspect(source, device);
  if (kernels.length !== source.split("kernel void").length - 1) throw new ScriptError(JSON.stringify(diagnostics));
  const megabytes = inspector.megabytes();
  return { megabytes, milliseconds: await cpuMilliseconds(RUNS, () => inspector.inspect(source, device)) };
}

export async function benchScaling(): Promise<Figures> {
  const figures: Figures = {};
  for (const [shape, write] of Object.entries(SHAPES)) {
    for (const device of ["webgpu-baseline", "amd-gfx1030"]) {
      // The large program goes first. Otherwise V8's warm-up would slow the small one, and the ratio would look better.
      const [large, small] = [await cost(write(LARGE), device), await cost(write(SMALL), device)];
      figures[`${shape}, ${device}`] = {
        [`ms for ${LARGE}`]: threeDigits(large.milliseconds),
        [`times that for ${SMALL}`]: threeDigits(large.milliseconds / small.milliseconds),
        MB: threeDigits(large.megabytes),
        "times the MB": threeDigits(large.megabytes / small.megabytes),
      };
    }
  }
  return figures;
}
