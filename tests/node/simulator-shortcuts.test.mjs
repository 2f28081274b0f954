// The simulator's shortcuts change no result: series for the GPU's own functions, `fma` in doubles, code for one format of
// image, and a check's compiled arithmetic and its buffers with no history.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check } from "clscope";
import { agreed, compiled, on } from "./support/engines.mjs";

const scrambled = (length) =>
  Uint32Array.from({ length }, (_, at) => Math.imul(at ^ (at >> 7), 0x9e3779b1) + (at >> 3));

test("the GPU's own functions round alike when compiled, at any size of argument", async () => {
  const [length, names] = [1 << 14, ["exp", "exp2", "log", "log2", "sin", "cos", "tanh"]];
  const { args } = await agreed({
    source: `@group(0) @binding(0) var<storage> bits: array<u32>;
      @group(0) @binding(1) var<storage, read_write> out: array<array<f32, 8>>;
      @compute @workgroup_size(64) fn k(@builtin(global_invocation_id) id: vec3u) {
        let word = bits[id.x];
        let sizes = array(f32(i32(word)) * 0x1p-24f, f32(i32(word)) * 0x1p-31f, f32(word >> 20) * 1.5707964, f32(word >> 27));
        let x = select(sizes[id.x / 4 % 4], bitcast<f32>(word & 0xff7fffff), id.x / 16 % 3 == 0);
        out[id.x] = array(${names.map((name) => `${name}(x)`)}, pow(abs(x), f32(word % 97) / 8 - 5));
      }`,
    global: [length],
    args: [
      { buffer: "uint", data: scrambled(length) },
      { buffer: "float", length: 8 * length },
    ],
  });
  const x = Math.fround(scrambled(21)[20] | 0) * 2 ** -31;
  const expected = names.map((name) => Math.fround(name === "exp2" ? 2 ** x : Math[name](x)));
  assert.deepEqual([...args[1].data.slice(160, 167)], expected);
});

test("fma rounds once where a sum in doubles would round twice", async () => {
  const [above, below] = [1 + 2 ** -23, 1 - 2 ** -23];
  // The first two products are just short of a tie, and the next two are ties that only the addend decides.
  const rows = [
    [above * 2 ** -24, below, above, above],
    [-above * 2 ** -24, below, above, above],
    [1 + 2 ** -12, 1 + 2 ** -12, 2 ** -100, 1 + 2 ** -11 + 2 ** -23],
    [1 + 2 ** -12, 1 + 2 ** -12, -(2 ** -100), 1 + 2 ** -11],
    [above * 2 ** -75, below * 2 ** -75, 2 ** -130 + 2 ** -149, 2 ** -130 + 2 ** -149],
    [2 ** 127, 2, -(2 ** 127), 2 ** 127],
    [2 ** 127, 4, -Infinity, -Infinity],
    [-0, 1, -0, -0],
  ];
  const { args } = await agreed({
    source: `kernel void k(global float4 *rows, global float *out) {
      float4 row = rows[get_global_id(0)];
      out[get_global_id(0)] = fma(row.x, row.y, row.z);
    }`,
    global: [rows.length],
    args: { rows: Float32Array.from(rows.flat()), out: { length: rows.length } },
  });
  assert.deepEqual(
    [...args.out.data],
    rows.map((row) => row[3]),
  );
});

test("a large launch, which knows its formats and samplers, reads what a checked one reads", async () => {
  const source = `kernel void k(float2 step, read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, sampler, convert_float2(at - 9) * step));
  }`;
  for (const [order, type, normalized, addressing, filter] of [
    ["RGBA", "UNORM_INT8", true, "repeat", "linear"],
    ["RGBA", "FLOAT", false, "clamp-to-edge", "linear"],
    ["BGRA", "SNORM_INT8", false, "clamp", "nearest"],
    ["R", "UNORM_INT16", true, "mirrored-repeat", "linear"],
  ]) {
    const args = [
      { scalar: "float2", value: normalized ? [0.03, 0.05] : [0.7, 0.4] },
      { image: "2d", size: [20, 12], order, type, fill: "iota" },
      { sampler: { normalized, addressing, filter } },
      { image: "2d", size: [64, 64], order: "RGBA", type: "FLOAT" },
    ];
    const launch = { source, global: [64, 64], local: [16, 4], args };
    const pixels = (await agreed(launch)).args[3].data;
    assert.deepEqual(pixels, (await check(launch)).args[3].data);
    assert.ok(new Set(pixels).size > 100);
  }
});

test("a check with compiled arithmetic gives the same findings and trace", async () => {
  const launch = {
    source: `kernel void k(global const float *in, global float *out, int n) {
      int l = get_local_id(0), own[2];
      float sum = 0;
      for (int i = 0; i < l % 7 + n; i++) sum += exp(in[l] * i / 1024) * rsqrt(i + 1.0f) + (long)l * i / 3;
      if (get_group_id(0) == 1) sum += (own[l & 1] * 2 + 1) / (l - 3);
      out[l / 2] = sum;
    }`,
    global: [140],
    local: [70],
    args: { in: { length: 70, fill: "iota" }, out: { length: 35 }, n: 3 },
  };
  const outcome = (engine) => on(engine, () => check(launch)).then((it) => [it.findings, it.trace, it.args]);
  const [before, expected] = [compiled.count, await outcome("interpreted")];
  assert.deepEqual(await outcome("compiled"), expected);
  assert.equal(compiled.count, before + 1);
  const kinds = new Set(expected[0].map(({ kind }) => kind));
  assert.deepEqual([...kinds].sort(), ["data-race", "undefined-behaviour", "uninitialized"]);
});

test("a read races with a write to a const buffer, however the pointer gets there", async () => {
  for (const [write, isAliased] of [
    ["((global int *)in)[g + 1] = 9"],
    ["set((global int *)in + g + 1)"],
    ["*next(in + g) = 9"],
    ["(g > 99 ? other : (global int *)in)[g + 1] = 9"],
    ["*(global int *)((size_t)in + 4 * g + 4) = 9"],
    ["global const int *volatile kept = in; ((global int *)kept)[g + 1] = 9"],
    ["atomic_inc((global int *)in + g + 1)"],
    ["other[g + 1] = 9", true],
  ]) {
    const source = `void set(global int *p) { *p = 9; }
      global int *next(global const int *p) { return (global int *)p + 1; }
      kernel void k(global const int *in, global int *other, global int *out) {
        int g = get_global_id(0);
        out[g] = in[g];
        ${write};
      }`;
    const buffer = { buffer: "int", length: 9 };
    const { findings } = await check({
      source,
      global: [8],
      args: [buffer, isAliased ? { sameAs: 0 } : buffer, buffer],
    });
    assert.deepEqual(
      findings.map(({ kind }) => kind),
      ["data-race"],
      write,
    );
  }
});
