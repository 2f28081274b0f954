// The playground's main paths, with and without WebGPU.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";
import {
  button,
  cell,
  chooseDevice,
  editorText,
  editSource,
  eventually,
  figure,
  openTab,
  pick,
  replaceSource,
  shared,
  shows,
  SQUARES,
  upload,
  useSite,
} from "./support/site.mjs";

/** Makes the input of `SQUARES` count up, where a guess is random. */
async function countUp(page) {
  await openTab(page, "Run");
  await page.getByRole("group", { name: "Argument in" }).getByRole("combobox").selectOption("iota");
}

async function runAsTable(page) {
  await button(page, "Run the kernel").click();
  await button(page, "Table").click();
}

for (const webgpu of [true, false]) {
  describe(webgpu ? "with WebGPU" : "without WebGPU", () => {
    const site = useSite({ webgpu });

    async function withSquares(t) {
      const page = await site.playground(t);
      await upload(page, { "squares.cl": SQUARES });
      await shows(figure(page, "Local memory"), "400 B");
      return page;
    }

    test("an uploaded kernel is inspected, edited, moved between devices and run", async (t) => {
      const page = await withSquares(t);
      await page.getByLabel("Local size").fill("128");
      await shows(figure(page, "Sub-groups"), "4");
      await chooseDevice(page, "amd-gfx906");
      await shows(figure(page, "Sub-groups"), "2");
      assert.equal(await page.locator('option[value="webgpu"]').count(), webgpu ? 1 : 0);

      await countUp(page);
      await runAsTable(page);
      await shows(cell(page, 9), "81");
      await shows(
        page.locator("clscope-view-run [role=status]"),
        webgpu ? /^Ran on (?!the simulator)/ : /^Ran on the simulator/,
      );
      assert.equal(await page.getByText("No WebGPU, so kernels run on the simulator.").count(), webgpu ? 0 : 1);

      await editSource(page, "in[i] * in[i]", "in[i] + 1");
      await page.getByText("from before your last change").waitFor();
      await page.keyboard.press("ControlOrMeta+Enter");
      await shows(cell(page, 9), "10");
    });

    test("a link reopens the same work, and runs nothing", async (t) => {
      const page = await withSquares(t);
      await chooseDevice(page, "intel-gen9");
      await page.getByLabel("Local size").fill("32");
      await openTab(page, "Run");
      await page.getByLabel("Global size").fill("32");
      await pick(button(page, "Load in from a file"), { "in.csv": "n\r\n" + "-7\r\n".repeat(32) });
      await page.getByText("32 values").waitFor();
      const link = await shared(page, "Link");
      assert.match(link, /\/#v2=[\w-]+$/);

      const other = await site.playground(t, link);
      assert.equal(await editorText(other), SQUARES);
      await eventually(() => other.getByRole("combobox", { name: "Device" }).inputValue(), "intel-gen9");
      await openTab(other, "Run");
      await button(other, "Run").waitFor();
      assert.equal(await other.locator("clscope-buffer, progress").count(), 0);
      await runAsTable(other);
      await shows(cell(other, 31), "49");
      assert.ok(site.server.requests.every((path) => !path.includes("v2=")));
    });

    test("a reload keeps the text and the choices", async (t) => {
      const page = await withSquares(t);
      await page.getByLabel("Local size").fill("96");
      await editSource(page, "spare[100]", "spare[200]");
      await page.reload();
      await shows(figure(page, "Local memory"), "800 B");
      await shows(figure(page, "Sub-groups"), "3");
    });

    test("an embed that asks for the live device falls back where there is none", async (t) => {
      const { page } = await site.open(t, "lessons/sub-groups.html");
      const embed = page.locator("clscope-kernel").first();
      await embed.evaluate((element) => (element.device = "webgpu"));
      await eventually(() => embed.evaluate(({ report }) => report?.device.id), webgpu ? "webgpu" : "webgpu-baseline");
    });

    if (!webgpu) return;

    test("the live device shows the mapping that it measured", async (t) => {
      const page = await withSquares(t);
      await chooseDevice(page, "webgpu");
      await page.getByText("The picture was measured on this GPU.").waitFor();
    });

    test("a launch that WebGPU cannot run goes to the simulator, and its warnings are beside the result", async (t) => {
      const page = await site.playground(t);
      const source = `kernel void total(global long *sum, global float *x) {
        atom_add(sum, 5000000000);
      }`;
      const args = ["long", "int"].map((buffer) => ({ buffer, length: 1 }));
      await upload(page, { "total.json": JSON.stringify({ source, global: [4], args }) });
      await page.locator("clscope-view-summary").getByText("total").waitFor();
      await button(page, "Run the kernel").click();
      const status = page.locator("clscope-view-run [role=status]");
      await shows(status, /Ran on the simulator[^]*line 2[^]*64-bit atomics[^]*line 1[^]*holds int/);
    });

    test("warming up leaves the results as one run makes them", async (t) => {
      const page = await site.playground(t);
      const source = "kernel void bump(global uint *out) { out[get_global_id(0)] += get_group_id(0); }";
      const args = [{ buffer: "uint", length: 4, fill: 1 }];
      await upload(page, { "bump.json": JSON.stringify({ source, global: [4], local: [1], repeat: 2, args }) });
      await page.locator("clscope-view-summary").getByText("bump").waitFor();
      await runAsTable(page);
      await shows(cell(page, 3), "7");
    });

    test("a lost GPU device gets a message, and the next run works", async (t) => {
      const page = await withSquares(t);
      await countUp(page);
      await page.workers()[0].evaluate(() => {
        const { createCommandEncoder } = GPUDevice.prototype;
        GPUDevice.prototype.createCommandEncoder = function (...args) {
          GPUDevice.prototype.createCommandEncoder = createCommandEncoder;
          this.destroy();
          return createCommandEncoder.apply(this, args);
        };
      });
      await button(page, "Run the kernel").click();
      await shows(page.locator("clscope-view-run [role=alert]"), /lost/);
      assert.equal(await editorText(page), SQUARES);
      await runAsTable(page);
      await shows(cell(page, 3), "9");
    });
  });
}

describe("results", () => {
  const site = useSite();

  test("scalars and files go in, and downloads come out", async (t) => {
    const page = await site.playground(t, "#example=saxpy");
    await page.getByLabel("Value of a").fill("0.5");
    await page.getByLabel("Value of n").fill("3");
    await pick(button(page, "Load x from a file"), {
      "x.csv": Buffer.from("\ufeffx;z\r\n1,5;0\r\n2;0\r\n-4e1;0\r\n", "utf16le"),
    });
    await pick(button(page, "Load y from a file"), { "y.bin": new Float32Array([10, 20, 30]).buffer });
    await eventually(() => page.getByText(/^[xy]\.(csv|bin)$/).count(), 2);
    await runAsTable(page);
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "CSV").click()]);
    assert.equal(await readFile(await download.path(), "utf8"), "10.75\n21\n10\n");

    await pick(button(page, "Load x from a file"), { "x.csv": "1,2\n3,four" });
    await page.getByText('x.csv, for x: "four" on line 2 is not a value of type float.').waitFor();
    await pick(button(page, "Load x from a file"), { "x.csv": "a,x,c\n1,2,3,\n4,,6" });
    await page.getByText("x.csv, for x: Line 3 has an empty cell in column 2.").waitFor();
  });

  test("a WGSL shader runs in one dimension, with a uniform typed as numbers", async (t) => {
    const page = await site.playground(t);
    const source = `struct Line { slope: f32, start: i32 }
      @group(0) @binding(0) var<uniform> line: Line;
      @group(0) @binding(1) var<uniform> n: u32;
      @group(0) @binding(2) var<storage, read_write> y: array<f32>;
      @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x < n { y[id.x] = line.slope * f32(id.x) + f32(line.start); }
      }`;
    await upload(page, { "line.wgsl": source });
    await page.getByText("1,024 invocations in 16 workgroups").waitFor();
    await openTab(page, "Run");
    await page.getByLabel("Value of line.slope").fill("2e0");
    await page.getByLabel("Value of line.start").fill("-7");
    await runAsTable(page);
    await shows(cell(page, 5), "3");
    assert.equal(await page.getByLabel("Value of line.slope").inputValue(), "2");
  });

  test("a two-dimensional result is an image", async (t) => {
    const page = await site.playground(t, "#example=tiles");
    await button(page, "Run the kernel").click();
    const pixel = (canvas) => [canvas.width, canvas.height, ...canvas.getContext("2d").getImageData(8, 4, 1, 1).data];
    await eventually(() => page.locator("canvas").evaluate(pixel), [192, 128, 127, 63, 102, 255]);
  });

  test("an endless loop can be cancelled, and the editor goes on working", async (t) => {
    const page = await site.playground(t);
    await replaceSource(page, "kernel void spin(volatile global int *p) { while (p[0] == p[0]) {} }");
    await page.getByText("spin", { exact: true }).nth(1).waitFor();
    await button(page, "Run the kernel").click();
    await button(page, "Cancel").click();
    await editSource(page, "while (p[0] == p[0]) {}", "p[1] = 42;");
    await runAsTable(page);
    await shows(cell(page, 1), "42");
  });
});
