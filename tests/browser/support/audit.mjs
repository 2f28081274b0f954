// Checks a page with axe-core, and that it fits its window.

import assert from "node:assert/strict";
import axe from "axe-core";

/** Unless `anyImpact` is set, minor and moderate violations pass. */
export async function audit(page, where, { anyImpact = false } = {}) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"], preload: false }));
  const serious = violations.filter(({ impact }) => anyImpact || impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${where}: ${id}: ${html}`)),
    [],
  );
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `${where} is ${overflow} px too wide`);
}
