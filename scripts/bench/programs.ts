// Whole CUDA programs, from source to result: the test programs on `nvidia-sm90`, and the speed of host code alone.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "../lib/paths.js";
import { ScriptError } from "../lib/process.js";
import { milliseconds, threeDigits, type Figures } from "./measure.js";

const FOLDER = join(root, "tests/fixtures/programs");
const MOST_SECONDS = 10;

const HOST_LOOPS = {
  "fill and sum 16 million floats": `std::vector<float> x(1 << 24); double sum = 0;
    for (size_t i = 0; i < x.size(); i++) x[i] = i % 100 * 0.5f;
    for (float value : x) sum += value;
    printf("%g", sum);`,
  "multiply 512 × 512 matrices": `const int n = 512; std::vector<float> a(n * n, 1), b(n * n, 2), c(n * n);
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
    printf("%g", c[0]);`,
  "sort a million from rand": `std::vector<int> x(1000000);
    for (int &value : x) value = rand();
    std::sort(x.begin(), x.end());
    printf("%d", x[0]);`,
};

export async function benchPrograms(): Promise<Figures> {
  const { runProgram } = await import("clscope");
  const figures: Figures = {};
  const seconds = async (source: string, check: boolean, expected?: string): Promise<number> => {
    const time = await milliseconds(async () => {
      const { stdout, stopped } = await runProgram(source, { device: "nvidia-sm90", check });
      if (stopped ?? stdout !== (expected ?? stdout))
        throw new ScriptError(`a program went wrong: ${stopped ?? stdout}`);
    });
    return threeDigits(time / 1000);
  };
  for (const file of readdirSync(FOLDER).filter((name) => name.endsWith(".out") && !name.startsWith("api-"))) {
    const name = file.slice(0, -".out".length);
    const [source, expected] = [
      readFileSync(join(FOLDER, `${name}.cu`), "utf8"),
      readFileSync(join(FOLDER, file), "utf8"),
    ];
    const run = await seconds(source, false, expected);
    if (run > MOST_SECONDS) throw new ScriptError(`${name} took ${run} s, and may take ${MOST_SECONDS}`);
    figures[name] = { "run, s": run, "check, s": await seconds(source, true, expected) };
  }
  for (const [name, body] of Object.entries(HOST_LOOPS)) {
    const source = `#include <algorithm>\n#include <cstdio>\n#include <vector>\nint main() { ${body} }`;
    figures[name] = { "run, s": await seconds(source, false), "check, s": await seconds(source, true) };
  }
  return figures;
}
