// What a page downloads, and the budgets for it.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tsImport } from "tsx/esm/api";
import { isQuickBuild, launchChromium, openPage, root, serve } from "./support/index.mjs";

/** In kilobytes with brotli. */
const EMBED_BUDGETS = {
  "embed, to its first report": 485,
  "WGSL embed, to its first report": 520,
  "CUDA embed, to its first report": 720,
  "embed that has run and checked": 1075,
};
/** In kilobytes as they are, since compressing these takes a minute. */
const MODULE_BUDGETS = { full: 4950, program: 4550, debug: 3750, editor: 2550 };

const skip = isQuickBuild() && "a quick build is not optimised for size";

test("embeds are within their budgets", { skip }, async () => {
  const { embedSizes } = await tsImport("../../scripts/bench/sizes.ts", import.meta.url);
  const sizes = await embedSizes();
  const brotli = (name) => sizes[name]["brotli kB"];
  assert.ok(brotli("embed, to its first report") > brotli("of which scripts"), "the embed loaded no wasm");
  for (const [name, budget] of Object.entries(EMBED_BUDGETS)) {
    assert.ok(brotli(name) <= budget, `${name}: ${brotli(name)} kB is over the budget of ${budget} kB`);
  }
});

test("the modules that load later are within theirs", { skip }, () => {
  for (const [name, budget] of Object.entries(MODULE_BUDGETS)) {
    const size = statSync(join(root, `pkg/dist/clscope-${name}.wasm`)).size / 1000;
    assert.ok(size <= budget, `${name}: ${size} kB is over the budget of ${budget} kB`);
  }
});

test("with no GPU, one module reports, runs and checks OpenCL C, and the full one still serves WGSL", async (t) => {
  const embed = (source) => `<clscope-kernel views="run check"><pre>${source}</pre></clscope-kernel>`;
  const opencl = embed("kernel void k(global int *p) { p[0] = get_global_id(0); }");
  const wgsl = embed(`@group(0) @binding(0) var&lt;storage, read_write> p: u32;
    @compute @workgroup_size(64) fn k(@builtin(local_invocation_index) i: u32) { p = i; }`);
  const body = `<!doctype html><script type="module" src="/dist/element.js"></script>${opencl}`;
  const [server, browser] = await Promise.all([
    serve({ "/": { body }, "/dist/": join(root, "pkg/dist") }),
    launchChromium(),
  ]);
  t.after(() => Promise.all([browser.close(), server.close()]));
  const { page, errors } = await openPage(browser, server.url);
  const modules = () => server.requests.flatMap((path) => /clscope-(\w+)\.wasm/.exec(path)?.[1] ?? []);
  async function findsTheRace(element) {
    await element.getByRole("button", { name: /^Run/ }).click();
    await element.locator("clscope-buffer").waitFor();
    await element.getByRole("button", { name: /^Check/ }).click();
    await element
      .getByText(/data.race/i)
      .first()
      .waitFor();
  }

  await findsTheRace(page.locator("clscope-kernel"));
  assert.deepEqual(modules(), ["simulator"]);
  await page.evaluate((html) => document.body.insertAdjacentHTML("afterbegin", html), wgsl);
  await page.evaluate(() => scrollTo(0, 0));
  await findsTheRace(page.locator("clscope-kernel").first());
  assert.deepEqual(modules(), ["simulator", "wgsl", "full"]);
  assert.deepEqual(errors, []);
});
