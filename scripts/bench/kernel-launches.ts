// The launches that the benchmarks time, on a GPU or on the simulator, and the check of their results.

import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { fetchClblast, fetchCorpus, fetchCudaCorpus, fetchExtraPrograms } from "../lib/corpus.js";
import { difference } from "../lib/difference.js";
import type { Elements, NativeLaunch } from "../lib/native/index.js";
import { ScriptError } from "../lib/process.js";
import { kernelTable, type Row } from "./kernel-table.js";

interface Outcome {
  args: readonly ({ data: Elements } | null)[];
}

export interface Subject {
  name: string;
  kind: string;
  isCuda: boolean;
  isFromCorpus: boolean;
  /** Nobody profiles these or tunes for them, so their mean tells how unseen kernels fare. */
  isHeldBack: boolean;
  /** The same algorithm, written directly in WGSL. It takes the same arguments, with buffers for images. */
  wgsl: string | undefined;
  launch(): NativeLaunch;
  /** Throws unless two runs of one launch agree. */
  compare(ours: Outcome, theirs: Outcome): void;
}

/** The side at which the launches fill a large GPU. */
export const GPU_SIDE = 4096;
/** On a GPU, a time is the mean of so many launches in a row, once they have kept it busy for a while. */
export const [REPEATS, WARM_UP_MS] = [20, 400];

/** Each of these was written and timed as a whole, so its first mean is itself a figure for unseen kernels. */
const LATER_KINDS = ["everyday", "fresh"];

const pathOf = (file: string): string => fileURLToPath(new URL(`kernels/${file}`, import.meta.url));
const nameOf = ({ name, kernel }: Row): string => name ?? kernel.replace(/_forward_cuda_kernel.*/, "");

function wgslOf(row: Row): string | undefined {
  const path = pathOf(`${nameOf(row)}.wgsl`);
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

function compare(row: Row, ours: Outcome, theirs: Outcome): void {
  for (const [index, expected] of theirs.args.entries()) {
    const fault = expected && difference(ours.args[index]!.data, expected.data, row);
    if (fault) throw new ScriptError(`${nameOf(row)} gives other results in argument ${index}: ${fault}`);
  }
}

/** `side` is a power of two, from 256 to `GPU_SIDE`. Halving it leaves a quarter of the work, or an eighth of a product's. */
export async function subjects(side = GPU_SIDE): Promise<Subject[]> {
  const corpora = [await fetchCorpus(), await fetchExtraPrograms(), await fetchClblast(), await fetchCudaCorpus()];
  const programs = new Map(corpora.flat().map((program) => [program.id, program]));
  return Object.entries(kernelTable(side)).flatMap(([kind, rows]) => {
    // Every second of a kind, by name. Those with a twin in WGSL have been studied, and cannot be held back.
    const unstudied = rows.filter((row) => !wgslOf(row)).map(nameOf);
    const heldBack = LATER_KINDS.includes(kind) ? [] : unstudied.toSorted().filter((_, index) => index % 2 === 1);
    return rows.map((row): Subject => {
      const { path, options } = programs.get(row.from) ?? { path: pathOf(row.from), options: "" };
      const isCuda = path.endsWith(".cu");
      return {
        name: nameOf(row),
        kind,
        isCuda,
        isFromCorpus: programs.has(row.from),
        isHeldBack: heldBack.includes(nameOf(row)),
        wgsl: wgslOf(row),
        launch: () => ({
          version: 1,
          source: readFileSync(path, "utf8"),
          fileName: isCuda ? "main.cu" : "main.cl",
          options: `${options} ${row.options ?? ""}`.trim(),
          kernel: row.kernel,
          ...(row.kernel.includes("<") && { instantiate: [row.kernel] }),
          ...row.shape(),
        }),
        compare: (ours, theirs) => compare(row, ours, theirs),
      };
    });
  });
}
