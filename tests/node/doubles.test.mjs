// Arithmetic that constants make double. JavaScript's numbers are doubles, so it gives the expected values.

import assert from "node:assert/strict";
import { test } from "node:test";
import { emit, inspect, run } from "clscope";

const { fround } = Math;
const COUNT = 1 << 16;

/** Each is narrowed to float on WebGPU. */
const NARROWED = {
  "x * 0.5": (x) => x * 0.5,
  "1.0 - x": (x) => 1 - x,
  "x / 255.0": (x) => x / 255,
  "1.0 / x": (x) => 1 / x,
  "(double)x / y": (x, y) => x / y,
  "sqrt((double)x)": (x) => Math.sqrt(x),
  "x > 0 ? x / 3.0 : 0.1": (x) => (x > 0 ? x / 3 : 0.1),
  "(x < 0.1) + 2 * (x >= -1e300) + 4 * (x > 1e-300)": (x) => (x < 0.1) + 2 * (x >= -1e300) + 4 * (x > 1e-300),
};
const SOFTWARE = { "x * 0.1": (x) => x * 0.1, "x * 0.5 + y * 3.0": (x, y) => x * 0.5 + y * 3 };

const sourceOf = (expression) => `kernel void k(global float *xs, global float *ys) {
  float x = xs[get_global_id(0)], y = ys[get_global_id(0)];
  xs[get_global_id(0)] = ${expression};
}`;

const isSubnormal = (x) => x !== 0 && Math.abs(x) < 2 ** -126;

/** Hard values, in an order that `step` decides, and then random bits. */
function floats(step) {
  const hard = [0, -0, 1, -1, 3, 4, 0.1, 0.099999994, 2 - 2 ** -23, 4 - 2 ** -22, 2 ** -126, 3.4e38, Infinity, NaN];
  let state = step;
  const values = new Float32Array(
    Uint32Array.from({ length: COUNT }, () => (state = (state * 69069 + 1) >>> 0)).buffer,
  );
  for (let at = 0; at < hard.length ** 2; at++) values[at] = hard[Math.floor(at / step) % hard.length];
  return values.map((x) => (isSubnormal(x) ? 1 : x));
}

for (const device of ["webgpu", "simulator"]) {
  test(`${device}: an expression with a double constant is rounded as a double's would be`, async () => {
    const [xs, ys] = [floats(1), floats(14)];
    for (const [expression, exact] of Object.entries({ ...NARROWED, ...SOFTWARE })) {
      const buffers = [xs, ys].map((data) => ({ buffer: "float", data }));
      const { args } = await run({ source: sourceOf(expression), global: [COUNT], args: buffers }, { device });
      const wrong = args[0].data.findIndex((actual, at) => {
        const expected = fround(exact(xs[at], ys[at]));
        return !Object.is(actual, expected) && !(device === "webgpu" && isSubnormal(expected) && actual === 0);
      });
      assert.equal(wrong, -1, `${expression} of ${xs[wrong]} and ${ys[wrong]} is ${args[0].data[wrong]}`);
    }
  });
}

test("-cl-fp32-correctly-rounded-divide-sqrt makes WebGPU round floats correctly", async () => {
  const [xs, ys] = [floats(1), floats(14)];
  const options = "-cl-fp32-correctly-rounded-divide-sqrt";
  for (const [expression, exact] of Object.entries({ "x / y": (x, y) => x / y, "sqrt(x)": Math.sqrt })) {
    const buffers = [xs, ys].map((data) => ({ buffer: "float", data }));
    const launch = { source: sourceOf(expression), options, global: [COUNT], args: buffers };
    const { args } = await run(launch, { device: "webgpu" });
    const wrong = args[0].data.findIndex((actual, at) => {
      const expected = fround(exact(xs[at], ys[at]));
      return !Object.is(actual, expected) && !(isSubnormal(expected) && actual === 0);
    });
    assert.equal(wrong, -1, `${expression} of ${xs[wrong]} and ${ys[wrong]} is ${args[0].data[wrong]}`);
  }
});

test("a line is warned of exactly when its shader has software doubles", async () => {
  for (const expression of Object.keys({ ...NARROWED, ...SOFTWARE })) {
    const [source, options] = [sourceOf(expression), { device: "webgpu-baseline" }];
    const warnings = (await inspect(source, options)).diagnostics.filter(({ severity }) => severity === "warning");
    const found = [warnings.map(({ line }) => line), (await emit(source, options)).wgsl.includes("soft_")];
    assert.deepEqual(found, expression in SOFTWARE ? [[3], true] : [[], false], expression);
  }
});

test("a diagnostic's fix is plain data", async () => {
  const { diagnostics } = await inspect(sourceOf("x * M_PI"), { device: "webgpu-baseline" });
  const place = { file: "kernel.cl", line: 3, column: 30, endLine: 3, endColumn: 34 };
  assert.deepEqual(diagnostics[0].fix, { title: "Write M_PI_F", edits: [{ place, text: "M_PI_F" }] });
});
