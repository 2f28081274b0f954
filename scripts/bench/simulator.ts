// The simulator beside PoCL on one core, on the kernels of the `kernels` benchmark that are in OpenCL C.
//
// CLSCOPE_KERNELS may be a pattern that chooses kernels by name, and CLSCOPE_SIDE another size for their launches.

import { run } from "clscope";
import { POCL } from "../lib/native/index.js";
import { OpenCl } from "../lib/native/opencl.js";
import { setUpTools } from "../lib/system.js";
import { subjects } from "./kernel-launches.js";
import { geometricMean, quantile, reportProgress, threeDigits, type Figures } from "./measure.js";

const RUNS = 4;

/** A run's result, and its kernel's time less the share for which the process was waiting for a core. */
async function timed<Result extends { kernelMs: number }>(work: () => Result | Promise<Result>) {
  const [start, usage] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(usage);
  return { result, ms: result.kernelMs * Math.min(1, (user + system) / 1000 / (performance.now() - start)) };
}

async function several<Result extends { kernelMs: number }>(work: () => Result | Promise<Result>) {
  const first = await timed(work);
  let least = Infinity;
  for (let run = 1; run < RUNS; run++) least = Math.min(least, (await timed(work)).ms);
  return { result: first.result, first: first.ms, least };
}

export async function benchSimulator(): Promise<Figures> {
  await setUpTools(["pocl"]);
  process.env.POCL_MAX_PTHREAD_COUNT = "1";
  const pocl = new OpenCl(POCL.library, POCL.platform);
  const chosen = new RegExp(process.env.CLSCOPE_KERNELS ?? "");
  const rows: { name: string; isHeldBack: boolean; figures: { ratio: number; "first run": number } }[] = [];
  for (const subject of await subjects(Number(process.env.CLSCOPE_SIDE ?? 512))) {
    if (subject.isCuda || !chosen.test(subject.name)) continue;
    const launch = subject.launch();
    const theirs = await several(() => pocl.run(launch));
    const ours = await several(() => run(launch, { device: "simulator" }));
    subject.compare(ours.result, theirs.result);
    const figures = {
      "PoCL ms": threeDigits(theirs.least),
      "clscope ms": threeDigits(ours.least),
      ratio: threeDigits(ours.least / theirs.least),
      "first run": threeDigits(ours.first / theirs.least),
    };
    reportProgress(subject.name, figures);
    rows.push({ ...subject, figures });
  }
  const summary = (some: typeof rows): Figures[string] => {
    const ratios = some.map(({ figures }) => figures.ratio);
    const first = geometricMean(some.map(({ figures }) => figures["first run"]));
    return {
      ratio: geometricMean(ratios),
      "first run": first,
      median: quantile(ratios, 0.5),
      most: quantile(ratios, 1),
      "over 4": ratios.filter((ratio) => ratio > 4).length,
    };
  };
  return {
    ...Object.fromEntries(rows.map(({ name, figures }) => [name, figures])),
    "geometric mean": summary(rows),
    "geometric mean of those held back": summary(rows.filter(({ isHeldBack }) => isHeldBack)),
  };
}
