// Generated tuning spaces, for fitting the register estimate to kernels that take many registers. The choices are
// seeded, because tests/fixtures/corpus has the compilers' answers for exactly this text.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { writeWhole } from "../cache.js";
import type { CorpusProgram } from "../corpus.js";
import { cache } from "../paths.js";
import { FAMILIES, type Pick, type Style } from "./families.js";

const KERNELS_PER_FAMILY = 24;

const COMMON = `#define PRAGMA(text) _Pragma(#text)
#define UNROLL(count) PRAGMA(unroll count)`;

const PRELUDES = {
  cl: `#define KERNEL kernel
#define SIZED(x, y) __attribute__((reqd_work_group_size(x, y, 1)))
#define HELPER static inline
#define GLOBAL global
#define RESTRICT restrict
#define LOCAL local
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define LX ((int)get_local_id(0))
#define LY ((int)get_local_id(1))
#define GX ((int)get_group_id(0))
#define GY ((int)get_group_id(1))
#define GLOBAL_X get_global_id(0)`,
  cu: `#define KERNEL extern "C" __global__
#define SIZED(x, y) __launch_bounds__(x * y)
#define HELPER __device__ inline
#define GLOBAL
#define RESTRICT __restrict__
#define LOCAL __shared__
#define SYNC __syncthreads()
#define LX ((int)threadIdx.x)
#define LY ((int)threadIdx.y)
#define GX ((int)blockIdx.x)
#define GY ((int)blockIdx.y)
#define GLOBAL_X blockIdx.x * blockDim.x + threadIdx.x`,
};

type Extension = keyof typeof PRELUDES;

function styleOf(name: string): Style {
  let draws = 0;
  const pick: Pick = (...choices) =>
    choices[createHash("sha256").update(`${name} ${draws++}`).digest().readUInt32LE() % choices.length]!;
  const [T, restrict, isSized] = [pick("float", "float", "float", "double"), pick("", "RESTRICT"), pick(true, false)];
  const head: Style["head"] = (x, y, inputs, outputs, rest) => {
    const buffer = (qualifier: string) => (each: string) => `${qualifier} GLOBAL ${T} *${restrict} ${each}`;
    const parameters = [...inputs.map(buffer("const")), ...outputs.map(buffer("")), rest];
    return `KERNEL void ${isSized ? `SIZED(${x}, ${y})` : ""} ${name}(${parameters.join(", ")})`;
  };
  return { name, pick, T, unroll: pick("", "PRAGMA(unroll)"), head };
}

/** Writes one program for each family into the cache, in OpenCL C or in CUDA. */
export function writeTunedPrograms(extension: Extension): CorpusProgram[] {
  return Object.entries(FAMILIES).map(([family, write]) => {
    const kernels = Array.from({ length: KERNELS_PER_FAMILY }, (_, index) => write(styleOf(`${family}${index}`)));
    const path = join(cache, "corpus/programs/generated", `${family}.${extension}`);
    writeWhole(path, `${[COMMON, PRELUDES[extension], ...kernels].join("\n\n")}\n`);
    return { id: `generated-${family}/${extension}`, path, options: "" };
  });
}
