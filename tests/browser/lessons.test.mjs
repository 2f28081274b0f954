// The lessons' pages: their language, and a student's work. tests/node checks what they say and how they mark.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { strFromU8, unzipSync } from "fflate";
import {
  button,
  editorText,
  editSource,
  eventually,
  replaceSource,
  shows,
  siteFolder,
  useSite,
} from "./support/site.mjs";

const site = useSite();
const answer = (file) => readFileSync(new URL(`../fixtures/answers/${file}`, import.meta.url), "utf8");

/** Released, and so linked to from elsewhere. */
const HEADINGS = {
  ndranges: "ndranges more-dimensions exercise",
  barriers: "work-groups-and-barriers all-or-none exercise",
  "sub-groups": "sub-groups in-two-dimensions lanes-can-talk",
  "local-memory": "local-memory sized-by-the-host",
  occupancy: "registers-and-occupancy enough-is-enough",
  queries: "asking-the-driver where-an-answer-comes-from the-device-itself",
  races: "races between-work-groups",
  coalescing: "coalescing exercise",
  banks: "bank-conflicts any-stride",
};

async function embedOf(page, file) {
  const embed = page.locator(`clscope-kernel[src$="/${file}"]`);
  await embed.scrollIntoViewIfNeeded();
  await embed.locator(".cm-content").waitFor();
  return embed;
}

test("every released heading keeps its address", () => {
  for (const [lesson, ids] of Object.entries(HEADINGS)) {
    const html = readFileSync(join(siteFolder, `lessons/${lesson}.html`), "utf8");
    assert.deepEqual(
      ids.split(" ").filter((id) => !html.includes(` id="${id}"`)),
      [],
    );
  }
});

test("work is kept for each language, through a reload and in another tab, and can be saved", async (t) => {
  const context = await site.browser.newContext({ serviceWorkers: "block" });
  t.after(() => context.close());
  const [page, index] = [await context.newPage(), await context.newPage()];
  await index.goto(`${site.url}lessons/`);
  await shows(index.locator("#score"), /passed 0 of \d\d exercises in OpenCL C/);
  assert.ok(await button(index, "Save my answers").isDisabled());

  await page.bringToFront();
  await page.goto(`${site.url}lessons/first-kernel.html?language=wgsl`);
  await page.getByRole("heading", { name: "Too many invocations" }).waitFor();
  const shader = await embedOf(page, "square.wgsl");
  await button(shader, "Run").click();
  await shows(shader.locator("clscope-view-run [role=status]"), /^Not yet\. The kernel never uses x/);
  await replaceSource(shader, answer("square.wgsl"));
  await button(shader, "Run").click();
  await shows(page.locator("[data-exercise=square]"), "✓ Passed");
  await shows(index.locator("#score"), /passed 1 of \d\d exercises in WGSL/);
  await editSource(shader, "* x[i]", "* oops");

  await button(page, "CUDA").click();
  await shows(page.locator("[data-exercise=square]"), "");
  await replaceSource(await embedOf(page, "square.cu"), "// Größe");
  await page.reload();
  await page.getByRole("heading", { name: "Too many threads" }).waitFor();
  await shows(page.locator("[data-exercise=square]"), "Started");
  await eventually(async () => editorText(await embedOf(page, "square.cu")), "// Größe");
  await button(page, "WGSL").click();
  await eventually(async () => editorText(await embedOf(page, "square.wgsl")), /\* oops/);

  await index.bringToFront();
  const [download] = await Promise.all([index.waitForEvent("download"), button(index, "Save my answers").click()]);
  const files = Object.entries(unzipSync(readFileSync(await download.path())));
  assert.deepEqual(Object.fromEntries(files.map(([name, bytes]) => [name, strFromU8(bytes)])), {
    "square.cu": "// Größe",
    "square.wgsl": answer("square.wgsl"),
  });
});

test("local memory is stepped from barrier to barrier", async (t) => {
  const { page } = await site.open(t, "lessons/barriers.html");
  const steps = page.locator("clscope-view-steps");
  await button(page, "Check").first().click();
  await shows(steps.locator(".cells i"), "3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3");
  await button(steps, "Next barrier").click();
  await shows(steps.locator(".cells .written"), "8 4 9 9 14 16 11 9");
  await steps.locator(".cells i").nth(5).hover();
  await steps.getByText("written by work-item 5").waitFor();
});
