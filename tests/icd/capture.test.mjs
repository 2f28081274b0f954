// `CLSCOPE_CAPTURE`: the launches that the driver writes give the program's own results again.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { check, run } from "clscope";
import { folderOf } from "../node/support/cli.mjs";
import { examples } from "../node/support/manual.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Runs captured.py. Its header is gone afterwards, so a launch must have its own copy. */
function runProgram(env) {
  const headers = folderOf({ "factor.h": "#define FACTOR 2" });
  const driver = {
    OCL_ICD_VENDORS: here("../../target/icd/clscope.icd"),
    CLSCOPE_DEVICES: "simulator",
    PYOPENCL_NO_CACHE: "1",
  };
  const options = { env: { ...process.env, ...driver, ...env }, encoding: "utf8" };
  const { status, stdout, stderr } = spawnSync("/usr/bin/python3", [here("captured.py"), headers], options);
  assert.equal(status, 0, stderr);
  rmSync(join(headers, "factor.h"));
  return { own: JSON.parse(stdout), stderr };
}

const filesIn = (folder) => readdirSync(folder).sort();
const withoutId = (name) => name.replace(/-\d+-/, "-");

for (const device of ["simulator", "webgpu"]) {
  test(`a pyopencl program on ${device} replays with its own results, and a removed barrier is found`, async () => {
    const folder = join(folderOf({}), "new/launches");
    const { own } = runProgram({ CLSCOPE_CAPTURE: folder, CLSCOPE_DEVICES: device });
    const readFile = (name) => (name.endsWith(".bin") ? readFileSync(join(folder, name)) : undefined);
    const launches = filesIn(folder)
      .filter((name) => name.endsWith(".json"))
      .map((name) => JSON.parse(readFileSync(join(folder, name))));
    assert.deepEqual(
      launches.slice(0, 6).map(({ kernel }) => kernel),
      Object.keys(own).slice(0, 6),
    );
    assert.deepEqual(
      [own.reverse[4], own.shift[257], own.alias, own.linked, own.sum],
      [115.75, 262, [3, 3], [12], [1e6]],
    );
    assert.deepEqual(
      launches.flatMap(({ kernel, needs }) => (needs ? kernel : [])),
      ["alias"],
    );

    for (const launch of launches) {
      const { args, buffers } = await run(launch, { device: "simulator", readFile });
      const expected = launch === launches.at(-1) ? own.sum : own[launch.kernel];
      if (!expected) continue;
      const { data } = args.out ?? args.pcl_out__base ?? buffers.around_whole;
      const numbers = (launch.kernel === "alias" ? new Float32Array(data.buffer) : data).slice(-512);
      assert.equal(numbers.length, expected.length, launch.kernel);
      assert.ok(
        expected.every((value, at) => Math.abs(value - numbers[at]) < 1e-6),
        launch.kernel,
      );
    }
    for (const launch of [launches[0], launches.at(-1)]) {
      const hasRace = async (source) =>
        (await check({ ...launch, source })).findings.some(({ kind }) => kind === "data-race");
      const broken = launch.source.replaceAll("barrier(CLK_LOCAL_MEM_FENCE);", "");
      assert.deepEqual([await hasRace(launch.source), await hasRace(broken)], [false, true], launch.kernel);
    }
  });
}

test("a later process adds to the folder, within its filter and its budget", () => {
  const folder = folderOf({ "00007-1-earlier.json": "mine" });
  const env = { CLSCOPE_CAPTURE: folder, CLSCOPE_CAPTURE_KERNELS: "alias, large,linked", CLSCOPE_CAPTURE_BYTES: "1e6" };
  assert.match(runProgram(env).stderr, /a launch of large is left out.*CLSCOPE_CAPTURE_BYTES/);
  assert.deepEqual(filesIn(folder).map(withoutId), ["00007-earlier.json", "00008-alias.json", "00009-linked.json"]);
  assert.equal(readFileSync(join(folder, "00007-1-earlier.json"), "utf8"), "mine");
});

test("a folder that cannot be made does not stop the program", () => {
  const { own, stderr } = runProgram({ CLSCOPE_CAPTURE: join(folderOf({ file: "" }), "file") });
  assert.match(stderr, /CLSCOPE_CAPTURE: .*file: .*nothing is captured/);
  assert.deepEqual(own.linked, [12]);
});

for (const { name, text } of examples("captureFolder")) {
  test(`${name}: a program's launches are written and checked`, () => {
    const cwd = folderOf({ "your-program.py": readFileSync(here("arrays.py")) });
    symlinkSync(here("../../target"), join(cwd, "target"));
    const script = text
      .replace("npm run build:icd", "")
      .replace("python3", "/usr/bin/python3")
      .replace("npx clscope", `"${process.execPath}" "${here("../../pkg/dist/cli.js")}"`);
    const env = { ...process.env, PYOPENCL_NO_CACHE: "1" };
    const { status, stdout, stderr } = spawnSync("sh", ["-ec", script], { cwd, env, encoding: "utf8" });
    assert.match(stdout, /^clscope 1000000 499500\n.*axpb\.json\n {2}0 errors/, stderr);
    // pyopencl's scan reads another work-item's global write after a barrier that covers only local memory.
    assert.match(stdout, /scan_lev1\.json\n.*error: .*add CLK_GLOBAL_MEM_FENCE[^]*\n1 of 7 files failed/);
    assert.equal(status, 1);
  });
}
