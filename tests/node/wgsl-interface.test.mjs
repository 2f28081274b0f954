// What a report says of a shader's interface. Dawn judges each `requestDevice` call, on its null back end where that offers enough.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { emit, fileReader, inspect } from "clscope";
import { tsImport } from "tsx/esm/api";
import { create, globals } from "webgpu";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const device = "simulator";
const gpus = [create(["backend=null"]), create(["disable-dawn-features=tiered_adapter_limits"])];
const kernelOf = async (source, options) => (await inspect(source, { device, ...options })).kernels[0];
const main = (body = "", size = "1") => `@compute @workgroup_size(${size}) fn main() { ${body} }`;

const SHADER = `struct Item { at: vec3f, size: vec2f }
struct List { count: u32, items: array<Item> }
@id(3) override SIDE = 8u;
override FAST = true;
override OTHER: f32;
@group(1) @binding(0) var picture: texture_storage_2d<r32float, write>;
@group(0) @binding(2) var<storage, read_write> list: List;
@group(0) @binding(1) var<uniform> spare: mat3x3f;
var<workgroup> tile: array<vec4f, SIDE * 256>;
${main("if FAST { list.count = textureDimensions(picture).x; } tile[0].x = 1;", "SIDE, 5")}`;

test("bindings and overrides, used or not", async () => {
  const { shader, args } = await kernelOf(SHADER, { options: "-D3=6" });
  assert.deepEqual(
    shader.bindings.map((it) => [
      it.group,
      it.binding,
      it.addressSpace,
      it.access,
      it.minSize,
      it.used,
      it.position.line,
    ]),
    [
      [0, 1, "uniform", "read", 48, false, 8],
      [0, 2, "storage", "read_write", 48, true, 7],
      [1, 0, "handle", "write", undefined, true, 6],
    ],
  );
  assert.deepEqual(
    shader.bindings.map(({ argument }) => args[argument]?.CL_KERNEL_ARG_NAME),
    [undefined, "list", "picture"],
  );
  assert.deepEqual(
    shader.overrides.map(({ name, id, type, value, given }) => [name, id, type, value, given]),
    [
      ["SIDE", 3, "u32", 6, true],
      ["FAST", undefined, "bool", 1, false],
      ["OTHER", undefined, "f32", undefined, false],
    ],
  );
});

test("the command line and the advice use WGSL's words", () => {
  const clscope = commandLineIn(folderOf({ "a.wgsl": SHADER }));
  const texts = ["amd-gfx1030", "webgpu-baseline", "all"].map((id) => clscope(`inspect a.wgsl --device ${id}`).stdout);
  for (const text of texts)
    assert.doesNotMatch(text, /work-item|work-group|sub-group|local (memory|size)|CL_(KERNEL|DEVICE)/i);
  assert.match(texts[0], /0 +1 +spare +uniform +read +mat3x3<f32> +48 +unused/);
  assert.match(texts[0], /struct Item: 32 bytes, aligned to 16\n.*\n +0 +12 +at .*\n +12 +4 +\(padding\)/);
  assert.match(texts[0], /a `@workgroup_size` of 40 leaves 24 of the 32 lanes of its last subgroup idle/);
  assert.match(texts[0], /a\.wgsl:8:\d+: note: no function uses 'spare'/);
  assert.match(texts[1], /needs 32768 bytes of `var<workgroup>` memory.*maxComputeWorkgroupStorageSize/);
});

test("a pasted fragment says which names it lacks", async () => {
  const fragment = main("let v: Value = load(offset); _ = v * SCALE;", "WG");
  const { diagnostics } = await inspect(fragment, { device });
  assert.deepEqual(diagnostics.flatMap(({ missing }) => missing?.name ?? []).sort(), [
    "SCALE",
    "Value",
    "WG",
    "offset",
  ]);
  assert.match(diagnostics[0].rendered, /nothing declares 'WG', 'Value', 'load', 'offset' or 'SCALE'/);
  const options = "-DWG=4 -DValue=f32 -Dload=sqrt -Doffset=2 -DSCALE=3";
  assert.deepEqual((await kernelOf(fragment, { options })).launch.local, [4, 1, 1]);
});

/** Why Dawn refuses the pipeline on a device with `descriptor`, or "". A buffer of `bytes` is bound too, if given. */
async function refusal(gpu, descriptor, { code, entryPoint = "main", constants, bytes }) {
  const dawn = await (await gpu.requestAdapter()).requestDevice(descriptor);
  dawn.pushErrorScope("validation");
  const compute = { module: dawn.createShaderModule({ code }), entryPoint, constants };
  const pipeline = dawn.createComputePipeline({ layout: "auto", compute });
  if (bytes) {
    const buffer = dawn.createBuffer({
      size: bytes,
      usage: globals.GPUBufferUsage.UNIFORM | globals.GPUBufferUsage.STORAGE,
    });
    dawn.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer } }] });
  }
  const error = await dawn.popErrorScope();
  dawn.destroy();
  return error?.message ?? "";
}

/** The first of `gpus` whose adapter offers these features and limits. */
async function offering(features, limits) {
  for (const gpu of gpus) {
    const adapter = await gpu.requestAdapter();
    const hasLimits = Object.entries(limits).every(([name, value]) => value <= adapter.limits[name]);
    if (hasLimits && features.every((name) => adapter.features.has(name))) return gpu;
  }
}

/**
 * Asserts that the call is enough, and that each part of it is needed, and gives the names in it. Where no adapter here
 * offers as much, it can only assert that a default device is refused.
 */
async function judge(t, { requestDevice, bindings }, pipeline) {
  const adapter = { requestDevice: (descriptor = {}) => descriptor };
  const call = new Function("adapter", `return (async () => { ${requestDevice} return device; })()`);
  const { requiredFeatures = [], requiredLimits = {} } = await call(adapter);
  const names = [...requiredFeatures, ...Object.keys(requiredLimits)];
  const bound = { ...pipeline, bytes: names.some((name) => name.endsWith("BindingSize")) && bindings[0].minSize };
  const gpu = await offering(requiredFeatures, requiredLimits);
  if (!gpu) {
    t.diagnostic(`not shown to be enough: ${JSON.stringify(requiredLimits)}`);
    assert.notEqual(await refusal(gpus[0], { requiredFeatures }, bound), "");
    return names;
  }
  assert.equal(await refusal(gpu, { requiredFeatures, requiredLimits }, bound), "");
  for (const name of names) {
    const less = {
      requiredFeatures: requiredFeatures.filter((feature) => feature !== name),
      requiredLimits: { ...requiredLimits, ...(name in requiredLimits && { [name]: requiredLimits[name] - 1 }) },
    };
    assert.notEqual(await refusal(gpu, less, bound), "", `${name} is not needed`);
  }
  return names;
}

/** A shader that uses `count` bindings of one declaration. */
function binds(count, declaration, group = 0) {
  const indices = [...Array(count).keys()];
  const variables = indices.map((i) => `@group(${group}) @binding(${i}) ${declaration.replace(":", ` v${i}:`)};`);
  return (
    variables.join("\n") + main(indices.map((i) => `_ = ${declaration.includes("var<") ? "&" : ""}v${i};`).join(""))
  );
}

test("each limit is asked for just past its default, and not at it", async (t) => {
  const shared = (bytes) =>
    `var<workgroup> a: bool; var<workgroup> b: array<u32, ${bytes / 4}>; ${main("_ = a; _ = b[0];")}`;
  for (const [names, shader, most, step = 1] of [
    ["maxStorageBuffersPerShaderStage", (n) => binds(n, "var<storage>: u32"), 8],
    ["maxStorageTexturesPerShaderStage", (n) => binds(n, "var: texture_storage_2d<r32uint, read_write>"), 4],
    ["maxSampledTexturesPerShaderStage", (n) => binds(n, "var: texture_2d<f32>"), 16],
    ["maxSampledTexturesPerShaderStage", (n) => binds(n, "var: texture_external"), 4],
    ["maxUniformBuffersPerShaderStage", (n) => binds(n, "var<uniform>: u32"), 12],
    ["maxSamplersPerShaderStage", (n) => binds(n, "var: sampler"), 16],
    ["maxBindGroups", (n) => binds(1, "var: sampler", n), 3],
    ["maxBindingsPerBindGroup", (n) => `@group(0) @binding(${n}) var s: sampler; ${main("_ = s;")}`, 999],
    ["maxUniformBufferBindingSize", (n) => binds(1, `var<uniform>: array<vec4f, ${n}>`), 4096],
    ["maxStorageBufferBindingSize", (n) => binds(1, `var<storage>: array<array<vec4f, 4096>, ${n}>`), 2048],
    ["maxImmediateSize", (n) => `struct S { @size(${n}) a: u32 } var<immediate> s: S; ${main("_ = s.a;")}`, 64, 4],
    ["maxComputeWorkgroupStorageSize", shared, 16368, 4],
    ["maxComputeInvocationsPerWorkgroup", (n) => main("", `16, ${n}`), 16],
    ["maxComputeInvocationsPerWorkgroup maxComputeWorkgroupSizeX", (n) => main("", n), 256],
    ["maxComputeInvocationsPerWorkgroup maxComputeWorkgroupSizeY", (n) => main("", `1, ${n}`), 256],
    ["maxComputeWorkgroupSizeZ", (n) => main("", `1, 1, ${n}`), 64],
  ]) {
    const [at, past] = [shader(most), shader(most + step)];
    assert.deepEqual(await judge(t, (await kernelOf(at)).shader, { code: at }), [], names);
    assert.equal((await judge(t, (await kernelOf(past)).shader, { code: past })).join(" "), names);
  }
});

test("features follow from extensions and from each storage format", async (t) => {
  const code = `enable f16, subgroups; ${main()}`;
  assert.deepEqual(await judge(t, (await kernelOf(code)).shader, { code }), ["shader-f16", "subgroups"]);
  const formats =
    `rgba8unorm rgba8snorm rgba8uint rgba16sint rgba16float rgba16unorm r32float rg32uint rgba32float bgra8unorm
    r8unorm r8snorm rg8uint r16float r16unorm rg16float rgb10a2unorm rg11b10ufloat`.split(/\s+/);
  for (const format of formats) {
    for (const access of ["read", "write", "read_write"]) {
      const code = binds(1, `var: texture_storage_2d<${format}, ${access}>`);
      const { shader } = await kernelOf(code);
      const everything = { requiredFeatures: [...(await gpus[0].requestAdapter()).features] };
      if (shader.needs.some(({ kind }) => kind === "unavailable"))
        assert.notEqual(await refusal(gpus[0], everything, { code }), "", code);
      else await judge(t, shader, { code });
    }
  }
});

const { fetchWgslCorpus, corpusFixtures } = await tsImport("../../scripts/lib/corpus.ts", import.meta.url);
const answers = fs
  .readFileSync(`${corpusFixtures}/wgsl.jsonl`, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const programs = new Map((await fetchWgslCorpus()).map((program) => [program.id, program]));

for (const { id, validators, kernels } of answers) {
  test(`${id} has its kernels and sizes`, async (t) => {
    const { path, options } = programs.get(id);
    const isStandard = validators.includes("tint");
    const choices = {
      fileName: path,
      readFile: fileReader(fs),
      options: options + (isStandard ? "" : " -wgpu-extensions"),
    };
    const report = await inspect(fs.readFileSync(path), { ...choices, device });
    assert.deepEqual(
      report.diagnostics.filter(({ severity }) => severity === "error"),
      [],
    );
    assert.deepEqual(
      Object.fromEntries(report.kernels.map(({ name, launch }) => [name, launch.local])),
      Object.fromEntries(kernels.map(({ name, workgroupSize }) => [name, workgroupSize])),
    );
    if (!isStandard) return;
    const [{ name, shader }] = report.kernels;
    const { wgsl, constants } = await emit(fs.readFileSync(path), { ...choices, kernel: name });
    await judge(t, shader, { code: wgsl, entryPoint: name, constants });
  });
}
