// Compares predicted times with a search space that was measured whole, as docs/accuracy.md does.
//
// `node scripts/run.js tuning-accuracy LAUNCH DEVICE=CACHE...` takes a launch with `tune`, and for each model one of Kernel
// Tuner's cache files, which may be gzipped. The package must have been built.

import * as fs from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync } from "node:zlib";
import { configure, fileReader, inspect, predict, tune, type Candidate } from "clscope";
import { Command } from "commander";
import { quantile, threeDigits } from "./bench/measure.js";
import { Random } from "./lib/random-kernel/random.js";

interface Measured {
  parameters: Candidate["parameters"];
  ms: number;
}

interface Cache {
  tune_params_keys: string[];
  /** The time of a configuration that failed is a text. */
  cache: Record<string, Record<string, number | string>>;
}

function measuredIn(path: string): Measured[] {
  const bytes = fs.readFileSync(path);
  const { tune_params_keys: names, cache } = JSON.parse(
    String(path.endsWith(".gz") ? gunzipSync(bytes) : bytes),
  ) as Cache;
  return Object.values(cache).flatMap((entry) =>
    typeof entry.time === "number"
      ? { parameters: Object.fromEntries(names.map((name) => [name, entry[name]!])), ms: entry.time }
      : [],
  );
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Equal values share the mean of their ranks. */
function ranks(values: number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b);
  return values.map((value) => (sorted.indexOf(value) + sorted.lastIndexOf(value)) / 2);
}

/** Spearman's, which is 0 if either list is constant. */
function rankCorrelation(first: number[], second: number[]): number {
  const [x = [], y = []] = [first, second].map((values) => ranks(values).map((rank) => rank - (values.length - 1) / 2));
  const product = (a: number[], b: number[]): number => mean(a.map((value, index) => value * b[index]!));
  return product(x, y) / Math.sqrt(product(x, x) * product(y, y)) || 0;
}

/** The measured time of the candidate with the least score, over the least time. Of those that tie, it takes the mean. */
function firstPick(scores: number[], times: number[]): number {
  const least = Math.min(...scores);
  return mean(times.filter((_, index) => scores[index] === least)) / Math.min(...times);
}

const command = new Command()
  .argument("<LAUNCH>")
  .argument("<DEVICE=CACHE...>")
  .option("--sample <N>", "how many configurations to draw from each space", Number, 100)
  .option("--budget <N>", "how many candidates a search of each space may predict", Number, 100)
  .option("--seed <N>", "decides which", Number, 1)
  .parse();
const [path = "", ...pairs] = command.args;
const { sample, budget, seed } = command.opts<{ sample: number; budget: number; seed: number }>();
const [launch, readFile] = [fs.readFileSync(path), fileReader(fs, dirname(path))];

const figures: Record<string, unknown> = {};
for (const [device = "", cache = ""] of pairs.map((pair) => pair.split("="))) {
  const [space, random] = [measuredIn(cache), new Random(seed)];
  const best = Math.min(...space.map(({ ms }) => ms));
  const { candidates } = await tune(launch, { device, readFile, budget, seed });
  // One that failed on the real GPU has no time, and the next is taken.
  const picks = candidates.map(({ parameters }) => space.find((it) => isDeepStrictEqual(it.parameters, parameters)));
  const rows: { ms: number; predicted: number; range: number[]; occupancy: number }[] = [];
  let refused = 0;
  while (rows.length + refused < sample && space.length) {
    const [{ parameters, ms }] = space.splice(random.below(space.length), 1) as [Measured];
    const plain = await configure(launch, parameters, { readFile });
    const { source = readFile(plain.file!)!, kernel, options, file: fileName, local = plain.block } = plain;
    const { kernels } = await inspect(source, { device, kernel, options, fileName, local, readFile });
    const prediction = await predict(plain, { device, readFile }).catch(() => void refused++);
    const occupancy = kernels[0]?.occupancy?.fraction ?? 0;
    if (prediction) rows.push({ ms, predicted: prediction.ms.value, range: prediction.ms.range, occupancy });
  }
  const times = rows.map(({ ms }) => ms);
  const [predicted, byOccupancy] = [rows.map((row) => row.predicted), rows.map((row) => -row.occupancy)];
  figures[device] = {
    refused,
    correlation: threeDigits(rankCorrelation(predicted, times)),
    "first pick": threeDigits(firstPick(predicted, times)),
    "occupancy's correlation": threeDigits(rankCorrelation(byOccupancy, times)),
    "occupancy's pick": threeDigits(firstPick(byOccupancy, times)),
    "search's pick": threeDigits((picks.find(Boolean)?.ms ?? NaN) / best),
    "picks that failed": picks.findIndex(Boolean),
    "predicted / measured": quantile(
      rows.map((row) => row.predicted / row.ms),
      0.5,
    ),
    "in range": threeDigits(mean(rows.map(({ ms, range: [low = 0, high = 0] }) => Number(low <= ms && ms <= high)))),
  };
}
console.table(figures);
