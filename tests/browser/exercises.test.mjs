// "Correct." is said only of the present code, on the exercise's own inputs, when the checker finds no fault.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { serve } from "./support/index.mjs";
import { button, chooseKernel, editSource, shows, useSite } from "./support/site.mjs";

const SOURCE = `kernel void scale(global int *data, int k) { data[get_global_id(0)] *= k; }
kernel void other(global int *p) { p[0] = 1; }`;
const LAUNCH = {
  global: [4],
  local: [4],
  args: { data: [1, 2, 3, 4], k: 2 },
  expect: { args: { data: { data: [2, 4, 6, 8] } } },
};

for (const webgpu of [true, false]) {
  describe(webgpu ? "with WebGPU" : "without WebGPU", () => {
    const site = useSite({ webgpu });

    async function exercise(t, launch, files = {}) {
      const body = `<!doctype html><script type="module" src="${site.url}clscope/element.js"></script>
        <clscope-kernel editable views="controls launch"><pre>${SOURCE}</pre>
        <script type="application/json">${JSON.stringify(launch)}</script></clscope-kernel>`;
      const server = await serve({ "/": { body }, ...files });
      const { page } = await site.open(t, server.url);
      const says = (pattern) => shows(page.locator("clscope-view-run [role=status]"), pattern);
      const run = async (pattern) => (await button(page, "Run").click(), says(pattern));
      return { page, says, run };
    }

    test("the mark goes with an edit or another input, and stays through a switch, a rename and Reset", async (t) => {
      const { page, says, run } = await exercise(t, LAUNCH);
      await run(/^Correct\./);
      await editSource(page, "*= k", "+= k");
      await says(/^Not marked\. Run it again/);
      await run(/^Not yet\./);

      await editSource(page, "+= k", "*= k + 1");
      await page.getByLabel("Value of k").fill("1");
      await run(/^Not marked\. The sizes or arguments are no longer.*Ran on/);
      await button(page, "Restore them").click();
      await editSource(page, "k + 1", "k");
      await editSource(page, "void scale(", "void twice(");
      await chooseKernel(page, "other");
      await chooseKernel(page, "twice");
      await run(/^Correct\./);

      await chooseKernel(page, "other");
      await button(page, "Reset").click();
      await run(/^Correct\./);
    });

    test("right values from a faulty kernel are not correct", async (t) => {
      const { page, run } = await exercise(t, LAUNCH);
      await editSource(page, "*= k;", "*= k; local int last; last = get_local_id(0); if (last < 0) data[0] = 0;");
      await run(/^Not yet\. The checker finds a fault on line 1: .* of last/);
    });

    test("an expect that says nothing is its author's error, and the kernel still runs", async (t) => {
      const { page, says, run } = await exercise(t, { ...LAUNCH, expect: { output: [2, 4, 6, 8] } });
      await says(/^This exercise cannot be marked\. Its author must/);
      await run(/cannot be marked.*Ran on/);
      assert.equal(await page.getByText("Correct.").count(), 0);
    });

    if (webgpu) return;

    test("a misshapen expect is never correct", async (t) => {
      const { page } = await exercise(t, { ...LAUNCH, expect: { args: { 0: [2, 4, 6, 8] } } });
      await button(page, "Run").click();
      await shows(page.locator("clscope-view-run [role=alert]"), /CL_INVALID_VALUE.*expect/);
    });

    test("a launch's data files come from beside it", async (t) => {
      const launch = { ...LAUNCH, args: { data: { file: "in.csv" }, k: 2 } };
      const { run } = await exercise(t, launch, { "/in.csv": { body: "1\n2\n3\n4" } });
      await run(/^Correct\./);
    });
  });
}
