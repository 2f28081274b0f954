// Random structs, given by name. A kernel reads every number and changes it, so the launch and the compiler must agree on
// where it is. On `webgpu`, that compiler is the browser's own for WGSL. OpenCL C's offsets are put to clang.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { inspect, run } from "clscope";
import { tsImport } from "tsx/esm/api";
import { Random } from "./support/numbers.mjs";

const { CLANG: NEWEST_CLANG } = await tsImport("../../scripts/lib/clang.ts", import.meta.url);
/** Debian's PoCL brings the older one, which lays structs out alike. */
const CLANG = [NEWEST_CLANG, "clang-15"].find((name) => !spawnSync(name, ["--version"]).error);
const SEEDS = Array.from({ length: 12 }, (_, seed) => seed);

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** A type is `{ name }` with one of `element`, `item` and `length`, or `fields`. */
const OPENCL = {
  leaf(random) {
    const element = random.pick(["char", "uchar", "short", "int", "uint", "long", "half", "float", "double"]);
    const length = random.pick([0, 0, 0, 2, 3, 3, 4, 8]);
    const item = { name: element, element };
    return length ? { name: element + length, item, length, isVector: true } : item;
  },
  array(item, length, name) {
    return { name, item, length, declaration: `typedef ${item.name} ${name}[${length}];` };
  },
  struct(fields, name, random) {
    const aligned = () => random.pick(["", "", "", " __attribute__((aligned(32)))"]);
    const members = fields.map(([field, type]) => `${type.name} ${field}${aligned()};`);
    return { name, fields, declaration: `typedef struct { ${members.join(" ")} } ${name};` };
  },
  lane: (index) => `.s${index}`,
  kernel: (steps) => `kernel void k(global Top *x, global float *seen) {
    ${steps.map((place, index) => `seen[${index}] = ${place}; ${place} += 1;`).join("\n")} }`,
  prelude: "#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
};

const WGSL = {
  leaf(random) {
    const [element, rows] = [random.pick(["f32", "f32", "i32", "u32"]), random.pick([0, 2, 3, 3, 4])];
    const scalar = { name: element, element };
    const vector = { name: `vec${rows}<${element}>`, item: scalar, length: rows, isVector: true };
    const columns = element === "f32" && random.pick([0, 2, 3, 4]);
    return !rows ? scalar : columns ? { name: `mat${columns}x${rows}f`, item: vector, length: columns } : vector;
  },
  array: (item, length) => ({ name: `array<${item.name}, ${length}>`, item, length }),
  struct(fields, name, random) {
    const attribute = (type) => random.pick(["", "", "", "@align(32) ", type.element ? "@size(12) " : ""]);
    const members = fields.map(([field, type]) => `${attribute(type)}${field}: ${type.name},`);
    return { name, fields, declaration: `struct ${name} { ${members.join(" ")} }` };
  },
  lane: (index) => `.${"xyzw"[index]}`,
  kernel: (steps) => `@group(0) @binding(0) var<storage, read_write> x: array<Top>;
    @group(0) @binding(1) var<storage, read_write> seen: array<f32>;
    @compute @workgroup_size(1) fn k() {
    ${steps.map((place, index) => `seen[${index}] = f32(${place}); ${place} += 1;`).join("\n")} }`,
  prelude: "",
};

function randomProgram(language, seed) {
  const [random, declarations, places] = [new Random(seed), [], []];
  let count = 0;
  function randomType(depth) {
    const [kind, name] = depth ? [random.pick(["leaf", "leaf", "array", "struct"]), `T${count++}`] : ["struct", "Top"];
    if (kind === "leaf" || depth === 3) return language.leaf(random);
    const fields = () =>
      times(random.pick(depth ? [1, 2, 3] : [3, 4]), (index) => [`f${index}`, randomType(depth + 1)]);
    const type =
      kind === "array"
        ? language.array(randomType(depth + 1), random.pick([1, 2, 3]), name)
        : language.struct(fields(), name, random);
    declarations.push(type.declaration ?? "");
    return type;
  }
  const top = { item: randomType(0), length: 2 };
  /** The value whose numbers count up from `start`, in the order of the fields. */
  function valueOf(start) {
    places.length = 0;
    const build = ({ element, item, length, isVector, fields }, place) => {
      if (fields) return Object.fromEntries(fields.map(([name, type]) => [name, build(type, `${place}.${name}`)]));
      if (item) return times(length, (index) => build(item, place + (isVector ? language.lane(index) : `[${index}]`)));
      const number = start + ((places.push(place) - 1) % 100);
      return element === "long" ? BigInt(number) : number;
    };
    return build(top, "x");
  }
  const [before, after] = [valueOf(1), valueOf(2)];
  const types = [language.prelude, ...declarations].join("\n");
  return { types, source: `${types}\n${language.kernel(places)}`, before, after, numbers: places.length };
}

for (const [name, language, devices] of [
  ["OpenCL C", OPENCL, ["simulator"]],
  ["WGSL", WGSL, ["simulator", "webgpu"]],
]) {
  test(`${name} finds each number where the launch put it`, async () => {
    for (const seed of SEEDS) {
      const { source, before, after, numbers } = randomProgram(language, seed);
      const inOrder = times(numbers, (index) => 1 + (index % 100));
      for (const [device, x] of [
        ...devices.map((device) => [device, before]),
        ["simulator", { data: inOrder, length: 2 }],
      ]) {
        const { args } = await run({ source, global: [1], args: { x, seen: { length: numbers } } }, { device });
        assert.deepEqual([[...args.seen.data], args.x.data], [inOrder, after], `seed ${seed} on ${device}:\n${source}`);
      }
    }
  });
}

const clang = (input) =>
  spawnSync(CLANG, ["-target", "spir64", "-x", "cl", "-cl-std=CL2.0", "-fsyntax-only", "-"], { input });

test("the report's offsets, padding and sizes are clang's", { skip: !CLANG && "no clang" }, async () => {
  const claims = ({ name, size, align, item, fields = [] }) => [
    ...(item ? claims(item) : []),
    ...(size ? [`sizeof(${name}) == ${size}`, `_Alignof(${name}) == ${align}`] : []),
    ...fields.flatMap((field, index) => {
      const end = field.offset + field.type.size + field.padding;
      const next = fields[index + 1] ? `__builtin_offsetof(${name}, ${fields[index + 1].name})` : `sizeof(${name})`;
      return [
        `__builtin_offsetof(${name}, ${field.name}) == ${field.offset}`,
        `${next} == ${end}`,
        ...claims(field.type),
      ];
    }),
  ];
  for (const seed of SEEDS) {
    const { types, source } = randomProgram(OPENCL, seed);
    const [{ argLayouts }] = (await inspect(source, { device: "simulator" })).kernels;
    const assertions = claims(argLayouts[0].type).map((claim) => `_Static_assert(${claim}, "");`);
    const { status, stderr } = clang([types, ...assertions].join("\n"));
    assert.ok(assertions.length > 8 && status === 0, `seed ${seed}: ${stderr}`);
  }
});

test("a value with one part replaced at random runs, or is refused with its path", async () => {
  const parts = [
    ...[null, true, -1.5, 1e300, "iota", [], [[]], {}, [1, 2, 3], [{}], { length: 0 }, { length: 2 ** 40 }],
    ...[{ fill: "random" }, { fill: [1, 2] }, { fill: {} }, { fields: { f0: { fill: "iota" }, f1: [1] } }, { f0: 1 }],
    ...[new ArrayBuffer(4), new Float32Array(4), new Uint8Array(0), { data: new Int8Array(6), shape: [2, 0, 3] }],
  ];
  const random = new Random(1);
  function mutated(value) {
    if (typeof value !== "object" || random.between(0, 1) < 0.3) return random.pick(parts);
    const key = random.pick(Object.keys(value));
    return Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: mutated(value[key]) });
  }
  for (const seed of SEEDS) {
    const { types, before } = randomProgram(OPENCL, seed);
    const launch = (x) => ({ source: `${types} kernel void k(global Top *x) {}`, global: [1], args: { x } });
    for (const value of times(25, () => mutated(before))) {
      const namesPath = ({ message }) => assert.match(message, /`(args|expect\.args)\.x/);
      await run(launch(value), { device: "simulator" }).catch(namesPath);
      await run(launch(before), { device: "simulator", expect: { args: { x: { data: value } } } }).catch(namesPath);
    }
  }
});
