// The simulator compiles kernels on a page's own thread, under a policy that allows only `wasm-unsafe-eval`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { launchChromium, openPage, root, serve } from "./support/index.mjs";

const POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; img-src 'self'";

test("a long launch is compiled in Chromium, and lets the page go on", async (t) => {
  const routes = { "/page": { body: "<!doctype html>" }, "/": join(root, "pkg/dist") };
  const server = await serve(routes, { headers: { "content-security-policy": POLICY } });
  t.after(server.close);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const { page } = await openPage(browser, `${server.url}/page`);
  const { kernels, turns, last } = await page.evaluate(async () => {
    const seen = { kernels: 0, turns: 0 };
    WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
      construct(Instance, [module, imports]) {
        const instance = new Instance(module, imports);
        if (imports?.env) seen.kernels++;
        return instance;
      },
    });
    const { run } = await import("/index.js");
    setInterval(() => (seen.turns += seen.kernels));
    const source = `kernel void k(global uint *out, global uint *in) {
      for (uint i = 0; i < 100000; i++) out[get_global_id(0)] += in[i & 1] + get_global_id(0);
    }`;
    const launch = { source, global: [2048], local: [64], args: { out: { length: 2048 }, in: [1, 2] } };
    const { args } = await run(launch, { device: "simulator" });
    return { ...seen, last: args.out.data.at(-1) };
  });
  assert.equal(last, 100000 * (1.5 + 2047));
  assert.equal(kernels, 1);
  assert.ok(turns > 0, "no timer fired while the compiled kernel ran");
});
