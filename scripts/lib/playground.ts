// The built site in Chromium, for scripts that measure or picture it.

import { chromium, type BrowserContextOptions, type Page } from "playwright-core";
import { preview } from "vite";
import { siteFolder } from "./paths.js";
import { exportBrowser, setUpTools } from "./system.js";

/** Text that is smoothed for an LCD has coloured fringes in a picture. */
const CHROMIUM_FLAGS = ["--disable-lcd-text"];

/** Serves the site, opens the playground, and calls `use` with the page once it shows its first report. */
export async function withPlayground<T>(options: BrowserContextOptions, use: (page: Page) => Promise<T>): Promise<T> {
  await setUpTools(["chromium"]);
  exportBrowser();
  const server = await preview({
    configFile: false,
    appType: "mpa",
    build: { outDir: siteFolder },
    preview: { host: "127.0.0.1", port: 0 },
  });
  try {
    const browser = await chromium.launch({ executablePath: process.env.CLSCOPE_CHROMIUM, args: CHROMIUM_FLAGS });
    try {
      const page = await browser.newPage({ serviceWorkers: "block", ...options });
      await page.goto(server.resolvedUrls?.local[0] ?? "");
      await page.locator('[data-figure="Sub-groups"]').waitFor();
      await page.locator(".cm-content").waitFor();
      return await use(page);
    } finally {
      await browser.close();
    }
  } finally {
    await server.close();
  }
}
