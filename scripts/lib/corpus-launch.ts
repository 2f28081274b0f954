// Launches for the corpus's kernels, guessed from the names and types of their arguments.
//
// A guess may read out of bounds, race or write nothing, so there are several for each kernel, and `soundLaunch` keeps
// the first that does none of those.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "clscope";
import { corpusFixtures, fetchCorpus, type CorpusProgram } from "./corpus.js";
import { ARRAYS, bytesOf, elementsOf } from "./native/index.js";
import type { ElementName, NativeArgument, NativeLaunch } from "./native/index.js";
import { Random } from "./random-kernel/random.js";

interface Argument {
  name: string;
  type: string;
  address: string;
}

interface Declaration {
  name: string;
  args: Argument[];
  reqdWorkGroupSize: number[] | null;
}

export interface CorpusKernel extends Declaration {
  program: CorpusProgram;
  /** What the program uses, such as `double`. */
  tags: string[];
}

export interface Guess {
  global: number[];
  local: number[];
  /** The value of an integer argument whose name suggests no other. */
  integer: number;
  /** The width and height of images, and the value of every argument that is named like a size. */
  side: number;
}

const SIDE = 16;
const BUFFER_WORDS = 1 << 17;
/** Generated buffers repeat with this period. It is prime, so that it does not line up with rows. */
const PERIOD = 4099;
const LOCAL_BYTES = 4096;
/** A launch that takes the simulator longer is not used. */
const PATIENCE_MS = 10_000;

const GUESSES: Guess[] = [1, 3].flatMap((integer) => [
  { global: [SIDE, SIDE], local: [8, 8], integer, side: SIDE },
  { global: [SIDE], local: [SIDE], integer, side: SIDE },
  { global: [64], local: [64], integer, side: SIDE },
  { global: [1], local: [1], integer, side: SIDE },
]);

/** The first pattern that matches an integer argument's name gives its value, as a multiple of `side`. */
const INTEGERS: [RegExp, number][] = [
  [/offs|origin/i, 0],
  [/step|pitch/i, 16],
  [/width|height|cols|rows|size|length|count|total|stride|dim|^(w|h|wd|ht|len|num.*|n[xyz]?)$/i, 1],
];

/** Every kernel of the corpus, as clang declares it. */
export async function corpusKernels(): Promise<CorpusKernel[]> {
  const programs = new Map((await fetchCorpus()).map((program) => [program.id, program]));
  const lines = readFileSync(join(corpusFixtures, "clang.jsonl"), "utf8").trim().split("\n");
  return lines.flatMap((line) => {
    const { id, tags, kernels } = JSON.parse(line) as { id: string; tags: string[]; kernels: Declaration[] };
    return kernels.map((kernel) => ({ ...kernel, tags, program: programs.get(id)! }));
  });
}

/** The kernels in an order that the seed decides, and that takes one from each package in turn. */
export function shuffled(kernels: readonly CorpusKernel[], seed: number): CorpusKernel[] {
  const random = new Random(seed);
  const taken = new Map<string | undefined, number>();
  const inTurn = (kernel: CorpusKernel): { kernel: CorpusKernel; key: number } => {
    const [origin] = kernel.program.id.split("/");
    taken.set(origin, (taken.get(origin) ?? 0) + 1);
    return { kernel, key: taken.get(origin)! };
  };
  const sorted = (keyed: { kernel: CorpusKernel; key: number }[]): CorpusKernel[] =>
    keyed.sort((a, b) => a.key - b.key).map(({ kernel }) => kernel);
  return sorted(sorted(kernels.map((kernel) => ({ kernel, key: random.word() }))).map(inTurn));
}

/** A launch in which `check` finds no fault and that changes some memory, or `undefined`. */
export async function soundLaunch(kernel: CorpusKernel, seed: number): Promise<NativeLaunch | undefined> {
  for (const launch of guessedLaunches(kernel, seed)) {
    const result = await check(launch, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => undefined);
    if (!result) return undefined;
    const changes = (before: NativeArgument, index: number): boolean =>
      "data" in before && !bytesOf(before.data).equals(bytesOf(result.args[index]!.data));
    if (result.findings.every(({ severity }) => severity !== "error") && launch.args.some(changes)) return launch;
  }
  return undefined;
}

export function* guessedLaunches(kernel: CorpusKernel, seed: number): Generator<NativeLaunch> {
  for (const guess of GUESSES) {
    const launch = guessedLaunch(kernel, guess, seed);
    // With this, two drivers' arithmetic may differ only within the error bounds of the built-ins.
    yield { ...launch, source: `#pragma OPENCL FP_CONTRACT OFF\n#line 1\n${launch.source}` };
  }
}

export function guessedLaunch(kernel: CorpusKernel, guess: Guess, seed: number): NativeLaunch {
  const source = readFileSync(kernel.program.path, "utf8");
  const options = `${kernel.program.options} -w`;
  const random = new Random(seed);
  const local = kernel.reqdWorkGroupSize ?? guess.local;
  const global = local.map((size, dimension) => Math.ceil((guess.global[dimension] ?? 1) / size) * size);
  const args = kernel.args.map((argument) => guessArgument(argument, kernel, guess, random));
  return { version: 1, source, options, kernel: kernel.name, global, local, args };
}

/** Picks an image's format from the first read or write of it, since a format of another type would be undefined. */
function channelTypeOf(image: string, kernel: CorpusKernel): "FLOAT" | "SIGNED_INT32" | "UNSIGNED_INT32" {
  const call = new RegExp(`\\b${kernel.name}\\s*\\([^]*?(?:read|write)_image(\\w+)\\s*\\(\\s*${image}\\b`);
  const suffix = call.exec(readFileSync(kernel.program.path, "utf8"))?.[1];
  return suffix === "ui" ? "UNSIGNED_INT32" : suffix === "i" ? "SIGNED_INT32" : "FLOAT";
}

function guessArgument(argument: Argument, kernel: CorpusKernel, guess: Guess, random: Random): NativeArgument {
  const [{ name, type, address }, { side }] = [argument, guess];
  const fraction = (): number => (64 + random.below(896)) / 1024;
  const numbers = (length: number, make: () => number): number[] => Array.from({ length }, make);
  if (type === "sampler_t") return { sampler: { normalized: false, addressing: "clamp-to-edge", filter: "nearest" } };
  if (type === "image2d_t" || type === "image3d_t") {
    const size = type === "image2d_t" ? [side, side] : [side, side, 4];
    const [length, channels] = [size.reduce((product, factor) => product * factor, 4), channelTypeOf(name, kernel)];
    const data =
      channels === "FLOAT"
        ? Float32Array.from({ length }, fraction)
        : Int32Array.from({ length }, () => random.below(4));
    return { image: size.length === 2 ? "2d" : "3d", size, order: "RGBA", type: channels, data };
  }
  if (address.endsWith("LOCAL")) return { local: LOCAL_BYTES };

  const [, spelt = "", lanes = ""] =
    /^([a-z]+)(\d*)\*?$/.exec(type.replace(/^u32x?/, "uint").replace(/^u64/, "ulong")) ?? [];
  const element = spelt in ARRAYS ? (spelt as ElementName) : undefined;
  const isFloat = element === "float" || element === "double";
  if (type.endsWith("*")) {
    // OpenCV passes all its images as bytes, and names their type in the options.
    const holdsFloats =
      element === "uchar" ? kernel.program.options.includes("float") : !element && !/_t\*$/.test(type);
    const buffer = holdsFloats ? "float" : (element ?? "uint");
    const size = ARRAYS[buffer].BYTES_PER_ELEMENT;
    const make = isFloat || holdsFloats ? fraction : () => random.below(size === 1 ? 128 : SIDE);
    const bytes = Buffer.alloc(
      Math.max(BUFFER_WORDS, 4 * side * side) * 4,
      bytesOf(elementsOf(buffer, numbers(PERIOD, make))),
    );
    return { buffer, data: new ARRAYS[buffer](bytes.buffer) };
  }
  const sides = INTEGERS.find(([pattern]) => pattern.test(name))?.[1];
  const integer = sides === undefined ? guess.integer : sides * side;
  const make = isFloat ? fraction : () => integer;
  return { scalar: (element ?? "int") + (element ? lanes : ""), value: lanes ? numbers(Number(lanes), make) : make() };
}
