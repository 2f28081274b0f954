// WGSL in the playground and the embed: its dialects, its own views and words, and what it downloads.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folderOf } from "../node/support/cli.mjs";
import { root, serve } from "./support/index.mjs";
import {
  button,
  chooseDevice,
  editorText,
  editSource,
  figure,
  openTab,
  pick,
  shows,
  siteFolder,
  SQUARES,
  upload,
  useSite,
} from "./support/site.mjs";

const site = useSite();
const view = (scope, name) => scope.locator(`clscope-view-${name} > :not(style)`);
const example = (t, id) => site.playground(t, `#example=${id}`, { permissions: ["clipboard-read", "clipboard-write"] });

const SHADER = `#import app::tiles::{tile, SIDE}
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
@compute @workgroup_size(SIDE) fn main() { out[0] = tile[0]; }`;
const MODULE = "#define_import_path app::tiles\nconst SIDE = #{WIDTH}u;\nvar<workgroup> tile: array<f32, SIDE>;";

test("a missing module and its value are asked for, and an error in it is shown there", async (t) => {
  const page = await site.playground(t);
  await upload(page, { "main.wgsl": SHADER });
  await pick(button(page, "Choose app/tiles.wgsl…"), { "any.wgsl": MODULE });
  await page.getByLabel("Value of WIDTH").fill("20");
  await button(page, "Add to the build options").click();
  await shows(figure(page, "Local memory"), "80 B");
  await button(page, "app/tiles.wgsl").click();
  assert.deepEqual(await page.locator(".cm-content .directive").allTextContents(), ["#define_import_path", "#{WIDTH}"]);
  await editSource(page, "f32", "f33");
  await shows(page.getByLabel("Diagnostics"), /app\/tiles\.wgsl:3 'f33'/);
});

test("a folder's modules are found at any depth", async (t) => {
  const page = await site.playground(t);
  const folder = folderOf({ "passes/main.wgsl": SHADER, "lib/deep/x.wgsl": MODULE.replace("#{WIDTH}", "8") });
  await pick(button(page, "Folder"), folder);
  await shows(figure(page, "Local memory"), "32 B");
});

test("a script's shaders are chosen by name", async (t) => {
  const page = await site.playground(t);
  await upload(page, { "game.ts": readFileSync(join(siteFolder, "gallery/life.ts")) });
  await shows(view(page, "summary"), /in groups of 8 × 8/);
  for (const [name, size] of [
    ["invert", /32 × 16/],
    ["generation", /8 × 8/],
  ]) {
    await page.getByRole("combobox", { name: "Shader" }).selectOption(name);
    await shows(view(page, "summary"), size);
    assert.equal(await page.getByLabel("Build options").inputValue(), `-shader=${name}`);
  }
  assert.match(await editorText(page), /export const invert/);
});

test("bindings, padding, overrides and the call to copy follow the source", async (t) => {
  const page = await example(t, "particles");
  await shows(
    view(page, "bindings").getByRole("row", { name: "obstacles" }),
    /1 0 obstacles unused storage read .* 16 B/,
  );
  await shows(view(page, "bindings"), /Particle 64 bytes/);
  await editSource(
    page,
    "velocity: vec3f,\n  colour: vec4f,\n  age: f32,",
    "age: f32, velocity: vec3f, colour: vec4f,",
  );
  await shows(view(page, "bindings"), /Particle 48 bytes/);
  await shows(view(page, "request"), /default limits and features are enough/);
  await page.getByLabel("Override SIZE").pressSequentially("512");
  await shows(view(page, "request"), /maxComputeWorkgroupSizeX: 512/);
  assert.equal(await page.getByLabel("Build options").inputValue(), "-DSIZE=512");
  await button(page, "Copy").click();
  await button(page, "Copied").waitFor();
  assert.match(
    await page.evaluate(() => navigator.clipboard.readText()),
    /^const device = await adapter\.requestDevice\(\{\n/,
  );
});

test("no view of a shader has OpenCL's words, but for those of its queries", async (t) => {
  const page = await example(t, "slopes");
  await chooseDevice(page, "amd-gfx1030");
  const steps = {
    Overview: () => view(page, "ndrange").getByRole("img").waitFor(),
    Occupancy: () => shows(view(page, "occupancy"), /per invocation/),
    Run: () => view(page, "launch").getByText("heights").first().waitFor(),
    Check: async () => {
      await button(view(page, "check"), "Check").click();
      await shows(view(page, "steps"), /Step 1/);
    },
    WGSL: () => shows(view(page, "wgsl"), /runs as written/),
  };
  for (const [tab, ready] of Object.entries(steps)) {
    await openTab(page, tab);
    await ready();
    const text = await page.getByRole("tabpanel").ariaSnapshot();
    assert.doesNotMatch(text, /work-item|work-group|sub-group|local (memory|size)|NDRange|get_\w+_id|CLK?_/i, tab);
  }
});

test("an embed downloads the module of its language alone, and a shader's modules from beside it", async (t) => {
  const gallery = (name) => [`/${name}`, readFileSync(join(siteFolder, "gallery", name))];
  const files = [...["clouds.json", "clouds.wesl", "noise.wesl", "random.wesl"].map(gallery), ["/k.cl", SQUARES]];
  const views = "controls summary subgroups memory occupancy advice arguments queries devices bindings request";
  for (const [attributes, module] of [
    [`src="clouds.wesl" options="-DOCTAVES=2" views="${views}" editable`, "wgsl"],
    [`launch="clouds.json"`, "wgsl"],
    [`src="k.cl" views="${views}"`, "small"],
  ]) {
    const body = `<!doctype html><script type="module" src="${site.url}clscope/element.js"></script>
      <clscope-kernel device="amd-gfx1030" ${attributes}></clscope-kernel>`;
    const server = await serve(Object.fromEntries([...files, ["/", body]].map(([path, body]) => [path, { body }])));
    site.server.requests.length = 0;
    const { page } = await site.open(t, server.url);
    await figure(page, "Registers").waitFor();
    await page.waitForLoadState("networkidle");
    const modules = site.server.requests.flatMap((path) => /clscope-(\w+)\.wasm$/.exec(path)?.[1] ?? []);
    assert.deepEqual(modules, [module], attributes);
  }
});

test("the modules for one language hold no other front end, nor wgpu, and the full one has no C++", () => {
  const has = (module, text) => readFileSync(join(root, `pkg/dist/clscope-${module}.wasm`)).includes(text);
  const signs = ["async_work_group_copy", "workgroupUniformLoad", "createComputePipeline", "cooperative_groups"];
  assert.deepEqual(
    ["small", "wgsl", "cuda", "full"].map((module) => signs.filter((sign) => has(module, sign))),
    [[signs[0]], [signs[1]], [signs[0], signs[3]], signs.slice(0, 3)],
  );
});
