// The time of `inspect` on each program of the corpus, with all its kernels.

import { readFileSync } from "node:fs";
import { fetchCorpus } from "../lib/corpus.js";
import { nodeReadFile } from "../../pkg/src/files.js";
import { milliseconds, quantile, typical, type Figures } from "./measure.js";

const RUNS = 3;
/** The second also estimates registers. */
const DEVICES = ["webgpu-baseline", "amd-gfx1030"];

export async function benchInspect(): Promise<Figures> {
  const [{ inspect }, corpus, readFile] = await Promise.all([import("clscope"), fetchCorpus(), nodeReadFile()]);
  const figures: Figures = {};
  for (const device of DEVICES) {
    const first = await milliseconds(() => inspect("kernel void k(global int *p) { *p = 1; }", { device }));
    const times: number[] = [];
    for (const { path, options } of corpus) {
      const source = readFileSync(path);
      const once = (): ReturnType<typeof inspect> => inspect(source, { device, options, fileName: path, readFile });
      // A program that fails would flatter the figures. This run also lets V8 optimise.
      if ((await once()).kernels.length) times.push(await typical(RUNS, once));
    }
    figures[device] = {
      programs: `${times.length} of ${corpus.length}`,
      "first call ms": quantile([first], 1),
      "median ms": quantile(times, 0.5),
      "90th percentile ms": quantile(times, 0.9),
      "slowest ms": quantile(times, 1),
    };
  }
  return figures;
}
