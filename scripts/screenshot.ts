// `node scripts/run.js screenshot` makes the README's picture from the site that `npm run build` wrote.

import { join } from "node:path";
import { root } from "./lib/paths.js";
import { withPlayground } from "./lib/playground.js";
import { main } from "./lib/process.js";

await main(() =>
  withPlayground({ viewport: { width: 1360, height: 820 }, deviceScaleFactor: 1.5 }, async (page) => {
    await page.getByLabel("Local size").fill("240");

    await page.getByText("16 work-groups").waitFor();
    await page.locator(".sub-group .idle").first().waitFor();
    await page.locator('[data-item="77"]').hover();
    await page.getByLabel("Local size").blur();
    await page.screenshot({ path: join(root, "docs/screenshot.png") });
  }),
);
