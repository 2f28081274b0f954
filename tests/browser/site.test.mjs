// The built site's pages: their addresses, their links, and what they ask for.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as clscope from "clscope";
import * as element from "clscope/element";
import { siteFolder, useSite } from "./support/site.mjs";

const site = useSite();
const pages = readdirSync(siteFolder, { recursive: true }).filter((name) => name.endsWith(".html"));
const read = (page) => readFileSync(join(siteFolder, page), "utf8");

/** Other sites link to these. */
const PUBLISHED = {
  ".": "index embed",
  api: "index",
  lessons: "index ndranges barriers sub-groups local-memory occupancy queries races coalescing banks",
  manual: `index accuracy api architecture assumptions builtins cli devices driver embed fuzzing language launches limits
    object-model performance playground queries simulator sources webgpu`,
};

test("every published address still has its page", () => {
  const addresses = Object.entries(PUBLISHED).flatMap(([folder, names]) =>
    names.split(/\s+/).map((name) => join(folder, `${name}.html`)),
  );
  assert.deepEqual(
    addresses.filter((address) => !pages.includes(address)),
    [],
  );
});

test("every link within the site leads somewhere", () => {
  const leadsSomewhere = (target) => {
    const file = fileURLToPath(target).replace(/[/\\]$/, "/index.html");
    return existsSync(file) && (!target.hash || readFileSync(file, "utf8").includes(` id="${target.hash.slice(1)}"`));
  };
  const broken = pages.flatMap((page) => {
    const tags = read(page).matchAll(/<(?:a|img|link|script|clscope-kernel)\b[^>]* (?:href|src|launch)="([^":]*)"/g);
    return [...new Set([...tags].map(([, link]) => link))]
      .filter((link) => !leadsSomewhere(new URL(link, pathToFileURL(join(siteFolder, page)))))
      .map((link) => `${page}: ${link}`);
  });
  assert.deepEqual(broken, []);
});

test("the API reference has every export, under its name", () => {
  for (const [page, exports] of Object.entries({ "api/index.html": clscope, "api/element.html": element })) {
    const html = read(page);
    assert.deepEqual(
      Object.keys(exports).filter((name) => !html.includes(` id="${name}"`)),
      [],
    );
  }
});

// The browser logs an error for a breach of the policy, which is also what stops a request to another host.
test("no page of the manual or the reference breaks the site's policy or lacks a file", async (t) => {
  const { page } = await site.open(t, "manual/");
  for (const address of pages.filter((name) => /^(manual|api)/.test(name))) {
    assert.match(read(address), /Content-Security-Policy" content="default-src 'self';/);
    await page.goto(site.url + address);
  }
});
