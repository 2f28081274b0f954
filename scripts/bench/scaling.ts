// How the time and memory of `inspect` grow when a program grows ten times, in each of the ways that it can.

import { newInspector } from "../lib/inspector.js";
import { ScriptError } from "../lib/process.js";
import { cpuMilliseconds, threeDigits, type Figures } from "./measure.js";

const RUNS = 5;
const SMALL = 200;
const LARGE = 10 * SMALL;
const HUGE_BYTES = 8e6;

/** Repeats `text`, replacing each `@` with the copy's number. */
const copies = (count: number, text: string): string =>
  Array.from({ length: count }, (_, index) => text.replaceAll("@", String(index))).join("\n");

const kernel = (name: string, body: string): string => `kernel void ${name}(global float *p, int n) {
  local float tile[64]; int i = get_global_id(0), me = get_local_id(0); float sum = p[i];\n${body}\np[i] = sum; }`;

const ARITHMETIC = "float a@ = p[i + @] * sum; sum += a@ * a@ + @;";
const CONTROL = "for (int k = 0; k < n; k++) { if (p[i + k] > @) sum += p[k]; else sum *= @; }";
const BARRIERS = "tile[me] = sum; barrier(CLK_LOCAL_MEM_FENCE); sum += tile[(me + @) % 64];";
const FUNCTION = "float f@(float x, global float *p) { return x > @ ? x * p[@] : sqrt(x); }";

const SHAPES: Record<string, (count: number) => string> = {
  kernels: (count) => copies(count, FUNCTION + kernel("k@", `${CONTROL} ${BARRIERS} sum = f@(sum, p);`)),
  statements: (count) => kernel("k", copies(count, ARITHMETIC)),
  "loops and branches": (count) => kernel("k", copies(count, CONTROL)),
  "variables across branches": (count) =>
    kernel("k", copies(count, "float a@ = p[@]; if (sum > @) a@ += sum;") + copies(count, "sum *= a@;")),
  "early returns": (count) => kernel("k", copies(count, "if (p[i + @] > sum) return; sum += @;")),
  barriers: (count) => kernel("k", copies(count, BARRIERS)),
  functions: (count) => copies(count, FUNCTION) + kernel("k", copies(count, "sum = f@(sum, p);")),
  macros: (count) =>
    `${copies(count, "#define M@(x) ((x) * (x) + @)")}\n${kernel("k", copies(count, "sum = M@(sum);"))}`,
};

async function cost(source: string, device: string): Promise<{ milliseconds: number; megabytes: number }> {
  const inspector = await newInspector();
  const { kernels, diagnostics } = inspector.inspect(source, device);
  if (kernels.length !== source.split("kernel void").length - 1) throw new ScriptError(JSON.stringify(diagnostics));
  const megabytes = inspector.megabytes();
  return { megabytes, milliseconds: await cpuMilliseconds(RUNS, () => inspector.inspect(source, device)) };
}

export async function benchScaling(): Promise<Figures> {
  const figures: Figures = {};
  for (const [shape, write] of Object.entries(SHAPES)) {
    for (const device of ["webgpu-baseline", "amd-gfx1030"]) {
      // The large program goes first. Otherwise V8's warm-up would slow the small one, and the ratio would look better.
      const [large, small] = [await cost(write(LARGE), device), await cost(write(SMALL), device)];
      figures[`${shape}, ${device}`] = {
        [`ms for ${LARGE}`]: threeDigits(large.milliseconds),
        [`times that for ${SMALL}`]: threeDigits(large.milliseconds / small.milliseconds),
        MB: threeDigits(large.megabytes),
        "times the MB": threeDigits(large.megabytes / small.megabytes),
      };
    }
  }
  return figures;
}

/** The wasm memory that a source of 8 MB takes, in each shape. Its kernels are long, to stay within the limit on their number. */
export async function benchHugeSource(): Promise<Figures> {
  const figures: Figures = {};
  const shapes = { ...SHAPES, kernels: (count: number) => copies(count, kernel("k@", CONTROL.repeat(12))) };
  for (const [shape, write] of Object.entries(shapes)) {
    const source = write(Math.round((LARGE * HUGE_BYTES) / write(LARGE).length));
    const inspector = await newInspector();
    const { kernels, diagnostics } = inspector.inspect(source, "webgpu-baseline");
    if (!kernels.length) throw new ScriptError(JSON.stringify(diagnostics));
    figures[shape] = { "source MB": threeDigits(source.length / 1e6), MB: threeDigits(inspector.megabytes()) };
  }
  return figures;
}
