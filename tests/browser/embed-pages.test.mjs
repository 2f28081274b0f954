// An embed in pages as people really write them, and under the keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "./support/index.mjs";
import { button, cell, editorText, editSource, eventually, shows, useSite } from "./support/site.mjs";

const site = useSite();
const SOURCE = `// Größe × 2, für jedes Element — 要素
kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }`;

async function visit(t, markup) {
  const body = `<script type="module" src="${site.url}clscope/element.js"></script>${markup}`;
  const server = await serve({ "/": { body, type: "text/html" } });
  return (await site.open(t, server.url)).page;
}

const embedOf = (source, attributes = "") =>
  `<clscope-kernel device="nvidia-sm86" editable ${attributes}><pre>${source}</pre></clscope-kernel>`;
const hasFocus = (embed) => embed.evaluate((element) => document.activeElement === element);

test("a page with no doctype and no charset shows the source whole, with no gap below it", async (t) => {
  const page = await visit(t, embedOf(SOURCE));
  assert.deepEqual(await page.evaluate(() => [document.compatMode, document.characterSet]), [
    "BackCompat",
    "windows-1252",
  ]);
  await page.locator(".cm-content").waitFor();
  const { height } = await page.locator("clscope-source").boundingBox();
  assert.ok(height < 100, `two lines take ${height} px`);
  assert.equal(await editorText(page), SOURCE);
});

test("Tab reaches an embed that has not loaded, and Reset keeps the focus in it", async (t) => {
  const page = await visit(
    t,
    `<a href="#">before</a><div style="height: 5000px"></div>${embedOf(SOURCE, 'views=""')}<a href="#">after</a>`,
  );
  const embed = page.locator("clscope-kernel");
  await embed.getByText("Loading the kernel").waitFor();
  await page.getByText("before").focus();
  await page.keyboard.press("Tab");
  assert.ok(await hasFocus(embed));
  await embed.locator(".cm-content").waitFor();
  assert.ok(await hasFocus(embed));

  await editSource(embed, "*= 2", "*= 3");
  await button(embed, "Reset").press("Enter");
  await button(embed, "Reset").waitFor({ state: "detached" });
  assert.ok(await hasFocus(embed));
});

test("a reader's sizes and arguments outlive a reload and a rename, but not Reset or a change of the author's", async (t) => {
  const source = "kernel void add(global int *x, int k) { x[get_global_id(0)] += k; }";
  const launch = { global: [4], args: { x: { data: Array(20_000).fill(7) }, k: 1 } };
  const markup = embedOf(source, 'views="controls run launch"');
  const page = await visit(
    t,
    markup.replace("</pre>", `$&<script type="application/json">${JSON.stringify(launch)}</script>`),
  );
  async function comesBackWith(first) {
    await page.reload();
    await button(page, "Run").click();
    await button(page, "Table").click();
    await shows(cell(page, 0), first);
  }
  await page.getByLabel("Value of k").fill("30");
  await editSource(page, "void add(global int *x, int k) { x[", "void plus(global int *y, int k) { y[");
  await page.locator("clscope-view-launch").getByText("y", { exact: true }).waitFor();
  await comesBackWith("37");

  await page.addInitScript(() => {
    const change = () => location.hash && document.querySelector("clscope-kernel").setAttribute("local", "2");
    document.addEventListener("readystatechange", change, { once: true });
  });
  await page.evaluate(() => (location.hash = "changed"));
  await comesBackWith("8");
  assert.match(await editorText(page), /void plus/);

  await page.getByLabel("Value of k").fill("50");
  await button(page, "Reset").click();
  await comesBackWith("8");
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

test("`access` chooses the access that is pictured, by line or by name", async (t) => {
  const source = `kernel void k(global float *out) {
    local float words[64];
    uint me = get_local_id(0);
    words[2 * me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = words[0];
  }`;
  const page = await visit(t, embedOf(source, 'views="accesses" global="32" local="32" access="read words"'));
  const [embed, caption] = [page.locator("clscope-kernel"), page.locator("clscope-view-accesses figure p").first()];
  await button(embed, "Check").click();
  await shows(caption, "The read of words on line 6 makes no bank conflict.");
  await embed.evaluate((element) => (element.access = "4"));
  await shows(caption, "The write of words on line 4 makes a 2-way bank conflict.");
  await eventually(() => embed.locator(".notice.error").count(), 0);
});
