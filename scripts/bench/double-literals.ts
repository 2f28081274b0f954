// The corpus's programs that compute in `double` only because of constants such as 0.1, by the GPU's own clock.
//
// CLSCOPE_SIDE is the side of the images, which on a software adapter should be about 64.

import { inspect, run } from "clscope";
import { corpusKernels, guessedLaunch, type CorpusKernel } from "../lib/corpus-launch.js";
import type { NativeArgument, NativeLaunch } from "../lib/native/index.js";
import { ScriptError } from "../lib/process.js";
import { Random } from "../lib/random-kernel/random.js";
import { baselineRun } from "./baseline.js";
import { reportProgress, threeDigits, type Figures } from "./measure.js";

const SIDE = Number(process.env.CLSCOPE_SIDE ?? 1024);
const PIXELS = SIDE * SIDE;
/** Enough that pyFAI's atomics seldom meet, which would hide its arithmetic. */
const BINS = PIXELS / 4;
/** An idle GPU takes some hundreds of milliseconds to reach its clock rate. */
const RUN_MS = 300;
const MAX_REPEATS = 4000;

type Arguments = Record<string, NativeArgument>;

const int = (value: number): NativeArgument => ({ scalar: "int", value });

/** For pyFAI: each pixel's four corners, as pairs of coordinates. It spans a bin and a half. */
function detector(): Arguments {
  const [random, corners] = [new Random(1), new Float32Array(8 * PIXELS)];
  for (let pixel = 0; pixel < PIXELS; pixel++) {
    const at = (bins: number, start: number): number => (start + bins) / BINS;
    const start = random.below(BINS - 4) + 0.3;
    corners.set([at(0, start), 0.1, at(0.5, start), 0.4, at(1.5, start), 0.3, at(1, start), 0], 8 * pixel);
  }
  const minmax = Float32Array.of(0, 1, 0, 1);
  return { pos: { buffer: "float", data: corners }, minmax: { buffer: "float", data: minmax }, length: int(PIXELS) };
}

const patches = (): Arguments => ({ FSIZE: int(2), BSIZE: int(3), SIGMA: { scalar: "float", value: 4 } });

/** From each program, a kernel that has such constants: its range's dimensions, and the arguments that need choosing. */
const SUBJECTS: Record<string, [1 | 2, () => Arguments]> = {
  "python3-pyfai/hist_pixelsplit/integrate1": [1, detector],
  "python3-pyfai/lut/lut_3": [1, detector],
  "python3-pyfai/lut_pixelsplit2/lut1": [1, detector],
  "libgegl-0.4-0/cl_noise_hsv/cl_noise_hsv": [1, () => ({ rand: { scalar: "ushort4", value: [7, 11, 13, 0] } })],
  "libgegl-0.4-0/gegl_mono_mixer/gegl_mono_mixer": [1, () => ({})],
  "libgegl-0.4-0/kernel_oilify/kernel_oilify_inten": [2, oilify],
  "libopencv-video406/dis_flow/dis_patch_inverse_search_fwd_2": [2, opticalFlow],
  "gputools/nlmeans/run2d_float": [2, patches],
  "gputools/nlmeans_projected/nlm2dProject": [2, patches],
  "gputools/patch_kernel/patchDistance": [2, patches],
};

/** Its input has a border as wide as the mask's radius. */
function oilify(): Arguments {
  const [random, radius] = [new Random(1), 4];
  const data = Float32Array.from({ length: 4 * (SIDE + 2 * radius) ** 2 }, () => random.below(1024) / 1024);
  return { in: { buffer: "float", data }, mask_radius: int(radius), intensities: int(32) };
}

/** A patch of 8 × 8 pixels starts at every fourth. */
function opticalFlow(): Arguments {
  const [pixels, patches] = [int(2 * SIDE), int(SIDE / 2 - 1)];
  return { w: pixels, h: pixels, ws: patches, hs: patches, num_inner_iter: int(4) };
}

function launchOf(kernel: CorpusKernel, dimensions: 1 | 2, chosen: Arguments): NativeLaunch {
  const range = dimensions === 1 ? { global: [PIXELS], local: [256] } : { global: [SIDE, SIDE], local: [32, 8] };
  const launch = guessedLaunch(kernel, { ...range, integer: 1, side: SIDE }, 1);
  const args = launch.args.map((guessed, index) => chosen[kernel.args[index]!.name] ?? guessed);
  return { ...launch, args, options: kernel.program.options.replace(/-DBINS=\d+/, `-DBINS=${BINS}`) };
}

/** The milliseconds of one launch. A first dispatch may be sliced, and slow, so the repeats are counted twice. */
async function time(runner: typeof run, launch: NativeLaunch): Promise<number> {
  const mean = async (repeat: number): Promise<number> =>
    (await runner({ ...launch, repeat }, { device: "webgpu" })).kernelMs / repeat;
  const fitting = async (tried: number): Promise<number> =>
    Math.min(Math.ceil(RUN_MS / (await mean(tried))), MAX_REPEATS);
  const repeats = await fitting(await fitting(2));
  return Math.min(await mean(repeats), await mean(repeats));
}

export async function benchDoubleLiterals(): Promise<Figures> {
  const [kernels, baseline] = [await corpusKernels(), await baselineRun()];
  const figures: Figures = {};
  for (const [id, [dimensions, choose]] of Object.entries(SUBJECTS)) {
    const kernel = kernels.find(({ program, name }) => `${program.id}/${name}` === id);
    if (!kernel) throw new ScriptError(`the corpus has no kernel ${id}`);
    const launch = launchOf(kernel, dimensions, choose());
    const { diagnostics } = await inspect(launch.source, { device: "webgpu", options: launch.options });
    const ms = await time(run, launch);
    const asFloats = await time(run, { ...launch, options: `${launch.options} -cl-single-precision-constant` });
    const row = {
      ...(baseline && { "baseline ms": threeDigits(await time(baseline, launch)) }),
      ms: threeDigits(ms),
      "ms with float constants": threeDigits(asFloats),
      "program's lines warned of": diagnostics.filter(({ message }) => message.includes("software")).length,
    };
    figures[id.slice(id.indexOf("/") + 1)] = row;
    reportProgress(id, row);
  }
  return figures;
}
