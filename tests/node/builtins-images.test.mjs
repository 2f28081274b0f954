// Images: samplers against PoCL, and formats and kinds against the specification's tables.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { run } from "clscope";
import { tsImport } from "tsx/esm/api";
import { DEVICES, Random, combinations } from "./support/numbers.mjs";

const { NativeRunner } = await tsImport("../../scripts/lib/native/index.ts", import.meta.url);
const pocl = new NativeRunner();
after(() => pocl.close());

function assertClose(actual, expected, tolerance, what) {
  assert.equal(actual.length, expected.length);
  expected.forEach((value, index) => {
    assert.ok(Math.abs(actual[index] - value) <= tolerance, `${what}: [${index}] is ${actual[index]}, not ${value}`);
  });
}

const SAMPLERS = combinations([
  [false, true],
  ["clamp-to-edge", "clamp", "repeat", "mirrored-repeat"],
  ["nearest", "linear"],
])
  .map(([normalized, addressing, filter]) => ({ normalized, addressing, filter }))
  .filter(({ normalized, addressing }) => normalized || addressing.startsWith("clamp"));

for (const [image, size, lanes] of [
  ["2d", [5, 3], "xy"],
  ["3d", [3, 4, 2], "xyzw"],
]) {
  test(`samplers on a ${image} image agree with PoCL`, async () => {
    const random = new Random(4);
    const data = Float32Array.from({ length: size.reduce((a, b) => a * b, 4) }, () => random.between(0, 1));
    const source = `kernel void sample(global float4 *points, read_only image${image}_t image, sampler_t sampler) {
      size_t i = get_global_id(0);
      points[i] = read_imagef(image, sampler, points[i].${lanes});
    }`;
    for (const sampler of SAMPLERS) {
      // Sixteenths are exact in every product, and land on pixels' edges and centres too.
      const coordinate = () => Math.round(random.between(...(sampler.normalized ? [-36, 36] : [-32, 100]))) / 16;
      const points = { buffer: "float", data: Float32Array.from({ length: 1024 }, coordinate) };
      const args = [points, { image, size, order: "RGBA", type: "FLOAT", data }, { sampler }];
      const launch = { version: 1, source, kernel: "sample", global: [256], local: [64], args };
      const expected = (await pocl.run(launch)).args[0].data;
      for (const device of DEVICES) {
        assertClose(
          (await run(launch, { device })).args[0].data,
          expected,
          1e-6,
          `${device} ${JSON.stringify(sampler)}`,
        );
      }
    }
  });
}

/** What each order makes of its channels, and which components those hold. */
const ORDERS = {
  R: [(r) => [r, 0, 0, 1], [0]],
  A: [(a) => [0, 0, 0, a], [3]],
  RG: [(r, g) => [r, g, 0, 1], [0, 1]],
  RA: [(r, a) => [r, 0, 0, a], [0, 3]],
  RGBA: [(r, g, b, a) => [r, g, b, a], [0, 1, 2, 3]],
  BGRA: [(b, g, r, a) => [r, g, b, a], [2, 1, 0, 3]],
  ARGB: [(a, r, g, b) => [r, g, b, a], [3, 0, 1, 2]],
  ABGR: [(a, b, g, r) => [r, g, b, a], [3, 2, 1, 0]],
  INTENSITY: [(i) => [i, i, i, i], [0]],
  LUMINANCE: [(l) => [l, l, l, 1], [0]],
};

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const normalized = (low, high) => ({
  suffix: "f",
  stored: [low, high, 0, 1, high - 1, high >> 1, 77, low >> 1],
  read: (channel) => Math.fround(Math.max(channel / high, -1)),
  colors: [0, 1, 2, -2, 0.25, 0.71, -0.3, NaN],
  write: (x) => Math.round(clamp(x || 0, low ? -1 : 0, 1) * high) + 0,
});
const integer = (low, high) => ({
  suffix: low ? "i" : "ui",
  stored: [low, high, 0, 1, high - 1, 100, 77, low >> 1],
  read: (channel) => channel,
  colors: [0, 1, 127, 300, 70000, 2 ** 31 - 1, ...(low ? [-129, -70000] : [2 ** 32 - 1, 255])],
  write: (x) => clamp(x, low, high),
});
const HALVES = [0, 1, -2, 0.25, 65504, 2 ** -24, -0.333251953125, 1000];
const floating = { suffix: "f", stored: HALVES, read: (x) => x, colors: HALVES, write: (x) => x };
const TYPES = {
  UNORM_INT8: normalized(0, 255),
  UNORM_INT16: normalized(0, 65535),
  SNORM_INT8: normalized(-128, 127),
  SNORM_INT16: normalized(-32768, 32767),
  SIGNED_INT8: integer(-128, 127),
  SIGNED_INT16: integer(-32768, 32767),
  SIGNED_INT32: integer(-(2 ** 31), 2 ** 31 - 1),
  UNSIGNED_INT8: integer(0, 255),
  UNSIGNED_INT16: integer(0, 65535),
  UNSIGNED_INT32: integer(0, 2 ** 32 - 1),
  HALF_FLOAT: floating,
  FLOAT: floating,
};
const FORMATS = [
  ...combinations([["R", "RG", "RGBA"], Object.keys(TYPES)]),
  ...combinations([["A", "RA", "BGRA", "ARGB", "ABGR", "INTENSITY", "LUMINANCE"], ["UNORM_INT8"]]),
];

/** Reads each pixel of a row and the border after it, and writes `colors` to another row. */
async function readAndWrite(device, format, suffix, stored, colors, width) {
  const element = { f: "float", i: "int", ui: "uint" }[suffix];
  const source = `kernel void k(read_only image2d_t in, write_only image2d_t out, global ${element}4 *colors) {
    int i = get_global_id(0);
    if (i < get_image_width(out)) write_image${suffix}(out, (int2)(i, 0), colors[i]);
    colors[i] = read_image${suffix}(in, CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, (int2)(i, 0));
  }`;
  const image = { image: "2d", size: [width, 1], ...format };
  const args = [{ ...image, data: stored }, image, { buffer: element, data: Float64Array.of(...colors, 0, 0, 0, 0) }];
  const result = await run({ version: 1, source, kernel: "k", global: [width + 1], args }, { device });
  return { written: [...result.args[1].data], read: [...result.args[2].data] };
}

const chunks = (items, size) =>
  Array.from({ length: items.length / size }, (_, i) => items.slice(i * size, (i + 1) * size));

/** Each kind, its type, its size, and coordinates from a pixel's number. */
const KINDS = [
  ["1d", "image1d_t", [24], "i"],
  ["1d-buffer", "image1d_buffer_t", [24], "i"],
  ["1d-array", "image1d_array_t", [6, 4], "(int2)(i % 6, i / 6)"],
  ["2d", "image2d_t", [6, 4], "(int2)(i % 6, i / 6)"],
  ["2d", "image2d_depth_t", [6, 4], "(int2)(i % 6, i / 6)"],
  ["2d-array", "image2d_array_t", [3, 2, 4], "(int4)(i % 3, i / 3 % 2, i / 6, 9)"],
  ["3d", "image3d_t", [3, 2, 4], "(int4)(i % 3, i / 3 % 2, i / 6, 9)"],
];

for (const device of DEVICES) {
  for (const [order, type] of FORMATS) {
    test(`${device}: ${order} ${type}`, async () => {
      const [[arrange, components], { suffix, stored, read, colors, write }] = [ORDERS[order], TYPES[type]];
      const pixels = chunks(stored, components.length);
      const given = pixels.map((_, pixel) =>
        [0, 1, 2, 3].map((lane) => colors[(pixel * components.length + lane) % 8]),
      );
      const actual = await readAndWrite(device, { order, type }, suffix, stored, given.flat(), pixels.length);
      assert.deepEqual(
        actual.read,
        [...pixels, [0, 0, 0, 0]].flatMap((pixel) => arrange(...pixel.map(read))),
      );
      assert.deepEqual(
        actual.written,
        given.flatMap((color) => components.map((component) => write(color[component]))),
      );
    });
  }

  for (const [type, widths] of Object.entries({
    UNORM_SHORT_565: [5, 6, 5],
    UNORM_SHORT_555: [5, 5, 5],
    UNORM_INT_101010: [10, 10, 10],
  })) {
    test(`${device}: RGB ${type}`, async () => {
      const channels = [2 ** widths[0] - 1, 9, 20];
      const word = channels.reduce((sum, channel, index) => sum * 2 ** widths[index] + channel);
      const color = [...channels.map((channel, index) => channel / (2 ** widths[index] - 1)), 1];
      const actual = await readAndWrite(device, { order: "RGB", type }, "f", [word], color, 1);
      assertClose(actual.read, [...color, 0, 0, 0, 1], 1e-7, type);
      assert.deepEqual(actual.written, [word]);
    });
  }

  for (const [image, type, size, coordinates] of KINDS) {
    test(`${device}: ${type} is addressed in order`, async () => {
      const at = (number) => coordinates.replace(/\bi\b/g, number);
      const source = `kernel void k(read_only ${type} in, write_only ${type} out) {
        int from = get_global_id(0), to = 23 - from;
        write_imagef(out, ${at("to")}, read_imagef(in, ${at("from")}));
      }`;
      const format = { image, size, order: type.includes("depth") ? "DEPTH" : "R", type: "FLOAT" };
      const args = [{ ...format, fill: "iota" }, format];
      const result = await run(
        { version: 1, source, options: "-cl-std=CL3.0", kernel: "k", global: [24], args },
        { device },
      );
      assert.deepEqual(
        [...result.args[1].data],
        Array.from({ length: 24 }, (_, index) => 23 - index),
      );
    });
  }

  test(`${device}: filtering stays within the nearest layer of an array`, async () => {
    const source = `kernel void k(read_only image1d_array_t in, global float *layers) {
      size_t i = get_global_id(0);
      layers[i] = read_imagef(in, CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR, (float2)(0.5f, layers[i])).x;
    }`;
    const args = [
      { image: "1d-array", size: [2, 3], order: "R", type: "FLOAT", fill: "iota" },
      { buffer: "float", data: [-3, 0.5, 0.75, 1.5, 9] },
    ];
    const result = await run({ version: 1, source, kernel: "k", global: [5], args }, { device });
    assert.deepEqual([...result.args[1].data], [0.5, 0.5, 2.5, 4.5, 4.5]);
  });
}
