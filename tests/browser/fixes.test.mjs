// The fixes that diagnostics offer, from the list and from the editor.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  button,
  chooseDevice,
  editorText,
  eventually,
  openTab,
  replaceSource,
  upload,
  useSite,
} from "./support/site.mjs";

const site = useSite();

const SOURCE = `#include "turn.h"
kernel void k(global float *x, global float4 *v) {
  /* é😀 */ x[0] *= 0.1;
  x[1] = x[1] * TURN;
  x[2] = x[2] / TURN;
  v[0] *= 0.5;
  x[3] *= 0.5;
}`;

async function withWarnings(t) {
  const page = await site.playground(t);
  await upload(page, { "k.cl": "\ufeff" + SOURCE.replaceAll("\n", "\r\n"), "turn.h": "#define TURN (2.0 * M_PI)" });
  await chooseDevice(page, "webgpu-baseline");
  await button(page, "Apply all 4 fixes").waitFor();
  return page;
}

test("a click in the list makes a constant a float, and undo takes it back", async (t) => {
  const page = await withWarnings(t);
  await button(page, "Write 0.1f").click();
  await eventually(() => editorText(page), SOURCE.replace("0.1", "0.1f"));
  await button(page, "Apply all 3 fixes").waitFor();
  await page.locator(".cm-content").press("ControlOrMeta+z");
  await eventually(() => editorText(page), SOURCE);
  await button(page, "Apply all 4 fixes").waitFor();
});

test("all fixes apply at once, and a header's macro is edited once", async (t) => {
  const page = await withWarnings(t);
  await button(page, "Apply all 4 fixes").click();
  await page.getByRole("group", { name: "Problems" }).waitFor({ state: "hidden" });
  assert.equal(await editorText(page), SOURCE.replace("0.1", "0.1f").replace("0.5", "0.5f"));
  await button(page, "turn.h").click();
  await eventually(() => editorText(page), "#define TURN (2.0f * M_PI_F)");
});

test("the editor offers the fix over the constant", async (t) => {
  const page = await withWarnings(t);
  await page.locator(".cm-lintRange-warning").last().hover();
  await page.locator(".cm-diagnosticAction", { hasText: "Write 0.5f" }).click();
  await eventually(() => editorText(page), SOURCE.replace("0.5", "0.5f"));
});

test("a diagnostic shows its macros and notes, each with a link to its place", async (t) => {
  const page = await site.playground(t);
  const source = `#include "bump.h"
kernel void k(constant int *p) {
  int twice;
  BUMP(p);
  int twice;
}`;
  await upload(page, { "k.cl": source, "bump.h": "\n#define BUMP(x) x[0] = 1" });
  const remark = (text) => page.getByRole("list", { name: "Diagnostics" }).locator("p", { hasText: text });
  await remark(/^\s*line 3 /)
    .getByRole("button")
    .waitFor();
  await remark(/expanded from macro .?BUMP/)
    .getByRole("button", { name: "bump.h:2" })
    .click();
  await eventually(() => editorText(page), "\n#define BUMP(x) x[0] = 1");
});

describe("a run on the GPU, with the report for another device", () => {
  const site = useSite({ webgpu: true });
  const DECAY = "kernel void k(global float *x) {\n  x[0] *= 0.1;\n  x[1] *= 0.3;\n}";

  async function run(scope) {
    await button(scope, "Run").last().click();
    await scope.getByRole("list", { name: "Warnings of this launch" }).waitFor();
  }

  test("offers the fixes of its warnings, while the text is what it ran", async (t) => {
    const page = await site.playground(t);
    await upload(page, { "k.cl": DECAY });
    await chooseDevice(page, "amd-gfx906");
    await eventually(() => editorText(page), DECAY);
    await openTab(page, "Run");
    await run(page);
    await button(page, "Apply all 2 fixes").waitFor();
    await replaceSource(page, `\n${DECAY}`);
    await button(page, "Apply all 2 fixes").waitFor({ state: "hidden" });
    await replaceSource(page, DECAY);
    await button(page, "Apply all 2 fixes").click();
    await eventually(() => editorText(page), DECAY.replace("0.1", "0.1f").replace("0.3", "0.3f"));
  });

  test("offers them in an embed only if it is editable", async (t) => {
    const { page } = await site.open(t, "lessons/ndranges.html");
    await page.evaluate((source) => {
      document.body.innerHTML = `<clscope-kernel device="amd-gfx906" views="run"><pre>${source}</pre></clscope-kernel>`;
    }, DECAY);
    await run(page);
    assert.equal(await button(page, "Apply all 2 fixes").count(), 0);
    await page.locator("clscope-kernel").evaluate((embed) => (embed.editable = true));
    await button(page, "Apply all 2 fixes").waitFor();
  });
});
