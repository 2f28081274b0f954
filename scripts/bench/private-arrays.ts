// How the time to a first result on WebGPU grows with the size of a private array.

import { run } from "clscope";
import { cpuMilliseconds, threeDigits, type Figures } from "./measure.js";

const LENGTHS = [20, 200, 2000, 20_000];
const TRIES = 3;

/** Ways to fill an array `a` of `n` floats. Each try has other numbers, so that no cache has its shader. */
const FILLS: Record<string, (n: number, salt: number) => string> = {
  "a loop": (n, salt) => `float a[${n}]; for (int j = 0; j < ${n}; j++) a[j] = p[j % 64] + ${salt};`,
  zeros: (n, salt) => `float a[${n}] = {0}; a[i % ${n}] = ${salt};`,
  "an initialiser": (n, salt) => `float a[${n}] = {${Array.from({ length: n }, (_, j) => j).join()}}; a[i] = ${salt};`,
};

export async function benchPrivateArrays(): Promise<Figures> {
  let salt = 0;
  const figures: Figures = {};
  for (const [name, fill] of Object.entries(FILLS)) {
    const times: number[] = [];
    for (const n of LENGTHS) {
      const firstResult = (): Promise<unknown> => {
        const source = `kernel void k(global float *p) {
          int i = get_global_id(0); ${fill(n, ++salt)} p[64 + i] = a[(int)p[i] % ${n}]; }`;
        return run({ source, global: [16], args: { p: { length: 128 } } }, { device: "webgpu" });
      };
      times.push(await cpuMilliseconds(TRIES, firstResult));
    }
    figures[name] = {
      ...Object.fromEntries(LENGTHS.map((n, index) => [`${n} floats, ms`, threeDigits(times[index]!)])),
      "worst growth": threeDigits(Math.max(...times.slice(1).map((time, index) => time / times[index]!))),
    };
  }
  return figures;
}
