// Random kernels that break the rules: they race, leave their buffers, and part at barriers. Only the simulator defines
// their results, so they serve to compare its two engines.

import type { NamedLaunch } from "clscope";
import { Random } from "./random.js";

const SHAPES = [[1], [3], [32], [64], [70], [8, 4], [5, 3]];
const MAX_DEPTH = 4;

const CUDA = {
  head: `__device__ __noinline__ int f(int x, int *p) { for (; x % 5; x /= 2) if (++*p % 7 == 0) return -x; return x; }
    __global__ void k(int *a, int *b, int n) {
      __shared__ int s[80];
      int l = threadIdx.y * blockDim.x + threadIdx.x, g = blockIdx.x * blockDim.x * blockDim.y + l;`,
  statements: [
    "__syncthreads();",
    "__syncwarp();",
    "x += __ballot_sync(~0u, y & 1);",
    "y += __shfl_sync(__activemask(), x, __ffs(__activemask()) - 1);",
    "x ^= atomicAdd(b + l % 3, y);",
    "atomicMax(s + l % 5, x);",
    "if (__activemask() == ~0u) x += __shfl_xor_sync(~0u, y, n);",
    // After so many atomics that change nothing, the interpreter takes over.
    "for (int t = 0; t < 40; t++) y += atomicOr(b, 0);",
  ],
};
const OPENCL = {
  head: `__attribute__((noinline)) int f(int x, int *p) { for (; x % 5; x /= 2) if (++*p % 7 == 0) return -x; return x; }
    kernel void k(global int *a, global int *b, int n) {
      local int s[80];
      int l = get_local_linear_id(), g = get_group_id(0) * get_local_size(0) * get_local_size(1) + l;`,
  statements: [
    "barrier(CLK_LOCAL_MEM_FENCE);",
    "x += sub_group_scan_inclusive_add(y);",
    "x ^= atomic_add(b + l % 3, y);",
    "atomic_max(s + l % 5, x);",
    "y += atomic_cmpxchg(a + (x & 7), y, l) + atomic_xchg(s + l % 7, x);",
  ],
};

export function unrulyLaunch(seed: number): NamedLaunch {
  const random = new Random(seed);
  const pick = <T>(choices: T[]): T => random.pick(choices);
  const language = seed % 2 ? CUDA : OPENCL;
  const term = (): string => pick(["l", "g", "n", "x", "y", "u", "v", "i", "2", "7", "(l / 4)", "(g - 3)"]);
  const value = (): string => pick([term, term, () => `(${term()} ${pick([..."+-*^"])} ${term()})`, place])();
  const edged = (): string => pick([`min((unsigned)${term()}, 41u)`, `max(${term()} - 5, 0)`, `${term()} % (n + 14)`]);
  const index = (): string =>
    pick([term(), `${term()} + ${term()}`, `(unsigned)${term()}`, `${term()} * 2L + i`, edged()]);
  const place = (): string => `${pick(["a", "b", "s", "p", "own"])}[${pick([index(), `(${index()}) & 7`])}]`;
  const condition = (): string => pick([`${value()} & 1`, `${term()} < ${term()}`, `${term()} % 3 == 1`]);
  const block = (depth: number, isInLoop: boolean): string =>
    `{\n${Array.from({ length: 1 + random.below(4) }, () => statement(depth + 1, isInLoop)).join("\n")}\n}`;
  const statement = (depth: number, isInLoop: boolean): string => {
    const simple = [
      () => `${pick([..."xyuv"])} ${pick(["=", "+=", "+="])} ${value()};`,
      () => `${pick(["u += i", "v += n", "v -= 2", "p += n", "p = b + l", "x = f(y & 255, &u)"])};`,
      () => `${place()} ${pick(["=", "+="])} ${value()};`,
      () =>
        `if (${condition()}) ${pick(isInLoop ? ["break", "continue", "break", "goto end"] : ["goto end", "return"])};`,
      () => pick([...language.statements, `if (g % 32 == 1) printf("%d\\n", x);`]),
    ];
    const nested = [
      () => `if (${condition()}) ${block(depth, isInLoop)}${pick(["", ` else ${block(depth, isInLoop)}`])}`,
      () =>
        `for (int i = ${pick(["0", "l", "l & 1"])}, e = i + ${pick(["n", "(x & 3)", depth < 3 ? "37" : "2"])}; i < e; i++) ${block(depth, true)}`,
      () => `switch (${term()} & 3) { case 0: ${block(depth, isInLoop)} case 2: ${block(depth, isInLoop)} }`,
    ];
    return pick(depth < MAX_DEPTH ? [...simple, ...nested] : simple)();
  };
  const source = `${language.head}
    int x = a[g], y = b[l], u = n, v = g, i = 1, own[8] = { n, l }, *p = a;
    ${block(0, false)} ${block(0, false)}
    end: a[g + 256] = x + 3 * y + 5 * u + 7 * v + own[x & 7] + s[l];
  }`;
  const local = pick(SHAPES);
  const numbers = () => Int32Array.from({ length: 512 }, () => random.below(300) - 20);
  return {
    source,
    ...(language === CUDA ? { fileName: "k.cu" } : { options: "-cl-std=CL3.0" }),
    global: [2 * local[0]!, ...local.slice(1)],
    local,
    args: { a: numbers(), b: numbers(), n: 3 },
  };
}
