// Real programs, against what clang's front end says of each kernel.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { inspect } from "clscope";
import { tsImport } from "tsx/esm/api";

const { fetchCorpus } = await tsImport("../../scripts/lib/corpus.ts", import.meta.url);
const lines = readFileSync(new URL("../fixtures/corpus/clang.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n");
const expected = new Map(lines.map((line) => JSON.parse(line)).map(({ id, kernels }) => [id, kernels]));

function declared(kernel) {
  const required = kernel.info.CL_KERNEL_COMPILE_WORK_GROUP_SIZE.value;
  return {
    name: kernel.name,
    args: kernel.args.map((argument) => ({
      name: argument.CL_KERNEL_ARG_NAME,
      type: argument.CL_KERNEL_ARG_TYPE_NAME,
      address: argument.CL_KERNEL_ARG_ADDRESS_QUALIFIER,
      access: argument.CL_KERNEL_ARG_ACCESS_QUALIFIER,
      qualifiers: argument.CL_KERNEL_ARG_TYPE_QUALIFIER,
    })),
    reqdWorkGroupSize: required[0] === 0 ? null : required,
    localBytes: kernel.localMemory.static,
  };
}

const programs = await fetchCorpus();
const readFile = (path) => (existsSync(path) ? readFileSync(path) : undefined);

test("the manifest and the answers name the same programs", () => {
  assert.deepEqual(
    programs.map(({ id }) => id),
    [...expected.keys()],
  );
});

for (const { id, path, options } of programs) {
  test(id, async () => {
    const report = await inspect(readFileSync(path), { device: "amd-gfx1030", options, fileName: path, readFile });
    assert.deepEqual(
      report.diagnostics.filter(({ severity }) => severity === "error"),
      [],
    );
    assert.deepEqual(
      report.kernels.map(declared),
      expected
        .get(id)
        .map(({ name, args, reqdWorkGroupSize, localBytes }) => ({ name, args, reqdWorkGroupSize, localBytes })),
    );
  });
}
