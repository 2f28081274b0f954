// Whole CUDA programs in the playground and the embed.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "./support/index.mjs";
import {
  button,
  chooseDevice,
  editSource,
  eventually,
  replaceSource,
  shared,
  shows,
  siteFolder,
  useSite,
} from "./support/site.mjs";

const site = useSite({ webgpu: true });
const consoleOf = (scope) => scope.getByRole("group", { name: "Console" });
const status = (scope) => scope.locator("clscope-view-program [role=status]");
const findings = (scope) => scope.getByRole("list", { name: "Findings" });
const launchButton = (scope, name) => scope.getByRole("group", { name: "Timeline" }).getByRole("button", { name });

const DOUBLING = `#include <cstdio>
#include <cstdlib>
__global__ void scale(int *x, int by) { x[threadIdx.x] *= by; }
int main(int argc, char **argv) {
  int *x;
  cudaMallocManaged(&x, 4 * sizeof(int));
  for (int i = 0; i < 4; i++) x[i] = i;
  scanf("%d", x);
  for (int by = 2; by <= 3; by++) scale<<<1, 4>>>(x, by);
  cudaDeviceSynchronize();
  printf("%s <b>%d %d\\n", argv[argc - 1], x[0], x[3]);
  cudaFree(x);
}`;

async function embed(t, markup) {
  const body = `<!doctype html><script type="module" src="${site.url}clscope/element.js"></script>${markup}`;
  return (await site.open(t, (await serve({ "/": { body } })).url)).page;
}

test("a pasted program runs on the GPU with its input, and a launch opens with its real arguments", async (t) => {
  const page = await site.playground(t);
  await replaceSource(page, DOUBLING);
  await button(page, "Run the program").click();
  await shows(status(page), /Ended with status 0 on (?!the simulator)/);
  await page.getByText("Arguments and input").click();
  await page.getByLabel("Arguments", { exact: true }).fill('one "two words"');
  await page.getByLabel("Standard input").fill("7");
  await shows(status(page), /from before your last change/);
  await button(page, "Run program").click();
  await shows(consoleOf(page), "two words <b>42 18");

  await launchButton(page, "scale").nth(1).click();
  await page.getByText("This is launch 2 of 2").waitFor();
  const launch = await page.locator("playground-app").evaluate(async ({ session }) => {
    const { args, global, guessed } = await session.launch();
    return { by: args.by, x: [...(args.x.data ?? args.x)], global: global[0], guessed };
  });
  assert.deepEqual(launch, { by: 3, x: [14, 2, 4, 6], global: 4, guessed: [] });

  await page.reload();
  await chooseDevice(page, "nvidia-sm90");
  await button(page, "Run the program").click();
  await shows(consoleOf(page), "two words <b>42 18");
  await page.getByText("Times are predicted for this device").waitFor();

  const reader = await embed(t, (await shared(page, "Embed")).replace(/^<script.*\n/, ""));
  await button(reader, "Run program").click();
  await shows(consoleOf(reader), "two words <b>42 18");
});

test("an opened launch keeps its variables, and pointers that lead into one buffer", async (t) => {
  const page = await site.playground(t);
  await replaceSource(
    page,
    `__constant__ int by;
    struct Row { int *items; };
    __global__ void scale(Row from, int *to) { printf("got %d", from.items[0] * by + to[0]); }
    int main() {
      int five = 5, *x;
      cudaMallocManaged(&x, 8);
      x[0] = 8, x[1] = 2;
      cudaMemcpyToSymbol(by, &five, 4);
      scale<<<1, 1>>>(Row{x}, x + 1);
      cudaDeviceSynchronize();
    }`,
  );
  await button(page, "Run the program").click();
  await launchButton(page, "scale").click();
  await page.getByText("This is launch 1 of 1").waitFor();
  await page.getByRole("tab", { name: "Run" }).click();
  await button(page.locator("clscope-view-run"), "Run").click();
  await shows(page.getByRole("group", { name: "Printed text" }), "got 42");
  assert.equal(await page.getByText("Guessed:").count(), 0);
});

test("an error in host code is shown at its line, and an endless program can be cancelled", async (t) => {
  const page = await site.playground(t);
  await replaceSource(page, '#include <cuda_runtime.h>\nint main() {\n  prinf("started\\n");\n  for (;;) {}\n}');
  await button(page, "Run the program").click();
  await shows(page.locator("clscope-view-program [role=alert]"), /line 3.*prinf/);
  await page.locator(".cm-lintRange-error").waitFor();
  await editSource(page, "prinf", "printf");
  await button(page, "Run program").click();
  await shows(consoleOf(page), "started");
  await button(page, "Cancel").click();
  await editSource(page, "for (;;) {}", "return 3;");
  await button(page, "Run program").click();
  await shows(status(page), /status 3/);
});

test("a kernel's fault in a program leads to the pictures of that launch", async (t) => {
  const page = await site.playground(t);
  await replaceSource(page, DOUBLING.replace("<<<1, 4>>>", "<<<1, 5>>>"));
  await page.getByRole("tab", { name: "Program" }).click();
  await button(page, "Check program").click();
  await shows(findings(page), /Out of bounds line 3/);
  await button(page, "Check this launch, with pictures").first().click();
  await shows(page.locator("clscope-view-check li"), /Out of bounds line 3/);
});

test("the gallery's programs run, and only those about a mistake have one", async (t) => {
  const faulty = [];
  const page = await site.playground(t);
  for (const name of readdirSync(join(siteFolder, "gallery/programs"))) {
    await page.evaluate((id) => (location.hash = `#example=${id}`), name.replace(".cu", ""));
    await shows(page.locator(".file"), name);
    await button(page, "Check program").click();
    await shows(status(page), /Ended with status 0/);
    if (await findings(page).locator(".error").count()) faulty.push(name);
  }
  assert.deepEqual(faulty, ["bytes.cu", "early.cu"]);
});

test("an exercise expects a program's output, and host support loads only when it runs", async (t) => {
  const modules = () => site.server.requests.flatMap((path) => /clscope-(\w+)\.wasm$/.exec(path)?.[1] ?? []);
  site.server.requests.length = 0;
  const page = await embed(
    t,
    `<clscope-kernel editable argv="x" stdin="1"><script type="text/cuda">${DOUBLING}</script>
      <script type="application/json">{ "expect": { "stdout": "x <b>24 72\\n" } }</script></clscope-kernel>`,
  );
  await button(page, "Run program").waitFor();
  assert.deepEqual(modules(), ["cuda"]);
  await button(page, "Run program").click();
  await shows(status(page), /Not yet\./);
  await eventually(modules, ["cuda", "program"]);
  await editSource(page, "by <= 3", "by <= 4");
  await button(page, "Run program").click();
  await shows(status(page), /Correct\./);
  await editSource(page, "cudaDeviceSynchronize();", "");
  await button(page, "Run program").click();
  await shows(status(page), /Not yet\./);
});
