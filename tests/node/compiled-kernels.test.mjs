// The simulator's compiled code gives what its interpreter gives, to the bit.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { check, run } from "clscope";
import { agreed, compiled, on } from "./support/engines.mjs";

const EXTENSIONS = ["fp16", "fp64", "int64_base_atomics"].map(
  (it) => `#pragma OPENCL EXTENSION cl_khr_${it} : enable\n`,
);
/** One work-item, whole quads, a quad cut short, and rows that no quad fits. */
const SHAPES = [[1], [64], [6], [8, 2], [3, 5]];

const noise = (length) => Int32Array.from({ length }, (_, at) => Math.imul(at + 1, 0x9e3779b1) >> (at % 29));

/** `l` counts within the group, and `g` through the launch. */
function kernel(body, local = [64], { groups = 3, before = "", length = 1024 } = {}) {
  return {
    source: `${EXTENSIONS.join("")}${before}
      kernel void k(global int *a, global int *b, int n) {
        int l = get_local_linear_id(), size = get_local_size(0) * get_local_size(1), g = get_group_id(0) * size + l;
        ${body}
      }`,
    options: "-cl-std=CL3.0",
    global: [local[0] * groups, ...local.slice(1)],
    local,
    args: { a: noise(length), b: noise(length).reverse(), n: 5 },
  };
}

async function inEveryShape(bodies, more) {
  for (const body of bodies) for (const local of SHAPES) await agreed(kernel(body, local, more));
}

const INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
const FLOATS = { half: "ushort", float: "uint", double: "ulong" };
const EDGE_INTEGERS = [0n, 1n, 2n, 7n, 33n, -1n, -2n, 0x123456789abcdefn];
EDGE_INTEGERS.push(...[7n, 15n, 31n, 63n].flatMap((bit) => [-(1n << bit), (1n << bit) - 1n]));
const EDGE_FLOATS = [0, -0, 1, -1.5, 2.5, 0.1, 255.5, -129, 65504, 65520, 6e-8, 1e-40, 3e9, -1e19, Infinity, NaN];

/** Each expression of `x` and `y`, for every pair of edge values. `y` is a vector in turn, and the same for a quad. */
async function onEdges(type, expressions) {
  const isFloat = type in FLOATS;
  const store = (it, at) => `out[${at} * 256 + i] = ${it};`;
  for (const local of [
    [1, 1],
    [16, 1],
    [2, 2],
  ]) {
    await agreed({
      source: `${EXTENSIONS.join("")}
        kernel void k(global ${isFloat ? "double" : "long"} *edges, global long *out) {
          int i = get_global_id(1) * 16 + get_global_id(0);
          ${type} x = edges[get_global_id(0)], y = edges[get_global_id(1)];
          ${expressions.map(store).join("\n")}
        }`,
      global: [16, 16],
      local,
      args: {
        edges: isFloat ? Float64Array.from(EDGE_FLOATS) : BigInt64Array.from(EDGE_INTEGERS),
        out: new BigInt64Array(256 * expressions.length),
      },
    });
  }
}

const bitsOf = (type, expression) => `as_${FLOATS[type]}((${type})(${expression}))`;
const infix = (operators) => operators.split(" ").flatMap((it) => [`x ${it} y`, `y ${it} x`]);
const calls = (names, operands) => names.split(" ").map((it) => `${it}(${operands})`);
const toFloats = Object.keys(FLOATS).map((type) => bitsOf(type, "x"));
const COMPARISONS = infix("== != < <=");

test("integers of every width", async () => {
  for (const type of INTEGERS) {
    await onEdges(type, [
      ...infix("+ - * / % & | ^ << >>"),
      ...COMPARISONS,
      ...calls("min max mul_hi add_sat sub_sat hadd abs_diff rotate", "x, y"),
      ...calls("clz popcount abs", "x"),
      ...["/", "%", ">>", "*"].map((it) => `((${type}2)(x, y) ${it} (${type}2)(y, 7)).x`),
      ...["~x", "!x", "x / 7", "x % 8", "x / 16", "x / 1000003", "x < y ? x : 3", "(long)x < get_global_id(0)"],
      ...["(long)(int)x * (int)y", "(ulong)(uint)x * (uint)y", "(long)(int)x * (uint)y"],
      ...INTEGERS.flatMap((other) => [`(${other})x`, `convert_${other}_sat(x)`]),
      ...toFloats,
    ]);
  }
});

test("floats of every width", async () => {
  for (const type of Object.keys(FLOATS)) {
    const natives = type === "float" ? calls("native_sqrt native_rsqrt native_recip native_exp2 native_sin", "x") : [];
    const numbers = [...infix("+ - * /"), ...calls("fmin fmax copysign pow", "x, y"), "-x", "x * y + x", ...natives];
    numbers.push(...calls("fabs floor ceil trunc rint round sqrt rsqrt exp log sin", "x"));
    await onEdges(type, [
      ...numbers.map((it) => bitsOf(type, it)),
      ...COMPARISONS,
      ...INTEGERS.map((other) => `(${other})x`),
      ...toFloats,
    ]);
  }
});

test("every half, and the floats around it, convert alike", async () => {
  await agreed({
    source: `kernel void k(global ushort *all, global float *floats, global half *halves) {
      size_t i = get_global_id(0);
      all[i] = i;
      floats[i] = vload_half(i, (global half *)all);
      int nudges[] = { -0x1001, -0x1000, 0, 0xfff, 0x1000, 0x1001, -0x2000000, 0x1800000 };
      for (int k = 0; k < 8; k++) vstore_half(as_float(as_int(floats[i]) + nudges[k]), 8 * i + k, halves);
    }`,
    global: [65536],
    args: { all: { length: 65536 }, floats: { length: 65536 }, halves: { buffer: "ushort", length: 8 * 65536 } },
  });
});

test("loads and stores of every width, in every pattern", async () => {
  const types = [
    "uchar",
    "uchar2",
    "uchar4",
    "uchar16",
    "short",
    "short2",
    "short8",
    "int",
    "int2",
    "int8",
    "long",
    "long4",
  ];
  const indices = ["g", "n", "2 * g + 1", "200 - g", "g * 7 % 61", "(uint)(g - 2)", "(long)g * n - 3"];
  indices.push("min((uint)g - 2, 50u)", "clamp(g - 5, 0, 77)", "g % 19 + g / 21 * n");
  for (const type of types) {
    const copy = (index, at) => `if (g % 9 != ${at}) to[${index}] += from[${indices.at(at - 1)}];`;
    const body = `global ${type} *from = (global ${type} *)a, *to = (global ${type} *)b; ${indices.map(copy).join("\n")}`;
    for (const local of [[1], [64], [3, 5]]) await agreed(kernel(body, local));
  }
  await inEveryShape([
    "vstore3(vload3(g, (global uchar *)a), g, (global uchar *)b); vstore3(vload3(g, b), g + 1, a);",
    "int own[9]; for (int i = 0; i < 9; i++) own[(i + n) % 9] = a[g + i]; own[l % 9]++; b[g] = own[n] - own[a[g] & 7];",
    ...[1, 3, 7, 12, 70, 300].map(
      (size) =>
        `typedef struct { char x[${size}]; } S; S own[2] = { 0 }; own[l & 1] = ((global S *)a)[g]; if (l % 5) ((global S *)b)[g] = own[n & 1];`,
    ),
    "typedef struct { int x[20]; } Big; global Big *all = (global Big *)a; Big own = all[g]; own.x[n + l % 4]++; all[g + 1] = own;",
  ]);
});

test("pointers whose object is known only at run time", async () => {
  await inEveryShape([
    "global int *p = a[g] & 1 ? a : b; p[g] = p[g + 1] + (p == a) + (p < b + 3) + (p + g - p);",
    "global int *p = a, *q = b; for (int i = 0; i < n; i++) { q[g] += p[g + i]; global int *t = p; p = q; q = t; }",
    "for (global int *p = a + g; p < a + 900; p += 100 + (*p & 3)) b[g] += *p;",
    "global int *volatile kept[2] = { a + g, b }; kept[l & 1][g] += kept[n & 1][1]; b[g + 500] = (long)kept[0] >> 2;",
    "local int shared[64]; int own[2] = { l, n }; shared[l] = g; int *p = g % 3 == 0 ? own : g % 3 == 1 ? (int *)shared + l : (int *)a; b[g] = p[n & 1]++;",
  ]);
});

test("lanes that part and meet again", async () => {
  const before =
    "__attribute__((noinline)) int f(int x, int *p) { for (;; x >>= 1) { if (x % 3 == 0) return x; ++*p; } }";
  await inEveryShape(
    [
      "int s = 0, i = g; for (; i < 300; i += 7) { if (a[i] & 1) continue; if (a[i] % 5 == 0) break; s += i; } b[g] = s * 1000 + i;",
      "int i = 0, s = 0; while (1) { i++; if ((a[g] >> i & 1) && i < 9) continue; s += i; if (i > n) break; } b[g] = i * 100 + s;",
      "int s = 0; for (int i = 0; i < n; i++) for (int j = 0; j < (a[g + i] & 63); j++) { if (j * i == 77) goto end; s += j; } s = -s; end: b[g] = s;",
      "switch (a[g] & 7) { case 0: case 5: b[g] = 1; case 1: b[g] += 2; break; case 2: return; default: b[g] = n; } switch (n + (long)l) { case 6: b[g]++; }",
      "int count = 0; if (l % 3) b[g] = f(a[g] & 0xffff, &count) + f(n, &count); a[g] = count;",
      "if (l == n || size == 1) for (int i = 1; i < 3000; i++) a[i % 1000] += a[(i - 1) % 1000] >> 1;",
    ],
    { before },
  );
});

test("races give the results of lockstep", async () => {
  await inEveryShape([
    "a[0]++; a[g + 1] = a[g]; b[l / 2] = l; b[n] += b[l];",
    "for (int i = 0; i < n; i++) b[(l * 3 + i * 5) % 17] = g * 10 + i;",
    "volatile local int s[128]; s[l] = a[g]; for (int d = 32; d; d /= 2) if (l < d) s[l] += s[l + d]; b[g] = s[l];",
    "if (l & 1) a[l / 2] = g; else b[g] = a[l / 2];",
  ]);
  const aliased = kernel("b[g + 1] = a[g]; b[g + 300] = a[g + 2];");
  await agreed({
    ...aliased,
    args: [{ buffer: "int", length: 1024, fill: "iota" }, { sameAs: 0 }, { scalar: "int", value: 5 }],
  });
  const { args } = await agreed(kernel("if (l == 0) a[0] = 0; a[0]++;", [64], { groups: 1 }));
  assert.equal(args.a.data[0], 1);
});

test("atomics, printf and collective functions keep their order", async () => {
  await inEveryShape([
    "b[g] = atomic_inc(a + l % 3); atomic_max(a + 9, b[g]); atomic_xor(a + 9, g); atomic_xchg(a + 10, g); atom_add((global long *)a + 9, g);",
    "int old; do old = a[l & 1]; while (atomic_cmpxchg(a + (l & 1), old, old * 3 + g) != old);",
    "if (l % 3) b[g] = atom_add((global long *)a + l % 2, g) >> 9; b[g] += atomic_xchg((global float *)a + 9, l) < 5;",
    "for (int i = 0; i < n; i++) { b[g] += atomic_load((global atomic_int *)a + i); atomic_store((global atomic_int *)a + l, g); }",
    "b[g] = sub_group_shuffle((long)a[g] << 20, a[l] & 63) >> 30; a[g] = sub_group_ballot(a[g] & 1).x + sub_group_ballot(l > n).y;",
    'for (int i = 0; i < l % 3; i++) printf("%d %d %v2hlf\\n", g, i, (float2)(n, l));',
    "b[g] = work_group_scan_inclusive_add(a[g]) + sub_group_reduce_max(l) + sub_group_any(a[g] > 0) + sub_group_broadcast(g, 0);",
    "int s = 0; for (int i = 0; i < 100; i++) { if (i % 7 == l % 7) continue; s += atomic_or(a, 0) + i * g; } b[g] = s;",
  ]);
});

test("accesses out of bounds store nothing, and give the same warnings", async () => {
  const wild = [
    "g - 3",
    "g + 1000",
    "a[g]",
    "(long)a[g] << 30",
    "(uint)(g - 1)",
    "INT_MAX - 1 + g",
    "(1L << 42) + g",
    "(long)n << 62",
  ];
  await inEveryShape([
    ...wild.map((index) => `b[g] = a[${index}];\n b[${index}] = g;\n atomic_add(b + (${index}), 1);`),
    "int s = 0;\n for (int i = 0; i < 99; i++) {\n s += a[1000 - 3 * i * l % 1100];\n s += a[l * i];\n }\n b[g] = s;",
    "b[g] = atomic_cmpxchg(a + 1000 + g, a[g], n) + atomic_inc(a + l - 2);",
    "vstore4(vload4(0, a + 1018 + l), 0, b + l - 2);",
    "local int s[8]; int own[3] = { 1, 2, n }; s[l] = own[l]; own[l + 1] = s[l + 1]; b[g] = own[2];",
  ]);
  const { diagnostics } = await agreed({ ...kernel("b[g] = a[g];"), args: { a: null, b: noise(100), n: 0 } });
  assert.match(
    diagnostics.map(({ message }) => message).join("\n"),
    /null pointer[^]*work-item 100 writes element 100/,
  );
});

test("a 32-bit device, and an offset", async () => {
  const body =
    "global int *volatile p = a + g; b[get_global_id(0)] = *p + (size_t)p % 1024 + get_sub_group_id() + b[-l] + sub_group_broadcast(l, 1);";
  await agreed({ ...kernel(body), offset: [7] }, { device: "intel-gen9" });
  await agreed({ ...kernel(body), offset: [7] }, { device: "amd-gfx1030" });
});

function cuda(body, block = 96) {
  const source = `__global__ void k(int *a, int *b, int n) { int l = threadIdx.x, g = blockIdx.x * blockDim.x + l; ${body} }`;
  return {
    source,
    fileName: "k.cu",
    global: [3 * block],
    local: [block],
    args: { a: noise(1024), b: { length: 1024 }, n: 5 },
  };
}

test("CUDA's threads wait for each other as they do when interpreted", async () => {
  for (const body of [
    "int v = a[g]; for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d); b[g] = v + __ballot_sync(~0u, v & 1);",
    "__shared__ int s[96]; if (l >= 70) return; s[l] = a[g]; __syncthreads(); b[g] = __shfl_xor_sync(~0u, s[69 - l], 1);",
    "__shared__ int s[96]; int v = a[g] * n; for (int i = 0; i < n; i++) { s[l] = v; if (l & 1) { __syncwarp(); v += s[l - 1]; continue; } __syncwarp(); v -= i; } b[g] = v;",
    "int v = a[g] + n; if (l % 32 < 16) v += __shfl_down_sync(0xffff, v, 8); b[g] = v;",
    "b[g] = __brev(a[g]) + __brev(n + a[0]) + (__brevll(a[g] * 0x100000007ull) >> 20) + __shfl_up_sync(~0u, 0.5 * g, 3);",
    "while (atomicCAS(b, 0, 1)) {} b[1] = b[1] * 3 + g; atomicExch(b, 0);",
    'atomicAdd((float *)b + l % 5, a[g] * 1e-3f); if (g == 200) printf("%d\\n", __syncthreads_count(1));',
  ]) {
    for (const block of [96, 70]) await agreed(cuda(body, block));
  }
  const failed = await agreed(cuda("b[g] = 1; assert(g != 100);"), { fails: true });
  assert.match(failed.error, /false in thread \(4, 0, 0\) of block \(1, 0, 0\)/);
});

test("a loop that spins for ever fails at its line", async () => {
  const { error } = await agreed(kernel("a[0] = 1;\n while (atomic_or(a, 0)) {}"), { fails: true });
  assert.match(error, /line 8 waits on an atomic for ever/);
});

test("a small launch is not compiled, and a long group starts again once it is", async () => {
  const before = compiled.count;
  await on("", () => run(kernel("for (int i = 0; i < n; i++) b[g] += a[i];"), { device: "simulator" }));
  assert.equal(compiled.count, before);
  const body = `int own[4]; if (l == 0) printf("%d\\n", own[n & 3]); vstore2((int2)(g), 0, b + 1023);
    for (int i = 0; i < 1000 * n; i++) { a[(g + i) % 1024] += i; own[i & 3] += i; atomic_inc(b); }`;
  await agreed(kernel(body), { engine: "" });
});

const serial = (condition) => ({
  source: `kernel void k(global uint *out, uint n) {
    uint x = 1;
    for (uint i = 0; ${condition}; i++) { x = x * 1664525 + 1013904223; out[i & 1] ^= x >> 8; }
  }`,
  global: [1],
  args: { out: [0, 0], n: 4_500_000 },
});

test("a serial loop of millions of iterations fits the budget, and an endless one does not", async () => {
  const expected = new Uint32Array(2);
  for (let [i, x] = [0, 1]; i < 4_500_000; i++) expected[i & 1] ^= (x = Math.imul(x, 1664525) + 1013904223) >>> 8;
  assert.deepEqual((await run(serial("i < n"), { device: "simulator" })).args.out.data, expected);
  assert.deepEqual((await check(serial("i < n"))).args.out.data, expected);
  await assert.rejects(run(serial("n"), { device: "simulator" }), /budget of \d+ steps: the loop on line 3/);
});

test("compiled code stops for progress, and can be cancelled", async () => {
  const [controller, before] = [new AbortController(), compiled.count];
  const onProgress = () => compiled.count > before && controller.abort(new Error("enough"));
  await assert.rejects(run(serial("n"), { device: "simulator", onProgress, signal: controller.signal }), /enough/);
});

test("a kernel is compiled once for its repeats, and its place is used again", async (context) => {
  const [grow, before] = [context.mock.method(WebAssembly.Table.prototype, "grow"), compiled.count];
  for (let index = 0; index < 10; index++) {
    await on("compiled", () => run({ ...kernel(`a[g] += ${index};`), repeat: 3 }, { device: "simulator" }));
  }
  assert.equal(compiled.count - before, 10);
  assert.ok(grow.mock.calls.filter(({ arguments: [count] }) => count === 1).length <= 2);
});

test("random kernels that break the rules", () => {
  const command = ["scripts/run.js", "engines", "--every=0", "--count=200"];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  const { failInBoth } = JSON.parse(stdout);
  assert.ok(failInBoth < 40, stdout);
});
