// WGSL's optional features on both devices, and what `check` finds in WGSL.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, run } from "clscope";
import { translated } from "./support/wgsl.mjs";

const numbers = (buffer, length, fill = "zero") => ({ buffer, length, fill });

/** A kernel of four invocations `i`, whose first argument is `out`. The body starts on line 3. */
function launchOf(declarations, body, { type = "u32", args = [], ...rest } = {}) {
  const source = `${declarations} @group(0) @binding(0) var<storage, read_write> out: array<${type}>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
      ${body}
    }`;
  const out = numbers({ u32: "uint", i32: "int", f32: "float", f16: "half" }[type], 4);
  return { source, global: [4], args: [out, ...args], ...rest };
}

const wgpu = { options: "-wgpu-extensions -w" };
const RUNS = {
  "f16 rounds to 11 bits": [
    launchOf("enable f16;", "out[i] = dot(vec2(f16(i), 2048), vec2h(1)) + floor(sqrt(f16(i) + 0.5));", { type: "f16" }),
    [2048, 2048, 2052, 2052],
  ],
  "f16 in a sub-group": [
    launchOf("enable f16, subgroups;", "out[i] = subgroupInclusiveAdd(f16(i) / 2);", { type: "f16" }),
    [0, 0.5, 1.5, 3],
  ],
  quads: [
    launchOf("enable subgroups;", "out[i] = 100 * quadSwapY(i) + 10 * quadBroadcast(i, 2) + u32(subgroupElect());"),
    [221, 320, 20, 120],
  ],
  "packed dot products": [
    launchOf("", "out[i] = dot4I8Packed(0xff020304u + i, 0x01010101u);", { type: "i32" }),
    [8, 9, 10, 11],
  ],
  "an immediate struct, through a pointer": [
    launchOf(
      "requires immediate_address_space; struct P { a: u32, b: vec2u } var<immediate> p: P; fn f(q: ptr<immediate, P>) -> u32 { return q.b.y; }",
      "out[i] = p.a + i * f(&p);",
      {
        args: [{ bytes: "07000000 00000000 01000000 02000000" }],
      },
    ),
    [7, 9, 11, 13],
  ],
  "an immediate of three lanes": [
    launchOf("var<immediate> v: vec3u;", "out[i] = v[i % 3];", { args: [{ scalar: "uint3", value: [5, 6, 7] }] }),
    [5, 6, 7, 5],
  ],
  "views of a buffer": [
    launchOf(
      "@group(0) @binding(1) var<storage> raw: buffer;",
      "out[i] = 100 * bufferLength(&raw) + 10 * arrayLength(bufferView<array<u32>>(&raw, 8)) + *bufferView<u32>(&raw, 4 * i);",
      {
        args: [numbers("uint", 6, "iota")],
      },
    ),
    [2440, 2441, 2442, 2443],
  ],
  "an array that a loop declares starts at zero each time": [
    launchOf("", "for (var k = 0u; k < 3; k++) { var a: array<u32, 4>; a[i] += 1; out[i] += a[i]; }"),
    [3, 3, 3, 3],
  ],
  "a long chain of else-if": [
    launchOf(
      "",
      `if i == 99 {}${Array.from({ length: 100 }, (_, k) => ` else if i == ${99 - k} { out[i] = ${k}; }`).join("")}`,
    ),
    [99, 98, 97, 96],
  ],
  "wgpu's u64": [launchOf("", "out[i] = u32((u64(i) * 0xc0000000lu) >> 32u);", wgpu), [0, 0, 1, 2]],
  "wgpu's atomic floats": [
    launchOf(
      "var<workgroup> sum: atomic<f32>;",
      "atomicAdd(&sum, 0.5); workgroupBarrier(); out[i] = atomicLoad(&sum);",
      { ...wgpu, type: "f32" },
    ),
    [2, 2, 2, 2],
  ],
  "wgpu's atomics on textures": [
    launchOf(
      "@group(0) @binding(1) var t: texture_storage_2d<r32uint, atomic>;",
      "textureAtomicAdd(t, vec2(1, i / 3), i); textureBarrier(); out[i] = textureLoad(t, vec2(i % 2, 0)).x;",
      {
        ...wgpu,
        args: [{ image: "2d", size: [2, 1] }],
      },
    ),
    [0, 3, 0, 3],
  ],
};

for (const [name, [launch, expected]] of Object.entries(RUNS)) {
  test(`${name}, on both devices and under a check`, async () => {
    const checked = await check(launch);
    assert.deepEqual(
      checked.findings.filter(({ severity }) => severity === "error"),
      [],
    );
    for (const { args } of [
      checked,
      await run(launch, { device: "simulator" }),
      await run(launch, { device: "webgpu" }),
    ]) {
      assert.deepEqual([...args[0].data], expected);
    }
  });
}

test("the simulator's ldexp spans the whole range of f32", async () => {
  const launch = launchOf("", "out[i] = ldexp(0x1p127f, -253 + 84 * i32(i));", { type: "f32" });
  const { args } = await run(launch, { device: "simulator" });
  assert.deepEqual([...args[0].data], [2 ** -126, 2 ** -42, 2 ** 42, 2 ** 126]);
});

test("a translation counts the elements of a buffer, not its padding", async () => {
  const launch = launchOf(
    "@group(0) @binding(1) var<storage> five: array<u32>;",
    "out[i] = arrayLength(&five) + 10 * five[2 * i];",
    { args: [numbers("uint", 5, "iota")] },
  );
  assert.deepEqual([...(await translated(launch)).args[0].data], [5, 25, 45, 45]);
});

test("64-bit atomics go to the simulator, or get an error at their line if WebGPU is named", async () => {
  const launch = launchOf(
    "@group(0) @binding(1) var<storage, read_write> most: atomic<u64>;",
    "atomicMax(&most, u64(i) << 40u); out[i] = 1;",
    { ...wgpu, args: [numbers("ulong", 1)] },
  );
  const { device, args } = await run(launch);
  assert.deepEqual([device.id, args[1].data[0]], ["simulator", 3n << 40n]);
  await assert.rejects(run(launch, { device: "webgpu" }), ({ diagnostics }) => diagnostics[0].line === 3);
});

const texture = { args: [{ image: "2d-array", size: [4, 3, 2], levels: 2 }] };
const TEXTURE = "@group(0) @binding(1) var t: texture_2d_array<u32>;";
const SHARED = "var<workgroup> tile: array<u32, 4>; var<workgroup> v: vec4u;";
const FAULTS = [
  ["out-of-bounds", /invocation 3 uses index 4 in `out`, which has 4 elements.*arrayLength/, "", "out[i + 1] = 1;"],
  ["out-of-bounds", /invocation 0 uses index -1 in `tile`.*below 0/, SHARED, "out[i] = tile[i32(i) - 1];"],
  [
    "out-of-bounds",
    /index 3 in `grid\[0\]`, which has 3 elements/,
    "",
    "var grid: array<array<u32, 3>, 2>; out[i] = grid[0][i];",
  ],
  ["out-of-bounds", /index 2 in `TABLE`, which has 2 elements/, "const TABLE = array(1u, 2u);", "out[i] = TABLE[i];"],
  ["out-of-bounds", /index 3 in `group`, which has 3 components/, "", "out[i] = group[i];"],
  ["out-of-bounds", /index 2 in `m`, which has 2 columns/, "", "var m: mat2x4f; m[i] = vec4f(); out[i] = 1;"],
  [
    "out-of-bounds",
    /y = 1 in `t`, which has 1 row\b/,
    TEXTURE,
    "out[i] = textureLoad(t, vec2(0, i), 0, 1).x;",
    texture,
  ],
  ["out-of-bounds", /layer 2 in `t`/, TEXTURE, "out[i] = textureLoad(t, vec2(0), i, 0).x;", texture],
  ["out-of-bounds", /level 2 in `t`/, TEXTURE, "out[i] = textureDimensions(t, i).x;", texture],
  ["data-race", /put workgroupBarrier\(\) there/, SHARED, "\ntile[i] = i + 1;\nout[i] = tile[3 - i];"],
  [
    "data-race",
    /does not cover `var<storage>`: add storageBarrier\(\)/,
    SHARED,
    "out[i] = i + 1; workgroupBarrier(); tile[i] = out[3 - i];",
  ],
  ["data-race", /in another workgroup/, "", "out[i] = group.x + 1;", { global: [8] }],
  ["data-race", /whole vector/, SHARED, "if i == 0 { v.x = 1; } else if i == 1 { v.y = 2; } out[i] = 1;"],
  ["data-race", /whole vector/, SHARED, "if i == 0 { v.xy = vec2(1, 2); } else { out[i] = v.w; }"],
  [
    "data-race",
    /writes `s\.items\[2\]`/,
    "struct S { n: u32, items: array<u32> } @group(0) @binding(1) var<storage, read_write> s: S;",
    "s.items[2] = i + 1; out[i] = 1;",
    { args: [numbers("uint", 8)] },
  ],
  [
    "data-race",
    /texel \(1, 2\) of `t`.*textureBarrier/,
    "@group(0) @binding(1) var t: texture_storage_2d<r32uint, write>;",
    "textureStore(t, vec2(1, 2), vec4(i + 1)); out[i] = 1;",
    { args: [{ image: "2d", size: [4, 4] }] },
  ],
  ["undefined-behaviour", /outside its subgroup/, "enable subgroups;", "out[i] = subgroupShuffleDown(i, 1);"],
];

for (const [kind, message, ...parts] of FAULTS) {
  test(`check finds the fault in ${parts[1].trim()}`, async () => {
    const [finding] = (await check(launchOf(...parts))).findings;
    assert.deepEqual([finding.kind, finding.line >= 3], [kind, true]);
    assert.match(finding.message, message);
    assert.doesNotMatch(
      JSON.stringify([finding.message, finding.related]),
      /work-item|work-group|sub-group|CLK_|OpenCL/,
    );
  });
}

test("check is silent about what WGSL defines", async () => {
  const declarations = `${SHARED} var<workgroup> own: array<vec2u, 4>; struct S { a: u32, b: vec3u } var<private> s: S;
    @group(0) @binding(1) var t: texture_storage_2d<r32uint, write>;`;
  const body = `var unset: array<u32, 4>; own[i].x = 1; own[i][1] = 2; let copy = s;
    textureStore(t, vec2(i, 0), vec4(1));
    out[i] = tile[i] + unset[i] + copy.b[i % 3] + 7 / i + 7 % i + (1u << (40 + i));`;
  const { findings, args } = await check(launchOf(declarations, body, { args: [{ image: "2d", size: [1, 1] }] }));
  assert.deepEqual([findings, [...args[0].data]], [[], [263, 519, 1028, 2051]]);
});
