// Predicted time and tuning in the playground and in an embed.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";
import { serve } from "./support/index.mjs";
import {
  button,
  chooseDevice,
  drop,
  editorText,
  editSource,
  eventually,
  figure,
  openTab,
  replaceSource,
  shared,
  shows,
  useSite,
} from "./support/site.mjs";

const STRIDED = `__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void copy(global const float *in, global float *out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < n && y < n)
    out[x * n + y] = in[x * n + y];
}`;

const FILL = `#define EACH 32
kernel void fill(global int *x) {
  for (int i = 0; i < EACH; i++) x[get_global_id(0) * EACH + i] = 7;
}`;

const view = (page, name) => page.locator(`clscope-view-${name}`);
const candidates = (page) => page.getByRole("group", { name: "Candidates" }).locator("tbody tr");

describe("without WebGPU", () => {
  const site = useSite();

  test("a time has its size, lines and advice, and changes against a pin", async (t) => {
    const page = await site.playground(t);
    await drop(page, { "copy.cl": STRIDED });
    await openTab(page, "Time");
    await shows(
      view(page, "time").locator(".tile"),
      /For 4,096 × 4,096 work-items, with n = 4,096: the launch is scaled up/,
    );
    assert.match(await page.locator(".time.costly").getAttribute("title"), /% of the predicted time: \w/);
    await shows(view(page, "advice").locator("li").first(), /^Uncoalesced accesses:.*line 5 ?Would save about/);

    await button(page, "Pin").click();
    await editSource(page, "out[x * n + y] = in[x * n + y]", "out[y * n + x] = in[y * n + x] * 2");
    await shows(view(page, "time").locator(".change"), /^▼ from [\d.]+ ms: \d+% less$/);
    await shows(view(page, "advice").locator("li", { hasText: "Uncoalesced" }), "");
    await page.getByRole("img", { name: "Roofline" }).locator("circle").waitFor();

    await page.getByRole("combobox", { name: "Size" }).selectOption("as it runs");
    await shows(view(page, "time").locator(".tile"), /for another size.*For 256 × \d+ work-items.*too little work/);
    await page.getByRole("combobox", { name: "Size" }).selectOption("16 million elements");
    await shows(view(page, "time").locator(".tile[aria-busy=false]"), /4,096 × 4,096/);
    const time = await figure(page, "Time").textContent();
    await openTab(page, "Devices");
    await shows(view(page, "devices").locator("[aria-current=true] td").first(), new RegExp(`^≈${time}`));
  });

  test("pasted code is timed at the size that it is given, and a pin says what it is of", async (t) => {
    const page = await site.playground(t);
    await openTab(page, "Time");
    await button(page, "Pin").click();
    await page.getByText("as pinned").waitFor();
    await replaceSource(page, FILL);
    await chooseDevice(page, "nvidia-sm90");
    await shows(view(page, "time").locator(".tile[aria-busy=false] .change"), /from [\d.]+ [µm]s of \w+ on AMD/);
    await page.locator("playground-app").evaluate(({ session }) => session.update({ global: [512] }));
    await shows(view(page, "time").locator(".tile"), /For 512 work-items\./);
  });

  test("a shared embed shows the time that its author saw", async (t) => {
    const page = await site.playground(t);
    await drop(page, { "copy.cl": STRIDED });
    await openTab(page, "Time");
    await shows(view(page, "time").locator(".tile[aria-busy=false]"), /4,096 × 4,096/);
    const [time, body] = [await figure(page, "Time").textContent(), await shared(page, "Embed")];
    const reader = await site.open(t, (await serve({ "/": { body: `<!doctype html>${body}` } })).url);
    await shows(figure(reader.page, "Time"), time);
  });

  test("a renamed template loses its old instance, and a search says that host code keeps its launch", async (t) => {
    const page = await site.playground(t);
    await replaceSource(
      page,
      "template <int N> __global__ void first(int *x) { x[blockIdx.x * blockDim.x + threadIdx.x] = N; }",
    );
    for (const name of ["first", "second"]) {
      await editSource(page, "first", name);
      await page.getByText(`the kernel '${name}' is a template`).waitFor();
      await page.getByPlaceholder("N", { exact: true }).fill("4");
      await button(page, "Add to the build options").click();
      await eventually(() => page.getByLabel("Build options").inputValue(), `-instantiate=${name}<4>`);
      await page.getByText("✓ 1 kernel").waitFor();
    }
    await editSource(page, "N; }", "N; } void go(int *x, int n) { second<4><<<n, n>>>(x); }");
    await openTab(page, "Tune");
    await page.getByLabel("Values of LOCAL_X").fill("64");
    await button(page, "Search").click();
    await page.getByText("Your launch is not rewritten.").waitFor();
  });

  test("proposed parameters are searched and applied, and the kernel still fills its buffer", async (t) => {
    const page = await site.playground(t);
    await drop(page, {
      "fill.cl": FILL,
      "fill.json": '{ "global": [64], "local": [64], "args": { "x": { "length": 2048 } } }',
    });
    await openTab(page, "Tune");
    await page.getByRole("combobox", { name: "Size" }).selectOption("1 million elements");
    await shows(view(page, "tune").locator("summary"), "Sizes and budget");
    await eventually(() => page.getByLabel("Global size x").inputValue(), "1048576 / EACH");
    await page.getByLabel("Values of EACH").fill("1, 32");
    await page.getByLabel("Values of LOCAL_X").fill("64, 128");
    await button(page, "Search").click();
    await shows(view(page, "tune").getByRole("status"), /^The fastest of 4 candidates on AMD/);
    await candidates(page)
      .filter({ hasText: /s\s*1\s*128/ })
      .getByRole("button")
      .click();
    await eventually(() => editorText(page), FILL.replace("EACH 32", "EACH 1"));
    const setup = () => page.locator("playground-app").evaluate(({ workspace }) => workspace.session.setup);
    await eventually(
      async () => (({ global, local, options }) => [global, local, options])(await setup()),
      [[2048], [128], ""],
    );

    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download T4").click()]);
    assert.equal(JSON.parse(await readFile(await download.path())).results.length, 4);
    await page.reload();
    await openTab(page, "Tune");
    await eventually(() => page.getByLabel("Values of EACH").inputValue(), "1, 32");
  });

  test("a dropped T1 file is searched, and a cancelled search says so", async (t) => {
    const page = await site.playground(t);
    const t1 = {
      ConfigurationSpace: { TuningParameters: [{ Name: "EACH", Type: "int", Values: "range(1, 400)" }] },
      KernelSpecification: {
        ...{ Language: "OpenCL", KernelName: "fill", KernelFile: "kernels/fill.cl", ProblemSize: [2 ** 20] },
        ...{ GridDivX: ["64", "EACH"], LocalSize: { X: "64" }, GlobalSize: { X: "1" } },
        Arguments: [{ Type: "int32", MemoryType: "Vector", Size: "2 * ProblemSize[0]" }],
      },
    };
    await drop(page, { "fill.cl": FILL.replace("#define EACH 32\n", ""), "t1.json": JSON.stringify(t1) });
    await button(page, "Search").click();
    await view(page, "tune").locator("progress[value]").waitFor();
    await button(page, "Cancel").click();
    await shows(view(page, "tune").getByRole("status"), /^Incomplete\. It was cancelled, after \d+ of 399 candidates/);
  });

  test('an embed predicts once it is asked to, and views="sweep" opens the search', async (t) => {
    const { page } = await site.open(t, "lessons/occupancy.html");
    const embed = page.locator("clscope-kernel:visible").last();
    await embed.evaluate((element) => (element.views = "devices"));
    await embed.scrollIntoViewIfNeeded();
    await button(embed, "Predict the time on each device").click();
    await shows(embed.locator("[aria-current=true] td").first(), /^≈[\d.]+ [µm]s/);
    await embed.evaluate((element) => (element.views = "sweep"));
    await button(embed, "Search").click();
    await eventually(() => candidates(embed).count(), 4);
  });
});

describe("with WebGPU", () => {
  const site = useSite({ webgpu: true });

  test("a measured search drops a wrong candidate", async (t) => {
    const page = await site.playground(t);
    const launch = {
      source: FILL,
      tune: { parameters: { EACH: [32, 16] } },
      global: [64],
      args: { x: { length: 2048 } },
    };
    await drop(page, { "fill.json": JSON.stringify(launch) });
    await view(page, "tune").getByRole("combobox", { name: "on" }).selectOption("gpu");
    await button(page, "Search").click();
    await shows(view(page, "tune").getByRole("status"), /measured$/);
    await shows(candidates(page), /^In use [\d.]+ [µm]?s 32$/);
    await page.getByText("1 candidate dropped, 1 for a wrong output").waitFor();
  });
});
