// The launches that the `kernels` benchmark times.

import { readFileSync } from "node:fs";
import { corpusKernels, guessedLaunch } from "../lib/corpus-launch.js";
import { ARRAYS } from "../lib/native/index.js";
import type { NativeArgument, NativeLaunch } from "../lib/native/index.js";
import { Random } from "../lib/random-kernel/random.js";

export interface Subject {
  name: string;
  launch(): NativeLaunch;
  /** The same algorithm, written directly in WGSL. It takes the same arguments, with buffers for images. */
  wgsl: string;
}

type Shape = Pick<NativeLaunch, "global" | "local" | "args">;

function filled(buffer: "float" | "uint" | "uchar", length: number, make?: (index: number) => number): NativeArgument {
  const data = new ARRAYS[buffer](length);
  if (make) for (let index = 0; index < length; index++) data[index] = make(index);
  return { buffer, data };
}

const random = new Random(1);
const floats = (length: number): NativeArgument => filled("float", length, () => 0.25 + random.below(768) / 1024);
const words = (length: number, limit: number): NativeArgument => filled("uint", length, () => random.below(limit));
const bytes = (length: number): NativeArgument => filled("uchar", length, () => random.below(256));
const results = (length: number): NativeArgument => filled("float", length);
const uint = (value: number): NativeArgument => ({ scalar: "uint", value });
const int = (value: number): NativeArgument => ({ scalar: "int", value });
const float = (value: number): NativeArgument => ({ scalar: "float", value });
const line = (length: number, ...args: NativeArgument[]): Shape => ({ global: [length], local: [256], args });
const square = (side: number, ...args: NativeArgument[]): Shape => ({ global: [side, side], local: [32, 8], args });

/** The most work-items in one dimension of a WGSL dispatch: the limit on groups times the group size. */
const N = 65_535 * 256;
const SIDE = 4096;
const AREA = SIDE * SIDE;
const [MATRIX, BODIES, ROWS, GROUPS] = [2048, 1 << 16, 1 << 21, 4096];

const SHAPES: Record<string, () => Shape> = {
  saxpy: () => line(N, float(0.5), floats(N), floats(N), uint(N)),
  reduce: () => line(GROUPS * 256, floats(2 * N), results(GROUPS), uint(2 * N)),
  scan: () => line(N, words(N, 100), filled("uint", N)),
  histogram: () => line(GROUPS * 256, bytes(4 * N), filled("uint", 256), uint(4 * N)),
  transpose: () => ({ ...square(SIDE, floats(AREA), results(AREA), uint(SIDE)), global: [SIDE, SIDE / 4] }),
  matmul: () => ({
    ...square(MATRIX, floats(MATRIX ** 2), floats(MATRIX ** 2), results(MATRIX ** 2), uint(MATRIX)),
    local: [16, 16],
  }),
  stencil: () => square(SIDE, floats(AREA), results(AREA), int(SIDE)),
  nbody: () => line(BODIES, floats(4 * BODIES), results(4 * BODIES), int(BODIES)),
  spmv: () => {
    const starts = filled("uint", ROWS + 1, (row) => 8 * row + random.below(7));
    return line(ROWS, starts, words(8 * ROWS + 8, ROWS), floats(8 * ROWS + 8), floats(ROWS), results(ROWS));
  },
  blur: () => square(SIDE, bytes(4 * AREA), filled("uchar", 4 * AREA), int(SIDE)),
  hash: () => line(N / 5, words((2 * N) / 5, 2 ** 32), filled("uint", (2 * N) / 5), uint(64)),
  black_scholes: () => line(N, floats(N), floats(N), floats(N), results(N), results(N), float(0.02), float(0.3)),
};

const CORPUS_SIDE = 3072;
/** Kernels that touch one pixel or a few in each work-item, with the dimensions of their range. */
const CORPUS_KERNELS: Record<string, 1 | 2> = {
  "darktable/sharpen/sharpen_mix": 2,
  "darktable/extended/vibrance": 2,
  "libgegl-0.4-0/cl_alien_map/cl_alien_map": 1,
  "libgegl-0.4-0/gegl_mono_mixer/gegl_mono_mixer": 1,
  "python3-silx/linalg/kern_gradient2D": 2,
};

const textOf = (file: string): string => readFileSync(new URL(`kernels/${file}`, import.meta.url), "utf8");

export async function subjects(): Promise<Subject[]> {
  const ours = Object.entries(SHAPES).map(([name, shape]) => ({
    name,
    launch: (): NativeLaunch => ({ version: 1, source: textOf(`${name}.cl`), kernel: name, ...shape() }),
    wgsl: textOf(`${name}.wgsl`),
  }));
  const theirs = (await corpusKernels()).flatMap((kernel) => {
    const dimensions = CORPUS_KERNELS[`${kernel.program.id}/${kernel.name}`];
    const { global, local = [] } = dimensions === 1 ? line(CORPUS_SIDE ** 2) : square(CORPUS_SIDE);
    const launch = (): NativeLaunch => {
      const guessed = guessedLaunch(kernel, { global, local, integer: 1, side: CORPUS_SIDE }, 1);
      // The same algorithm in WGSL has no doubles.
      return { ...guessed, options: `${guessed.options} -cl-single-precision-constant` };
    };
    return dimensions ? [{ name: kernel.name, launch, wgsl: textOf(`${kernel.name}.wgsl`) }] : [];
  });
  return [...ours, ...theirs];
}
