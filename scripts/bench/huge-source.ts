// The memory that `inspect` takes for a source of 8 MB, in many shapes and each language.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageFolder } from "../lib/paths.js";
import { ScriptError } from "../lib/process.js";
import { reportProgress, threeDigits, timeProgram, type Figures } from "./measure.js";
import { ARITHMETIC, BARRIERS, CONTROL, SHAPES, copies, kernel, type Shape } from "./shapes.js";

const BYTES = 8e6;
const DEVICES = ["webgpu-baseline", "amd-gfx1030"];

const cudaKernel = (name: string, body: string): string =>
  `__global__ void ${name}(float *p, int n) { int i = threadIdx.x; float sum = p[i];\n${body}\np[i] = sum; }`;

const WGSL_BUFFER = "@group(0) @binding(0) var<storage, read_write> p: array<f32>;\n";
const WGSL_CONTROL = "for (var k = 0u; k < i; k++) { if (p[i + k] > @) { sum += p[k]; } else { sum *= @; } }\n";
const entryPoint = (name: string, body: string): string =>
  `@compute @workgroup_size(64) fn ${name}(@builtin(local_invocation_index) i: u32) {
  var sum = p[i];\n${body}\np[i] = sum; }\n`;

/** By the file's extension. Kernels are long, to stay within the limit on their number. */
const HUGE_SHAPES: Record<string, Record<string, Shape>> = {
  cl: {
    ...SHAPES,
    kernels: (count) => copies(count, kernel("k@", CONTROL.repeat(24))),
    "13,000 kernels": (count) => copies(count, kernel("k@", "    sum = sum * 1.0001f + p[(i + @) % n];\n".repeat(11))),
    "kernels with barriers": (count) => copies(count, kernel("k@", copies(100, ARITHMETIC + BARRIERS))),
    "short statements": (count) => kernel("k", copies(count, "    sum += p[i] * p[me];")),
    "no spaces": (count) => kernel("k", copies(count, "sum=sum*p[i]+1.5f;")),
    "near the limit on operations": (count) => kernel("k", copies(count, "sum=sum*p[i]+n;")),
    "double constants": (count) => kernel("k", copies(count, "    sum = sum * 1.@ + p[i + @];")),
    "a table": (count) => `constant uchar t[] = {${copies(count, "17, 3, 0, 128,")}};${kernel("k", "sum = t[i];")}`,
    comments: (count) => `${copies(count, "// Line @")}\n${kernel("k", "")}`,
  },
  cu: {
    statements: (count) => cudaKernel("k", copies(count, ARITHMETIC)),
    kernels: (count) => copies(count, cudaKernel("k@", CONTROL.repeat(24))),
  },
  wgsl: {
    statements: (count) => WGSL_BUFFER + entryPoint("k", copies(count, ARITHMETIC.replace("float", "let"))),
    kernels: (count) =>
      WGSL_BUFFER +
      Array.from({ length: count }, (_, index) => entryPoint(`k${index}`, copies(24, WGSL_CONTROL))).join(""),
  },
};

/** Longer numbers make later copies longer, so the count is corrected twice. */
function hugeSource(write: Shape): string {
  let count = 100;
  for (let round = 0; round < 3; round++) count = Math.round((count * BYTES) / write(count).length);
  return write(count);
}

/** How far the resident memory of a new process rises, from just before the call. That includes loading the module. */
function megabytesFor(path: string, device: string): number {
  const script = `const { inspect } = await import(${JSON.stringify(pathToFileURL(join(packageFolder, "index.js")))});
    const [fileName, device] = process.argv.slice(1);
    const [source, before] = [(await import("node:fs")).readFileSync(fileName), process.memoryUsage.rss()];
    const { kernels, diagnostics } = await inspect(source, { fileName, device });
    console.log(kernels.length ? 1024 * process.resourceUsage().maxRSS - before : diagnostics[0].message);`;
  const { output } = timeProgram(process.execPath, ["--input-type=module", "-e", script, path, device]);
  if (Number.isNaN(Number(output))) throw new ScriptError(output);
  return threeDigits(Number(output) / 1e6);
}

export function benchHugeSource(): Promise<Figures> {
  const [folder, figures] = [mkdtempSync(join(tmpdir(), "clscope-")), {} as Figures];
  const wanted = new RegExp(process.env.CLSCOPE_SHAPES ?? "");
  try {
    for (const [extension, shapes] of Object.entries(HUGE_SHAPES)) {
      for (const [shape, write] of Object.entries(shapes)) {
        const [title, path] = [`.${extension}: ${shape}`, join(folder, `huge.${extension}`)];
        if (!wanted.test(title)) continue;
        writeFileSync(path, hugeSource(write));
        const row = Object.fromEntries(DEVICES.map((device) => [`MB on ${device}`, megabytesFor(path, device)]));
        reportProgress(title, (figures[title] = row));
      }
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  return Promise.resolve(figures);
}
