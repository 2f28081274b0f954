// What each view shows. Expected figures are worked out from the hardware's published numbers.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  button,
  chooseDevice,
  editorText,
  editSource,
  eventually,
  figure,
  openTab,
  replaceSource,
  shows,
  upload,
  useSite,
} from "./support/site.mjs";

const site = useSite();

test("a work-group is drawn with its idle lanes, and a work-item tells its ids", async (t) => {
  const page = await site.playground(t, "#example=tiles");
  await openTab(page, "Overview");
  await page.getByLabel("Local size").fill("12,4");
  await eventually(() => page.locator("clscope-view-subgroups .picture .idle").count(), 16);
  await page.locator("clscope-view-ndrange svg").press("ArrowRight");
  await page.locator('.plane [data-item="37"]').hover();
  await shows(page.locator("[data-id]"), "13, 3 1, 0 1, 3 1 5");
});

test("three dimensions are drawn as planes", async (t) => {
  const page = await site.playground(t);
  await page.getByLabel("Local size").fill("4,4,3");
  await page.getByLabel("Global size").fill("8,8,6");
  await eventually(() => page.locator(".plane").count(), 3);
  await page.getByLabel("Plane z").press("End");
  await page.locator('.plane [data-item="38"]').hover();
  await shows(page.locator("[data-id]"), "2, 1, 5 0, 0, 1 2, 1, 2 1 6");
});

test("a range of a billion work-items takes no more elements than a small one", async (t) => {
  const page = await site.playground(t);
  await page.getByLabel("Global size").fill("1073741824");
  await page.getByText("4,194,304 work-groups").waitFor();
  assert.ok((await page.locator("clscope-view-ndrange svg *").count()) < 10);
});

test("occupancy follows the user's register count, and a pin shows the change", async (t) => {
  const page = await site.playground(t);
  await chooseDevice(page, "amd-gfx906");
  await openTab(page, "Occupancy");
  await shows(figure(page, "Occupancy"), "100%");
  await button(page, "Pin").click();
  // 256 registers for each lane hold 6 waves of 40, out of 10 slots.
  await page.getByLabel("Your compiler's register count").fill("40");
  await shows(figure(page, "Occupancy"), "60%");
  await page.getByText("▼ from 100%").waitFor();
  assert.equal(await page.locator("clscope-chart circle.current").count(), 3);
  assert.ok((await page.locator(".pressure").count()) > 5);
});

test("local memory names its parts, and says when they are too much", async (t) => {
  const page = await site.playground(t, "#example=matmul");
  await shows(page.locator("clscope-view-memory .enlarged .block"), "tile_a tile_b");
  await page.getByLabel("Build options").fill("-DTILE=128");
  await shows(page.locator("clscope-view-memory .notice"), "Over the limit by 64 KiB.");
});

test("queries have their values, origins and calls", async (t) => {
  const page = await site.playground(t);
  await openTab(page, "Queries");
  const row = page.locator("details", { has: page.locator('[data-query="CL_KERNEL_LOCAL_MEM_SIZE"]') });
  await shows(row.locator(".answer"), "1024");
  await row.locator("summary").click();
  await shows(row, /(exact|modelled).*clGetKernelWorkGroupInfo\(.*getWorkGroupInfo\(/);
});

test("devices stand side by side, above the chosen one's clinfo report", async (t) => {
  const page = await site.playground(t);
  await openTab(page, "Devices");
  await shows(page.getByRole("row", { name: "amd-gfx906" }), /4 ?of 64 lanes/);
  await button(page, "nvidia-sm86").click();
  await shows(page.getByRole("group", { name: "clinfo's report" }), /Compute Capability \(NV\) 8\.6/);
});

test("the generated WGSL and the source point at each other", async (t) => {
  const page = await site.playground(t);
  await openTab(page, "WGSL");
  await page.locator('.line[data-number="14"]', { hasText: "Barrier" }).first().click();
  await shows(page.locator(".cm-activeLineGutter").first(), "14");
  await page.locator(".cm-line", { hasText: "sums[get_group_id(0)]" }).click();
  await shows(page.locator("clscope-view-wgsl .marked"), /sums/);
});

test("an error is marked where it is, and the last report stays until it is mended", async (t) => {
  const page = await site.playground(t);
  await editSource(page, "live = kept", "live = kpet");
  await shows(page.locator(".cm-lintRange-error"), "kpet");
  await page.getByText("Out of date.").waitFor();
  await shows(figure(page, "Sub-groups"), "8");
  await page.keyboard.press("ControlOrMeta+z");
  await page.getByText("Out of date.").waitFor({ state: "detached" });
});

test("built-ins are completed", async (t) => {
  const page = await site.playground(t);
  await replaceSource(page, "");
  await page.keyboard.type("get_num_gr");
  await page.getByRole("option", { name: "get_num_groups" }).click();
  assert.equal(await editorText(page), "get_num_groups");
});

test("a pasted kernel does not inherit the launch of the one before", async (t) => {
  const page = await site.playground(t, "#example=tiles");
  await replaceSource(
    page,
    "@group(0) @binding(0) var<storage, read_write> a: array<u32>;\n@compute @workgroup_size(96) fn main() { a[0] = 1; }",
  );
  await openTab(page, "Overview");
  await shows(figure(page, "Sub-groups"), "3");
});

test("a race is listed and marked on both of its lines", async (t) => {
  const page = await site.playground(t, "#example=race");
  await button(page, "Check").click();
  await shows(page.getByRole("list", { name: "Findings" }), /^Data race/);
  const marked = page.locator(".cm-line", { has: page.locator(".cm-lintRange-error") });
  await shows(marked, /^row\[me\] = .* out\[get_global_id/);
});

test("a fault under guessed arguments says that they are", async (t) => {
  const page = await site.playground(t);
  await upload(page, { "next.cl": "kernel void next(global int *p) { p[0] = get_global_id(0); }" });
  await button(page, "next.cl").waitFor();
  await openTab(page, "Check");
  await button(page, "Check").click();
  await shows(page.getByRole("list", { name: "Findings" }), /^Guessed: .*host would never pass.*Data race/);
});

test("a transpose has a 32-way bank conflict until it is padded", async (t) => {
  const page = await site.playground(t, "#example=transpose");
  await chooseDevice(page, "nvidia-sm86");
  await button(page, "Check").click();
  await page.getByRole("img", { name: "The busiest bank serves 32 of the words" }).waitFor();
  await page.getByLabel("Build options").fill("-DPAD=1");
  await button(page, "Check").click();
  await page.getByText("a 32-way bank conflict", { exact: true }).waitFor({ state: "detached" });
  await button(page, "line 20: read tile").click();
  await page.getByRole("img", { name: "The busiest bank serves 1 of the words" }).waitFor();
});
