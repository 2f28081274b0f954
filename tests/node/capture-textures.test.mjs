// `clscope/capture` on textures and samplers. Dawn's own results are the expected ones.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "clscope";
import { capture } from "clscope/capture";
import { appOn, BUFFER, gpu, recordedApp, replayed, TEXTURE } from "./support/webgpu-app.mjs";

/** Bytes that are no NaN or infinity in any format of floats. */
const noise = (length, seed) =>
  Uint8Array.from({ length }, (_, index) => (Math.imul(index + seed, 0x9e3779b1) >>> 24) & 0xbb);

function filled({ device }, descriptor, texelBytes) {
  const usage = (descriptor.usage ?? TEXTURE.TEXTURE_BINDING) | TEXTURE.COPY_DST;
  const texture = device.createTexture({ ...descriptor, usage });
  for (let mipLevel = 0; mipLevel < texture.mipLevelCount; mipLevel++) {
    const [width, height, depth] = [texture.width, texture.height, texture.depthOrArrayLayers].map((side, axis) =>
      axis < 2 || texture.dimension === "3d" ? Math.max(1, side >> mipLevel) : side,
    );
    const layout = { bytesPerRow: width * texelBytes, rowsPerImage: height };
    const data = noise(layout.bytesPerRow * layout.rowsPerImage * depth, 1 + 1000 * mipLevel);
    device.queue.writeTexture({ texture, mipLevel }, data, layout, [width, height, depth]);
  }
  return texture;
}

/** Eight invocations, numbered `i`, each store `expression` of the texture `t` and the sampler `s`. */
function probe(app, type, expression, resources, scalar = "f32") {
  const code = `@group(0) @binding(0) var<storage, read_write> out: array<vec4<${scalar}>>;
    @group(0) @binding(1) var t: ${type};
    @group(0) @binding(2) var s: ${expression.includes("Compare") ? "sampler_comparison" : "sampler"};
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
      let at = vec2u(i % 4, i / 4);
      let uv = vec2f(f32(i) * 0.3125 - 0.59375, f32(i) * 0.15625 + 0.03125);
      out[i] = vec4<${scalar}>(${expression});
    }`;
  app.submit(app.pipeline(code), [app.buffer(new Uint32Array(32)), ...resources]);
}

test("a sampled texture of each kind of format gives the texels that the GPU read", async (t) => {
  const app = await recordedApp(t);
  const formats = {
    r8unorm: [1, "R", "UNORM_INT8"],
    rg8snorm: [2, "RG", "SNORM_INT8"],
    bgra8unorm: [4, "BGRA", "UNORM_INT8"],
    rgba8sint: [4, "RGBA", "SIGNED_INT8"],
    r16uint: [2, "R", "UNSIGNED_INT16"],
    rgba16float: [8, "RGBA", "HALF_FLOAT"],
    rg32float: [8, "RG", "FLOAT"],
    rgba32sint: [16, "RGBA", "SIGNED_INT32"],
    "rgba8unorm-srgb": [4, "RGBA", "FLOAT"],
    rgb10a2unorm: [4, "RGBA", "FLOAT"],
    rgb10a2uint: [4, "RGBA", "UNSIGNED_INT32"],
    rgb9e5ufloat: [4, "RGBA", "FLOAT"],
    depth16unorm: [2, "R", "UNORM_INT16"],
    stencil8: [1, "R", "UNSIGNED_INT32"],
  };
  for (const [format, [bytes]] of Object.entries(formats)) {
    const scalar = /uint|stencil/.test(format) ? "u32" : /sint/.test(format) ? "i32" : "f32";
    const texture = filled(app, { size: [4, 4], format }, bytes);
    // What the other components of depth and stencil hold is left open.
    const expression = `textureLoad(t, at, 0)${/depth|stencil/.test(format) ? ".x" : ""}`;
    probe(app, `texture_2d<${scalar}>`, expression, [texture], scalar);
  }
  const replays = await replayed(app.recording, 1e-6);
  assert.deepEqual(
    replays.map(({ launch: { args } }) => [args.t.order, args.t.type]),
    Object.values(formats).map((row) => row.slice(1)),
  );
  assert.deepEqual(replays[0].before.t, [...noise(16, 1)]);
  Object.keys(formats).forEach((format, index) => assert.ok(new Set(replays[index].after.out).size > 2, format));
});

test("a view has only its own levels, layers, format and swizzle", async (t) => {
  const app = await recordedApp(t, {}, "texture-component-swizzle");
  const format = "rgba8unorm";
  const layers = filled(app, { size: [16, 16, 13], format, mipLevelCount: 4, viewFormats: ["rgba8unorm-srgb"] }, 4);
  const sampler = app.device.createSampler();
  const view = (descriptor) => layers.createView({ baseMipLevel: 1, baseArrayLayer: 1, ...descriptor });
  probe(app, "texture_2d_array<f32>", "textureLoad(t, at, i, i % 2)", [view({ arrayLayerCount: 9, mipLevelCount: 2 })]);
  probe(app, "texture_2d<f32>", "textureLoad(t, at, 1)", [view({ dimension: "2d", format: "rgba8unorm-srgb" })]);
  probe(app, "texture_2d<f32>", "textureLoad(t, at, 0)", [view({ dimension: "2d", swizzle: "b1r0" })]);
  probe(app, "texture_cube<f32>", "textureSampleLevel(t, s, vec3f(uv, 0.7), 1)", [
    view({ dimension: "cube" }),
    sampler,
  ]);
  const volume = filled(app, { size: [8, 4, 6], dimension: "3d", format, mipLevelCount: 2 }, 4);
  probe(app, "texture_3d<f32>", "textureLoad(t, vec3u(at, i % 3), 1)", [volume]);
  probe(app, "texture_1d<f32>", "textureLoad(t, i, 0)", [filled(app, { size: [9], dimension: "1d", format }, 4)]);
  const shapes = (await replayed(app.recording, 1e-6)).map(({ launch: { args } }) => [args.t.size, args.t.levels]);
  assert.deepEqual(shapes, [
    [[8, 8, 9], 2],
    [[8, 8], 3],
    [[8, 8], 3],
    [[8, 8, 6], 3],
    [[8, 4, 6], 2],
    [[9], 1],
  ]);
});

test("a sampler keeps its filters, addressing and comparison", async (t) => {
  const app = await recordedApp(t);
  const texture = filled(app, { size: [8, 8], format: "rgba8unorm", mipLevelCount: 3 }, 4);
  for (const settings of [
    { magFilter: "linear", addressModeU: "mirror-repeat", addressModeV: "repeat" },
    { minFilter: "linear", mipmapFilter: "linear" },
    { magFilter: "linear", mipmapFilter: "linear", lodMinClamp: 0.25, lodMaxClamp: 1 },
  ]) {
    probe(app, "texture_2d<f32>", "textureSampleLevel(t, s, uv, f32(i % 3) * 0.625)", [
      texture,
      app.device.createSampler(settings),
    ]);
  }
  const depth = filled(app, { size: [8, 8], format: "depth16unorm" }, 2);
  probe(app, "texture_depth_2d", "textureSampleCompareLevel(t, s, uv, 0.4)", [
    depth,
    app.device.createSampler({ compare: "greater" }),
  ]);
  const replays = await replayed(app.recording, 0.01);
  assert.equal(new Set(replays[3].after.out).size, 2);
  // NVIDIA's OpenCL has no depth images, but its GPUs run this shader.
  assert.deepEqual([...(await run(replays[3].launch, { device: "nvidia-sm86" })).args.out.data], replays[3].after.out);
  for (const dispatch of await app.recording.dispatches()) {
    const { verdict } = await run(await dispatch.launch(), { device: "webgpu", expect: await dispatch.outputs() });
    assert.deepEqual(verdict.failures, []);
  }
});

test("a storage texture is read before and after, though it has no other usage", async (t) => {
  const app = await recordedApp(t);
  const storage = (format, bytes) => filled(app, { size: [3, 2], format, usage: TEXTURE.STORAGE_BINDING }, bytes);
  const store = (type, value, texture) => {
    const code = `@group(0) @binding(0) var t: texture_storage_2d<${type}>;
      @compute @workgroup_size(1) fn main() { textureStore(t, vec2(1, 0), ${value}); }`;
    app.submit(app.pipeline(code), [texture.createView()]);
    texture.destroy();
  };
  store("rgba8unorm, write", "vec4f(1, 0, 0.2, 1)", storage("rgba8unorm", 4));
  store("r32uint, read_write", "textureLoad(t, vec2(2, 1))", storage("r32uint", 4));
  const [colours, numbers] = await replayed(app.recording);
  assert.deepEqual(colours.after.t, [...noise(24, 1)].toSpliced(4, 4, 255, 0, 51, 255));
  const words = [...new Uint32Array(noise(24, 1).buffer)];
  assert.deepEqual(numbers.after.t, words.with(1, words[5]));
});

test("what a launch cannot hold is refused or warned of, by name", async (t) => {
  const app = await recordedApp(t);
  const usage = TEXTURE.TEXTURE_BINDING | TEXTURE.RENDER_ATTACHMENT;
  const samples = app.device.createTexture({ size: [4, 4], format: "rgba8unorm", sampleCount: 4, usage });
  probe(app, "texture_multisampled_2d<f32>", "textureLoad(t, at, 1)", [samples]);
  const texture = filled(app, { size: [8, 8], format: "rgba8unorm", mipLevelCount: 3 }, 4);
  probe(app, "texture_2d<f32>", "textureSampleLevel(t, s, uv, 2)", [
    texture,
    app.device.createSampler({ lodMaxClamp: 1.1 }),
  ]);
  const [multisampled, clamped] = await app.recording.dispatches();
  await assert.rejects(multisampled.launch(), /`t` is multisampled/);
  assert.equal(app.recording.dropped[0].count, 1);
  const { diagnostics } = await run(await clamped.launch(), { device: "simulator" });
  assert.match(diagnostics[0].message, /`args.s`.*`lodMaxClamp`/);
});

test("a texture too large for any buffer is left out, and the app's dispatch still runs", async (t) => {
  const requiredLimits = { maxStorageBufferBindingSize: 1 << 29 };
  const device = await (await gpu.requestAdapter()).requestDevice({ requiredLimits });
  t.after(() => device.destroy());
  const [app, recording] = [appOn(device), capture(device)];
  // Its copy has a word for each texel.
  const texture = device.createTexture({ size: [8192, 4097, 2], format: "r8unorm", usage: TEXTURE.TEXTURE_BINDING });
  const out = app.buffer(new Uint32Array(1), BUFFER.STORAGE | BUFFER.COPY_SRC);
  const pipeline = app.pipeline(`@group(0) @binding(0) var<storage, read_write> out: u32;
    @group(0) @binding(1) var large: texture_2d_array<f32>;
    @compute @workgroup_size(1) fn main() { out = textureNumLayers(large); }`);
  app.submit(pipeline, [out, texture.createView()]);
  assert.deepEqual(await app.read(out), [2]);
  const [dispatch] = await recording.dispatches();
  await assert.rejects(dispatch.launch(), /`large` takes 268500992 bytes, and the device's `maxBufferSize` is/);
});
