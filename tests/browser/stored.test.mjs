// Links and drafts that earlier releases wrote still open.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "./support/index.mjs";
import { button, shows, useSite } from "./support/site.mjs";

const site = useSite();
const stored = (name) => readFileSync(join(root, "tests/fixtures/stored/v1", name), "utf8").trim();

async function assertRuns(page, label) {
  await button(page, label).click();
  await shows(page.locator("clscope-buffer td"), "1103 1106 1109 1112");
  assert.equal(await page.getByRole("combobox", { name: "Device" }).inputValue(), "amd-gfx906");
}

test("a share link of version 1, also as a mail program leaves it", async (t) => {
  for (const link of [stored("link.txt"), `${stored("link.txt").replace("=", "%3D")}).`])
    await assertRuns(await site.playground(t, link), "Run the kernel");
});

test("an iframe of version 1", async (t) => {
  await assertRuns((await site.open(t, stored("iframe.txt"))).page, "Run");
});

test("a draft of version 1", async (t) => {
  const localStorage = Object.entries(JSON.parse(stored("local-storage.json"))).map(([name, value]) => ({
    name,
    value,
  }));
  const storageState = { cookies: [], origins: [{ origin: site.server.url, localStorage }] };
  await assertRuns(await site.playground(t, "", { storageState }), "Run the kernel");
});
