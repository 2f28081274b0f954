// The debugger in the playground and the embed. tests/node/debug-page.test.mjs has its logic.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { audit } from "./support/audit.mjs";
import { serve } from "./support/index.mjs";
import {
  button,
  cell,
  drop,
  editorText,
  editSource,
  eventually,
  openTab,
  shared,
  shows,
  siteFolder,
  tabTo,
  useSite,
} from "./support/site.mjs";

const site = useSite();

const status = (scope) => scope.locator("clscope-debug-toolbar [role=status]");
const lineNumber = (scope, line) => scope.locator(".cm-lineNumbers").getByText(String(line), { exact: true });
const textbox = (scope, name) => scope.getByRole("textbox", { name, exact: true });
const row = (scope, name) => scope.getByRole("treeitem").filter({ has: scope.locator(`.name:text-is("${name}")`) });
const valueOf = (scope, name) => row(scope, name).first().locator(".value");
const panel = (scope, name) => scope.locator(`[data-panel=${name}]`);

/** Whether each of the debugger's script and wasm module has been downloaded. */
function downloaded() {
  const files = site.server.requests.map((path) => path.slice(new URL(site.url).pathname.length));
  const hasCode = (file) =>
    file.endsWith(".js") && readFileSync(join(siteFolder, file), "utf8").includes("Start debugging");
  return { script: files.some(hasCode), wasm: files.some((file) => file.endsWith("clscope-debug.wasm")) };
}

async function embed(t, markup, options) {
  const body = `<!doctype html><html lang="en"><title>Kernels</title>
    <script type="module" src="${site.url}clscope/element.js"></script><main><h1>Kernels</h1>${markup}</main>`;
  const policy = `default-src 'self' ${site.url} 'wasm-unsafe-eval'`;
  const server = await serve({ "/": { body } }, { headers: { "content-security-policy": policy } });
  return (await site.open(t, server.url, options)).page;
}

test("the guide's steps, in the playground", async (t) => {
  site.server.requests.length = 0;
  const page = await site.playground(t);
  await lineNumber(page, 13).click();
  await textbox(page, "Work-item").fill("5");
  await textbox(page, "Expression to watch").fill("partial[me]");
  await page.keyboard.press("Enter");
  assert.equal(downloaded().wasm, false);
  await button(page, "Start debugging").click();
  await shows(status(page), /^Work-item 5 is about to run line 13, at a breakpoint/);
  await shows(page.locator(".debug-line"), "partial[me] += partial[me + kept];");
  await shows(valueOf(page, "partial[me]"), "5");
  await page.getByText("128 of 256 active").waitFor();
  await shows(page.getByRole("list", { name: "Lanes" }), /^128 idle, since if \(me \+ kept < live\) on line 12/);
  await button(page, "Step over").click();
  await shows(valueOf(page, "partial[me]"), "138");
  await button(page, "Step back").click();
  await shows(valueOf(page, "partial[me]"), "5");

  await lineNumber(page, 13).click({ button: "right" });
  await textbox(page, "Only if").fill("live == 16");
  await audit(page, "A breakpoint's form", { anyImpact: true });
  await button(page, "Done").click();
  await button(page, "Continue").click();
  await shows(valueOf(page, "partial[me]"), "2000");
  await page.getByText("8 of 256 active", { exact: true }).waitFor();
  await page
    .locator(".cm-line")
    .nth(10)
    .hover({ position: { x: 96, y: 10 } });
  await shows(page.locator(".debug-tooltip"), /^kept = 8 uint/);

  await panel(page, "grid")
    .getByRole("gridcell", { name: /^Work-item 7:/ })
    .click();
  await shows(valueOf(page, "partial[me]"), "2032");
  await panel(page, "memory")
    .getByRole("gridcell", { name: /^partial\[200\]/ })
    .click();
  await shows(
    panel(page, "memory").locator(".readout"),
    /partial\[200\] = 200, last written by work-item 200 on line 7/,
  );
  await button(page, "Go to that store").click();
  await shows(status(page), /^Work-item 200 is about to run line 7/);
  await audit(page, "A stop", { anyImpact: true });

  await page.locator(".cm-content").press("ControlOrMeta+Home");
  await page.keyboard.press("Enter");
  await shows(status(page), /^Debugging stopped/);
  assert.equal(await page.locator(".debug-line, .debug-note, [role=gridcell], .value").count(), 0);

  const markup = (await shared(page, "Embed")).replace(/^<script.*\n/, "");
  await page.reload();
  await shows(panel(page, "breakpoints").getByRole("listitem"), /^line 14 if live == 16/);
  const reader = await embed(t, markup);
  await textbox(reader, "Work-item").fill("5");
  await button(reader, "Start debugging").click();
  await shows(valueOf(reader, "partial[me]"), "2000");
});

test("findings and results lead to their moments", async (t) => {
  const page = await site.playground(t);
  await drop(page, {
    "reverse.cl": readFileSync(join(siteFolder, "gallery/race.cl"), "utf8"),
    "reverse.json": JSON.stringify({ version: 1, file: "reverse.cl", global: [64], local: [64], args: {} }),
  });
  await openTab(page, "Check");
  await button(page, "Check").click();
  await button(page, "Debug this moment").first().click();
  await shows(status(page), /^Work-item 0 is about to run line 7/);
  await shows(page.locator(".debug-other-side"), /^row\[me\] = /);
  await button(page, "Work-item 63, line 6").click();
  await shows(status(page), /^Work-item 63 is about to run line 6/);
  await shows(valueOf(page, "me"), "63");
  await audit(page, "A race", { anyImpact: true });
  await button(page, "mark this race as intended").click();
  assert.match(await editorText(page), /row\[63 - me\]; \/\/ clscope: intended race/);
  await openTab(page, "Check");
  assert.equal(await button(page, "Debug this moment").count(), 0);
  await button(page, "Check").click();
  await page.getByText("No errors.").waitFor();

  await drop(page, {
    "flip.cu": `struct Cell { int first, second; };
      __global__ void flip(Cell *cells, float *picture) {
        int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
        cells[y * 16 + x].first = x;
        cells[y * 16 + 15 - x].second = y;
        picture[(15 - y) * 16 + x] = x + y;
      }`,
    "flip.json": JSON.stringify({
      ...{ version: 1, file: "flip.cu", grid: [2, 2], block: [8, 8] },
      args: { cells: { length: 256 }, picture: { length: 256 } },
    }),
  });
  await button(page, "Run the kernel").click();
  const canvas = page.locator("clscope-buffer canvas");
  const { width } = await canvas.boundingBox();
  await canvas.click({ position: { x: (width * 9.5) / 16, y: (width * 2.5) / 16 } });
  await shows(status(page), /^Thread \(9, 13\) is about to run line 6/);
  await shows(panel(page, "grid").locator("summary"), /^Across block \(1, 1\)/);
  await openTab(page, "Run");
  await page.getByRole("combobox", { name: "Buffer" }).selectOption("cells");
  await cell(page, 2 * 3 + 1).click();
  await shows(status(page), /^Thread \(12, 0\) is about to run line 5/);
  await page.getByText("cells[3].second").waitFor();

  await drop(page, {
    "program.cu": `__global__ void fill(int *x, int value) {
      x[threadIdx.x] = value;
    }
    int main() {
      int *x;
      cudaMalloc(&x, 16);
      for (int threads = 4; threads <= 5; threads++) fill<<<1, threads>>>(x, 10 * threads);
      cudaFree(x);
    }`,
  });
  await button(page, "Check program").click();
  await button(page, "Debug this moment").click();
  await shows(status(page), /^Thread 4 is about to run line 2/);
  await shows(valueOf(page, "value"), "50");
  await page.getByRole("combobox", { name: "Launch" }).selectOption("0");
  await shows(valueOf(page, "value"), "40");
});

test("a far work-item is reached with progress, and the way there can be cancelled", async (t) => {
  const page = await embed(
    t,
    `<clscope-kernel views="debug" global="1024" local="4" device="simulator"><script type="text/opencl">
      kernel void wait(volatile global int *flag) {
        int me = get_global_id(0);
        while (me == 900 && flag[0] == 0) {}
        flag[me + 1] = me;
      }</script><script type="application/json">{ "global": [1024], "args": { "flag": { "length": 1025 } } }</script>
    </clscope-kernel>`,
  );
  await button(page, "Start debugging").click();
  await shows(status(page), /^Work-item 0 is about to run line 2/);
  await textbox(page, "Work-item").fill("1000");
  await page.keyboard.press("Enter");
  await page.getByRole("progressbar").waitFor();
  await button(page, "Cancel").click();
  await shows(status(page), /^Work-item 0 is about to run line 2/);
  await eventually(() => textbox(page, "Work-item").inputValue(), "0");
  await textbox(page, "Work-item").fill("899");
  await page.keyboard.press("Enter");
  await shows(status(page), /^Work-item 899 is about to run line 2/);
});

test("the keyboard alone debugs a read-only embed and its header, dark at 375 px", async (t) => {
  const launch = {
    ...{ global: [4, 2, 2], local: [4, 2, 2], args: { out: { length: 16 } } },
    includes: { "point.h": "typedef struct { int x, y; } Point;\nint sum(Point p) {\n  return p.x + p.y;\n}" },
  };
  const page = await embed(
    t,
    `<clscope-kernel views="debug" theme="dark" device="simulator"><script type="text/opencl">
      #include "point.h"
      kernel void k(global int *out) {
        Point at = { get_global_id(0), 10 * get_global_id(1) };
        out[get_global_id(2) * 8 + at.y / 10 * 4 + at.x] = sum(at);
      }</script><script type="application/json">${JSON.stringify(launch)}</script></clscope-kernel>`,
    { viewport: { width: 375, height: 700 } },
  );
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.locator(".debug-gutter").waitFor();
  await tabTo(page.locator(".cm-content"));
  await press("x", "ArrowDown", "ArrowDown", "ArrowDown", "F9", "F5");
  await shows(status(page), /^Work-item \(0, 0, 0\) is about to run line 4/);
  assert.doesNotMatch(await editorText(page), /^x/);

  await tabTo(page.getByRole("grid", { name: "across the group" }));
  await press("End", "ArrowLeft", "Enter");
  await shows(status(page), /^Work-item \(2, 1, 1\)/);
  await press("F11");
  await shows(page.locator(".debug-line"), "return p.x + p.y;");
  await shows(page.locator(".debug-header"), /This is point\.h/);
  await tabTo(row(page, "p"));
  await press("ArrowRight");
  await shows(valueOf(page, "y"), "10");
  await press("ArrowDown", "Enter");
  await shows(panel(page, "grid").getByRole("gridcell"), "0 1 2 3 0 1 2 3 0 1 2 3 0 1 2 3");
  await audit(page, "A header", { anyImpact: true });

  // The step takes away the variable that has the focus.
  await press("F7");
  await shows(page.locator(".debug-line"), /^out\[/);
  await eventually(() => button(page, "Continue").evaluate((it) => it.matches(":focus")), true);
  await press("F10");
  await shows(status(page), /has ended/);
  await press("Shift+F5");
  await button(page, "Start debugging").waitFor();
});

test("an embed loads the debugger only when a failure leads there, and a log point prints from WGSL", async (t) => {
  site.server.requests.length = 0;
  const SQUARE = `<script type="text/wgsl">
    @group(0) @binding(0) var<storage, read_write> data: array<u32>;
    @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
      let x = data[id.x];
      data[id.x] = x + x;
    }</script>`;
  const expect = { args: { data: { data: [4, 0, 9, 16] } } };
  const launch = JSON.stringify({ global: [4], args: { data: [2, 0, 3, 4] }, expect });
  const page = await embed(
    t,
    `<clscope-kernel views="" editable>${SQUARE}<script type="application/json">${launch}</script></clscope-kernel>`,
  );
  await button(page, "Run").waitFor();
  assert.deepEqual(downloaded(), { script: false, wasm: false });
  await button(page, "Run").click();
  await page.getByText("Not yet.").waitFor();
  assert.equal(downloaded().wasm, false);
  await button(page, "Go to the store of data[2]").click();
  await shows(status(page), /^Invocation 2 is about to run line 4/);
  await shows(valueOf(page, "x"), "3");
  assert.deepEqual(downloaded(), { script: true, wasm: true });

  await page.locator("clscope-kernel").evaluate((it) => it.setAttribute("breakpoints", "'x + x' if x > 0 log <b>{x}"));
  await button(page, "Print for the whole launch").click();
  await shows(
    page.getByRole("group", { name: "Printed in the whole launch" }),
    "line 4, invocation 0: <b>2 line 4, invocation 2: <b>3 line 4, invocation 3: <b>4",
  );
  await editSource(page, "x + x", "x * x");
  await page.getByRole("group", { name: "Printed in the whole launch" }).waitFor({ state: "detached" });
});
