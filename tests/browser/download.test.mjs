// The budgets for what a page downloads, in kilobytes with brotli.

import assert from "node:assert/strict";
import { test } from "node:test";
import { tsImport } from "tsx/esm/api";
import { isQuickBuild } from "./support/index.mjs";

const BUDGETS = {
  "embed, to its first report": 510,
  "WGSL embed, to its first report": 550,
  "CUDA embed, to its first report": 750,
  "full module": 1450,
  "program module": 1350,
};

const skip = isQuickBuild() && "a quick build is not optimised for size";

test("downloads are within their budgets", { skip }, async () => {
  const { benchSizes } = await tsImport("../../scripts/bench/sizes.ts", import.meta.url);
  const sizes = await benchSizes();
  const brotli = (name) => sizes[name]["brotli kB"];
  assert.ok(brotli("embed, to its first report") > brotli("of which scripts"), "the embed loaded no wasm");
  for (const [name, budget] of Object.entries(BUDGETS)) {
    assert.ok(brotli(name) <= budget, `${name}: ${brotli(name)} kB is over the budget of ${budget} kB`);
  }
});
