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

const bitsOf = (x) => new Uint32Array(Float32Array.of(x).buffer)[0];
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

test("a large launch estimates formulas in floats, and gives the doubles' results even where they are close", async () => {
  const formulas = {
    "0.299 * x + 0.587 * y + 0.114 * x": (x, y) => 0.299 * x + 0.587 * y + 0.114 * x,
    "(x - 0.1) * (y + 0.1) / 3.0 - x": (x, y) => ((x - 0.1) * (y + 0.1)) / 3 - x,
    "x * 0.25 - y": (x, y) => x * 0.25 - y,
    "x * 1.5 + y * 1e-17": (x, y) => x * 1.5 + y * 1e-17,
    "as_int(x) * 0.7 + as_uint(y) * -0.1": (x, y) => (bitsOf(x) | 0) * 0.7 + bitsOf(y) * -0.1,
    "(x * 0.1 < y) + 2 * (x * 0.7 <= y * 7.0) + 4 * (x * 0.2 == y)": (x, y) =>
      (x * 0.1 < y) + 2 * (x * 0.7 <= y * 7) + 4 * (x * 0.2 === y),
    "fabs(x + y) < 1e6f && fabs(x) < 1e6f ? (int)(0.3 * x + 0.7 * y) : 0": (x, y) =>
      Math.abs(fround(x + y)) < 1e6 && Math.abs(x) < 1e6 ? (0.3 * x + 0.7 * y) | 0 : 0,
  };
  // Small whole numbers often give a tie, or a result that is nearly whole.
  const spread = (step) => (x, at) => [x, ((at * step) % 211) - 50, Math.sin(at * step) * 100][at < 200 ? 0 : at % 3];
  const [xs, ys] = [1, 14].map((step) =>
    floats(step)
      .map(spread(step))
      .map((x) => (Number.isNaN(x) ? NaN : x)),
  );
  const source = `kernel void k(global float *xs, global float *ys, global float8 *out) {
    float x = xs[get_global_id(0)], y = ys[get_global_id(0)];
    out[get_global_id(0)] = (float8)(${Object.keys(formulas).map((formula) => `(float)(${formula})`)}, 0);
  }`;
  const launch = { source, global: [COUNT], args: { xs, ys, out: { length: 8 * COUNT } } };
  const { data } = (await run(launch, { device: "webgpu" })).args.out;
  for (const [lane, [formula, exact]] of Object.entries(formulas).entries()) {
    const wrong = xs.findIndex((x, at) => {
      const [actual, expected] = [data[8 * at + lane], fround(exact(x, ys[at]))];
      return !Object.is(actual, expected) && !(isSubnormal(expected) && actual === 0);
    });
    assert.equal(wrong, -1, `${formula} of ${xs[wrong]} and ${ys[wrong]} is ${data[8 * wrong + lane]}`);
  }
});

test("a double that only holds floats and constants needs no software, even round a loop", async () => {
  const [xs, ys] = [floats(1), floats(14)].map((all) => all.subarray(0, 512));
  for (const first of [1e40, 0.1, -1e300]) {
    const source = `kernel void k(global float *xs, global float *ys, global int *orders, int n) {
      int i = get_global_id(0);
      double best = ${first.toExponential()};
      for (int j = 0; j < n; j++) if (i % 3 == j && xs[i] < best) best = xs[i];
      float y = ys[i];
      orders[i] = (y < best) + 2 * (y <= best) + 4 * (best < y) + 8 * (best <= y);
      xs[i] = best;
    }`;
    const launch = { source, global: [512], args: { xs, ys, orders: { length: 512 }, n: 2 } };
    const { args } = await run(launch, { device: "webgpu" });
    const bests = [...xs].map((x, i) => (i % 3 < 2 && x < first ? x : first));
    const orders = bests.map(
      (best, i) => (ys[i] < best) + 2 * (ys[i] <= best) + 4 * (best < ys[i]) + 8 * (best <= ys[i]),
    );
    assert.deepEqual([[...args.orders.data], [...args.xs.data]], [orders, bests.map(fround)]);
    assert.doesNotMatch((await emit(source, { device: "webgpu-baseline" })).wgsl, /soft_/);
  }
});

test("sums, products and roundings of doubles are exact at every alignment, down to subnormals", async () => {
  let state = 1n;
  const random = (count) => (state = (state * 6364136223846793005n + 1n) % 2n ** 64n) >> BigInt(64 - count);
  // Runs of zeros and of ones make ties and carries.
  const fraction = () => [random(52), random(9) << 43n, 2n ** 52n - 1n - random(3), random(3)][random(2)];
  const exponent = () =>
    [
      random(6),
      2047n - random(2),
      992n + random(6),
      480n + random(6),
      864n + random(6),
      1130n + random(5),
      random(11),
      1023n,
    ][random(3)];
  const bits = () => (random(1) << 63n) | (exponent() << 52n) | fraction();
  const [xs, ys] = [0, 1].map(() => new Float64Array(BigUint64Array.from({ length: COUNT }, bits).buffer));
  const source = `kernel void k(global const double *xs, global const double *ys, global double4 *out) {
    double x = xs[get_global_id(0)], y = ys[get_global_id(0)];
    out[get_global_id(0)] = (double4)(x + y, x - y, x * y, (float)x);
  }`;
  const launch = { source, global: [COUNT], args: { xs, ys, out: { length: 4 * COUNT } } };
  const { data } = (await run(launch, { device: "webgpu" })).args.out;
  const expected = [...xs].flatMap((x, at) => [x + ys[at], x - ys[at], x * ys[at], fround(x)]);
  const wrong = expected.findIndex(
    (x, at) => !Object.is(data[at], x) && !(at % 4 === 3 && isSubnormal(x) && data[at] === 0),
  );
  assert.equal(wrong, -1, `result ${wrong % 4} of ${xs[wrong >> 2]} and ${ys[wrong >> 2]} is ${data[wrong]}`);
});

test("-cl-fp32-correctly-rounded-divide-sqrt makes WebGPU round floats correctly", async () => {
  const [xs, ys] = [floats(1), floats(14)];
  const options = "-cl-fp32-correctly-rounded-divide-sqrt";
  for (const [expression, exact] of Object.entries({
    "x / y": (x, y) => x / y,
    "x / 8": (x) => x / 8,
    "sqrt(x)": Math.sqrt,
  })) {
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
