// The size of wasm memory once a new instance has inspected one program of the corpus.

import { readFileSync } from "node:fs";
import { fetchCorpus } from "../lib/corpus.js";
import { newInspector } from "../lib/inspector.js";
import { ScriptError } from "../lib/process.js";
import { quantile, type Figures } from "./measure.js";

export async function benchMemory(): Promise<Figures> {
  const [corpus, figures] = [await fetchCorpus(), {} as Figures];
  for (const device of ["webgpu-baseline", "amd-gfx1030"]) {
    const sizes: number[] = [];
    for (const { id, path, options } of corpus) {
      const inspector = await newInspector();
      const { kernels } = inspector.inspect(readFileSync(path), device, { options, fileName: path });
      if (!kernels.length) throw new ScriptError(`${id} has no report on ${device}`);
      sizes.push(inspector.megabytes());
    }
    const largest = corpus[sizes.indexOf(Math.max(...sizes))]?.id ?? "";
    figures[device] = { "median MB": quantile(sizes, 0.5), "largest MB": quantile(sizes, 1), largest };
  }
  return figures;
}
