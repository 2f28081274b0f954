// An input past each limit of docs/limits.md, with the words that must name the limit, and large ones that must work.

import type * as Clscope from "clscope";

export interface Trial {
  /** Gives all that the call said: its diagnostics, or its error. */
  attempt(api: typeof Clscope): Promise<string>;
  expected: RegExp;
}

const each = (count: number, make: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => make(index)).join("");
const kernel = (body: string, name = "k"): string => `kernel void ${name}(global int *p, int x) {\n${body}\n}\n`;
const shader = (body: string, declarations = ""): string =>
  `${declarations}\n@compute @workgroup_size(1) fn k() { var x = 1u;\n${body}\n}`;
const cuda = (body: string, declarations = ""): string =>
  `${declarations}\nextern "C" __global__ void k(int *p, int x) {\n${body}\n}\n`;
const destroyed = (count: number): string =>
  cuda(each(count, (n) => `S s${n}{p};`) + "if (x) return;", "struct S { int *p; __device__ ~S() { ++*p; } };");
/** A kernel that uses the end of a chain of templates. `define` writes the one for `N`, in terms of that for `N - 1`. */
const templates = (define: string, first: string, use: string): string =>
  cuda(`*p = ${use};`, `template <int N> ${define} template <> ${first}`);
const functionChain = (length: number): string =>
  templates(
    "__device__ auto f(int x) { return f<N - 1>(x) + 1; }",
    "__device__ auto f<0>(int x) { return x; }",
    `f<${length}>(x)`,
  );
const classChain = (length: number): string =>
  templates("struct S : S<N - 1> {};", "struct S<0> { int a = 1; };", `S<${length}>().a`);
const constantChain = (length: number): string =>
  templates("struct S { static const int v = S<N - 1>::v + 1; };", "struct S<0> { enum { v }; };", `S<${length}>::v`);
const recursion = (depth: number): string =>
  cuda(`constexpr int c = f(${depth}); *p = c;`, "constexpr int f(int n) { return n ? f(n - 1) + 1 : 0; }");
const statements = (count: number): string => each(count, (n) => `  p[x + ${n}] = p[${n}] * x + ${n};\n`);
const nested = (depth: number, open: (index: number) => string, body: string): string =>
  each(depth, open) + body + "}".repeat(depth);
function labelsWithin(count: number, depth: number): string {
  const jumps = each(count, (n) => `if (p[${n}]) goto a${n};`) + each(count, (n) => `a${n}: p[${n}]++;`);
  return kernel(nested(depth, () => "if (p[x++]) {", jumps));
}
/** Defines a macro `M` that expands to 2^`power` copies of `text`. */
const doubled = (text: string, power: number): string =>
  `#define M0 ${text}\n${each(power, (n) => `#define M${n + 1} M${n} M${n}\n`)}#define M M${power}\n`;
/** Defines a function `f` that inlines to 2^`power` statements. */
const doubledCalls = (power: number): string =>
  `void f0(global int *p) { p[p[0]] += 1; }\n#define f f${power}\n` +
  each(power, (n) => `void f${n + 1}(global int *p) { f${n}(p); f${n}(p); }\n`);
/** A chain of functions. `use` writes each one's result, given the name of the previous function. */
const callers = (count: number, use: (name: string) => string): string =>
  "int f0(int x) { return x + 1; }\n" +
  each(count, (n) => `int f${n + 1}(int x) { return ${use(`f${n}`)}; }\n`) +
  kernel(`*p = f${count}(x);`);

const said = (error: Clscope.CLError): string => error.message;

function inspected(expected: RegExp, source: () => string, options?: () => Clscope.InspectOptions): Trial {
  const summary = ({ kernels, diagnostics }: Clscope.Report): string =>
    [`kernels: ${kernels.length}`, ...diagnostics.map(({ message }) => message)].join("\n");
  return {
    expected,
    attempt: ({ inspect }) => inspect(source(), { device: "amd-gfx1030", ...options?.() }).then(summary, said),
  };
}

function launched(expected: RegExp, launch: () => Partial<Clscope.Launch> | Uint8Array, device = "simulator"): Trial {
  const whole = (part = launch()): Clscope.Launch | Uint8Array =>
    part instanceof Uint8Array ? part : { source: "kernel void k() {}", global: [1], ...part };
  return { expected, attempt: ({ run }) => run(whole(), { device }).then(() => "it ran", said) };
}

/** Takes a kernel through every pass that recurses. */
function executed(source: () => string): Trial {
  async function attempt({ inspect, emit, run }: typeof Clscope): Promise<string> {
    const args = [
      { buffer: "int", length: 4096 },
      { scalar: "int", value: 0 },
    ] as const;
    await inspect(source(), { device: "amd-gfx1030" });
    await emit(source(), { device: "webgpu-baseline" });
    await run({ source: source(), global: [1], args: [...args] }, { device: "simulator" });
    return "it ran";
  }
  return { expected: /^it ran$/, attempt: (api) => attempt(api).catch(said) };
}

export const PAST_LIMITS: Record<string, Trial> = {
  "source size": inspected(/limit is 16 MiB/, () => " ".repeat(17 << 20)),
  "headers read again": inspected(
    /limit is 32 MiB/,
    () => '#include "a.h"\n'.repeat(40),
    () => ({ includes: { "a.h": " ".repeat(1 << 20) } }),
  ),
  "include depth": inspected(/limit is 200 levels/, () => '#include "kernel.cl"'),
  includes: inspected(
    /limit is 100000 in all/,
    () => '#include "a.h"\n'.repeat(100_001),
    () => ({ includes: { "a.h": "" } }),
  ),
  tokens: inspected(/limit is 8388608 tokens/, () => ";".repeat(9e6)),
  "tokens that are names": inspected(/limit is 8388608 tokens/, () => "a ".repeat(2 ** 23)),
  "macro size": inspected(/limit is 2097152 tokens/, () => `#define F(x) x x\n${"F(".repeat(60)}a${")".repeat(60)}`),
  "macro steps": inspected(/limit is 33554432 steps/, () => `${doubled("x++;", 60)}M`),
  "macro nesting": inspected(/limit is 256 levels/, () => `#define F(x) x\n${"F(".repeat(999)}${")".repeat(999)}`),
  "macro parameters": inspected(/limit is 1024 param/, () => `#define F(${each(2000, (n) => `a${n},`)}z)`),
  errors: inspected(/stopped after 30 errors/, () => kernel("x = *x;".repeat(1e5))),
  diagnostics: inspected(/limit is 100$/, () => "\u201c".repeat(1e5)),

  nesting: inspected(/more than 512 levels/, () => kernel(`x = ${"(".repeat(1e6)}`)),
  "expression depth": inspected(/more than 2048 operations/, () => kernel(`x = x${" < x".repeat(1e5)};`)),
  "type depth": inspected(/in this type: the limit is 512/, () => kernel(`int ${"*".repeat(1e5)}t = 1.0f;`)),
  operations: inspected(/limit is 8388608$/, () => doubled("v += v * v;", 18) + kernel("float16 v = x; M")),
  labels: inspected(/labels.*limit is 1024/, () =>
    kernel(each(5000, (n) => `if (p[${n}]) goto a${(n / 2) | 0}; a${n}:;`)),
  ),
  levels: inspected(/blocks and labels.*limit is 1024/, () => labelsWithin(1000, 250)),
  "cases as labels": inspected(/labels.*limit is 1024/, () =>
    kernel(`switch (x) { do { ${each(5000, (n) => `case ${n}: p[${n}]++;`)} } while (--x); }`),
  ),
  overloads: inspected(/overloads.*limit is 1024/, () =>
    each(5000, (n) => `struct S${n} { int a; }; __attribute__((overloadable)) void f(struct S${n} s);`),
  ),
  kernels: inspected(/kernels: the limit is 16384/, () => each(1e5, (n) => kernel("", `k${n}`))),
  "array size": inspected(/limit is 1073741824 bytes/, () => kernel("int a[1L << 40];")),
  "constant data": inspected(/limit of 64 MiB/, () => "constant int a[] = {[100000000] = 1};"),
  "range designators": inspected(/1048576/, () => "constant int a[] = {[0 ... 100000000] = 1};"),
  alignment: inspected(/65536/, () => kernel("int a __attribute__((aligned(1 << 20)));")),

  "C++ nesting": inspected(/limit is 256/, () => cuda(`x = ${"(".repeat(1e5)}`)),
  "C++ lambdas": inspected(/limit is 256/, () => cuda("[] {".repeat(1e4))),
  "C++ template arguments": inspected(/limit is 256/, () => cuda("S<".repeat(1e4), "template <class T> struct S;")),
  "a chain of function templates": inspected(/limit is (256|512)/, () => functionChain(1e4)),
  "a chain of bases": inspected(/limit is 256/, () => classChain(1e4)),
  "a chain of constants": inspected(/limit is 512/, () => constantChain(1e4)),
  "constexpr recursion": inspected(/must be a constant/, () => recursion(1e5)),
  "objects with destructors": inspected(/limit is 400/, () => destroyed(500)),

  "linked WGSL": inspected(
    /once it is linked: the limit is 16 MiB/,
    () => shader("{A}".repeat(5000)),
    () => ({ options: `-DA=${"x".repeat(5000)}` }),
  ),
  "WGSL modules": inspected(
    /modules: the limit is 1024/,
    () => shader(each(1100, (n) => `x += package::m${n}::c;`)),
    () => ({ includes: Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`m${n}.wesl`, "const c = 1;"])) }),
  ),
  "an import's path": inspected(/limit is 64 parts/, () => shader("", `import ${"a::".repeat(1e5)}b;`)),
  "a WESL condition": inspected(/limit is 256 levels/, () => shader(`@if(${"!".repeat(1e5)}A) x++;`)),
  "a script's strings": inspected(
    /take too long to put together/,
    () => `const s0 = "@compute";${each(64, (n) => `const s${n + 1} = s${n} + s${n};`)}`,
    () => ({ fileName: "a.js" }),
  ),
  "WGSL nesting": inspected(/limit is 128 levels/, () => shader(`x = ${"(".repeat(1e6)}`)),
  "WGSL operators": inspected(/limit is 512 levels/, () => shader(`x = ${"x + ".repeat(1e5)}x;`)),
  "WGSL statements": inspected(/limit is 127 levels/, () => shader(`if x > 0 {}${" else if x > 1 {}".repeat(1e4)}`)),
  "WGSL tokens": inspected(/shader: the limit is 4194304/, () =>
    shader(
      "",
      each(50, (n) => `fn f${n}() {${";".repeat(1e5)}}`),
    ),
  ),
  "WGSL functions": inspected(/limit is 16384/, () =>
    shader(
      "",
      each(2e4, (n) => `var<private> a${n}: u32;`),
    ),
  ),
  "WGSL constructor": inspected(/limit is 32767/, () => shader(`let a = array(${"x,".repeat(4e4)});`)),
  "WGSL variable": inspected(/limit is 16 MiB/, () => shader("var a: array<array<u32, 1000>, 10000>; a[x][x] = 1;")),

  "inlining, in a report": inspected(/limit of 500000 instructions/, () => doubledCalls(40) + kernel("f(p);")),
  "inlining, in translation": {
    expected: /limit of 600000 instructions/,
    attempt: ({ emit }) =>
      emit(doubledCalls(40) + kernel("f(p);"), { device: "webgpu-baseline" }).then(() => "it translated", said),
  },
  "analysis of a file": inspected(
    /^kernels: 100\n[^]*limit is 2000000 instructions/,
    () => doubledCalls(14) + each(100, (n) => kernel("f(p);", `k${n}`)),
  ),

  "profile size": inspected(
    /limit is 16 MiB/,
    () => kernel(""),
    () => ({ device: { version: 1, id: " ".repeat(17 << 20), extends: "simulator" } }),
  ),
  "launch file": launched(/limit is 128 MiB/, () => new Uint8Array(129 << 20)),
  dispatches: launched(/at most 10000 dispatches/, () => ({ repeat: 1e9 })),
  "global size": launched(/2\^64 work-items/, () => ({ global: [2 ** 40, 2 ** 40] })),
  "global size on the simulator": launched(/limit is 2\^36/, () => ({ global: [2 ** 40] })),
  "buffer size": launched(/1073741824/, () => ({ buffers: { a: { buffer: "int", length: 2 ** 40, fill: "iota" } } })),
  "launch memory": launched(/the limit is 1073741824/, () => {
    const half = { buffer: "char", length: 2 ** 29, fill: "iota" } as const;
    return { buffers: { a: half, b: half, c: half } };
  }),
  "printf on WebGPU": launched(
    /limit is 64 MiB/,
    () => ({ source: 'kernel void k() { printf("%4000d", 1); }', global: [100_000] }),
    "webgpu",
  ),
  "printf of a launch": launched(/limit is 64 MiB/, () => ({
    source: 'kernel void k() { printf("%4000d", 1); }',
    global: [1024],
    repeat: 10_000,
  })),
};

/** Just within the limits on nesting. */
export const DEEPEST: Record<string, Trial> = {
  "deep brackets": executed(() => kernel(`*p = ${"x + (".repeat(500)}x${")".repeat(500)};`)),
  "deep subscripts": executed(() => kernel(`*p = ${"p[".repeat(500)}x${"]".repeat(500)};`)),
  "deep calls": executed(() => kernel(`*p = ${"min(x, ".repeat(500)}x${")".repeat(500)};`)),
  "a chain of comparisons": executed(() => kernel(`*p = x${" < x".repeat(1000)};`)),
  "deep conditions": executed(() => kernel(`*p = ${"p[x++] && (".repeat(500)}x${")".repeat(500)};`)),
  "deep switches": executed(() => kernel(nested(300, () => "switch (p[x++]) { case 1: p[1]++; default:", "++*p;"))),
  "deep cases with an error": inspected(/undeclared identifier 'y'/, () =>
    kernel(nested(500, () => "switch (x) { case 1:", "y++;")),
  ),
  "deep loops": executed(() =>
    kernel(nested(500, (n) => `for (int i = 0; i < p[${n}]; i++) { if (p[x]) continue;`, "++*p;")),
  ),
  "labels within deep blocks": executed(() => labelsWithin(760, 250)),
  "deep C++ brackets": executed(() => cuda(`*p = ${"x + (".repeat(120)}x${")".repeat(120)};`)),
  "deep C++ blocks": executed(() => cuda(nested(120, () => "if (p[x++]) {", "++*p;"))),
  "deep lambdas": executed(() => cuda(`${"[&] {".repeat(50)} ++*p; ${"}();".repeat(50)}`)),
  "deep function templates": executed(() => functionChain(100)),
  "deep bases": executed(() => classChain(120)),
  "deep constants": executed(() => constantChain(120)),
  "deep constexpr calls": executed(() => recursion(200)),
  "a chain of overloaded operators": executed(() =>
    cuda(`S{p}${" << x".repeat(500)};`, "struct S { int *p; __device__ S operator<<(int x) { return {p + x}; } };"),
  ),
  "many objects with destructors": executed(() => destroyed(399)),
  "a chain of WGSL operators": inspected(/^kernels: 1/, () => shader(`x = ${"x + ".repeat(511)}x;`)),
  "WGSL calls in calls": inspected(/^kernels: 1/, () => shader(`x = ${"abs(".repeat(120)}x${")".repeat(120)};`)),
  "a chain of WGSL functions": inspected(/^kernels: 1/, () =>
    shader("f0();", `${each(1000, (n) => `fn f${n}() { f${n + 1}(); }`)} fn f1000() {}`),
  ),
};

/** Inputs that must work: the deepest ones, and shapes on which a careless algorithm would take quadratic time. */
export const WITHIN_LIMITS: Record<string, Trial> = {
  ...DEEPEST,
  "doubled calls that fold": inspected(/^kernels: 1$/, () => callers(40, (name) => `${name}(${name}(x))`)),
  "a chain of calls that fold": inspected(/^kernels: 1$/, () => callers(20_000, (name) => `${name}(x) + 1`)),
  "a chain of WGSL constants": inspected(/^kernels: 1$/, () =>
    shader("x = c0;", `${each(5e4, (n) => `const c${n} = c${n + 1};`)} const c50000 = 1;`),
  ),
  "a WGSL table": inspected(/^kernels: 1$/, () =>
    shader("x = t[x][x];", `const t = array(${`array(${each(256, (n) => `${n}u, `)}),`.repeat(512)});`),
  ),
  "many variables on a line": inspected(/^kernels: 1$/, () => kernel(each(2e4, (n) => `local int é${n};`))),
  "unrolling without end": inspected(/^kernels: 1$/, () =>
    kernel(
      each(4, (n) => `_Pragma("unroll") for (int i${n} = 0; i${n} < 1000; i${n}++)`) + "p[i0] += p[i1 + i2] * i3;",
    ),
  ),
  "8 MB of functions": inspected(/^kernels: 1$/, () => {
    const helpers = each(3000, (n) => `void f${n}(global int *p, int x) {\n${statements(92)}}\n`);
    return helpers + kernel("f7(p, x);");
  }),
};

/** These take too long or too much memory for every run of the tests. */
export const LARGEST: Record<string, Trial> = {
  "8 MB of constants": inspected(
    /^kernels: 1$/,
    () => `constant float t[] = {${each(640_000, (n) => `${n}.125f, `)}};${kernel("*p = t[x];")}`,
  ),
  "8 MB in one kernel": inspected(/^kernels: 1\n/, () => kernel(statements(215_000))),
  "8 MB of kernels": inspected(/^kernels: 3000/, () => each(3000, (n) => kernel(statements(92), `k${n}`))),
  "8 MB of WGSL": inspected(/^kernels: 1$/, () => {
    const buffer = "@group(0) @binding(0) var<storage, read_write> p: array<u32>;";
    return shader(
      "f7(x);",
      buffer + each(2600, (n) => `fn f${n}(x: u32) {\n${statements(92).replaceAll("  ", "      ")}}\n`),
    );
  }),
};
