// `check` in Node beside native Oclgrind with race detection, on the gallery's kernels at larger sizes, and on some of the
// `kernels` benchmark's at its smallest.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "clscope";
import { ARRAYS, NativeRunner, OCLGRIND } from "../lib/native/index.js";
import type { ElementName, NativeArgument, NativeLaunch } from "../lib/native/index.js";
import { root } from "../lib/paths.js";
import { ScriptError } from "../lib/process.js";
import { setUpTools } from "../lib/system.js";
import { subjects } from "./kernel-launches.js";
import { geometricMean, milliseconds, quantile, reportProgress, threeDigits } from "./measure.js";
import type { Figures } from "./measure.js";

function buffer(element: Exclude<ElementName, "long" | "ulong">, length: number): NativeArgument {
  return { buffer: element, data: new ARRAYS[element](Array.from({ length }, (_, index) => (index * 37) % 251)) };
}

const floats = (length: number): NativeArgument => buffer("float", length);
const count = (value: number): NativeArgument => ({ scalar: "uint", value });

function gallery(kernel: string, global: number[], local: number[], args: NativeArgument[]): NativeLaunch {
  const source = readFileSync(join(root, "www/gallery", `${kernel}.cl`), "utf8");
  return { version: 1, source, kernel, global, local, args };
}

const N = 1 << 18;
const launches = (): NativeLaunch[] => [
  gallery("saxpy", [N], [256], [{ scalar: "float", value: 2 }, floats(N), floats(N), count(N)]),
  gallery("reduce", [N / 4], [256], [floats(N / 4), floats(N / 1024), { local: 1024 }]),
  gallery("transpose", [512, 128], [32, 8], [floats(N), floats(N), count(512)]),
  gallery("histogram", [N / 2], [256], [buffer("uchar", N), buffer("uint", 64)]),
  gallery("blur", [256, 256], [16, 16], [floats(N / 4), floats(N / 4)]),
  gallery("matmul", [96, 96], [16, 16], [floats(96 * 96), floats(96 * 96), floats(96 * 96), count(96)]),
  gallery("nbody", [512], [128], [floats(2048), floats(2048), { local: 2048 }, count(512)]),
];

const FROM_KERNELS = ["black_scholes", "collatz", "commonest", "hash", "scan", "sobel", "undistort", "walk_tree"];
const RUNS = 5;

/** Bytes of memory that `check` needs for each byte of buffer, from the peaks of a tiny launch and a 32 MiB one. */
function memoryRatio(element: "int" | "uchar"): number {
  const bytes = 32 << 20;
  const script = `
    import { check } from "clscope";
    const source = "kernel void k(global ${element} *a, global ${element} *b) { size_t i = get_global_id(0); b[i] += a[i]; }";
    const peak = async (length) => {
      const args = [0, 1].map(() => ({ buffer: "${element}", length, fill: "iota" }));
      await check({ version: 1, source, kernel: "k", global: [length], local: [256], args });
      return process.resourceUsage().maxRSS * 1024;
    };
    console.log(-(await peak(256)) + (await peak(${bytes / 2 / ARRAYS[element].BYTES_PER_ELEMENT})));`;
  const growth = execFileSync(process.execPath, ["--input-type=module", "--eval", script], { cwd: root });
  return threeDigits(Number(growth.toString()) / bytes);
}

export async function benchCheck(): Promise<Figures> {
  await setUpTools(["oclgrind"]);
  const oclgrind = new NativeRunner(OCLGRIND, 600);
  const figures: Figures = {};
  const further = (await subjects(256)).filter(({ name }) => FROM_KERNELS.includes(name));
  const ratios: Record<"ratio" | "first run", number>[] = [];
  for (const launch of [...launches(), ...further.map((subject) => subject.launch())]) {
    const [theirs, times] = [await oclgrind.run(launch), [] as number[]];
    while (times.length < RUNS) times.push(await milliseconds(() => check(launch)));
    const ours = await check(launch);
    const differs = (value: number | bigint, other: number | bigint | undefined): boolean =>
      !(Math.abs(Number(value) - Number(other)) <= 1e-3 * Math.max(1, Math.abs(Number(value))));
    const wrong = theirs.args.some((it, at) =>
      [...(it?.data ?? [])].some((x, i) => differs(x, ours.args[at]?.data[i])),
    );
    if (wrong) throw new ScriptError(`${launch.kernel} gives other results than on Oclgrind`);
    const [least, Oclgrind] = [quantile(times, 0), threeDigits(theirs.milliseconds)];
    const speeds = { ratio: threeDigits(Oclgrind / least), "first run": threeDigits(Oclgrind / times[0]!) };
    ratios.push(speeds);
    reportProgress(launch.kernel, (figures[`check of ${launch.kernel}, ms`] = { clscope: least, Oclgrind, ...speeds }));
  }
  oclgrind.close();
  figures["geometric mean"] = {
    ratio: geometricMean(ratios.map(({ ratio }) => ratio)),
    "first run": geometricMean(ratios.map((speeds) => speeds["first run"])),
  };
  figures["memory over buffers' size, words"] = { ratio: memoryRatio("int") };
  figures["memory over buffers' size, bytes"] = { ratio: memoryRatio("uchar") };
  return figures;
}
