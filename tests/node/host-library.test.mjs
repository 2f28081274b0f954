// The host's C and C++ library, and the gallery's programs.
//
// Each `.out` of `fixtures/library` is from `g++ -std=c++17` 12 with glibc 2.36, and each of `fixtures/gallery` from an H100.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { runProgram } from "clscope";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const withOutputs = (folder) =>
  readdirSync(new URL(folder, import.meta.url)).flatMap((file) => /^(.*)\.out$/.exec(file)?.[1] ?? []);
const options = { device: "nvidia-sm90", fileName: "main.cu", check: true };

async function assertPrints(source, expected, more) {
  const { stdout, exitCode, findings } = await runProgram(source, { ...options, ...more });
  assert.deepEqual({ stdout, exitCode, findings }, { stdout: expected, exitCode: 0, findings: [] });
}

for (const name of withOutputs("../fixtures/library/")) {
  test(`${name}.cpp prints what it does with glibc and libstdc++, and has no finding`, () => {
    const includes = { "show.h": read("../fixtures/library/show.h") };
    return assertPrints(read(`../fixtures/library/${name}.cpp`), read(`../fixtures/library/${name}.out`), { includes });
  });
}

for (const name of withOutputs("../fixtures/gallery/")) {
  test(`the gallery's ${name}.cu prints what it does on a GPU, and has no finding`, () =>
    assertPrints(read(`../../www/gallery/programs/${name}.cu`), read(`../fixtures/gallery/${name}.out`)));
}

const PLANTED = [
  ["bytes", "uninitialized", ["marks, count,", "marks, sizeof marks,"], "The mean is 70.\n"],
  ["early", "unawaited", [">>>(numbers);", ">>>(numbers); cudaDeviceSynchronize();"], "5 squared is 25.\n"],
];

for (const [name, kind, mend, expected] of PLANTED) {
  test(`the gallery's ${name}.cu has its fault, until it is mended`, async () => {
    const source = read(`../../www/gallery/programs/${name}.cu`);
    const { findings } = await runProgram(source, options);
    assert.deepEqual([...new Set(findings.map((finding) => finding.kind))], [kind]);
    await assertPrints(source.replace(...mend), expected);
  });
}

const ENDINGS = [
  ["assert(argc == 5);", /main\.cu:2: .*main.*: Assertion `argc == 5' failed/],
  [
    "std::vector<int>(1).at(1);",
    /throwing an instance of 'std::out_of_range'\n {2}what\(\): {2}vector::_M_range_check/,
  ],
];

for (const [statement, message] of ENDINGS) {
  test(`${statement} aborts, with Linux's message`, async () => {
    const { stderr, exitCode } = await runProgram(`int main(int argc, char **) {\n${statement}\n}`, options);
    assert.match(stderr, message);
    assert.equal(exitCode, 134);
  });
}

const NAMES = `struct Item { char *name; };
__global__ void nothing() {}
__global__ void greet(Item item) {
  char own[] = "t0";
  own[1] += threadIdx.x;
  printf("%s: [%-4.2s] %s\\n", own, item.name, item.name + 1);
}
int main() {
  Item item;
  cudaMallocManaged(&item.name, 4);
  memcpy(item.name, NAME, 4);
  nothing<<<1, 1>>>();
  greet<<<1, 2>>>(item);
  cudaDeviceSynchronize();
  cudaFree(item.name);
}`;

test("a kernel prints strings that are in its memory, and WebGPU leaves that to the simulator", async () => {
  const [source, expected] = [NAMES.replace("NAME", '"abc"'), "t0: [ab  ] bc\nt1: [ab  ] bc\n"];
  await assertPrints(source, expected);
  const { stdout, timeline } = await runProgram(source, { device: "webgpu" });
  assert.equal(stdout, expected);
  assert.match(timeline.find(({ call }) => call === "greet").note, /cannot print a string that is in memory/);
});

test("a kernel's string with no end is out of bounds", async () => {
  const { findings } = await runProgram(NAMES.replace("NAME", '"abcd"'), options);
  assert.deepEqual(
    findings.map(({ kind, line }) => [kind, line]),
    [["out-of-bounds", 6]],
  );
});
