// Real programs, against what clang's front end says of each kernel.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspectProgram, programs, recorded } from "./support/corpus.mjs";

const expected = new Map(recorded("clang.jsonl").map(({ id, kernels }) => [id, kernels]));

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

test("the manifest and the answers name the same programs", () => {
  assert.deepEqual([...programs.keys()], [...expected.keys()]);
});

for (const id of programs.keys()) {
  test(id, async () => {
    const report = await inspectProgram(id, "amd-gfx1030");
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
