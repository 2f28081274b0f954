// A teacher makes an exercise in the playground, and a student works through its embed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { mark, readExercise } from "clscope";
import { serve } from "./support/index.mjs";
import { button, chooseDevice, editorText, replaceSource, shows, useSite } from "./support/site.mjs";

const site = useSite();
const kernel = (body) => `// Größe × 2
kernel void twice(global const float *in, global float *out, uint n) {
  ${body}
}`;
const SOLUTION = kernel("uint i = get_global_id(0); /* } */ if (i < n) { out[i] = 2 * in[i]; }");
const UNGUARDED = kernel("out[get_global_id(0)] = 2 * in[get_global_id(0)];");

test("an exercise that is made from a solution marks answers, in its embed and from its file", async (t) => {
  const page = await site.playground(t);
  await chooseDevice(page, "nvidia-sm86");
  await replaceSource(page, SOLUTION);
  await page.locator("clscope-view-summary").getByText("twice").waitFor();
  const open = async () => {
    await button(page, "Share").click();
    await page.getByText("allow CORS").waitFor();
    await button(page, "Make an exercise").click();
  };
  await open();
  const dialog = page.getByRole("dialog", { name: "Make an exercise" });
  assert.equal(await dialog.getByLabel("Starter").inputValue(), kernel("// Your code goes here."));
  await dialog.getByLabel("Transactions").fill("1");
  await button(dialog, "Try it").click();
  await shows(dialog.getByRole("alert"), /^Your solution does not pass\. Input 1: .* the budget is 1\./);
  await dialog.getByLabel("Transactions").fill("100000");

  await page.reload();
  await open();
  assert.equal(await dialog.getByLabel("Transactions").inputValue(), "100000");
  await button(dialog, "Try it").click();
  const body = await dialog.getByRole("textbox", { name: "Embed" }).inputValue();
  const [download] = await Promise.all([page.waitForEvent("download"), dialog.getByText(/^Download /).click()]);
  const exercise = await readExercise(readFileSync(await download.path()), () => undefined);
  const passes = async (answer) => (await mark(exercise, answer)).marks.map(({ passed }) => passed);
  assert.deepEqual(await passes(SOLUTION), [true, true, true, true]);
  assert.deepEqual(await passes(UNGUARDED), [true, true, false, true]);

  await page.goto((await serve({ "/": { body, type: "text/html; charset=shift_jis" } })).url);
  const status = page.locator("clscope-view-run [role=status]");
  await shows(status, /marked on 4 inputs, as nvidia-sm86\. The budget is 100,000 transactions/);
  await page.locator(".cm-content").waitFor();
  assert.equal(await editorText(page), exercise.source);
  await replaceSource(page, UNGUARDED.replace(/\bn\b/, "count"));
  await button(page, "Run").click();
  await shows(status, /^Not yet\. Input 3, a size that does not divide \(count = \d+\).*left unchanged.*passes 3 of 4/);
  await button(page, "Load this input").click();
  await button(page, "Restore them").click();
  await replaceSource(page, SOLUTION);
  await button(page, "Run").click();
  await shows(status, /^Correct\. The output is as expected on all 4 inputs, with [\d,]+ transactions/);
});
