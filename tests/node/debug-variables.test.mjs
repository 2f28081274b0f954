// What the debugger shows of each language's variables, and the expressions that it evaluates.

import assert from "node:assert/strict";
import { test } from "node:test";
import { debug, run } from "clscope";
import { lineOf, stoppedAt, timeless } from "./support/debugging.mjs";

const rows = (session) =>
  Object.fromEntries(
    session
      .scopes()
      .flatMap(({ name, variables }) => variables.map((it) => [it.name, `${name} ${it.type} = ${it.text}`])),
  );

const pick = (object, names) => Object.fromEntries(Object.keys(names).map((name) => [name, object[name]]));
const assertHas = (actual, expected) => assert.deepEqual(pick(actual, expected), expected);

const OPENCL = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
  #define SCALE(x) ((x) * WIDTH)
  #define WIDTH 3
  typedef enum { RED, GREEN = 5 } Colour;
  enum Side { LEFT, RIGHT = 5 };
  typedef struct Node { struct Node *next; union { uint bits; float real; }; uchar3 rgb; } Node;
  constant float weights[3] = { 0.25f, 0.5f };
  kernel void k(global int *out, int2 size) {
    local float tile[2][2];
    int i = get_global_id(0), unset;
    Colour colour = GREEN; enum Side side = RIGHT;
    Node node = { 0, { 0x3fc00000 }, (uchar3)(1, 2, 3) }; node.next = &node;
    float8 v = (float8)(0, 1, 2, 3, 4, 5, 6, 7.1f); half h = 0.1f; bool is_odd = i & 1;
    ulong big = ULONG_MAX; global int *p = out + SCALE(i), *none = 0;
    tile[0][i & 1] = i / 2 * weights[1];
    { int gone = 1; }
    for (int n = 0; n < 1; n++) {
      float i = 2.5f;
      out[0] = i; // here
    }
    int later = 0;
  }`;

const openOpenCl = () =>
  stoppedAt(OPENCL, "here", { workItem: [3], args: { out: { length: 16, fill: "iota" }, size: [7, 8] } });

test("OpenCL C's variables have their names, types and values", async () => {
  const session = await openOpenCl();
  assert.deepEqual(session.variables(), {
    weights: [0.25, 0.5, 0],
    out: { buffer: "out", index: 0 },
    size: [7, 8],
    tile: [
      [0.5, 0.5],
      [null, null],
    ],
    unset: null,
    colour: 5,
    side: 5,
    node: { next: { buffer: "node", index: 0 }, bits: 0x3fc00000, real: 1.5, rgb: [1, 2, 3] },
    v: [0, 1, 2, 3, 4, 5, 6, Math.fround(7.1)],
    h: 0.0999755859375,
    is_odd: true,
    big: 2n ** 64n - 1n,
    p: { buffer: "out", index: 9 },
    none: { buffer: null, index: 0 },
    n: 0,
    i: 2.5,
  });
  assertHas(rows(session), {
    colour: "Locals Colour = GREEN",
    side: "Locals enum Side = RIGHT",
    h: "Locals half = 0.1",
    unset: "Locals int = unset",
    size: "Parameters int2 = (7, 8)",
    tile: "Shared float[2][2] = [[0.5, 0.5], [unset, unset]]",
    node: "Locals Node = {next: &node, bits: 1069547520, real: 1.5, rgb: (1, 2, 3)}",
  });
});

test("a variable expands a part at a time, and each part's path is an expression", async () => {
  const session = await openOpenCl();
  const list = (path, range) => session.children(path, range).map((it) => `${it.path} = ${it.text}`);
  assert.deepEqual(list("p", { start: 5 }), ["p[5] = 14", "p[6] = 15"]);
  assert.deepEqual(list("node.next->next", { count: 2 }), [
    "node.next->next->next = &node",
    "node.next->next->bits = 1069547520",
  ]);
  assert.deepEqual(list("v * 2", { start: 7 }), ["(v * 2).s7 = 14.2"]);
  for (const { path, text } of session
    .scopes()
    .flatMap((it) => it.variables)
    .flatMap((it) => session.children(it.path))) {
    assert.equal(session.evaluate(path).text, text);
  }
});

test("a hover names the variable that is meant there, or nothing", async () => {
  const session = await openOpenCl();
  const hover = (marker, word) => {
    const line = lineOf(OPENCL, marker);
    return session.expressionAt({ line, column: OPENCL.split("\n")[line - 1].indexOf(word) + 1 })?.expression;
  };
  assert.deepEqual(
    [hover("here", "i;"), hover("node.next", "next ="), hover("n < 1", "n < 1")],
    ["i", "node.next", "n"],
  );
  assert.deepEqual([hover("kernel", "size"), hover("define SCALE", "WIDTH")], ["size", "WIDTH"]);
  assert.deepEqual(
    [hover("is_odd", "i & 1"), hover("gone", "gone"), hover("later", "later"), hover("here", "here")],
    Array(4).fill(undefined),
  );
});

test("an expression's error says what is wrong", async () => {
  const session = await openOpenCl();
  const errors = {
    "color + 1": /no `color` here; did you mean `colour`/,
    later: /`later` is not in scope here/,
    "node.nxt": /has no member `nxt`; it has next, bits, real, rgb/,
    "size.z": /has no member `z`/,
    "tile[2]": /the index is 2, and the length is 2/,
    "p[7]": /out of bounds/,
    "*none": /null/,
    "n = 1": /cannot assign/,
    "n++": /would change/,
    "1 / n": /division by zero/,
    "i % 2": /needs integers/,
    "v + size": /do not mix/,
    "k(1)": /cannot call `k`/,
    "(n": /expected `\)` at the end/,
    "": /expected a value/,
    ["(".repeat(200) + "1" + ")".repeat(200)]: /nests too deeply/,
    ["1+".repeat(5000)]: /too long/,
  };
  for (const [expression, message] of Object.entries(errors))
    assert.throws(() => session.evaluate(expression), message, expression);
  assert.equal(session.evaluate("unset + 1").value, null);
});

/** Each expression is also computed by the kernel itself, as a float. */
async function assertEvaluatesAsCompiled(source, convert, expressions, launch = {}) {
  const stores = expressions.map((it, index) => `out[${index}] = ${convert(it)};`).join("\n");
  const full = {
    source: source.replace("STORES", `${stores} // last`),
    global: [4],
    local: [4],
    args: { out: { length: 64 } },
    ...launch,
  };
  const [session, result] = [
    await stoppedAt(full.source, "out[0] =", { ...full, workItem: [3] }),
    await run(full, { device: "simulator" }),
  ];
  const values = expressions.map((it) => [it, Math.fround(Number(session.evaluate(it).value))]);
  assert.deepEqual(
    values,
    expressions.map((it, index) => [it, result.args.out.data[index]]),
  );
}

const COMMON = [
  "a / 2",
  "a % 3",
  "u - 10u",
  "a >> 1",
  "u << 30",
  "~a & 0xff",
  "x * 3 + 0.1",
  "-x",
  "v.y",
  "a < 0 && x > 1",
];
const MATHEMATICS = ["min(a, 2)", "max(x, 0.5f)", "sqrt(x)", "floor(-x)", "abs(a)"];
const C_FAMILY = [
  "a < u",
  "c + c",
  "(char)300",
  "(int)-x",
  "a ? x : 2",
  "(a ? 1 : x) / 2",
  "(a ? a : u) > 0",
  "(a ? 1 : t[2] * x) / 2",
  "(a ? 1 : t[u + 9] * x) / 2",
  "(a ? -1 : u / (a + 7)) > 0",
  "!a",
  "sizeof(v)",
  "'a' + 010",
  "(&t[2] - t) * t[1]",
  "*(t + 2)",
  "N * 2",
  "FLT_MAX > x",
  "INT_MIN + 1",
];
const DECLARATIONS = "int a = -7; unsigned u = 5; float x = 1.7f; unsigned char c = 200; short t[3] = { 4, 5, 6 };";

test("expressions follow OpenCL C's rules", () =>
  assertEvaluatesAsCompiled(
    `kernel void k(global float *out) {\n${DECLARATIONS} float4 v = (float4)(1, 2, 3, 4);\nSTORES\n}`,
    (it) => `(float)(${it})`,
    [
      ...[
        ...COMMON,
        ...MATHEMATICS,
        ...C_FAMILY,
        "get_global_id(0) + get_local_size(0)",
        "(v * 2).wzyx.lo.y",
        "(v > 2.0f).w",
      ],
      ...[
        "dot(v, v)",
        "length(v.xy)",
        "as_uint(x)",
        "convert_int4(v * x).z",
        "((int2)(a, 3)).s1",
        "any(v > 3.0f)",
        "isnan(x)",
      ],
      ...["((uchar *)t)[2]", "clamp(a, -2, 2)"],
    ],
    { options: "-DN=3+1" },
  ));

test("expressions follow CUDA's rules", () =>
  assertEvaluatesAsCompiled(
    `#define N 3 + 1\n__global__ void k(float *out) {\n${DECLARATIONS} float4 v = make_float4(1, 2, 3, 4);\nSTORES\n}`,
    (it) => `(float)(${it})`,
    [
      ...[
        ...COMMON,
        ...MATHEMATICS,
        ...C_FAMILY,
        "threadIdx.x + blockDim.x * gridDim.y",
        "warpSize",
        "static_cast<unsigned short>(a)",
      ],
      ...["__float_as_int(x)", "sqrtf(2)", "float(a) / 2", "(long long)u << 40"],
    ],
  ));

test("expressions follow WGSL's rules", () =>
  assertEvaluatesAsCompiled(
    `@group(0) @binding(0) var<storage, read_write> out: array<f32>; const N = 4;
    @compute @workgroup_size(4) fn k() {
      var a = -7; var u = 5u; let x = 1.7; var v = vec4f(1, 2, 3, 4); let m = mat2x3f(1, 2, 3, 4, 5, 6); let p = &v;
      STORES
    }`,
    (it) => `f32(${it})`,
    [
      ...[
        ...COMMON,
        ...MATHEMATICS,
        "m[1].z + m[0][1]",
        "(*p).w + p.x",
        "arrayLength(&out)",
        "bitcast<u32>(x)",
        "u32(x) + N",
        "x % 0.5",
        "select(2, a, x > 1)",
      ],
      ...["(vec2<f32>(x, 1) * 2).x", "vec3u(u).z", "all(v > vec4f(0))", "v.bgr[0]", "a / (a + 7)"],
    ],
  ));

const CUDA = `#include <cuda_fp16.h>
  namespace ns { __constant__ int table[2]; constexpr int LIMIT = 9; }
  __device__ int counter = 3;
  enum class Mode : char { Off, On };
  struct Base { int id; };
  template <class T, int N> struct Stack : Base {
    T items[N]; unsigned count : 3; int sign : 2;
    __device__ void push(const T &item) {
      auto put = [&](int at) {
        items[at] = item; // in the lambda
      };
      put(count++); // in the method
    }
  };
  __device__ constexpr int sum(int n) { int s = 0; for (int i = 0; i < n; i++) if (i == 9) s--; else if (i) s += i; return s; }
  __global__ void k(int *out) {
    extern __shared__ float dynamic[];
    Stack<float, sum(3)> stack; stack.id = 7; stack.count = 1; stack.sign = -1;
    int &mine = out[threadIdx.x]; mine = ns::table[1] + ns::LIMIT + counter;
    Mode mode = Mode::On; __half h = __float2half(1.5f); int2 pair = make_int2(1, 2);
    auto [first, second] = pair;
    dynamic[threadIdx.x] = 2;
    stack.push(0.5f);
    for (int value : {4, 5})
      out[8] += value; // in the loop
  }`;

test("CUDA's references, classes, templates, lambdas and variables are shown", async () => {
  const launch = { workItem: [2], shared: 20, variables: { table: [5, 6] } };
  const session = await stoppedAt(CUDA, "in the lambda", launch);
  assert.deepEqual(session.state.stack.map((it) => it.function).slice(1), ["Stack<float, 3>::push", "k"]);
  const members = { id: 7, items: [null, null, null], count: 2, sign: -1 };
  assertHas(session.variables(), { ...members, at: 1, item: 0.5, N: 3, this: { buffer: "stack", index: 0 } });
  assert.equal(session.evaluate("this->count + sizeof(T)", { frame: 1 }).value, 6);
  await session.runTo(lineOf(CUDA, "in the loop"));
  assert.deepEqual(session.variables(), {
    "ns::table": [5, 6],
    "ns::LIMIT": 9,
    counter: 3,
    out: { buffer: "out", index: 0 },
    dynamic: [2, 2, 2, 2, null],
    stack: { ...members, items: [null, 0.5, null] },
    mine: 18,
    mode: 1,
    h: 1.5,
    pair: [1, 2],
    first: 1,
    second: 2,
    value: 4,
  });
  assertHas(rows(session), { mine: "Locals int & = 18", mode: "Locals Mode = On", out: "Parameters int * = &out[0]" });
  assert.deepEqual(
    ["mode == Mode::On", "table[0] + ns::LIMIT", "&mine"].map((it) => session.evaluate(it).text),
    ["true", "14", "&out[2]"],
  );
  assert.deepEqual(session.memory("dynamic").numbers, [2, 2, 2, 2, null]);
});

const WGSL = `enable f16;
  struct List { count: atomic<u32>, items: array<vec3f> }
  @group(0) @binding(0) var<storage, read_write> out: List;
  @group(0) @binding(1) var<uniform> scale: f32;
  override width = 2u;
  const steps = array(1, 2, 3);
  var<workgroup> tile: array<u32, width>;
  var<private> calls = 10;
  fn bump(p: ptr<function, mat2x2f>) {
    calls++;
    (*p)[1].x = scale; // in the function
  }
  @compute @workgroup_size(4) fn k(@builtin(local_invocation_index) i: u32) {
    const half_way = 0.5;
    var m = mat2x2f(1, 2, 3, 4);
    let flags = vec2(i > 1, false); let copy = array(m[0], m[1]); let h = 1.5h;
    bump(&m);
    tile[i % width] = atomicAdd(&out.count, 1);
    loop {
      let i = steps[i % 3];
      continuing {
        out.items[1].y = half_way; // in continuing
        break if true;
      }
    }
  }`;

test("WGSL's lets, constants, overrides and module-scope variables are shown", async () => {
  const args = {
    out: {
      count: 0,
      items: [
        [0, 0, 0],
        [0, 0, 0],
      ],
    },
    scale: 9,
  };
  const session = await stoppedAt(WGSL, "in the function", { workItem: [2], args, overrides: { width: 3 } });
  assertHas(session.variables(), { p: { buffer: "m", index: 0 }, calls: 11, scale: 9, m: undefined });
  await session.runTo(lineOf(WGSL, "in continuing"));
  assert.deepEqual(session.variables(), {
    out: {
      count: 4,
      items: [
        [0, 0, 0],
        [0, 0, 0],
      ],
    },
    scale: 9,
    tile: [3, 1, 2],
    calls: 11,
    width: 3,
    steps: [1, 2, 3],
    half_way: 0.5,
    m: [
      [1, 2],
      [9, 4],
    ],
    flags: [true, false],
    copy: [
      [1, 2],
      [3, 4],
    ],
    h: 1.5,
    i: 3,
  });
  assertHas(rows(session), {
    width: "Constants u32 = 3",
    tile: "Shared array<u32, width> = [3, 1, 2]",
    calls: "Globals i32 = 11",
  });
  assert.deepEqual(session.across("i").numbers, [1, 2, 3, 1]);
  assert.deepEqual(
    session.memories().map(({ name, length }) => [name, length]),
    [
      ["tile", 3],
      ["out", 1],
      ["out.items", 2],
      ["scale", 1],
    ],
  );
  const { workItem } = await session.goToStore({ buffer: "out", index: 1, member: [1] });
  assert.deepEqual(workItem, [3]);
});

test("CUDA's shared memory has each of its names, in a lambda too", async () => {
  const source = `#include <cuda_bf16.h>
    extern __shared__ int words[];
    extern __shared__ float reals[];
    namespace a { constexpr int N = 1; } namespace b { constexpr int N = 2; }
    struct Held { int x; __device__ Held() : x(a::N + b::N) {} __device__ ~Held() {} };
    __device__ Held make(int given) {
      Held made;
      return made; // in the function
    }
    __global__ void k(int *out) {
      __shared__ short tile[1]; constexpr int K = 3; int uncaptured = make(2).x;
      auto fill = [](__nv_bfloat16 half) {
        words[0] = 1; reals[1] = half; tile[0] = K;
        return; // in the lambda
      };
      __shared__ int later;
      fill(__float2bfloat16(-2.5f));
    }`;
  const session = await stoppedAt(source, "in the function", { shared: 8 });
  assertHas(rows(session), { made: "Locals Held = {x: 3}", given: "Parameters int = 2" });
  await session.runTo(lineOf(source, "in the lambda"));
  const [words, reals] = [
    [1, 0xc0200000 | 0],
    [2 ** -149, -2.5],
  ];
  assert.deepEqual(session.variables(), { words, reals, "a::N": 1, "b::N": 2, tile: [3], K: 3, half: -2.5 });
  assert.throws(() => session.evaluate("N"), /`N` is ambiguous: write one of b::N, a::N/);
});

test("units that are linked each have their own variables", async () => {
  const source =
    "float scale(float);\nkernel void k(global float *out) {\n  int i = 7;\n  out[0] = scale(i); // call\n}";
  const link = [{ fileName: "scale.cl", source: "float scale(float x) {\n  float y = 2 * x;\n  return y;\n}" }];
  const session = await stoppedAt(source, "call", { link });
  await session.runTo(3, { file: "scale.cl" });
  assert.deepEqual(
    session.state.stack.map((it) => it.function),
    ["scale", "k"],
  );
  assert.deepEqual([session.variables(), session.evaluate("i", { frame: 1 }).value], [{ x: 7, y: 14 }, 7]);
});

test("a variable that only dead code names changes no result", async () => {
  const source = "__device__ int unused;\n__global__ void k(int *out) {\n  out[0] = 5;\n  return;\n  unused = 1;\n}";
  const launch = { source, global: [1], args: { out: { length: 1 } } };
  const result = await (await debug(launch)).finish();
  assert.deepEqual(timeless(result), timeless(await run(launch, { device: "simulator" })));
});
