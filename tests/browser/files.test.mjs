// Files, folders, fixes in place, drafts, and input that is bad or hostile.

import assert from "node:assert/strict";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { root, serve } from "./support/index.mjs";
import {
  assertResult,
  button,
  editorText,
  editSource,
  eventually,
  figure,
  isInView,
  openTab,
  pick,
  replaceSource,
  shared,
  shows,
  siteFolder,
  SQUARES,
  upload,
  useSite,
} from "./support/site.mjs";

const site = useSite();
const NEEDY =
  '#include "size.h"\nkernel void k(global int *p) { local int a[SIZE * COPIES]; a[p[0]] = 1; p[1] = a[p[2]]; }';
const problem = (page) => page.locator("playground-app .frame > [role=alert]");
const fragment = (text) => `#v1=${deflateSync(text).toString("base64url")}`;

test("a missing header and an undefined macro are fixed in place", async (t) => {
  const page = await site.playground(t);
  await upload(page, { "needy.cl": NEEDY });
  await pick(button(page, "Choose size.h…"), { "any-name.h": "#define SIZE 10" });
  await page.getByLabel("Value of COPIES").fill("1 + 2");
  await button(page, "Add to the build options").click();
  await shows(figure(page, "Local memory"), "48 B");
  await button(page, "size.h").click();
  await editSource(page, "10", "20");
  await shows(figure(page, "Local memory"), "88 B");
});

test("each missing macro keeps its own value, and a type is offered as one", async (t) => {
  const page = await site.playground(t);
  await upload(page, { "k.cl": "kernel void k(global int *p) { local int a[N], b[M]; local T c[1]; }" });
  await page.getByLabel("Value of M").fill("20");
  await page.getByLabel("Value of N").fill("100");
  for (const name of ["N", "M", "T"]) {
    await page.getByLabel(`Value of ${name}`).press("Enter");
    await page.getByLabel(`Value of ${name}`).waitFor({ state: "detached" });
  }
  assert.equal(await page.getByLabel("Build options").inputValue(), "-DN=100 -DM=20 -DT=float");
});

test("a real file opens at its kernel, whose two dimensions get a tile", async (t) => {
  const page = await site.playground(t);
  const source = `${"// Licence\n".repeat(300)}kernel void k(global int *p) { p[get_global_id(1)] = get_global_id(0); }`;
  await upload(page, { "Late Kernel.CL": source });
  await page.getByText("16 × 16 work-items make").waitFor();
  await eventually(() => isInView(page, "kernel void k"), true);

  await upload(page, { "needy.cl": `#include "a.h"\n${source}` });
  await pick(button(page, "Choose a.h…"), { "a.h": "// Nothing." });
  await button(page, "a.h").waitFor();
  await eventually(() => isInView(page, "kernel void k"), true);
});

test("a launch brings its source and arguments, and a faulty one names its fault", async (t) => {
  const page = await site.playground(t);
  const launch = {
    file: "src\\b.cl",
    global: [2],
    local: [2],
    args: [
      { buffer: "int", data: [5, 6] },
      { scalar: "int", value: 1 },
    ],
  };
  const utf16 = (json) => Buffer.from(`\ufeff${JSON.stringify(json)}`, "utf16le");
  await upload(page, { "a.cl": NEEDY, "b.cl": SQUARES, "RUN.JSON": utf16(launch) });
  await shows(figure(page, "Local memory"), "400 B");
  await assertResult(page, "out", [25, 36]);
  await page.getByText("What was given for out does not fit the signature").waitFor();
  for (const [name, content, message] of [
    ["run.json", utf16({ ...launch, locl: [1] }), /no field "locl"/],
    ["run.json", utf16({ ...launch, version: 2 }), /version is not 1/],
    ["run.json", utf16({ steps: [launch] }), /with steps cannot be shown/],
    ["run.json", '{ "global": [2] "local": [1] }', /The launch cannot be read/],
  ]) {
    await upload(page, { [name]: content });
    await shows(problem(page), message);
  }
  assert.equal(await editorText(page), SQUARES);
});

test("an included .cl file joins the program that asks for it, whose kernels can be picked", async (t) => {
  const page = await site.playground(t);
  await upload(page, { "main.cl": `kernel void first(void) {}\n#include "more.cl"` });
  await button(page, "Choose more.cl…").waitFor();
  await upload(page, { "more.cl": SQUARES });
  await page.getByRole("combobox", { name: "Kernel" }).selectOption("squares");
  await shows(figure(page, "Local memory"), "400 B");
  await eventually(() => editorText(page), SQUARES);
});

test("a folder brings its kernels and headers, and offers the include path", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "clscope-"));
  t.after(() => rm(folder, { recursive: true }));
  const files = {
    "src/a.cl": NEEDY,
    "src/b.cl": SQUARES,
    "my headers/size.h": "#define SIZE 3\n#define COPIES 2",
    "logo.png": "\0\0",
  };
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  const page = await site.playground(t);
  await pick(button(page, "Folder"), folder);
  await button(page, "Use my headers/size.h").click();
  await shows(figure(page, "Local memory"), "24 B");
  await button(page, "src/b.cl").click();
  await button(page, "Compile this file").click();
  await shows(figure(page, "Local memory"), "400 B");
  await shows(problem(page), "");
});

test("a file dropped on the editor opens, in UTF-16 with CRLF as in UTF-8", async (t) => {
  const page = await site.playground(t);
  const bytes = [...Buffer.from(`\ufeff${SQUARES.replaceAll("\n", "\r\n")}`, "utf16le")];
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "dropped.cl"));
    return transfer;
  }, bytes);
  await page.locator(".cm-content").dispatchEvent("drop", { dataTransfer });
  await shows(figure(page, "Local memory"), "400 B");
  assert.equal(await editorText(page), SQUARES);
});

test("a code object, a ptxas log and a clinfo dump each bring their own figures", async (t) => {
  const page = await site.playground(t);
  const summary = page.locator("clscope-view-summary .stack");
  const fixture = (path) => readFile(join(root, "tests/fixtures/devices", path));
  await upload(page, { "k.hsaco": await fixture("amd/gfx906.hsaco") });
  await page.getByRole("combobox", { name: "Kernel" }).selectOption("spills");
  await shows(summary, /gfx906.*Registers exact 22 /);
  await page.reload();
  await shows(summary, /gfx906.*Registers exact 22 /);

  await upload(page, { "calls.cl": "kernel void calls(void) {}", "build.log": await fixture("nvidia/ptxas.log") });
  await shows(summary, /sm_86.*Registers exact 40 /);
  await upload(page, { "squares.cl": SQUARES, "clinfo.txt": await fixture("clinfo/h100.raw.txt") });
  await shows(summary, /^squares .*H100/);
});

test("a compiler's text is a report of its own, and pasted clinfo offers each of its GPUs", async (t) => {
  const page = await site.playground(t);
  const summary = page.locator("clscope-view-summary .stack");
  const device = page.getByRole("combobox", { name: "Device" });
  const fixture = (path) => readFile(join(root, "tests/fixtures/devices", path), "utf8");
  await upload(page, { "k.s": await fixture("imports/listing-gfx1030.s") });
  await shows(summary, /^reverse .*gfx1030.*512 B.*Registers exact 3 /);
  await upload(page, { "used.txt": await fixture("imports/ptxas-used-line.txt") });
  await shows(summary, /unknown architecture.*Registers exact 48 /);
  await device.selectOption("nvidia-sm86");
  await shows(figure(page, "Occupancy"), "83%");

  await upload(page, { "squares.cl": SQUARES });
  await shows(summary, /^squares /);
  const text = (await fixture("clinfo/intel-xe-lp.human.txt")) + (await fixture("imports/amd-clinfo-gfx1031.txt"));
  await page.locator(".cm-content").evaluate((editor, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, composed: true }));
  }, text);
  await shows(page.getByRole("alert"), /2 devices, and #2 gfx1031 was taken/);
  await shows(summary, /^squares .*gfx1031/);
  await device.selectOption("#1");
  await shows(summary, /^squares .*Iris Xe/);
  assert.equal(await editorText(page), SQUARES);
});

test("huge, binary and unknown files are refused by name, and the text stays", async (t) => {
  const page = await site.playground(t);
  await replaceSource(page, SQUARES);
  for (const [name, content, message] of [
    ["huge.cl", " ".repeat(17 << 20), /huge\.cl is too large/],
    ["photo.cl", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), /photo\.cl cannot be read/],
    ["notes.json", "{", /notes\.json is neither a launch nor a device profile/],
  ]) {
    await upload(page, { [name]: content });
    await shows(problem(page), message);
    assert.equal(await editorText(page), SQUARES);
  }
});

test("empty and kernel-less files name their cause, and earlier text is a draft", async (t) => {
  const page = await site.playground(t);
  await replaceSource(page, SQUARES);
  await upload(page, { "empty.cl": "" });
  await shows(page.getByRole("list", { name: "Diagnostics" }), /empty/);
  await upload(page, { "plain.cl": "int twice(int x) { return 2 * x; }" });
  await shows(page.getByRole("list", { name: "Diagnostics" }), /kernel/);
  await button(page, "Examples").click();
  await button(page.getByRole("dialog"), "kernel.cl").click();
  await eventually(() => editorText(page), SQUARES);
});

test("a damaged link gets a message, and the draft stays", async (t) => {
  const page = await site.playground(t);
  await replaceSource(page, SQUARES);
  const good = new URL(await shared(page, "Link")).hash;
  for (const [hash, message] of [
    [good.slice(0, -3), /damaged/],
    [good.replace("#v2", "#v3"), /newer version/],
    [fragment('{"source":"","fileName":"a.cl","local":"many"}'), /damaged/],
    [fragment(" ".repeat(40 << 20)), /limit of 32 MiB/],
    ["#example=nothing", /no example called "nothing"/],
  ]) {
    await page.goto("about:blank");
    await page.goto(site.url + hash);
    await shows(problem(page), message);
    await eventually(() => editorText(page), SQUARES);
  }
});

test("markup in sources, names and output stays text, also in the copied embed", async (t) => {
  const hostile = "</script></pre><img src=x onerror=alert(1)>&amp;";
  const source = `#warning ${hostile}\n\n\nkernel void k(void) { printf("${hostile}"); }`;
  const page = await site.playground(
    t,
    fragment(JSON.stringify({ source, fileName: `${hostile}.cl`, global: [1], local: [1] })),
  );
  await button(page, `${hostile}.cl`).waitFor();
  await button(page, "Run the kernel").click();
  await shows(page.getByRole("group", { name: "Printed text" }), hostile);
  await openTab(page, "Overview");
  const markup = (await shared(page, "Embed")) + (await shared(page, "Iframe"));
  assert.equal(await page.locator("main img").count(), 0);
  assert.doesNotMatch(markup, /\n\s*\n/);

  const blog = await serve({ "/": { body: `<!doctype html>${markup}` } });
  const { page: post } = await site.open(t, blog.url);
  for (const embed of [post.locator("clscope-kernel"), post.frameLocator("iframe").locator("clscope-kernel")]) {
    await embed.scrollIntoViewIfNeeded();
    await shows(figure(embed, "Sub-groups"), "1");
    await eventually(() => editorText(embed), source);
    assert.equal(await embed.locator("img").count(), 0);
  }
  assert.equal(await post.locator("img").count(), 0);
});

test("after one visit the whole site works offline", async (t) => {
  const server = await serve({ "/offline/": siteFolder });
  const page = await site.playground(t, `${server.url}/offline/`, { serviceWorkers: "allow" });
  await eventually(() => page.evaluate(() => navigator.serviceWorker.controller?.state), "activated");
  await server.close();
  await page.reload();
  await button(page, "Examples").click();
  await page.getByRole("button", { name: "Hello, work-items" }).click();
  await button(page, "hello.cl").waitFor();
  await button(page, "Run the kernel").click();
  await shows(page.getByRole("group", { name: "Printed text" }), /work-item 7 is number 3/);
  await page.goto(`${server.url}/offline/lessons`);
  assert.equal(page.url(), `${server.url}/offline/lessons/`);
  await page.goto(`${server.url}/offline/lessons/sub-groups`);
  await page.getByText("2 sub-groups").first().waitFor();
});
