import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { devices, exportProfile, predict } from "clscope";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const M = 2 ** 20;
const floats = (length, more = {}) => ({ buffer: "float", length, ...more });
const int = (value) => ({ scalar: "int", value });

/** A kernel over `in` and `out`, whose body starts on line 3. */
function launch(body, { items = 16 * M, length = items, local = 256, n = 0, data } = {}) {
  const source = `kernel void k(global const float *in, global float *out, int n) {
size_t i = get_global_id(0), l = get_local_id(0);
${body}
}`;
  const args = [floats(length, data), floats(length), int(n)];
  return { version: 1, source, kernel: "k", global: [items], local: [local], args };
}

const COPY = "out[i] = in[i];";
const LOOP = "float x = in[i];\nfor (int j = 0; j < n; j++) x = x * x + 0.25f;\nout[i] = x;";
const time = async (...given) => (await predict(...given)).ms.value;

function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual / expected - 1) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

describe("a prediction", () => {
  test("of a copy of gigabytes follows the bandwidth, and allocates none of it", async () => {
    const before = process.memoryUsage().rss;
    const { ms, bound, roofline, lines, savings } = await predict(
      launch(COPY, { items: 1024 * M, data: { fill: "random" } }),
    );
    assert.equal(bound, "memory");
    assertNear(roofline.bytes, 8 * 1024 * M, 0.02);
    assertNear(ms.value, roofline.bytes / roofline.bandwidthGBs / 1e6, 0.4);
    assert.ok(ms.range[0] < ms.value && ms.value < ms.range[1]);
    assert.deepEqual([ms.origin, lines[0].line, savings], ["estimated", 3, []]);
    assert.ok(process.memoryUsage().rss - before < 512 * M);
  });

  test("counts every iteration of a loop that it does not run out", async () => {
    const { bound, roofline, ms } = await predict(launch(LOOP, { n: 1e9 }));
    assert.equal(bound, "arithmetic");
    assertNear(roofline.flops, 2 * 16 * M * 1e9, 1e-6);
    assertNear(roofline.flops / ms.value / 1e6, roofline.peakGflops, 0.3);
  });

  test("counts a loop whose length differs between work-items", async () => {
    const triangle = launch(LOOP.replace("j < n", "j < i"), { items: M });
    assertNear((await predict(triangle)).roofline.flops, M * M, 0.1);
  });

  test("sees the data that steers a kernel, whether given or filled", async () => {
    const body = LOOP.replace("j < n", "j < (int)in[i]");
    const flops = async (data) => (await predict(launch(body, { items: 4096, data }))).roofline.flops;
    assertNear(await flops({ data: new Float32Array(4096).fill(500), length: undefined }), 2 * 4096 * 500, 1e-6);
    assertNear(await flops({ fill: "random", range: [0, 1000] }), 2 * 4096 * 500, 0.05);
  });

  test("is about the same in all three languages", async () => {
    const { args, ...sizes } = launch(COPY, { items: 8 * M });
    const copy = (source) => time({ ...sizes, source, args: args.slice(0, 2) });
    const cuda = `__global__ void k(const float *in, float *out) {
      int i = blockIdx.x * blockDim.x + threadIdx.x; ${COPY} }`;
    const wgsl = `@group(0) @binding(0) var<storage> a: array<f32>;
      @group(0) @binding(1) var<storage, read_write> b: array<f32>;
      @compute @workgroup_size(256) fn k(@builtin(global_invocation_id) i: vec3u) { b[i.x] = a[i.x]; }`;
    const opencl = await time({ ...sizes, args });
    for (const source of [cuda, wgsl]) assertNear(await copy(source), opencl, 0.15);
  });

  test("adds up steps and their repeats", async () => {
    const once = launch(COPY);
    const { ms, steps } = await predict({ ...once, repeat: 7 });
    assertNear(ms.value, 7 * (await time(once)), 1e-9);
    assert.deepEqual([steps.length, steps[0].kernel, steps[0].repeat], [1, "k", 7]);
  });

  test("is made for every AMD, NVIDIA and Intel model, and refused for the others", async () => {
    for (const { id } of (await devices()).filter(({ kind }) => kind === "model")) {
      const predicting = predict(launch(COPY, { items: 64 * M }), { device: id });
      if (!/^(amd|nvidia|intel)-/.test(id)) {
        await assert.rejects(predicting, /no time can be predicted for/, id);
        continue;
      }
      const [{ ms, limits }, { speed }] = [await predicting, await exportProfile(id)];
      const memory = limits.find(({ bound }) => bound === "memory").ms;
      assertNear(memory, (512 * M) / speed.memoryGBs / 1e6, 0.3);
      assert.ok(ms.value >= memory, id);
    }
  });

  test("follows a profile's own speed", async () => {
    const device = { version: 1, id: "slow", name: "Slow", extends: "nvidia-sm90", speed: { memoryGBs: 335 } };
    assertNear(await time(launch(COPY), { device }), (128 * M) / 335e6, 0.2);
    await assert.rejects(predict(launch(COPY), { device: { ...device, speed: null } }), /has no `speed`/);
  });
});

describe("the largest saving", () => {
  const banks = `local float t[8192]; float x = 0; t[32 * l] = in[i]; barrier(CLK_LOCAL_MEM_FENCE);
for (int j = 0; j < n; j++) x += t[32 * ((l + j) % 256)];
out[i] = x;`;
  const cases = [
    ["uncoalesced", 4, launch("float x = in[i];\nout[i % 4096 * 4096 + i / 4096] = x;")],
    ["bank-conflicts", 4, launch(banks, { n: 100 })],
    ["divergence", 4, launch(LOOP.replace("for", "if (i % 32 == 0) for"), { n: 1000 })],
    ["doubles", 4, launch(LOOP.replace("float x", "double x"), { n: 1000 })],
    ["atomics", 3, launch("atomic_add((global int *)out + i % 2, 1);")],
    ["too-few-groups", undefined, launch(LOOP, { items: 1024, n: 1e6 })],
  ];
  for (const [cause, line, slow] of cases) {
    test(`can be ${cause}`, async () => {
      const { savings, lines, ms } = await predict(slow, { device: "nvidia-sm86" });
      assert.deepEqual([savings[0].cause, savings[0].line], [cause, line]);
      assert.ok(savings[0].ms > ms.value / 3 && savings[0].ms < ms.value);
      if (line) assert.deepEqual([lines[0].line, lines[0].cause], [line, cause]);
      const shares = lines.reduce((sum, { share }) => sum + share, 0);
      assertNear(shares, 1, 1e-9);
    });
  }
});

describe("what sampling cannot know", () => {
  test("widens the range of a loop that data may end", async () => {
    const { ms, diagnostics } = await predict(launch(LOOP.replace("j < n", "j < n && x < 2"), { n: 1e9 }));
    assert.match(diagnostics[0].message, /can end early/);
    assert.ok(ms.range[0] < ms.value / 100);
  });

  test("widens the range where an earlier dispatch steers a later one", async () => {
    const { ms, diagnostics } = await predict({ ...launch("if (out[i] < 1) out[i] += in[i];"), repeat: 2 });
    assert.match(diagnostics[0].message, /earlier dispatch/);
    assert.ok(ms.range[1] > 3 * ms.value);
  });

  test("refuses a loop that never ends", async () => {
    const endless = launch("float x = in[i];\nwhile (x < 2) x = x * x + 0.125f;\nout[i] = x;");
    await assert.rejects(predict(endless), ({ message, diagnostics }) => {
      assert.match(message, /no time can be predicted/);
      return diagnostics[0].line === 4;
    });
  });

  test("refuses what the device cannot run", async () => {
    await assert.rejects(predict(launch(COPY, { local: 2048 })), { name: "CL_INVALID_WORK_GROUP_SIZE" });
    await assert.rejects(predict(launch(COPY, { length: 2 ** 36 })), /bytes/);
  });
});

test("a sample of the times recorded on an H100 is predicted as the manual says", async () => {
  const folder = new URL("../predict/timed/", import.meta.url);
  const read = (path) => readFileSync(new URL(path, folder), "utf8");
  const cases = read("h100.jsonl").trim().split("\n").map(JSON.parse);
  const errors = [];
  let inRange = 0;
  for (const { launch, ms } of cases.filter(({ set }, index) => set !== "micro" && index % 4 === 0)) {
    const { value, range } = (await predict(launch, { readFile: read })).ms;
    errors.push(Math.abs(value / ms - 1));
    inRange += range[0] <= ms && ms <= range[1];
  }
  assert.ok(errors.sort((a, b) => a - b)[errors.length >> 1] <= 0.2, `${errors}`);
  assert.ok(inRange >= 0.8 * errors.length, `${inRange} of ${errors.length}`);
});

describe("clscope predict", () => {
  const clscope = commandLineIn(folderOf({ "copy.json": launch(COPY), "copy.cl": launch(COPY).source }));

  test("gives a launch's time and lines", () => {
    const { status, stdout } = clscope("predict copy.json --device amd-gfx1030");
    assert.equal(status, 0);
    assert.match(stdout, /^[\d.]+ ms on amd-gfx1030 .* The bound is \S+\n[^]*:3 /);
  });

  test("ranks every model for a source", () => {
    const times = clscope("predict copy.cl --device all --json").json.map(({ ms }) => ms.value);
    const sorted = times.toSorted((a, b) => a - b);
    assert.ok(times.length > 10);
    assert.deepEqual(times, sorted);
  });

  test("says why a device has no time", () => {
    const { status, stderr } = clscope("predict copy.json --device simulator");
    assert.notEqual(status, 0);
    assert.match(stderr, /choose a model of an AMD, NVIDIA or Intel GPU/);
  });
});
