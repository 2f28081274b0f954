// The gallery's examples.

import assert from "node:assert/strict";
import fs, { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as clscope from "clscope";
import { button, shows, siteFolder, useSite } from "./support/site.mjs";

const site = useSite({ webgpu: true });
const filesIn = (folder, ending) =>
  readdirSync(join(siteFolder, folder), { recursive: true }).filter((name) => name.endsWith(ending));

test("every example runs on the GPU at the first click", async (t) => {
  const page = await site.playground(t);
  const launches = filesIn("gallery", ".json").map((name) =>
    JSON.parse(readFileSync(join(siteFolder, "gallery", name), "utf8")),
  );
  const opened = [];
  for (const index of launches.keys()) {
    await button(page, "Examples").click();
    const card = page.locator(".card").nth(index);
    const title = await card.locator("b").textContent();
    await card.click();
    await page.locator(".tip", { hasText: title }).waitFor();
    await page.getByText(/✓ \d+ kernel/).waitFor();
    await button(page, "Run the kernel").click();
    await shows(page.locator("clscope-view-run :is([role=status], [role=alert])"), /Ran on (?!the simulator)/);
    opened.push(await page.locator(".file").first().innerText());
  }
  assert.deepEqual(opened.sort(), launches.map(({ file }) => file).sort());
});

test("no example has a fault but those that are about a race", async () => {
  const faulty = [];
  for (const name of filesIn("gallery", ".json")) {
    const launch = JSON.parse(readFileSync(join(siteFolder, "gallery", name), "utf8"));
    const { findings } = await clscope.check(launch, { readFile: clscope.fileReader(fs, join(siteFolder, "gallery")) });
    if (findings.some(({ severity }) => severity === "error")) faulty.push(launch.file);
  }
  assert.deepEqual(faulty, ["race.cl", "slopes.wgsl"]);
});
