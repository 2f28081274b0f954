// `expect`, and the verdict on a result.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { check, run } from "clscope";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const device = "simulator";
const PASSED = { passed: true, failures: [] };

const EXERCISE = {
  source: `typedef struct { float mass; int3 at; } Body;
  kernel void k(global float *f, global ulong *big, int n, global Body *b, global half *h, global int3 *v) {
    f[0] = 0.1f; f[1] = 1e20f; f[2] = NAN; *big = ULONG_MAX;
    b[1] = (Body){ 0.3f, (int3)(1, 2, 3) }; vstore_half(0.1f, 0, h); v[1] = (int3)(4, 5, 6);
    printf("one\\ntwo\\n");
  }`,
  global: [1],
  args: { f: { length: 3 }, big: [0], n: 0, b: { length: 2 }, h: [0], v: { length: 2 } },
};
const verdictOf = async (expect) => (await run(EXERCISE, { device, expect })).verdict;
const failuresOf = async (expect) => (await verdictOf(expect)).failures;

test("numbers are compared in the buffer's own type", async () => {
  const { f, big, b, h, v } = (await run(EXERCISE, { device })).args;
  for (const args of [
    { 0: { data: [0.1, 1e20, "NaN"] }, 1: { data: ["18446744073709551615"] }, h: { data: [0.1] } },
    { f: { data: Float64Array.of(0.1, 1e20, NaN) }, big: { data: [2n ** 64n - 1n] } },
    { f: { at: { 1: 1.01e20 }, tolerance: 0.01 } },
    { b: { data: [{ mass: 0, at: [0, 0, 0] }, { mass: 0.3 }], at: { 1: { at: Int8Array.of(1, 2, 3) } } } },
    {
      v: {
        data: [
          [0, 0, 0],
          [4, 5, 6],
        ],
        at: { 1: [4, 5, 6], 5: 6 },
      },
    },
    { f, big, b, h, v },
  ]) {
    assert.deepEqual(await verdictOf({ args }), PASSED);
  }
});

test("each difference is a sentence", async () => {
  const args = {
    b: { at: { 1: { mass: 0.31, at: [1, 2] } } },
    big: { data: ["18446744073709551614"] },
    f: { at: { 0: 0.12, 2: 0, 3: 1 }, tolerance: 0.01 },
    v: { data: [0, 0, 0, 4, 5, 7] },
  };
  assert.deepEqual(await verdictOf({ args, printf: "one\none\ntwo", stdout: "two\none" }), {
    passed: false,
    failures: [
      "b[1].mass is 0.3, and should be 0.31.",
      "b[1].at has 3 numbers, and should have 2.",
      "big[0] is 18446744073709551615, and should be 18446744073709551614.",
      "f[0] is 0.1, and should be 0.12.",
      "f[2] is NaN, and should be 0.",
      "f[3] is missing, and should be 1.",
      "v[1][2] is 6, and should be 7.",
      'The line "one" is printed once, and should be printed 2 times.',
      'Line 1 of the output is "one", and should be "two".',
    ],
  });
  assert.deepEqual(await verdictOf({ printf: "two\r\none", stdout: "one\r\ntwo\r\n" }), PASSED);
});

test("data must have every element", async () => {
  assert.deepEqual(await failuresOf({ args: { f: { data: [0.1] } } }), ["f has 3 numbers, and should have 1."]);
  assert.deepEqual(await failuresOf({ args: { b: { data: [{ mass: 0 }] } } }), [
    "b has 2 elements, and should have 1.",
  ]);
  assert.equal((await verdictOf({ args: { f: { data: [] } } })).passed, false);
});

test("many differences are counted", async () => {
  const launch = { source: "kernel void k(global int *x) {}", global: [1], args: { x: { length: 1000 } } };
  const { verdict } = await run(launch, { device, expect: { args: { x: { data: new Int32Array(1000).fill(1) } } } });
  assert.deepEqual(verdict.failures.slice(9), ["x[9] is 0, and should be 1.", "In all, x has 1000 differences."]);
});

test("a misshapen expectation is an error, in the launch or as the option", async () => {
  const buffers = [[1, 4, 9], {}, { dat: [1] }, { at: {} }, { at: [1] }, { at: { x: 1 } }, { at: { 0: "one" } }];
  for (const expect of [
    ...[...buffers, { data: ["one"] }, { data: [1], tolerance: -1 }].map((f) => ({ args: { f } })),
    ...[{ 9: { data: [1] } }, { g: { data: [1] } }, { n: { data: [1] } }, {}, [{ data: [1] }]].map((args) => ({
      args,
    })),
    ...[{}, { weight: 1 }, 5].map((body) => ({ args: { b: { at: { 0: body } } } })),
    ...[{}, [{ kind: "race" }], [{ line: 3 }], ["data-race"]].map((findings) => ({ findings })),
    ...[{}, { ms: 1 }, { transactions: -1 }, 5].map((budget) => ({ budget })),
    ...[{ clean: false }, { clean: "yes" }, { printf: 1 }, { printf: "", stdot: "" }, { reference: {} }],
  ]) {
    const error = { name: "CL_INVALID_VALUE", message: /`expect/ };
    await assert.rejects(verdictOf(expect), error, JSON.stringify(expect));
    await assert.rejects(check({ ...EXERCISE, expect }), error, JSON.stringify(expect));
  }
});

test("a launch whose expect is a note runs with a warning and no verdict", async () => {
  for (const expect of [{}, "the squares", { result: [1, 4, 9] }]) {
    const { verdict, diagnostics } = await run({ ...EXERCISE, expect }, { device });
    assert.equal(verdict, undefined);
    assert.match(diagnostics.at(-1).message, /`expect` has none of the keys/);
    await assert.rejects(verdictOf(expect), { name: "CL_INVALID_VALUE" });
  }
});

const RACE = {
  source: "kernel void k(global int *x) {\n  x[0] = get_global_id(0);\n  x[1] = 0 * x[0];\n}",
  global: [64],
  args: { x: [0, 0] },
};
const RIGHT_NUMBERS = { x: { at: { 1: 0 } } };

test("a fault fails the verdict, unless it is expected", async () => {
  const verdict = async (expect) => (await check({ ...RACE, expect })).verdict;
  assert.match((await verdict({ args: RIGHT_NUMBERS })).failures[0], /^The checker finds a fault on line 2/);
  for (const expect of [{ findings: [] }, { findings: [{}], clean: true }]) assert.ok(!(await verdict(expect)).passed);
  assert.deepEqual(await verdict({ findings: [{ kind: "data-race", lines: [2] }] }), PASSED);
  assert.deepEqual(
    (await verdict({ findings: [{ kind: "data-race", lines: [1, 4] }, { kind: "misaligned" }] })).failures,
    [
      "The checker should find `data-race` on line 1 or 4, and does not.",
      "The checker should find `misaligned`, and does not.",
    ],
  );
});

for (const device of ["simulator", "webgpu"]) {
  test(`run on ${device} calls the checker for \`clean\``, async () => {
    const result = await run(RACE, { device, expect: { args: RIGHT_NUMBERS, clean: true } });
    assert.deepEqual([result.device.id, result.verdict.passed, result.findings[0].kind], [device, false, "data-race"]);
    assert.deepEqual((await run({ ...RACE, global: [1] }, { device, expect: { clean: true } })).verdict, PASSED);
  });

  test(`a reference on ${device} gives the right outputs for the same inputs`, async () => {
    const answer = (value) => `kernel void mine(global float *y, global const float *x, float k) {
      int i = get_global_id(0); y[i] = ${value}; }`;
    const args = { x: { length: 8, fill: "random" }, y: { length: 8 }, k: 3 };
    const verdict = async (value, reference) =>
      (await run({ source: answer(value), global: [8], args, expect: { reference, clean: true } }, { device })).verdict;
    for (const reference of [
      "kernel void other(float k, global float *x, global float *y) { y[get_global_id(0)] = x[get_global_id(0)] / k; }",
      `kernel void first() {} ${answer("x[i] / k").replace(/\bx\b/g, "input")}`,
    ]) {
      assert.deepEqual(await verdict("x[i] * 0.3333333f", reference), PASSED);
      assert.match(
        (await verdict("i < 7 ? x[i] / k : 0", reference)).failures.join(),
        /^y\[7\] is 0, and should be 0\./,
      );
    }
    await assert.rejects(verdict("0", "kernel void k() { oops }"), /`expect\.reference`/);
    await assert.rejects(verdict("0", "kernel void k() {}"), /`expect\.reference`.*checks nothing/);
    await assert.rejects(verdict("0", "kernel void k(int other) {}"), /`expect\.reference`.*\(int other\)/);
  });
}

test("a budget counts transactions and bank conflicts over all dispatches", async () => {
  // On this device 32 lanes share 32 banks, and a transaction is 32 bytes. So a stride of 2 doubles the bank cycles.
  const source = `kernel void k(global int *x, int stride) {
    local int tile[64]; int i = get_local_id(0);
    tile[i * stride] = i; x[i] = tile[i * stride]; }`;
  const verdict = async (stride, budget) => {
    const launch = { source, global: [32], local: [32], repeat: 3, args: { x: { length: 32 }, stride } };
    return (await run(launch, { device: "nvidia-sm90", expect: { budget } })).verdict;
  };
  assert.deepEqual(await verdict(1, { transactions: 12, bankConflicts: 0 }), PASSED);
  assert.deepEqual((await verdict(2, { transactions: 11, bankConflicts: 0 })).failures, [
    "The launch has 12 transactions of global memory, and the budget is 11.",
    "The launch has 6 bank conflicts, and the budget is 0.",
  ]);
});

test("all keys hold together, through `sameAs` and `use`", async () => {
  const text = readFileSync(new URL("../fixtures/named-launch.jsonc", import.meta.url), "utf8");
  assert.deepEqual((await run(text, { device })).verdict, PASSED);
  const { verdict } = await run(text.replace('"i": 2', '"i": 3'), { device });
  assert.deepEqual(verdict.failures, ["shared[0].i is 2, and should be 3."]);
});

test("the command line prints the verdict, and exits with 1 if it failed", () => {
  const expecting = (big) => ({ ...EXERCISE, expect: { args: { big } } });
  const files = {
    right: expecting({ data: [`${2n ** 64n - 1n}`] }),
    wrong: expecting({ data: [0] }),
    bad: expecting([0]),
  };
  const clscope = commandLineIn(
    folderOf(Object.fromEntries(Object.entries(files).map(([name, it]) => [`${name}.json`, it]))),
  );
  for (const command of ["run", "check"]) {
    const [right, wrong, bad] = Object.keys(files).map((name) => clscope(`${command} ${name}.json --device simulator`));
    assert.deepEqual([right.status, wrong.status, bad.status], [0, 1, 2]);
    assert.match(right.stdout, /Passed/);
    assert.match(wrong.stdout, /Failed\n {2}big\[0\] is 18446744073709551615, and should be 0\./);
  }
});
