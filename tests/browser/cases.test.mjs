// The package with no bundler, in a page and in a worker.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { testCases } from "../node/support/cases.mjs";
import { launchChromium, openPage, root, serve } from "./support/index.mjs";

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

testCases(
  test,
  Object.fromEntries(["inspect", "run", "check"].map((name) => [name, (...args) => call(page, name, ...args)])),
);

test("a worker runs a kernel on WebGPU", async () => {
  const result = await page.evaluate((launch) => {
    const worker = new Worker("/worker.js", { type: "module" });
    worker.postMessage(["run", launch]);
    return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
  }, SQUARES);
  assert.equal(result.device.id, "webgpu");
  assert.deepEqual([...result.args[0].data], [0, 1, 4, 9]);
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
