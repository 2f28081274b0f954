// Whole CUDA programs: their output beside an H100's, and the mistakes that `check` finds.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { runProgram } from "clscope";

const folder = new URL("../fixtures/programs/", import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), "utf8");
const named = (pattern) => readdirSync(folder).filter((name) => pattern.test(name));
const errorsOf = ({ findings }) => findings.filter(({ severity }) => severity === "error");
const device = "nvidia-sm90";

for (const name of named(/\.out$/).map((file) => file.replace(".out", ""))) {
  const [source, expected] = [read(`${name}.cu`), read(`${name}.out`)];
  const isSound = !name.startsWith("api-");

  test(`${name} prints what the real machine does${isSound ? ", and has no error" : ""}`, async () => {
    const result = await runProgram(source, { device, check: isSound });
    assert.deepEqual([result.stdout, result.exitCode, errorsOf(result)], [expected, 0, []]);
  });

  if (isSound && name !== "device-limits") {
    test(`${name} prints the same on WebGPU`, async () => {
      assert.equal((await runProgram(source, { device: "webgpu" })).stdout, expected);
    });
  }
}

for (const name of named(/^fault-/)) {
  test(`${name} gets its finding`, async () => {
    const [, kind, lines] = /^\/\/ expect: (\S+) (.*)/.exec(read(name));
    const expect = { findings: [{ kind, lines: lines.split(",").map(Number) }] };
    const { verdict, findings } = await runProgram(read(name), { device, expect });
    assert.deepEqual(verdict, { passed: true, failures: [] });
    assert.equal(findings.find((finding) => finding.kind === kind).launch, 0);
  });
}

const mistakes = read("mistakes.cu");
const marked = mistakes.split("\n").flatMap((text, index) => {
  const kind = /; \/\/ ([a-z-]+)$/.exec(text)?.[1];
  return kind ? [{ kind, line: index + 1 }] : [];
});

for (const [index, { kind, line }] of marked.entries()) {
  test(`line ${line} of mistakes.cu is ${kind}, and its correction is clean`, async () => {
    const findings = async (...args) => (await runProgram(mistakes, { check: true, args })).findings;
    const onHost = (await findings(`${index}`)).filter(({ kernel }) => !kernel);
    assert.deepEqual(
      onHost.map(({ kind, line }) => ({ kind, line })),
      [{ kind, line }],
    );
    assert.deepEqual(await findings(`${index}`, "corrected"), []);
  });
}

for (const device of ["simulator", "webgpu"]) {
  test(`textures, a surface and pinned memory work on ${device}`, async () => {
    assert.equal((await runProgram(read("textures.cu"), { device })).stdout, "110 230 350 460, -1\n");
  });

  test(`a kernel that follows a host pointer spoils later calls on ${device}`, async () => {
    const { launches, diagnostics } = await runProgram(read("fault-host-pointer.cu"), { device });
    assert.equal(launches[0].error, "cudaErrorIllegalAddress");
    assert.ok(diagnostics.some(({ line, message }) => line === 24 && /`in` is a pointer to host memory/.test(message)));
  });
}

test("a launch that WebGPU cannot run goes to the simulator, and the timeline says why", async () => {
  const { launches, timeline } = await runProgram(read("letter-histogram.cu"), { device: "webgpu" });
  const { origin, note } = timeline.find(({ kind }) => kind === "launch");
  assert.deepEqual([launches[0].device, origin], ["simulator", "simulated"]);
  assert.match(note, /64/);
});

test("so does a block that is larger than the adapter allows", async () => {
  const { stdout } = await runProgram(read("device-limits.cu"), { device: "webgpu" });
  assert.match(stdout, /2048 threads: invalid argument.*\n1024 threads: no error, a\[0\] = 9801\n$/);
});
