// Inspection in Firefox. Playwright drives only its own build of it, hence Puppeteer.

import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { onPath, serve } from "./support/index.mjs";
import { eventually, siteFolder } from "./support/site.mjs";

const executablePath = onPath("firefox-esr", "firefox");

/** Runs in the page, where a redraw cannot come between finding the element and reading it. */
function deepText(selector) {
  const all = (root) =>
    [...root.querySelectorAll("*")].flatMap((each) => (each.shadowRoot ? all(each.shadowRoot) : each));
  return all(document)
    .find((element) => element.matches(selector))
    ?.textContent.trim();
}

test(
  "the playground and an embed inspect in Firefox",
  { skip: !executablePath && "Firefox is not installed" },
  async (t) => {
    const server = await serve({ "/": siteFolder });
    t.after(server.close);
    const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 120_000 });
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 800 });
    const text = (selector) => page.evaluate(deepText, selector);

    await page.goto(server.url);
    await eventually(() => text('[data-figure="Sub-groups"]'), "8");
    await eventually(() => text('[value="amd-gfx906"]'), "AMD Instinct MI50 (gfx906)");
    await (await page.$('>>> select:has([value="amd-gfx906"])')).select("amd-gfx906");
    await eventually(() => text('[data-figure="Sub-groups"]'), "4");
    await (await page.waitForSelector(">>> .cm-content")).type("oops ");
    await eventually(() => text(".cm-lintRange-error"), "oops");

    await page.goto(`${server.url}/lessons/sub-groups.html`);
    await eventually(() => text(".row > p > b"), "2 sub-groups");
  },
);
