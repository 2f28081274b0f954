import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const TILE = `#include "beside.h"
#include <far.h>
kernel void tile(global const float *in, global float *out, local float *extra) {
    local float rows[BESIDE * FAR * N];
    size_t l = get_local_id(0);
    rows[l] = extra[l] = in[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = rows[l + 1] + extra[l + 1];
}
kernel void other(void) {}
`;
const SCALE = "kernel void scale(global float *data, float by) { data[get_global_id(0)] *= by; }\n";
const launch = (source, kernel, global, args) => ({ version: 1, source, kernel, global, args });

const folder = folderOf({
  "src/tile.cl": TILE,
  "src/beside.h": "#define BESIDE 2\n",
  "my headers/far.h": "#define FAR 3\n",
  "--dashes/far.h": "#define FAR 3\n",
  "scale.cl": SCALE,
  "utf16.cl": Buffer.from(`\ufeff${SCALE.replace("\n", "\r\n")}`, "utf16le"),
  "broken.cl": "kernel void k(global int *out) {\n    out[0] = missing;\n}\n",
  "empty.cl": "",
  "picture.cl": Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"),
  "launches/add.cl": '#include "step.h"\nkernel void add(global int *data) { data[get_global_id(0)] += STEP; }',
  "launches/step.h": "#define STEP 10\n",
  "launches/add.json": {
    version: 1,
    file: "add.cl",
    kernel: "add",
    global: [2],
    args: [{ buffer: "int", data: [1, 2] }],
  },
  "launches/lost.json": { version: 1, file: "lost.cl", kernel: "add", global: [2], args: [] },
  "edges.json": launch(
    "kernel void k(global ulong *a, global float *b) { a[0] += 1; b[0] = -b[0]; }",
    "k",
    [1],
    [
      { buffer: "ulong", data: ["18446744073709551614"] },
      { buffer: "float", data: [0, "NaN", "-Infinity"] },
    ],
  ),
  "overrun.json": launch(
    "kernel void k(global int *out) {\n  out[get_global_id(0) + 1] = 1;\n}",
    "k",
    [4],
    [{ buffer: "int", length: 4 }],
  ),
  "unbuilt.json": launch("kernel void k() {\n  nothing();\n}", "k", [1], []),
  "endless.json": launch(
    "kernel void k(volatile global int *p) { while (atomic_add(p, 2) != 1); }",
    "k",
    [1],
    [{ buffer: "int", length: 1 }],
  ),
  "truncated.json": '{ "version": 1, "source": ',
});
const clscope = commandLineIn(folder);
const AMD = "--device amd-gfx906";

describe("inspect", () => {
  const tile = ["inspect", "src/tile.cl", "--kernel", "tile", ...AMD.split(" ")];

  test("finds headers beside the file and through -I, also within --options", () => {
    for (const flags of [
      ["-I", "my headers", "-DN=4 + 0"],
      ["--options", '-I "my headers" -D N=4'],
      ["--define=N=9", "--options", "-UN", "-DN=4", "--include", "my headers"],
    ]) {
      const { status, json } = clscope([...tile, ...flags, "--local", "16,8", "--local-arg", "2=64", "--json"]);
      assert.equal(status, 0);
      assert.deepEqual(
        json.kernels.map(({ name }) => name),
        ["tile"],
      );
      const [{ info, launch }] = json.kernels;
      assert.deepEqual(launch, { local: [16, 8], error: null });
      assert.equal(info.CL_KERNEL_LOCAL_MEM_SIZE.value, 2 * 3 * 4 * 4 + 64);
      assert.equal(info.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE.value, 2);
    }
  });

  test("prints tables for people", () => {
    const { status, stdout } = clscope([...tile, "-Imy headers", "-D", "N=4"]);
    assert.equal(status, 0);
    assert.match(stdout, /^ +0 +in +float\* +global +const$/m);
    assert.match(stdout, /^ +CL_KERNEL_NUM_ARGS +exact +3$/m);
    assert.match(stdout, /^ +CL_KERNELINFO_USED_VGPRS +estimated, \d+ to \d+ +\d+$/m);
    assert.match(stdout, /^ +0 +96 +variable +rows$/m);
  });

  test("reads standard input and UTF-16 as it does a plain file", () => {
    const info = (file, input) => clscope(`inspect ${file} ${AMD} --json`, { input }).json.kernels[0].info;
    assert.deepEqual(info("-", SCALE), info("scale.cl"));
    assert.deepEqual(info("utf16.cl"), info("scale.cl"));
  });

  test("exits with 1 for a faulty source, and names the cause", () => {
    const { status, stdout, stderr } = clscope(`inspect broken.cl ${AMD}`);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /^broken\.cl:2:14: error: .*missing/);
    for (const [file, cause] of [
      ["empty.cl", /empty/],
      ["picture.cl", /binary file/],
    ]) {
      const { status, json } = clscope(`inspect ${file} ${AMD} --json`);
      assert.equal(status, 1);
      assert.match(json.diagnostics[0].message, cause);
    }
  });

  test("takes registers and a sub-group size", () => {
    const { json } = clscope("inspect scale.cl --device amd-gfx1030 --registers 100,20 --sub-group-size 64 --json");
    const [{ info }] = json.kernels;
    assert.deepEqual(info.CL_KERNELINFO_USED_VGPRS, { value: 100, origin: "exact" });
    assert.equal(info.CL_KERNELINFO_WAVEFRONT_SIZE.value, 64);
  });

  test("--device all has a row for each model", () => {
    const { status, stdout } = clscope("inspect scale.cl --device all");
    assert.equal(status, 0);
    for (const { id, kind } of clscope("devices --json").json) {
      if (kind === "model") assert.match(stdout, new RegExp(`^ +${id} +\\d+ `, "m"));
    }
  });

  // 128 of gfx906's 256 registers leave 2 of its 10 waves.
  test("--fail-under-occupancy guards a kernel", () => {
    const guard = (share) => clscope(`inspect scale.cl ${AMD} --registers 128 --fail-under-occupancy ${share}`);
    assert.deepEqual(
      ["0.2", "20%", "0.21", "21"].map((share) => guard(share).status),
      [0, 0, 1, 1],
    );
    assert.match(guard("50%").stderr, /scale has 20% occupancy on amd-gfx906, under 50%/);
  });
});

describe("run and check", () => {
  test("a launch's file and headers are relative to it", () => {
    for (const device of ["webgpu", "simulator", "nvidia-sm86"]) {
      const { status, json } = clscope(`run launches/add.json --device ${device} --json`);
      assert.deepEqual([status, json.version, json.device.id, json.args], [0, 1, device, [{ data: [11, 12] }]]);
    }
    assert.match(clscope("run launches/add.json").stdout, /^ +0 +2 +11, 12$/m);
  });

  test("JSON keeps 64-bit integers, the sign of zero and special values", () => {
    const { json } = clscope("run edges.json --device simulator --json");
    assert.deepEqual(json.args, [{ data: ["18446744073709551615"] }, { data: [-0, "NaN", "-Infinity"] }]);
  });

  test("a failed build is an error with diagnostics", () => {
    const { status, json } = clscope("run unbuilt.json --device simulator --json");
    const { code, name, diagnostics } = json.error;
    assert.deepEqual([status, code, name, diagnostics[0].line], [1, -11, "CL_BUILD_PROGRAM_FAILURE", 2]);
  });

  test("check exits with 1 only for a fault", () => {
    assert.equal(clscope("check launches/add.json").status, 0);
    const { status, stdout } = clscope("check overrun.json");
    assert.equal(status, 1);
    assert.match(stdout, /:2:\d+: error: .*\[out-of-bounds\]/);
    assert.equal(clscope("check overrun.json --json").json.findings[0].kind, "out-of-bounds");
  });

  test("--timeout ends a kernel that never would", () => {
    for (const device of ["simulator", "webgpu"]) {
      const { status, json } = clscope(`run endless.json --device ${device} --timeout 1 --json`);
      assert.equal(status, 1);
      assert.match(json.error.message, /did not finish in 1 s/);
    }
  });
});

describe("other commands", () => {
  test("emit prints WGSL, and with --json its bindings", () => {
    assert.match(clscope("emit scale.cl --local 8,4").stdout, /@workgroup_size\(8, 4/);
    const { bindings } = clscope("emit scale.cl --json").json;
    assert.deepEqual(bindings.entries.find(({ kind }) => kind === "buffer").arguments, [0]);
    assert.equal(clscope("emit broken.cl").status, 1);
    const input = "override N = 1; @compute @workgroup_size(N) fn main() {}";
    assert.match(clscope("emit - -D N=8", { input }).stderr, /constants: \{"N":8\}/);
  });

  test("info has clinfo's three forms", () => {
    assert.match(clscope(`info ${AMD}`).stdout, /^ +Local memory size +65536 /m);
    assert.match(clscope(`info ${AMD} --raw`).stdout, /CL_DEVICE_LOCAL_MEM_SIZE +65536$/m);
    assert.equal(clscope(`info ${AMD} --json`).json.devices[0].online[0].CL_DEVICE_LOCAL_MEM_SIZE, 65536);
  });

  test("a profile, or clinfo's output, stands for its device", () => {
    for (const [file, command] of [
      ["saved.json", "profile"],
      ["saved.txt", "info --raw"],
    ]) {
      writeFileSync(join(folder, file), clscope(`${command} ${AMD}`).stdout);
      const { device } = clscope(`inspect scale.cl --device ${file} --json`).json;
      assert.deepEqual([device.subGroups.size, device.limits.localMemory], [64, 65536]);
    }
  });

  test("a value that is joined to its flag may start with two dashes", () => {
    for (const include of ["-I--dashes", "--include=--dashes"]) {
      const { json } = clscope(`inspect src/tile.cl ${AMD} -DN=5 ${include} --json`);
      assert.equal(json.kernels[0].localMemory.total, 2 * 3 * 5 * 4);
    }
  });

  test("help lists commands and flags", () => {
    assert.match(clscope("--help").stdout, /^ +inspect <FILE> /m);
    assert.match(clscope("inspect --help").stdout, /^ +--local-arg <INDEX=BYTES> /m);
    const { status, stdout } = clscope("help frobnicate");
    assert.deepEqual([status, stdout], [0, clscope("--help").stdout]);
    assert.match(clscope("--version").stdout, /^\d+\.\d+\.\d+\n$/);
  });
});

describe("bad usage exits with 2", () => {
  const MISTAKES = {
    frobnicate: /unknown command 'frobnicate'/,
    inspect: /missing required argument 'FILE'/,
    "inspect a.cl b.cl": /too many arguments/,
    "inspect scale.cl --kernal k": /Did you mean --kernel/,
    "inspect scale.cl --language c": /opencl, wgsl/,
    "devices --local 4": /unknown option '--local'/,
    "inspect nowhere.cl": /cannot read nowhere.cl: no such file/,
    "inspect src": /cannot read src: .*directory/,
    "inspect scale.cl --colour": /unknown option '--colour'/,
    "inspect scale.cl --kernel": /--kernel <NAME>.*needs a value/,
    "inspect scale.cl -I": /--include <DIR>.*needs a value/,
    "inspect scale.cl --local 1,2,3,4": /--local <X\[,Y\[,Z\]\]>.*such as 256 or 16,16/,
    "inspect scale.cl --local-arg 2": /--local-arg <INDEX=BYTES>.*such as 2=1024/,
    "inspect scale.cl --device amd-gfx960": /did you mean.*amd-gfx906/,
    "inspect scale.cl --device nowhere.json": /cannot read the profile nowhere.json/,
    "inspect scale.cl --device nvidia-sm86 --sub-group-size 64": /32/,
    "inspect scale.cl --device webgpu-baseline --fail-under-occupancy 0.5": /needs a device whose occupancy is known/,
    "run truncated.json": /line 1/,
    "run launches/lost.json": /lost\.cl/,
    "info --raw": /'--raw' cannot be used with option '--json'/,
  };
  for (const [line, message] of Object.entries(MISTAKES)) {
    test(line, () => {
      const { status, json } = clscope(`${line} --json`);
      assert.equal(status, 2);
      assert.match(json.error.message, message);
    });
  }

  test("without --json, the message goes to standard error", () => {
    const { status, stdout, stderr } = clscope("");
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, /a command is missing/);
  });
});
