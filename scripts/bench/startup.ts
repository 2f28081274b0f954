// From starting Node to the first report, beside starting Node alone.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageFolder } from "../lib/paths.js";
import { ScriptError } from "../lib/process.js";
import { threeDigits, timeProgram, type Figures } from "./measure.js";

const ROUNDS = 15;
const SOURCE = "kernel void saxpy(float a, global float *x, global float *y) { y[get_global_id(0)] += a * *x; }";

function firstReport(device: string): string[] {
  const script = `const { inspect } = await import(${JSON.stringify(pathToFileURL(join(packageFolder, "index.js")))});
    console.log((await inspect(${JSON.stringify(SOURCE)}, { device: "${device}" })).kernels[0].name);`;
  return ["--input-type=module", "-e", script];
}

export function benchStartup(): Promise<Figures> {
  const bare = { title: 'node -e ""', args: ["-e", ""], prints: "", wall: Infinity, cpu: Infinity };
  const reports = ["webgpu-baseline", "amd-gfx1030"].map((device) => ({
    ...bare,
    title: `first report on ${device}`,
    args: firstReport(device),
    prints: "saxpy\n",
  }));
  const starts = [bare, ...reports];
  // The commands take turns, so that a busy moment slows them all alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const start of starts) {
      const { wall, cpu, output } = timeProgram(process.execPath, start.args);
      if (output !== start.prints) throw new ScriptError(`${start.title} printed ${output}`);
      [start.wall, start.cpu] = [Math.min(start.wall, wall), Math.min(start.cpu, cpu)];
    }
  }
  const row = ({ wall, cpu }: typeof bare): Figures[string] => ({
    "wall ms": threeDigits(wall),
    "times Node's": threeDigits(wall / bare.wall),
    "CPU ms": threeDigits(cpu),
    "times Node's CPU": threeDigits(cpu / bare.cpu),
  });
  return Promise.resolve(Object.fromEntries(starts.map((start) => [start.title, row(start)])));
}
