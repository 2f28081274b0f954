// CUDA kernels in the playground and the embed: templates, dynamic shared memory, the runtime's answers and downloads.

import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "./support/index.mjs";
import {
  button,
  chooseDevice,
  eventually,
  figure,
  openTab,
  replaceSource,
  shows,
  SQUARES,
  upload,
  useSite,
} from "./support/site.mjs";

const site = useSite();

const FILL = `template <typename T, int N> __global__ void fill(T *out) {
  extern __shared__ T tile[];
  tile[threadIdx.x] = N;
  out[threadIdx.x] = tile[threadIdx.x];
}`;

test("a pasted template asks for its arguments, and keeps them and its shared bytes over a reload", async (t) => {
  const page = await site.playground(t);
  await replaceSource(page, FILL);
  await page.getByLabel("Arguments of fill").fill("int, 7");
  await button(page, "Add to the build options").click();
  await chooseDevice(page, "nvidia-sm90");
  await page.getByLabel("Block size").fill("64");
  await page.getByLabel("Dynamic shared bytes").fill("40000");
  await shows(figure(page, "Local memory"), "40,000 B");
  await openTab(page, "Queries");
  // An SM of the H100 has 228 KiB, and takes 1 KiB more for each block.
  await shows(page.locator('[data-query="numBlocks"]'), "5");

  await page.reload();
  await eventually(() => page.getByLabel("Dynamic shared bytes").inputValue(), "40000");
  await button(page, "Run the kernel").click();
  await button(page, "Table").click();
  await shows(page.locator('clscope-buffer td[data-index="0"]'), "7");

  await page.getByLabel("Build options").fill("");
  await replaceSource(page, SQUARES);
  await openTab(page, "Overview");
  await shows(figure(page, "Local memory"), "400 B");
});

test("a device is found by its product's name, with the keyboard alone", async (t) => {
  const page = await site.playground(t);
  const device = page.getByRole("combobox", { name: "Device" });
  const found = page.getByRole("list", { name: "Matching devices" });
  await button(page, "Find a GPU").press("Enter");
  await page.getByRole("searchbox").fill("arc");
  await shows(found.getByRole("button"), "Intel Arc A770 (Xe-HPG) Intel Arc B580 (Xe2)");
  await page.getByRole("searchbox").fill("voodoo");
  await page.getByText("No model has that name").waitFor();
  await page.getByRole("searchbox").fill("rtx3060 nvidia");
  await page.keyboard.press("Enter");
  await eventually(() => device.inputValue(), "nvidia-rtx3060");
  await found.waitFor({ state: "detached" });
  assert.ok(await device.evaluate((select) => select.matches(":focus")));
});

test("an embed downloads the C++ front end only for CUDA, even to run", async (t) => {
  for (const [source, inspecting, running] of [
    [SQUARES, ["simulator"], ["simulator"]],
    ["__global__ void k(int *out) { out[threadIdx.x] = 1; }", ["cuda"], ["cuda", "full"]],
  ]) {
    const modules = () => site.server.requests.flatMap((path) => /clscope-(\w+)\.wasm$/.exec(path)?.[1] ?? []).sort();
    const body = `<!doctype html><script type="module" src="${site.url}clscope/element.js"></script>
      <clscope-kernel device="nvidia-sm90" local="32" global="32" views="summary run"><pre>${source}</pre></clscope-kernel>`;
    site.server.requests.length = 0;
    const { page } = await site.open(t, (await serve({ "/": { body } })).url);
    await figure(page, "Registers").waitFor();
    await page.waitForLoadState("networkidle");
    assert.deepEqual(modules(), inspecting);
    await button(page, "Run").click();
    await page.getByText("Ran on").waitFor();
    assert.deepEqual(modules(), running);
  }
});

test("a Python file asks for a placeholder's value, and lists its sources", async (t) => {
  const page = await site.playground(t);
  const kernel = (size) => `__global__ void k() { __shared__ int s[${size}]; s[threadIdx.x] = 0; }`;
  await upload(page, { "two.py": `first = "${kernel("%d")}" % width\nsecond = "${kernel(2)}"\n` });
  await page.getByLabel("Value of width").fill("16");
  await page.keyboard.press("Enter");
  await shows(figure(page, "Local memory"), "64 B");
  await page.getByRole("combobox", { name: "Source" }).selectOption("second");
  await shows(figure(page, "Local memory"), "8 B");
});
