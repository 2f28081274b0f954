// Textures and samplers give on the simulator, and in a translation, what WebGPU's own give.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "clscope";
import { assertClose, translated } from "./support/wgsl.mjs";

const POINTS = 64;
/** A GPU blends with weights of 8 bits. */
const FILTERED = 0.02;

/** Coordinates from -1.5 to 2.5, of which none is near the edge or the middle of a texel of these textures. */
const points = Float32Array.from({ length: 4 * POINTS }, (_, index) => (((index * 37) % 61) + 0.37) / 16 - 1.5);
const image = (kind, size, rest) => ({ image: kind, size, order: "RGBA", type: "UNORM_INT8", fill: "random", ...rest });

/** Evaluates `call`, a vec4f, at each point `p`, with `i` its index. */
function launchOf(type, call, texture, sampler = {}) {
  const source = `@group(0) @binding(0) var<storage, read_write> out: array<vec4f>;
    @group(0) @binding(1) var<storage> points: array<vec4f>;
    @group(1) @binding(0) var t: ${type};
    @group(1) @binding(1) var s: ${sampler.compare ? "sampler_comparison" : "sampler"};
    @compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x; let p = points[i]; _ = s;
      out[i] = vec4f(${call});
    }`;
  const args = [{ buffer: "float", length: 4 * POINTS }, { buffer: "float", data: points }, texture, { sampler }];
  return { source, global: [POINTS], args };
}

const mipmapped = image("2d", [8, 4], { levels: 4 });
const cubes = image("2d-array", [4, 4, 12]);
const depths = image("2d-array", [4, 4, 6], { order: "DEPTH", type: "UNORM_INT16", range: [0, 65535] });
const linear = { filter: "linear", mipmapFilter: "linear" };
const READS = [
  ["texture_1d<f32>", "textureLoad(t, i % 5, 0)", image("1d", [5], { order: "BGRA" })],
  ["texture_2d<f32>", "textureLoad(t, vec2(i, i / 8) % textureDimensions(t, i % 4), i % 4)", mipmapped],
  [
    "texture_2d<i32>",
    "textureLoad(t, vec2(i % 3, i % 5), 0)",
    image("2d", [3, 5], { order: "R", type: "SIGNED_INT8" }),
  ],
  [
    "texture_3d<f32>",
    "textureLoad(t, vec3(i % 2, 0, i / 32), 1)",
    image("3d", [4, 2, 5], { levels: 2, type: "HALF_FLOAT" }),
  ],
  ["texture_cube_array<f32>", "vec4(textureDimensions(t), textureNumLayers(t), textureNumLevels(t))", cubes],
  ["texture_2d<f32>", "textureSampleLevel(t, s, p.xy, p.z + 1)", mipmapped, { addressing: "repeat" }],
  [
    "texture_2d<f32>",
    "textureSampleLevel(t, s, p.yx, p.z + 1)",
    mipmapped,
    { ...linear, addressing: "mirrored-repeat", addressingV: "clamp-to-edge" },
  ],
  ["texture_2d<f32>", "textureSampleLevel(t, s, p.xy, 0, vec2(-3, 2))", mipmapped, { ...linear, addressing: "repeat" }],
  ["texture_2d<f32>", "textureSampleGrad(t, s, p.xy, vec2(0.25, 0), vec2(0, 0.25))", mipmapped, linear],
  ["texture_2d<f32>", "textureSampleBaseClampToEdge(t, s, p.xy)", mipmapped, { ...linear, addressing: "repeat" }],
  ["texture_2d_array<f32>", "textureSampleLevel(t, s, p.xy, i32(i % 16) - 2, 0)", cubes, linear],
  [
    "texture_3d<f32>",
    "textureSampleLevel(t, s, p.xyz, 0)",
    image("3d", [4, 2, 4]),
    { ...linear, addressingW: "repeat" },
  ],
  ["texture_cube_array<f32>", "textureSampleLevel(t, s, p.xyz - 0.5, i % 2, 0)", cubes],
  [
    "texture_2d<u32>",
    "textureGather(2, t, s, p.xy, vec2(1, 0))",
    image("2d", [4, 4], { type: "UNSIGNED_INT8" }),
    { addressing: "repeat" },
  ],
  ["texture_depth_2d_array", "textureGatherCompare(t, s, p.xy, i % 6, 0.5)", depths, { compare: "greater" }],
  ["texture_depth_cube", "textureSampleCompareLevel(t, s, p.xyz - 0.5, 0.5)", depths, { compare: "less-equal" }],
];

for (const row of READS) {
  test(`${row[1]} on ${row[0]}`, async () => {
    const launch = launchOf(...row);
    const real = await run(launch, { device: "webgpu" });
    assert.deepEqual(real.diagnostics, []);
    assert.ok(new Set(real.args[0].data).size > 1);
    assertClose((await run(launch, { device: "simulator" })).args[0].data, real.args[0].data, FILTERED);
    if (row[3]?.compare || row[2] === mipmapped)
      assertClose((await translated(launch)).args[0].data, real.args[0].data, FILTERED);
  });
}

// SwiftShader blends with zeros at the edges of a cube's faces, so it cannot judge this.
test("the simulator blends across the edges and corners of a cube", async () => {
  const faces = { image: "2d-array", size: [1, 1, 6], order: "R", data: [1, 2, 4, 8, 16, 32] };
  const sampled = async (direction) => {
    const launch = launchOf("texture_cube<f32>", `textureSampleLevel(t, s, vec3f(${direction}), 0)`, faces, linear);
    return (await run(launch, { device: "simulator" })).args[0].data[0];
  };
  assertClose([await sampled("1, 0, -1"), await sampled("-1, 1, 1")], [(1 + 32) / 2, (2 + 4 + 16) / 3], 1e-6);
});

// The first three are formats of every WebGPU. The expected pixel is that of the colour (0.2, -1, 2.5, 1), or of
// (1, 2, 300, 3) for integers, by WGSL's table of channel formats.
const STORES = [
  ["rgba8unorm", [51, 0, 255, 255]],
  ["rgba8snorm", [25, -127, 127, 127]],
  ["rgba16uint", [1, 2, 300, 3]],
  ["bgra8unorm", [255, 0, 51, 255]],
  ["rg16float", [0.199951171875, -1]],
  ["r16unorm", [13107]],
  ["rgb10a2uint", [(1 | (2 << 10) | (300 << 20) | (3 << 30)) >>> 0]],
  ["rgb10a2unorm", [(205 | (1023 << 20) | (3 << 30)) >>> 0]],
];

for (const device of ["webgpu", "simulator"]) {
  for (const [format, pixel] of STORES) {
    test(`${device}: a store to ${format} changes one texel, or none if it is outside`, async () => {
      const source = `@group(0) @binding(0) var t: texture_storage_2d_array<${format}, write>;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
          textureStore(t, vec2(1 + 5 * i, 0), 1, vec4(${format.endsWith("int") ? "1, 2, 300, 3" : "0.2, -1, 2.5, 1"}));
        }`;
      const { args } = await run({ source, global: [2], args: [{ image: "2d-array", size: [3, 1, 2] }] }, { device });
      const blank = pixel.map(() => 0);
      assert.deepEqual([...args[0].data], [blank, blank, blank, blank, pixel, blank].flat());
    });
  }

  test(`${device}: a texture that is read and written keeps its contents between launches`, async () => {
    const source = `@group(0) @binding(0) var t: texture_storage_2d<r32float, read_write>;
      @compute @workgroup_size(3, 2) fn main(@builtin(local_invocation_id) at: vec3u) {
        let across = textureLoad(t, vec2(2 - at.x, at.y));
        textureBarrier();
        textureStore(t, at.xy, 2 * across);
      }`;
    const texture = { image: "2d", size: [3, 2], data: [1, 2, 3, 4, 5, 6] };
    const { args, diagnostics } = await run({ source, global: [3, 2], repeat: 3, args: [texture] }, { device });
    assert.deepEqual([[...args[0].data], diagnostics], [[24, 16, 8, 48, 40, 32], []]);
  });

  test(`${device}: an image that WebGPU would not bind is refused`, async () => {
    const refuses = (type, texture, reason, sampler) =>
      assert.rejects(run(launchOf(type, "f32(textureDimensions(t).x)", texture, sampler), { device }), reason);
    await refuses("texture_storage_2d<r32float, read>", image("2d", [2, 2]), /needs an image of CL_R with CL_FLOAT/);
    await refuses("texture_2d<u32>", image("2d", [2, 2]), /cannot read channels of CL_UNORM_INT8/);
    await refuses("texture_cube<f32>", image("2d-array", [2, 2, 5]), /6 layers/);
    await refuses("texture_2d<f32>", image("2d", [2, 2], { levels: 3 }), /1 to 2 mip levels/);
  });
}

test("a depth texture of floats, which WebGPU cannot copy to, runs as a translation and says so", async () => {
  const texture = { image: "2d", size: [2, 1], data: [0.25, 0.75] };
  const launch = launchOf("texture_depth_2d", "textureSampleCompareLevel(t, s, vec2(0.5), 0.5)", texture, {
    filter: "linear",
    compare: "less",
  });
  const { args, diagnostics } = await run(launch, { device: "webgpu" });
  assert.equal(args[0].data[0], 0.5);
  assert.deepEqual(
    diagnostics.map(({ line, message }) => [line, /translation.*`t`/.test(message)]),
    [[3, true]],
  );
});
