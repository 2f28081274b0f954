// The CUDA launches whose outputs have been recorded on a real GPU, and the kernels that were passed over.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect, type InspectOptions, type KernelReport, type NamedLaunch } from "clscope";
import { nodeReadFile } from "../../../pkg/src/files.js";
import { corpusFixtures, fetchCudaCorpus, type CorpusProgram } from "../corpus.js";
import { root } from "../paths.js";
import type { Digest } from "./digest.js";

export interface Case {
  /** `package/program`. */
  program: string;
  /** Its symbol, or its name if we cannot tell that. */
  kernel: string;
  /** What tells it from other launches of the kernel. */
  variant?: string;
  launch?: Required<Pick<NamedLaunch, "global" | "local">> &
    Pick<NamedLaunch, "shared"> & { args: Record<string, unknown> };
  /** What the GPU left in each buffer, by parameter. */
  outputs?: Record<string, Digest>;
  /** Why it is not compared. */
  leftOut?: string;
}

export const recordedCases: string = join(corpusFixtures, "nvcc-outputs.jsonl");

/** Our own kernels, which cover what the corpus lacks. */
export const TEXTURES: CorpusProgram = {
  id: "clscope/textures",
  path: join(root, "tests/cuda/textures.cu"),
  options: "",
};

/** Kernels whose result the source does not settle, each with the reason. */
export const UNSETTLED: [RegExp, string][] = [
  [/^mmcv\/min_area_polygons/, "rounding chooses among rectangles of equal area"],
  [/^mmcv\/voxelization\/.*nondeterministic/, "it numbers points in the order of its atomics"],
];

/** Kernels that store doubles which they compute with `cosf` or `expf`, and so get the tolerance of floats. */
export const DOUBLES_FROM_FLOATS = /^tike\/grid\/|^mmcv\/sigmoid_focal_loss\//;

export async function cudaPrograms(): Promise<Map<string, CorpusProgram>> {
  return new Map([...(await fetchCudaCorpus()), TEXTURES].map((program) => [program.id, program]));
}

const reports = new Map<string, Promise<KernelReport[]>>();

/** By the name that a case has for each kernel. */
export async function reportsOn(program: CorpusProgram): Promise<Map<string, KernelReport>> {
  const options = { ...(await inspectOptions(program)), device: "simulator" };
  if (!reports.has(program.id))
    reports.set(
      program.id,
      inspect(readFileSync(program.path), options).then(({ kernels }) => kernels),
    );
  return new Map((await reports.get(program.id)!).map((kernel) => [kernel.symbol ?? kernel.name, kernel]));
}

/** nvcc's symbol for a kernel. We have none where that holds a hash of the file, and our name then goes on for longer. */
export function nvccSymbol(program: CorpusProgram, { name, symbol }: KernelReport): string {
  if (symbol) return symbol;
  type Answers = { id: string; kernels: { name: string; symbol: string }[] };
  const { kernels } = readLines<Answers>(join(corpusFixtures, "nvcc.jsonl")).find(({ id }) => id === program.id)!;
  const words = (text: string): string => text.replace(/_INTERNAL_\w+/g, "").replace(/\W+/g, " ");
  return kernels.find((theirs) => words(name).startsWith(words(theirs.name)))!.symbol;
}

export function readLines<T = Case>(path: string): T[] {
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line) as T);
}

export function writeCases(path: string, cases: readonly Case[]): void {
  writeFileSync(path, cases.map((each) => `${JSON.stringify(each)}\n`).join(""));
}

export function titleOf({ program, kernel, variant }: Case): string {
  return [program, kernel, variant].filter(Boolean).join("/");
}

export async function inspectOptions({ path, options, instantiate }: CorpusProgram): Promise<InspectOptions> {
  return { fileName: path, options, instantiate, readFile: await nodeReadFile() };
}

export function launchOf({ path, options, instantiate }: CorpusProgram, { kernel, launch }: Case): NamedLaunch {
  return { source: readFileSync(path, "utf8"), fileName: path, options, instantiate, kernel, ...launch } as NamedLaunch;
}
