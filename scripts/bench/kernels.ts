// Translated kernels beside the vendor's OpenCL, or nvcc, by the GPU's own clock.
//
// CLSCOPE_VENDOR is a part of the name of the OpenCL platform that drives the same GPU, such as `NVIDIA`.

import { run } from "clscope";
import { Cuda } from "../lib/native/cuda.js";
import { POCL } from "../lib/native/index.js";
import { OpenCl } from "../lib/native/opencl.js";
import { baselineRun } from "./baseline.js";
import { REPEATS, WARM_UP_MS, subjects, type Subject } from "./kernel-launches.js";
import { geometricMean, quantile, reportProgress, threeDigits, type Figures } from "./measure.js";

const SHARE = "of native speed";

function summaries(shares: Map<Subject, number>): Figures {
  const sets: Record<string, (subject: Subject) => boolean> = {
    ...Object.fromEntries([...shares.keys()].map(({ kind }) => [kind, (subject: Subject) => subject.kind === kind])),
    "from the corpora": ({ isFromCorpus }) => isFromCorpus,
    CUDA: ({ isCuda }) => isCuda,
    studied: ({ isHeldBack }) => !isHeldBack,
    "held back": ({ isHeldBack }) => isHeldBack,
    all: () => true,
  };
  const summary = ([name, belongs]: [string, (subject: Subject) => boolean]): [string, Figures[string]] => {
    const values = [...shares].flatMap(([subject, share]) => (belongs(subject) ? share : []));
    return [
      `geometric mean: ${name}`,
      { [SHARE]: geometricMean(values), least: quantile(values, 0), of: values.length },
    ];
  };
  return Object.fromEntries(Object.entries(sets).map(summary));
}

export async function benchKernels(): Promise<Figures> {
  const platform = process.env.CLSCOPE_VENDOR;
  if (!platform) return { kernels: { skipped: "it needs a real GPU, and CLSCOPE_VENDOR" } };
  const [openCl, cuda] = [new OpenCl(POCL.library, platform), platform.includes("NVIDIA") ? new Cuda() : undefined];
  const [baseline, options] = [await baselineRun(), { device: "webgpu", warmUpMs: WARM_UP_MS } as const];
  const figures: Figures = {};
  const shares = new Map<Subject, number>();
  for (const subject of await subjects()) {
    const driver = subject.isCuda ? cuda : openCl;
    if (!driver) continue;
    const launch = { ...subject.launch(), repeat: REPEATS };
    const [ours, theirs] = [await run(launch, options), await driver.run(launch, WARM_UP_MS)];
    subject.compare(ours, theirs);
    shares.set(subject, theirs.kernelMs / ours.kernelMs);
    const row = (figures[subject.name] = {
      "clscope ms": threeDigits(ours.kernelMs / REPEATS),
      "native ms": threeDigits(theirs.kernelMs / REPEATS),
      [SHARE]: threeDigits(theirs.kernelMs / ours.kernelMs),
      ...(baseline && { "baseline ms": threeDigits((await baseline(launch, options)).kernelMs / REPEATS) }),
    });
    reportProgress(subject.name, row);
  }
  return { ...figures, ...summaries(shares) };
}
