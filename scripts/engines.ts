// `node scripts/run.js engines [--every N] [--first SEED] [--count N]`
//
// Runs and checks launches on the simulator, interpreted and compiled, and fails if anything but the time differs. They are
// the suggested launches of every Nth program of the corpora, or of none if N is 0, and random kernels that break the
// rules. The package must be built. The last line of output is a summary in JSON.

import { readFileSync } from "node:fs";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { check, inspect, run, suggestLaunch, type NamedLaunch } from "clscope";
import { nodeReadFile } from "../pkg/src/files.js";
import { fetchCorpus, fetchCudaCorpus, fetchExtraPrograms, fetchWgslCorpus } from "./lib/corpus.js";
import { ScriptError, main } from "./lib/process.js";
import { unrulyLaunch } from "./lib/random-kernel/unruly.js";

/** A few programs have hundreds of kernels that differ only in their types. */
const KERNELS_PER_PROGRAM = 8;
/** Where a program's macros fix a large size, interpreting its launch can take an hour. */
const PATIENCE_MS = 5000;

const { values: flags } = parseArgs({
  options: {
    every: { type: "string", default: "1" },
    first: { type: "string", default: "0" },
    count: { type: "string", default: "10000" },
  },
});
const summary = { corpusKernels: 0, randomKernels: 0, failInBoth: 0, tooLong: 0, disagreements: 0 };

const WAYS: Record<string, (launch: NamedLaunch, signal?: AbortSignal) => Promise<object>> = {
  run: (launch, signal) =>
    run(launch, { device: "simulator", signal }).then(({ args, printf, diagnostics }) => ({
      args,
      printf,
      diagnostics,
    })),
  check: (launch, signal) =>
    check(launch, { signal }).then(({ args, printf, findings, trace }) => ({ args, printf, findings, trace })),
};

async function compare(name: string, launch: NamedLaunch): Promise<void> {
  for (const [way, work] of Object.entries(WAYS)) {
    const outcome = (engine: string, signal?: AbortSignal): Promise<object | string> => {
      process.env.CLSCOPE_SIMULATOR = engine;
      return work(launch, signal).catch(String);
    };
    const patience = AbortSignal.timeout(PATIENCE_MS);
    const expected = await outcome("interpreted", patience);
    if (patience.aborted) {
      summary.tooLong++;
      return console.log(`${way} of ${name} takes too long to interpret`);
    }
    const actual = await outcome("compiled");
    if (isDeepStrictEqual(actual, expected)) {
      summary.failInBoth += Number(way === "run" && typeof expected === "string");
    } else {
      summary.disagreements++;
      console.log(`${way} of ${name} differs`, ...[actual, expected].filter((it) => typeof it === "string"));
    }
  }
}

async function compareCorpora(every: number): Promise<void> {
  const corpora = [await fetchCorpus(), await fetchExtraPrograms(), await fetchCudaCorpus(), await fetchWgslCorpus()];
  const readFile = await nodeReadFile();
  for (const { id, path, options } of corpora.flat().filter((_, index) => index % every === 0)) {
    const [source, settings] = [readFileSync(path), { device: "simulator", options, fileName: path, readFile }];
    for (const { name } of (await inspect(source, settings)).kernels.slice(0, KERNELS_PER_PROGRAM)) {
      const launch = await suggestLaunch(source, { ...settings, kernel: name }).catch(() => undefined);
      if (!launch || launch.needs?.length) continue;
      summary.corpusKernels++;
      await compare(`${id} ${name}`, launch);
    }
  }
}

await main(async () => {
  if (Number(flags.every) > 0) await compareCorpora(Number(flags.every));
  for (; summary.randomKernels < Number(flags.count); summary.randomKernels++) {
    const seed = Number(flags.first) + summary.randomKernels;
    await compare(`seed ${seed}`, unrulyLaunch(seed));
  }
  console.log(JSON.stringify(summary));
  if (summary.disagreements > 0) throw new ScriptError("the simulator's engines disagree");
});
