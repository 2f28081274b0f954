// Arguments by name, whose types come from the kernel.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect, run } from "clscope";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const device = "simulator";

const TYPES = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { float mass; float3 at; } Body;
typedef struct { uchar tag; int id; } Mixed;
typedef struct { int length; int fill; } Segment;
typedef struct { int data; int local_; int use; int bytes; int attachment; } Keys;
typedef struct { int kind; union { int i; float f; }; int _pad0; } Tagged;
typedef struct { bool on; half h; long big; double d[2]; } Odd;
typedef struct { int __proto__; int constructor; } Names;
`;

/** The result for the parameter `x`, which the kernel leaves alone. */
async function held(type, x) {
  const source = `${TYPES} kernel void k(global ${type} *x) {}`;
  return (await run({ source, global: [1], args: { x } }, { device })).args.x;
}
const dataOf = async (type, x) => (await held(type, x)).data;
const refused = (promise, message, name = "CL_INVALID_VALUE") => assert.rejects(promise, { name, message });

test("every kind of parameter, in any order", async () => {
  const source = `typedef struct { int n; float3 centre; } Params; typedef struct { float mass; float3 at; } Body;
    kernel void k(global float *again, global const float *x, global float *y, float k, Params params,
                  global Body *bodies, local float *tile, local float4 *wide, global int *none, constant Params *more) {
      int i = get_global_id(0);
      tile[i] = x[i] * k;
      wide[i] = tile[i];
      y[i] = wide[i].w + params.n + !none;
      again[i] += more->centre.y;
      if (i == 0) bodies->at += params.centre * bodies->mass;
    }`;
  const args = {
    ...{ k: 0.5, x: [1, 2, 3], y: { length: 3 }, again: { sameAs: "y" }, params: { n: 3, centre: [0, 0, 1] } },
    ...{ bodies: [{ mass: 2, at: [1, 2, 3] }], tile: { local: 12 }, wide: { length: 3 }, none: null },
    more: { n: 0, centre: 10 },
  };
  for (const device of ["simulator", "webgpu"]) {
    const result = await run({ source, global: [3], local: [3], args }, { device });
    assert.deepEqual(result.diagnostics, []);
    assert.deepEqual(result.args, {
      ...{ again: null, k: null, params: null, tile: null, wide: null, none: null },
      x: { data: Float32Array.of(1, 2, 3) },
      y: { data: Float32Array.of(14.5, 15, 15.5) },
      bodies: { data: [{ mass: 2, at: [1, 2, 5] }] },
      more: { data: [{ n: 0, centre: [10, 10, 10] }] },
    });
  }
});

test("a wrong name is refused with the kernel's own", async () => {
  const launch = (args) => run({ source: "kernel void k(global int *out, int n) {}", global: [1], args }, { device });
  await refused(launch({ out: [0], m: 1 }), /`args\.m`.*\(int\* out, int n\)/);
  await refused(launch({ out: [0] }), /`n`.*\(int\* out, int n\)/, "CL_INVALID_KERNEL_ARGS");
  await refused(launch({ out: 1024, n: 1 }), /`args\.out`.*length/);
  await refused(launch({ out: { sameAs: "out" }, n: 1 }), /`args\.out\.sameAs`/);
  await refused(launch({ out: { lenght: 4 }, n: 1 }), /`lenght`.*`length`/);
  await refused(launch([[0], 1]), /`args\[0\]`.*by name/);
  await refused(
    held("Body", [
      { mass: 1, at: 0 },
      { mass: 1, pos: 0 },
    ]),
    /`args\.x\[1\]`.*`pos`.*mass, at/,
  );
  await refused(held("Body", [{ mass: 1 }]), /`args\.x\[0\]`.*`at` is missing.*mass, at/);
  await refused(held("Body", { length: 1, fields: { m: 1 } }), /`args\.x\.fields`.*`m`.*mass, at/);
});

test("a number that does not fit its type is an error", async () => {
  for (const [type, x, message] of [
    ["uchar", [0, 300], /`args\.x\[1\]`: 300 .*0 to 255/],
    ["uchar", Float32Array.of(1.5), /`args\.x\[0\]`: 1\.5/],
    ["uint", { length: 2, fill: -1 }, /`args\.x\.fill`/],
    ["int", [NaN], /NaN/],
    ["half", [1e6], /too large for a half/],
    ["float", Float64Array.of(1e40), /too large for a float/],
    ["bool", [2], /true or false/],
    ["float", ["1,5"], /the string "1,5"/],
    ["float", [1, undefined], /`args\.x\[1\]`.*null/],
    ["Mixed", [{ tag: 256, id: 0 }], /`args\.x\[0\]\.tag`/],
    ["Body", [{ mass: 0, at: [1, 2] }], /`args\.x\[0\]\.at`: it has 2 elements, and 3/],
    ["Body", [{ mass: { x: 1 }, at: 0 }], /`args\.x\[0\]\.mass`/],
  ]) {
    await refused(held(type, x), message);
  }
});

test("flat numbers leave out padding, and a count that could include it is refused", async () => {
  const two = { data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };
  for (const x of [
    [[1, 2, 3], Int8Array.of(4, 5, 6)],
    [1, 2, 3, 4, 5, 6],
    Float32Array.of(1, 2, 3, 9, 4, 5, 6, 9),
    two,
  ]) {
    assert.deepEqual(await held("float3", x), two);
  }
  const twelve = Float32Array.from({ length: 12 }, (_, index) => index);
  await refused(held("float3", twelve), /could be 4 of float3, or 3 with their padding/);
  assert.deepEqual(await dataOf("float3", { data: twelve, length: 4 }), twelve);
  assert.deepEqual([...(await dataOf("float3", { data: twelve, shape: [3, 4] }))], [0, 1, 2, 4, 5, 6, 8, 9, 10]);
  assert.deepEqual(await held("float4", twelve), { data: twelve, shape: [3, 4] });
  await refused(held("float4", { data: twelve, shape: [2, 2, 3] }), /ends in 3, and each float4 takes 4/);
  await refused(held("float4", [1, 2, 3, 4, 5]), /5 numbers, and each float4 takes 4/);
  await refused(held("float", { data: twelve, shape: [5] }), /12 numbers, and its `shape` has 5/);
});

test("structs come from objects, rows, columns or bytes", async () => {
  const both = [
    { tag: 1, id: 2 },
    { tag: 3, id: -4 },
  ];
  for (const x of [
    both,
    [
      [1, 2],
      [3, -4],
    ],
    { data: Float64Array.of(1, 2, 3, -4), shape: [2, 2] },
    { fields: { tag: Uint8Array.of(1, 3), id: [2, -4] } },
    Int32Array.of(1, 2, 3, -4).buffer,
  ]) {
    assert.deepEqual(await dataOf("Mixed", x), both);
  }
  await refused(held("Mixed", Int32Array.of(1, 2)), /its bytes/);
  await refused(held("Body", new Uint8Array(32)), /its bytes/);
  await refused(held("Mixed", { fields: { tag: [1, 3], id: [2] } }), /`args\.x\.fields\.id`: it has 1 elements, and 2/);
  const odd = [{ on: true, h: 0.5, big: -(2n ** 63n), d: [NaN, -0] }];
  assert.deepEqual(await dataOf("Odd", odd), odd);
});

test("fills cover every number, and each field may have its own", async () => {
  assert.deepEqual([...(await dataOf("int3", { length: 2, fill: "iota" }))], [0, 1, 2, 3, 4, 5]);
  assert.deepEqual([...(await dataOf("int2", { length: 2, fill: [7, 8] }))], [7, 8, 7, 8]);
  const random = { length: 5, fill: "random", range: [-1, 1] };
  assert.deepEqual(await dataOf("float", random), await dataOf("float", { buffer: "float", ...random }));
  const fields = { id: { fill: "random", range: [-9, -1] } };
  const mixed = await dataOf("Mixed", { length: 50, fill: 7, fields });
  assert.ok(mixed.every(({ tag, id }) => tag === 7 && id >= -9 && id < -1));
  const twice = await dataOf("Segment", {
    length: 50,
    fields: { length: { fill: "random" }, fill: { fill: "random" } },
  });
  assert.ok(twice.some(({ length, fill }) => length !== fill));
});

test("fields may have the names of the format's keys, or of JavaScript's", async () => {
  const source = `${TYPES} kernel void k(global int *__proto__, Segment constructor, Keys keys) {
    *__proto__ = 100 * constructor.length + 10 * constructor.fill + keys.use; }`;
  const keys = { data: 0, local_: 0, use: 3, bytes: 0, attachment: 0 };
  const args = { ["__proto__"]: [0], constructor: { length: 1, fill: 2 }, keys };
  const result = await run({ source, global: [1], args }, { device });
  assert.deepEqual(Object.entries(result.args)[0], ["__proto__", { data: Int32Array.of(123) }]);
  const names = [{ ["__proto__"]: 1, constructor: 2 }];
  assert.deepEqual(await dataOf("Names", names), names);
  assert.deepEqual(await dataOf("Keys", keys), [keys]);
  assert.equal((await dataOf("Segment", { length: 3 })).length, 3);
  await refused(held("Segment", { length: 3, fill: 1 }), /could be one Segment or describe a buffer/);
});

test("a union takes one member and gives all", async () => {
  const [tagged] = await dataOf("Tagged", [{ kind: 1, f: 1 }]);
  assert.deepEqual(tagged, { kind: 1, i: 0x3f800000, f: 1, _pad0: 0 });
  assert.deepEqual(await dataOf("Tagged", [tagged]), [tagged]);
  await refused(held("Tagged", [{ kind: 1, i: 1, f: 1 }]), /`i` and `f` share their bytes/);
  await refused(held("Tagged", [{ kind: 1 }]), /`i` is missing/);
});

test("a void pointer takes the type of its array", async () => {
  assert.deepEqual(await dataOf("void", Int16Array.of(-1, 2)), Int16Array.of(-1, 2));
  assert.deepEqual(await dataOf("void", { buffer: "int", data: [5] }), Int32Array.of(5));
  await refused(held("void", [1, 2]), /void has no size/);
});

test("WGSL's uniforms, matrices and run-time arrays", async () => {
  const source = `struct Params { n: u32, turn: mat3x3f }
    struct List { count: atomic<u32>, points: array<vec3f> }
    struct Wrapped { data: array<f32> }
    @group(0) @binding(0) var<uniform> params: Params;
    @group(0) @binding(1) var<storage, read_write> list: List;
    @group(0) @binding(2) var<storage, read_write> lengths: Wrapped;
    @group(1) @binding(0) var<uniform> step: u32;
    @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
      list.points[id.x] = params.turn * list.points[id.x];
      lengths.data[id.x] += f32(arrayLength(&list.points) * params.n);
      atomicAdd(&list.count, step);
    }`;
  const params = {
    n: 10,
    turn: [
      [0, 1, 0],
      [-1, 0, 0],
      [0, 0, 2],
    ],
  };
  const args = { params, list: { count: 1, points: { length: 2, fill: "iota" } }, lengths: [1, 2], step: 4 };
  for (const device of ["simulator", "webgpu"]) {
    const { list, lengths } = (await run({ source, global: [2], args }, { device })).args;
    assert.deepEqual(JSON.stringify(list.data), '{"count":9,"points":[[-1,0,4],[-4,3,10]]}');
    assert.deepEqual(lengths.data, { data: [21, 22] });
  }
  await refused(run({ source, global: [2], args: { ...args, list: { count: 0 } } }, { device }), /`points` is missing/);
});

test("steps share buffers that take the type of their first use", async () => {
  const source = `${TYPES} kernel void grow(global Body *b, float by) { b[get_global_id(0)].mass *= by; }
    kernel void weigh(global Body *b, global float *total) { *total = b[0].mass + b[1].mass; }`;
  const buffers = { bodies: { length: 2, fields: { mass: [1, 2] } }, total: [0] };
  const steps = [
    { kernel: "grow", global: Uint32Array.of(2), args: { b: { use: "bodies" }, by: 3 }, repeat: 2 },
    { kernel: "weigh", global: [1], args: { b: { use: "bodies" }, total: { use: "total" } } },
  ];
  const result = await run({ source, buffers, steps }, { device, expect: { args: { total: { data: [27] } } } });
  assert.deepEqual(result.buffers.bodies.data[1], { mass: 18, at: [0, 0, 0] });
  assert.equal(result.verdict.passed, true);
});

test("an image takes its kind from the kernel, and its size and format from its data", async () => {
  const source = `kernel void k(read_only image2d_t from, sampler_t s, write_only image2d_t to) {
    write_imagef(to, (int2)(1, 0), read_imagef(from, s, (float2)(1.0f, 0.5f))); }`;
  const from = { data: Uint8Array.of(0, 255), shape: [1, 2] };
  const launch = (from) => ({ source, global: [1], args: { from, s: { filter: "linear" }, to: { size: [2, 1] } } });
  const { to } = (await run(launch(from), { device })).args;
  assert.deepEqual(to, { data: Float32Array.of(0, 0, 0, 0, 0.5, 0, 0, 1), shape: [1, 2, 4] });
  await refused(run(launch({ data: new Uint8Array(6), shape: [1, 2, 3] }), { device }), /`args\.from\.shape`/);
});

test("types that are too deep or too wide to spell out are opaque", async () => {
  const chain = (count, members) =>
    Array.from({ length: count }, (_, n) => `typedef struct { ${n ? `S${n - 1}` : "char"} ${members}; } S${n};`);
  for (const structs of [chain(5000, "a"), chain(24, "a, b")]) {
    const source = `${structs.join("\n")} kernel void k(global S${structs.length - 1} *x) {}`;
    const [{ argLayouts }] = (await inspect(source, { device })).kernels;
    assert.match(JSON.stringify(argLayouts[0].type), /"opaque"/);
    const { args } = await run({ source, global: [1], args: { x: { length: 1 } } }, { device });
    assert.equal(args.x.data.length, argLayouts[0].size);
  }
});

test("a launch file may have comments, trailing commas and 4.0 for a size", async () => {
  const text = `// A title
    { "source": "kernel void k(global int *x /* kept */, local int *t) { x[get_global_id(0)] = 7; }", /* over
      two lines */ "global": [2.0,], "local": [1e0], "repeat": 1.0,
      "args": { "x": { "length": 2.0, }, "t": { "local": 4.0 }, }, }`;
  assert.deepEqual((await run(text, { device })).args.x.data, Int32Array.of(7, 7));
  await refused(run(text.replace('"repeat":', '"repeat"')), /line 3 column 63/);
  await refused(run(text.replace('"repeat":', '"repeat": /')), /not JSON.*line 3 column 64/);
  await refused(run(text.replace("2.0,]", "2.5]")), /`global\[0\]`.*whole number.*line 3/);
  await refused(run(text.replace('"t":', '"x":')), /duplicate field `x`/);
});

test("the command line prints results by name", () => {
  const args = { x: [{ on: true, h: 0.5, big: "9007199254740993", d: ["NaN", 1] }], v: [[1, 2, 3]] };
  const launch = { source: `${TYPES} kernel void k(global Odd *x, global float3 *v) {}`, global: [1], args };
  const clscope = commandLineIn(folderOf({ "launch.json": launch }));
  const { stdout } = clscope("run launch.json --device simulator");
  assert.match(stdout, /x +1 +\{ on: true, h: 0\.5, big: 9007199254740993, d: \[NaN, 1\] \}\n +v +1 × 3 +1, 2, 3/);
  assert.deepEqual(clscope("run launch.json --device simulator --json").json.args.x.data, args.x);
});
