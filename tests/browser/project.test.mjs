// Whatever the user gives stays with what it was given for, and every view agrees with it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { root, serve } from "./support/index.mjs";
import {
  assertResult,
  button,
  chooseDevice,
  chooseKernel,
  drop,
  editorText,
  editSource,
  eventually,
  figure,
  openTab,
  pick,
  renameFile,
  replaceSource,
  shared,
  shows,
  SQUARES,
  useSite,
} from "./support/site.mjs";

const CLINFO = readFileSync(join(root, "tests/fixtures/devices/clinfo/intel-xe-lp.human.txt"), "utf8");
const LOG = `ptxas info    : Compiling entry function 'squares' for 'sm_86'
ptxas info    : Used 40 registers, 1092 bytes smem`;
const NEEDY = `#include "lib/size.h"
kernel void k(global int *p) { local int a[SIZE * COPIES]; a[p[0] % 2] = 1; p[1] = a[0]; }`;
const PAIR = `kernel void copy(global const float *in, global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void other(global int *p) { p[get_global_id(0)] = 1; }`;

const summary = (scope) => scope.locator("clscope-view-summary .stack");
const imports = (scope) => scope.getByRole("list", { name: "Imports" });
const messages = (page) => page.locator("playground-app .frame > [role=alert]");
const valueOf = (page, label) => () => page.getByLabel(label).inputValue();
const row = (page, name) => page.locator("clscope-view-devices tr", { has: button(page, name) });

for (const webgpu of [true, false]) {
  describe(webgpu ? "with WebGPU" : "without WebGPU", () => {
    const site = useSite({ webgpu });

    async function withFiles(t, files) {
      const page = await site.playground(t);
      await drop(page, files);
      return page;
    }

    test("a log is listed, is exact only for its own source and options, and can be removed", async (t) => {
      const page = await withFiles(t, { "squares.cl": SQUARES, "build.log": LOG });
      await shows(summary(page), /sm_86.*1,092 B.*Registers exact 40 /);
      await shows(imports(page), /^build\.log gives the report its figures/);

      await editSource(page, "spare[100]", "spare[16384]");
      await shows(summary(page), /sm_86.*Local memory estimated 64 KiB.*Registers estimated/);
      await page.reload();
      await shows(imports(page), /is not used: the source or the build options have changed/);
      await editSource(page, "spare[16384]", "spare[100]");
      await shows(figure(page, "Local memory"), "1,092 B");
      await page.getByLabel("Build options").fill("-DFAST");
      await shows(figure(page, "Local memory"), "400 B");
      await page.getByLabel("Build options").fill("");
      await shows(figure(page, "Local memory"), "1,092 B");

      await button(page, "Remove build.log").click();
      await shows(summary(page), /400 B.*Registers estimated/);
      await imports(page).waitFor({ state: "detached" });
    });

    test("a log that cannot be read is refused, and one in an old draft does not block the report", async (t) => {
      const setup = JSON.stringify({
        source: SQUARES,
        fileName: "squares.cl",
        ptxasLog: "ptxas fatal   : Out of memory",
      });
      const localStorage = [
        { name: "clscope:draft:1:1-a", value: JSON.stringify({ savedAt: 1, precious: true, setup }) },
      ];
      const storageState = { cookies: [], origins: [{ origin: site.server.url, localStorage }] };
      const page = await site.playground(t, "", { storageState });
      await shows(imports(page), /is not used: it is not what ptxas or clang prints/);
      await drop(page, { "build.txt": "ptxas info    : 0 bytes gmem" });
      await shows(messages(page), /build\.txt cannot be used/);
      await shows(figure(page, "Local memory"), "400 B");
    });

    test("the Devices tab has the log, the imported GPU and the lanes, whichever device is chosen", async (t) => {
      const page = await withFiles(t, { "squares.cl": SQUARES, "build.log": LOG });
      // As text that is dragged there, it reaches the editor without a paste event.
      await replaceSource(page, CLINFO);
      await shows(summary(page), /^squares .*Iris Xe/);
      assert.equal(await editorText(page), SQUARES);
      await chooseDevice(page, "amd-gfx1030");
      await page.getByLabel("Local size").fill("128");
      await page.getByRole("combobox", { name: "Lanes" }).selectOption("64");
      await chooseDevice(page, "amd-gfx906");
      await page.reload();

      await openTab(page, "Devices");
      await shows(row(page, "nvidia-sm86"), /1,092 B ?of 48 KiB 40 /);
      await shows(row(page, "nvidia-sm90"), /400 B.*≈\d/);
      await shows(row(page, "amd-gfx1030"), /128 2 ?of 64 lanes/);
      await button(row(page, "#1"), "#1").click();
      await shows(page.locator("clscope-view-devices [aria-current=true]"), /^#1 .*Iris Xe/);
      await button(imports(page), "Show that GPU").click();
      await openTab(page, "Overview");
      await shows(summary(page), /sm_86.*1,092 B.*Registers exact 40 /);
    });

    test("an embed's code has the lanes, the registers, the imported GPU and the log", async (t) => {
      const page = await withFiles(t, { "squares.cl": SQUARES, "build.log": `${LOG}\n\n"<&>` });
      await page.getByLabel("Local size").fill("128");
      const markup = [await shared(page, "Embed")];
      await drop(page, { "clinfo.txt": CLINFO });
      markup.push(await shared(page, "Embed"));
      await chooseDevice(page, "amd-gfx1030");
      await page.getByRole("combobox", { name: "Lanes" }).selectOption("64");
      await openTab(page, "Occupancy");
      await page.getByLabel("Your compiler's register count").fill("96");
      markup.push(await shared(page, "Embed"), await shared(page, "Iframe"));

      const blog = await serve({ "/": { body: `<!doctype html>${markup.join("")}` } });
      const { page: post } = await site.open(t, blog.url, { viewport: { width: 900, height: 5000 } });
      const [logged, imported, tuned] = await post.locator("clscope-kernel").all();
      await shows(summary(logged), /sm_86.*1,092 B.*Registers exact 40 /);
      await shows(summary(imported), /Iris Xe/);
      for (const embed of [tuned, post.frameLocator("iframe").locator("clscope-kernel")])
        await shows(summary(embed), /of 64 lanes.*Registers exact 96 /);
    });

    test("files that are asked for, dropped again, renamed or removed keep the rest", async (t) => {
      const page = await withFiles(t, { "k.cl": NEEDY });
      await page.getByLabel("Build options").fill("-DCOPIES=2");
      await drop(page, { "size.h": '#include "parts/more.cl"\n#define SIZE 10' });
      await drop(page, { "more.cl": "kernel void more(void) {}" });
      await chooseKernel(page, "k");
      await shows(figure(page, "Local memory"), "80 B");
      await page.getByLabel("Local size").fill("96");

      await drop(page, { "size.h": "#define SIZE 20" });
      await shows(figure(page, "Local memory"), "160 B");
      await drop(page, { "k.cl": NEEDY.replace("SIZE * COPIES", "SIZE * COPIES + 1") });
      await shows(summary(page), /^k in groups of 96 .*164 B/);

      await renameFile(page, "k.cl", "lib/size.h");
      await shows(messages(page), /There is a file called lib\/size\.h already/);
      await page.getByLabel("New name of k.cl").fill("mine.cl");
      await page.keyboard.press("Enter");
      await button(page, "lib/size.h").click();
      await button(page, "Remove").click();
      await button(page, "Choose lib/size.h…").waitFor();
      await button(page, "Undo").click();
      await button(page, "parts/more.cl").click();
      await button(page, "Remove").click();
      await page.reload();
      await shows(page.locator(".files .file"), "mine.cl lib/size.h");
      await shows(summary(page), /^k in groups of 96 .*164 B/);
    });

    test("sizes and data stay with their kernel and parameter, and numbers keep their values", async (t) => {
      const page = await withFiles(t, { "pair.cl": PAIR });
      await page.getByLabel("Local size").fill("2");
      await openTab(page, "Run");
      await page.getByLabel("Global size").fill("4");
      await pick(button(page, "Load in from a file"), { "numbers.csv": "3\n1\n4\n2" });
      await assertResult(page, "out", [3, 1, 4, 2]);
      await chooseKernel(page, "other");
      await eventually(valueOf(page, "Local size"), "");
      await chooseKernel(page, "copy");

      await editSource(page, "void copy(", "void twice(global const float *first, ");
      await editSource(page, "= in[", "= 2 * in[");
      await assertResult(page, "out", [6, 2, 8, 4]);
      await editSource(page, "float *in, global float *out", "int *in, global int *out");
      await editSource(page, "2 * in[", "3 * in[");
      await assertResult(page, "out", [9, 3, 12, 6]);
      assert.deepEqual([await valueOf(page, "Local size")(), await valueOf(page, "Global size")()], ["2", "4"]);
    });

    test("code that is pasted over an example gets nothing of it, and undo brings it back", async (t) => {
      const page = await site.playground(t);
      const mine =
        "kernel void reduce(global const float *values, global float *sums, local float *scratch) {\n  sums[0] = 7;\n}";
      await replaceSource(page, mine);
      await shows(page.locator(".files .file"), "kernel.cl");
      await eventually(valueOf(page, "Local size"), "");
      assert.deepEqual([await page.locator(".tip").count(), await valueOf(page, "Global size")()], [0, ""]);
      await page.locator(".cm-content").press("ControlOrMeta+z");
      await shows(page.locator(".files .file, .tip b"), "reduce.cl Tree reduction.");
      await eventually(valueOf(page, "Local size"), "256");
    });

    test("a refused value stays in its field, and nothing runs until it is mended", async (t) => {
      const page = await site.playground(t, "#example=saxpy");
      const field = page.getByLabel("Value of a");
      await field.fill("");
      await field.pressSequentially("1,5");
      await button(page, "Run the kernel").click();
      await shows(page.locator("clscope-view-run [role=alert]"), /Nothing ran, since "Value of a" cannot be read/);
      await openTab(page, "Check");
      await button(page, "Check").click();
      await shows(page.locator("clscope-view-check [role=alert]"), /Nothing ran/);
      await openTab(page, "Run");
      assert.deepEqual([await field.inputValue(), await page.locator("clscope-buffer").count()], ["1,5", 0]);
      await field.fill("1.5");
      await assertResult(page, "y", [0, 2.5, 5]);
    });

    test("the prompt defines a macro that is called, and the one that an #error asks for", async (t) => {
      const source = `#ifndef REAL_BITS
#error Say how wide
#endif
#define TWICE(x) JOIN(x, /* , */ min(x, 9))
kernel void k(global int *out) { out[get_global_id(0)] = OP(TWICE(3), 7); }`;
      const page = await withFiles(t, { "k.cl": source });
      for (const [name, value] of Object.entries({ REAL_BITS: "32", OP: "((a) * (b))", JOIN: "" })) {
        await page.getByLabel(`Value of ${name}`).fill(value);
        await page.keyboard.press("Enter");
        await page.getByLabel(`Value of ${name}`).waitFor({ state: "detached" });
      }
      assert.equal(
        await valueOf(page, "Build options")(),
        '-DREAL_BITS=32 -DOP(a,b)="((a) * (b))" -DJOIN(a,b)=((a)+(b))',
      );
      await assertResult(page, "out", [42]);
    });

    test("while the source has errors, all views show the last version that compiled", async (t) => {
      const page = await withFiles(t, { "squares.cl": SQUARES });
      await shows(figure(page, "Local memory"), "400 B");
      await editSource(page, "spare[100];", "spare[200] oops;");
      await page.getByText("Out of date.").waitFor();
      await chooseDevice(page, "amd-gfx906");
      await page.getByLabel("Local size").fill("128");
      await shows(summary(page), /groups of 128 on .*gfx906.*Sub-groups \w+ 2 .*400 B/);
      await page.getByText("128 work-items make 2 sub-groups").waitFor();
      await openTab(page, "Devices");
      await shows(page.locator("clscope-view-devices [aria-current=true]"), /^amd-gfx906 .*128 2 ?of 64 lanes.*400 B/);
      await openTab(page, "WGSL");
      await shows(page.locator("clscope-view-wgsl .listing"), /fn squares/);
    });

    test("the report is for the local size that runs", async (t) => {
      const source = `kernel void k(global int *out) {
        local int tile[8][8];
        tile[get_local_id(1)][get_local_id(0)] = get_local_size(0) * get_local_size(1);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = tile[get_local_id(0)][get_local_id(1)];
      }`;
      const page = await withFiles(t, { "k.cl": source });
      await shows(summary(page), /^k in groups of 8 × 8 /);
      await page.getByText("8 × 8 work-items make").waitFor();
      await assertResult(page, "out", [64]);
    });

    test("a WGSL project asks for its modules and values, and a script gives its shader", async (t) => {
      const main = `import package::util::LENGTH;
        var<workgroup> spare: array<u32, LENGTH>;
        @compute @workgroup_size({SIZE}) fn main() { spare[0] = 1; }`;
      const page = await withFiles(t, { "main.wesl": main });
      await page.getByLabel("Value of SIZE").fill("48");
      await page.keyboard.press("Enter");
      await page.getByRole("button", { name: /^Choose util\.w/ }).waitFor();
      await drop(page, { "util.wgsl": "const LENGTH = 8;" });
      await shows(summary(page), /^main in \w+ of 48 .*32 B/);
      await drop(page, { "util.wgsl": "const LENGTH = 16;" });
      await shows(summary(page), /^main .*64 B/);
      await drop(page, { "app.ts": "// Not ptxas.\nconst code = `@compute @workgroup_size(24) fn step() {}`;" });
      await shows(summary(page), /^step in \w+ of 24 /);
    });
  });
}
