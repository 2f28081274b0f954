// Random kernels whose results the OpenCL specification fixes exactly, so that any two implementations must agree.

import type { NativeLaunch } from "../native/launch.js";
import { Expressions } from "./expressions.js";
import type { Integer, Scope } from "./expressions.js";
import { Random } from "./random.js";
import { GROUP_SIZE, Statements } from "./statements.js";

const WORK_ITEMS = 2 * GROUP_SIZE;
/** Each work-item has this many words of `out`: 4 to compute with, then the final values of its variables. */
const OUTPUT_WORDS = 32;
const RECORD_WORDS = 8;

/** What all kernels share, so that several can be built as one program. `Record` has no padding. */
export const PRELUDE = `#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { uchar byte; char small; short pair[3]; uint word; int number; long wide; uint rest[2]; } Record;
typedef union { ulong wide; uint words[2]; ushort halves[4]; uchar bytes[8]; } Mixed;
constant uint table[5] = { 7, 0xffffffffU, 0x80000000U, 12345, 0 };
`;

type Place = Scope["places"][number];
const named = (type: Integer, name: string): Place => ({ type, spell: () => name });
const indexed = (type: Integer, name: string, length: number): Place => ({
  type,
  spell: (index) => `${name}[${index(length)}]`,
});
const fields = (record: string): Place[] => [
  named("uchar", `${record}byte`),
  named("char", `${record}small`),
  indexed("short", `${record}pair`, 3),
  named("uint", `${record}word`),
  named("long", `${record}wide`),
];

function helpers(name: string, random: Random, expressions: Expressions, statements: Statements): string[] {
  const { functions } = expressions.scope;
  return Array.from({ length: random.below(3) }, (_, index) => {
    const [helper, context] = [`${name}_${index}`, { depth: 2, isUniform: false, isKernel: false }];
    const scope = { values: ["table[1]", "table[3]"], vectors: [], functions: [...functions] };
    if (random.chance(0.5)) {
      expressions.scope = { ...scope, places: [named("uint", "(*p)"), ...fields("record->")] };
      statements.procedures.push(helper);
      return `void ${helper}(uint *p, Record *record) ${statements.block({ ...context, exits: ["return;"] })}`;
    }
    const [result, a, b] = [expressions.type(), expressions.type(), expressions.type()];
    expressions.scope = { ...scope, places: [named(a, "a"), named(b, "b")] };
    const body = statements.block({ ...context, exits: [`return ${expressions.of(result, 1)};`] });
    functions.push(helper);
    return `${result} ${helper}(${a} a, ${b} b) {\n${body}\nreturn ${expressions.of(result, 2)};\n}`;
  });
}

function source(name: string, random: Random): string {
  const functions: string[] = [];
  const expressions = new Expressions(random, { places: [], values: [], vectors: [], functions });
  const statements = new Statements(random, expressions);
  const definitions = helpers(name, random, expressions, statements);
  const scalars = [0, 1, 2, 3, 4].map(
    (index) => ({ type: index < 2 ? "uint" : expressions.type(), name: `x${index}` }) as const,
  );
  const variables = scalars.map(({ type, name }) => named(type, name));
  const memory = [
    ...fields("r."),
    ...[indexed("uint", "array", 6), named("uint", "(*p)"), named("uint", "(*g)"), named("uint", "v.y")],
    ...[named("ulong", "m.wide"), indexed("uint", "m.words", 2), indexed("ushort", "m.halves", 4)],
    ...[indexed("uchar", "m.bytes", 8), indexed("uchar", "((global uchar *)mine)", 16), named("uchar", "flags[id]")],
    ...[named("short", "records[id].pair[1]"), named("long", "records[id].wide")],
  ];
  // Each kernel uses only some of the memory, so that the rest can live in registers or keep its type.
  const places = [...variables, ...variables, ...memory.filter(() => random.chance(0.3))];
  const values = ["id", "lid", "seed", "in[id]", "in[3]", "table[id % 5U]"];
  expressions.scope = { places, values, vectors: ["v", "w"], functions };
  const body = statements.block({ depth: 3, exits: [], isUniform: true, isKernel: true }, 4 + random.below(6));
  const results = [
    ...scalars.map(({ name }) => `(uint)(${name} ^ (ulong)${name} >> 32)`),
    ...["v.x", "v.y", "v.z", "v.w", "w.x ^ w.y * 3 ^ w.z * 5 ^ w.w * 7", "m.words[0]", "m.words[1]"],
    ...[0, 1, 2, 3, 4, 5].map((index) => `array[${index}]`),
    ...["s.word", "(uint)s.wide", "s.pair[2]"],
  ];
  return `${definitions.join("\n")}
kernel void ${name}(global uint *out, global uint *in, global uint *scratch, global uchar *flags,
    global Record *records, global uint *totals, local uchar *bytes, uint seed) {
local uint tile[${GROUP_SIZE}];
const uint id = get_global_id(0), lid = get_local_id(0);
global uint *mine = out + id * ${OUTPUT_WORDS}, *spare = scratch + id * 4, *g = mine;
${scalars.map(({ type, name }, index) => `${type} ${name} = ${random.chance(0.6) ? `in[id + ${index}]` : expressions.literal(type)};`).join("\n")}
uint array[6] = { id, seed, in[id] }, *p = &${random.pick(["array[1]", "x1"])};
uint4 v = vload4(0, in + id), w = (uint4)(lid, 1, seed, 0xfffffff0U);
Record r = records[id], s = { 1, -2, { 3, -4, 5 }, id, 7, -8, { 9 } };
Mixed m = { .wide = upsample(in[id], seed) };
${body}
${results.map((result, index) => `mine[${4 + index}] = ${result};`).join("\n")}
records[id] = r;
}
`;
}

/** The launch's source is `PRELUDE` and then the kernel with its helpers, whose names are the seed's own. */
export function randomLaunch(seed: number): NativeLaunch {
  const [random, kernel] = [new Random(seed), `random${seed}`];
  const word = (): number => (random.chance(0.3) ? random.below(9) - 2 : random.word());
  const words = (length: number) => ({ buffer: "uint", data: Uint32Array.from({ length }, word) }) as const;
  return {
    version: 1,
    source: PRELUDE + source(kernel, random),
    kernel,
    global: [WORK_ITEMS],
    local: [GROUP_SIZE],
    args: [
      words(WORK_ITEMS * OUTPUT_WORDS),
      words(WORK_ITEMS + 8),
      words(WORK_ITEMS * 4),
      words(WORK_ITEMS / 4),
      words(WORK_ITEMS * RECORD_WORDS),
      words(3),
      { local: GROUP_SIZE },
      { scalar: "uint", value: random.word() },
    ],
  };
}
