// The package with no bundler, in a page and in a worker.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { tsImport } from "tsx/esm/api";
import { testCases } from "../node/support/cases.mjs";
import { isQuickBuild, launchChromium, openPage, root, serve } from "./support/index.mjs";

const { DEEPEST } = await tsImport("../../scripts/lib/oversized.ts", import.meta.url);

const WORKER = `import * as clscope from "/clscope/index.js";
onmessage = ({ data: [name, ...args] }) => clscope[name](...args).then(postMessage, (error) => postMessage(error));`;

const server = await serve({
  "/": { body: "<!doctype html><title>Cases</title>" },
  "/worker.js": { body: WORKER },
  "/clscope/": join(root, "pkg/dist"),
});
const browser = await launchChromium({ webgpu: true });
const { page, errors } = await openPage(browser, server.url);
after(() => Promise.all([browser.close(), server.close()]));

const call = (target, ...message) =>
  target.evaluate(async ([name, ...args]) => (await import("/clscope/index.js"))[name](...args), message);

const SQUARES = {
  version: 1,
  source: "kernel void k(global int *out) { int i = get_global_id(0); out[i] = i * i; }",
  kernel: "k",
  global: [4],
  args: [{ buffer: "int", length: 4 }],
};

test("importing fetches no wasm, and inspecting only the small module", async () => {
  const fetched = () => server.requests.filter((path) => path.endsWith(".wasm"));
  await page.evaluate(() => import("/clscope/index.js").then(() => {}));
  assert.deepEqual(fetched(), []);
  assert.equal((await call(page, "inspect", SQUARES.source)).device.id, "webgpu");
  assert.deepEqual(fetched(), ["/clscope/clscope-small.wasm"]);
});

testCases(test, {
  inspect: (...args) => call(page, "inspect", ...args),
  run: (...args) => call(page, "run", ...args),
  // The buffers stay in the page. One case has 320 MiB of them, which Playwright cannot carry.
  check: (launch) =>
    page.evaluate(async (launch) => {
      const { findings, stopped, verdict } = await (await import("/clscope/index.js")).check(launch);
      return { findings, stopped, verdict };
    }, launch),
});

/** Each call has a new worker. */
const callInWorker = (...message) =>
  page.evaluate((message) => {
    const worker = new Worker("/worker.js", { type: "module" });
    worker.postMessage(message);
    const reply = new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => (data instanceof Error ? reject : resolve)(data);
    });
    return reply.finally(() => worker.terminate());
  }, message);

for (const [name, { attempt, expected }] of Object.entries(DEEPEST)) {
  test(`a worker's small stack holds ${name}`, { skip: isQuickBuild() }, async () => {
    const api = ["inspect", "emit", "run"].map((name) => [name, (...args) => callInWorker(name, ...args)]);
    assert.match(await attempt(Object.fromEntries(api)), expected);
  });
}

test("a worker runs a kernel on WebGPU", async () => {
  const result = await callInWorker("run", SQUARES);
  assert.equal(result.device.id, "webgpu");
  assert.deepEqual([...result.args[0].data], [0, 1, 4, 9]);
});

test("WGSL samples one real texture and stores to another", async () => {
  const source = `@group(0) @binding(0) var photo: texture_2d<f32>; @group(0) @binding(1) var blend: sampler;
    @group(0) @binding(2) var out: texture_storage_2d<rgba8unorm, write>;
    @compute @workgroup_size(1) fn main() { textureStore(out, vec2(0), textureSampleLevel(photo, blend, vec2(0.5), 0)); }`;
  const photo = { size: [2, 1], order: "R", type: "UNORM_INT8", data: [0, 200] };
  const launch = { source, global: [1], args: { photo, blend: { filter: "linear" }, out: { size: [1, 1] } } };
  const { args, diagnostics } = await call(page, "run", launch, { device: "webgpu" });
  assert.deepEqual([[...args.out.data], diagnostics], [[100, 0, 0, 255], []]);
});

test("nothing above logged an error", () => assert.deepEqual(errors, []));

test("without an adapter, the baseline inspects and the simulator runs", async (t) => {
  const plain = await launchChromium();
  t.after(() => plain.close());
  const { page } = await openPage(plain, server.url);
  assert.match((await call(page, "webgpuStatus")).reason, /no adapter|no WebGPU/);
  assert.equal((await call(page, "inspect", SQUARES.source)).device.id, "webgpu-baseline");
  const result = await call(page, "run", SQUARES);
  assert.deepEqual([result.device.id, ...result.args[0].data], ["simulator", 0, 1, 4, 9]);
  await assert.rejects(call(page, "run", SQUARES, { device: "webgpu" }), /`webgpu` device is not available/);
});
