// `predict` on the launches that were timed on an H100: how long it takes, and how near it comes.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { predict, type Launch } from "clscope";
import { fetchCorpus, fetchCudaCorpus } from "../lib/corpus.js";
import { cache, root } from "../lib/paths.js";
import { cpuMilliseconds, quantile, reportProgress, threeDigits } from "./measure.js";
import type { Figures } from "./measure.js";

const TIMED = join(root, "tests/predict/timed");

interface Case {
  name: string;
  set: string;
  launch: Launch;
  ms: number;
}

interface Outcome {
  set: string;
  error: number;
  isInRange: boolean;
  /** The range's high end over its low end. */
  width: number;
  took: number;
}

/** `folder` has the files of the launches. */
async function predictAll(file: string, folder: string): Promise<Outcome[]> {
  const readFile = (path: string) => (existsSync(join(folder, path)) ? readFileSync(join(folder, path)) : undefined);
  const lines = readFileSync(join(TIMED, file), "utf8").trim().split("\n");
  const outcomes: Outcome[] = [];
  for (const { name, set, launch, ms } of lines.map((line) => JSON.parse(line) as Case)) {
    if (set === "micro") continue;
    let [value, low, high] = [Infinity, Infinity, Infinity];
    const took = await cpuMilliseconds(1, async () => {
      const time = (await predict(launch, { readFile })).ms;
      [value, low, high] = [time.value, ...time.range];
    });
    const isInRange = low <= ms && ms <= high;
    if (!isInRange) reportProgress(name, { set, measured: ms, predicted: threeDigits(value) });
    outcomes.push({ set, error: Math.abs(value / ms - 1), isInRange, width: high / low, took });
  }
  return outcomes;
}

function summary(outcomes: Outcome[]): Figures[string] {
  const at = (key: "error" | "width" | "took", share: number): number =>
    quantile(
      outcomes.map((outcome) => outcome[key]),
      share,
    );
  return {
    kernels: outcomes.length,
    "median error": at("error", 0.5),
    "9 in 10": at("error", 0.9),
    "in range": outcomes.filter(({ isInRange }) => isInRange).length,
    "median width": at("width", 0.5),
    "median ms": at("took", 0.5),
    "9 in 10, ms": at("took", 0.9),
    "slowest ms": at("took", 1),
  };
}

export async function benchPredict(): Promise<Figures> {
  await fetchCorpus();
  await fetchCudaCorpus();
  const all = [
    ...(await predictAll("h100.jsonl", TIMED)),
    ...(await predictAll("h100-corpus.jsonl", join(cache, "corpus"))),
  ];
  const of = (...sets: string[]) => summary(all.filter(({ set }) => sets.includes(set)));
  return {
    fit: of("fit"),
    unseen: of("unseen"),
    corpus: of("corpus"),
    "left out": of("unseen", "corpus"),
    all: summary(all),
  };
}
