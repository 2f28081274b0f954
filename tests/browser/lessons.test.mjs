// The gallery and the lessons.

import assert from "node:assert/strict";
import fs, { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as clscope from "clscope";
import { button, editSource, eventually, shows, siteFolder, useSite } from "./support/site.mjs";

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

/** The verdict alone, with no note about a slow pattern after it. */
const NO_FINDINGS = /^No errors\. This launch has no [^.]*\.$/;

/** For each lesson, by the embed's place on the page: the button, what it says at first, the edit, and what it says then. */
const TASKS = {
  "ndranges.html": [
    [2, "Run", /Not yet/, ["= get_local_id(0)", "= get_group_id(0) * get_local_size(0) + get_local_id(0)"], /Correct/],
  ],
  "barriers.html": [
    [
      1,
      "Check",
      /Divergent barrier/,
      ["barrier(CLK_LOCAL_MEM_FENCE);\n  }", "}\n  barrier(CLK_LOCAL_MEM_FENCE);"],
      /No errors/,
    ],
    [
      2,
      "Run",
      /Not yet/,
      ["data[get_global_id(0)] = row[me]", "barrier(CLK_LOCAL_MEM_FENCE); data[get_global_id(0)] = row[(me + 1) % 8]"],
      /Correct/,
    ],
  ],
  "races.html": [
    [0, "Check", /Data race/, ["  out[", "  barrier(CLK_LOCAL_MEM_FENCE); out["], /No errors/],
    [1, "Check", /Data race/, ["*count += 1", "atomic_inc(count)"], /No errors/],
  ],
  "coalescing.html": [
    [0, "Check", /Uncoalesced/, ["STRIDE 8", "STRIDE 1"], NO_FINDINGS],
    [1, "Check", /Uncoalesced/, ["me * 32 + step", "step * workers + me"], NO_FINDINGS],
  ],
  "banks.html": [
    [0, "Check", /Bank conflict.*32/, ["PAD 0", "PAD 1"], NO_FINDINGS],
    [1, "Check", /Bank conflict.*4/, ["STRIDE 4", "STRIDE 3"], NO_FINDINGS],
  ],
};

for (const lesson of filesIn("lessons", ".html").filter((name) => name !== "index.html")) {
  test(`${lesson} shows its kernels, and its tasks can be done as it says`, async (t) => {
    const { page } = await site.open(t, `lessons/${lesson}`);
    const embeds = await page.locator("clscope-kernel").all();
    assert.ok(embeds.length >= 2);
    for (const embed of embeds) {
      await embed.scrollIntoViewIfNeeded();
      await eventually(
        () =>
          embed.evaluate(
            ({ report }) =>
              report && [
                report.diagnostics.filter(({ severity }) => severity === "error"),
                report.kernels[0]?.launch.error,
              ],
          ),
        [[], null],
      );
    }
    for (const [index, action, before, edit, after] of TASKS[lesson] ?? []) {
      const verdict = embeds[index].locator(`clscope-view-${action.toLowerCase()} [role=status]`);
      await button(embeds[index], action).click();
      await shows(verdict, before);
      await editSource(embeds[index], ...edit);
      await button(embeds[index], action).click();
      await shows(verdict, after);
    }
  });
}

test("local memory is stepped from barrier to barrier", async (t) => {
  const { page } = await site.open(t, "lessons/barriers.html");
  const elements = page.locator("clscope-view-steps .cells i");
  await button(page, "Check").first().click();
  await shows(elements, "3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3");
  await button(page, "Next barrier").click();
  await shows(page.locator("clscope-view-steps .cells .written"), "8 4 9 9 14 16 11 9");
  await elements.nth(5).hover();
  await page.getByText("written by work-item 5").waitFor();
});
