// A predicted search of 500 candidates: a tiled matrix product with a side of 4,096.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../lib/paths.js";
import { cpuMilliseconds, threeDigits, type Figures } from "./measure.js";

const SIDE = 4096;

export async function benchTune(): Promise<Figures> {
  const { tune } = await import("clscope");
  const matrix = { length: SIDE ** 2, fill: "random" };
  const launch = {
    source: readFileSync(join(root, "scripts/bench/kernels/tunable.cl"), "utf8"),
    tune: {
      parameters: {
        BX: [8, 16, 32],
        BY: [4, 8, 16],
        TX: [1, 2, 4, 8],
        TY: [1, 2, 4, 8],
        DEPTH: [8, 16, 32],
        PAD: [0, 1],
      },
      restrictions: ["(BX * TX + BY * TY + 2) * DEPTH * 4 <= 48 * 1024"],
    },
    global: [`${SIDE} / TX`, `${SIDE} / TY`],
    local: ["BX", "BY"],
    args: { a: matrix, b: matrix, c: { length: SIDE ** 2 }, n: SIDE },
  };
  const figures: Figures = {};
  for (const device of ["nvidia-sm86", "amd-gfx1030"]) {
    let timed = 0;
    const ms = await cpuMilliseconds(1, async () => {
      timed = (await tune(launch, { device })).candidates.filter((candidate) => candidate.ms).length;
    });
    figures[device] = { "candidates with a time": timed, seconds: threeDigits(ms / 1000) };
  }
  return figures;
}
