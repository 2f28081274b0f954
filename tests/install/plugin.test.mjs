// `clscope/plugin` from the packed package: in each bundler, in TypeScript, and in the example app.

import assert from "node:assert/strict";
import { cpSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import { rollup } from "rollup";
import * as vite from "vite";
import { create } from "webgpu";
import webpack from "webpack";
import { launchChromium, openPage, root, serve } from "../browser/support/index.mjs";
import { examples } from "../node/support/manual.mjs";
import { execute, installIn, tarball, write } from "./support.mjs";

const project = installIn("plugin", tarball);
symlinkSync(join(root, "node_modules/@webgpu"), join(project, "node_modules/@webgpu"), "junction");
write(project, { "plugin.js": 'export { default } from "clscope/plugin";' });
const { default: clscope } = await import(pathToFileURL(join(project, "plugin.js")));

// Exported so that it is not collected, which would stop Dawn.
export const gpu = create([]);
const device = await (await gpu.requestAdapter()).requestDevice();
const browser = await launchChromium({ webgpu: true });
after(() => browser.close());

const FILES = {
  "clscope.json": '{ "define": { "GAIN": 10 }, "include": ["include"] }',
  "include/step.h": "#define STEP 1\n#warning from the header",
  "scale.cl": `#include <step.h>
kernel void scale(global float *x, float k) { x[get_global_id(0)] = x[get_global_id(0)] * k * GAIN + STEP; }
kernel void never_imported(global int *x) { printf("%d", *x); }`,
  "add.cu": "__global__ void add(float *x, float k) { x[threadIdx.x] += k; }",
  "half.wesl": "fn half(x: f32) -> f32 { return x / 2; }",
  "halve.wgsl": `import super::half::half;
@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@compute @workgroup_size(2) fn halve(@builtin(local_invocation_index) i: u32) { x[i] = half(x[i]); }
@compute @workgroup_size(2) fn never_imported() { x[0] = 0; }`,
  "main.js": `import { scale } from "./scale.cl";
import { add } from "./add.cu";
import { halve } from "./halve.wgsl";
import text from "./add.cu?raw";
export async function main(device) {
  const x = Float32Array.of(1, 2);
  await scale(device, { x, k: 0.5 }, { global: [2] });
  await add(device, { x, k: 100 }, { grid: [1], block: [2] });
  await halve(device, { x }, { global: [2] });
  return [...x, text];
}`,
};
const RESULT = [53, 55.5, FILES["add.cu"]];

const placeOf = ({ loc, message }) => `${loc.file}:${loc.line}:${loc.column + 1}: ${message}`;

/** Each builds `main.js` into `out/main.js`, and gives its messages as text that starts with their places. */
const BUNDLERS = {
  async rollup(folder) {
    const raw = {
      resolveId: (id) => (id.endsWith("?raw") ? join(folder, id) : null),
      load: (id) =>
        id.endsWith("?raw") ? `export default ${JSON.stringify(readFileSync(id.slice(0, -4), "utf8"))}` : null,
    };
    const warnings = [];
    const onwarn = (warning) => warnings.push(placeOf(warning));
    try {
      const bundle = await rollup({ input: join(folder, "main.js"), plugins: [clscope.rollup(), raw], onwarn });
      await bundle.write({ dir: join(folder, "out") });
      return { warnings, watched: bundle.watchFiles };
    } catch (error) {
      return { errors: [placeOf(error)] };
    }
  },
  async vite(folder) {
    const warnings = [];
    const rolldownOptions = { onwarn: (warning) => warnings.push(placeOf(warning)) };
    const build = { outDir: "out", lib: { entry: "main.js", formats: ["es"], fileName: "main" }, rolldownOptions };
    return vite.build({ root: folder, configFile: false, logLevel: "silent", plugins: [clscope.vite()], build }).then(
      () => ({ warnings }),
      (error) => ({ errors: error.errors.map(placeOf) }),
    );
  },
  async webpack(folder) {
    const settings = {
      ...{ context: folder, entry: "./main.js", mode: "production", plugins: [clscope.webpack()] },
      module: { rules: [{ resourceQuery: /raw/, type: "asset/source" }] },
      output: { path: join(folder, "out"), filename: "main.js", library: { type: "module" } },
      experiments: { outputModule: true },
    };
    const { compilation } = await new Promise((resolve, reject) =>
      webpack(settings, (error, stats) => (error ? reject(error) : resolve(stats))),
    );
    const [errors, warnings] = [compilation.errors, compilation.warnings].map((list) =>
      list.map(({ message }) => message.replace(/.*\n(Error: )?/, "")),
    );
    return errors.length ? { errors } : { warnings, watched: [...compilation.fileDependencies] };
  },
  async esbuild(folder) {
    const settings = { absWorkingDir: folder, entryPoints: ["main.js"], bundle: true, format: "esm", outdir: "out" };
    const textOf = ({ location: { file, line, column }, text }) =>
      `${join(folder, file)}:${line}:${column + 1}: ${text}`;
    return esbuild
      .build({ ...settings, loader: { ".cu": "text" }, logLevel: "silent", plugins: [clscope.esbuild()] })
      .then(
        ({ warnings }) => ({ warnings: warnings.map(textOf) }),
        ({ errors }) => ({ errors: errors.map(textOf) }),
      );
  },
};

for (const [name, build] of Object.entries(BUNDLERS)) {
  test(`${name} imports all three languages, and drops what is not used`, async () => {
    const folder = write(join(project, name), FILES);
    const { errors, warnings, watched } = await build(folder);
    assert.equal(errors, undefined);
    assert.equal(warnings.length, 1);
    assert.match(stripVTControlCharacters(warnings[0]), /include.step\.h:2:\d+: .*from the header/);
    for (const file of watched ? ["include/step.h", "half.wesl", "clscope.json"] : []) {
      assert.ok(watched.includes(join(folder, file)), file);
    }
    assert.deepEqual(readdirSync(join(folder, "out")), ["main.js"]);
    assert.doesNotMatch(readFileSync(join(folder, "out/main.js"), "utf8"), /never_imported|WebAssembly|printed more/);
    const { main } = await import(pathToFileURL(join(folder, "out/main.js")));
    assert.deepEqual(await main(device), RESULT);
  });

  test(`${name} reports an error in a header, and in the project file, at its line`, async () => {
    const folder = write(join(project, `${name}-broken`), {
      ...FILES,
      "include/step.h": "#define STEP 1\n\n  oops x;",
    });
    assert.match((await build(folder)).errors[0], /include.step\.h:3:3: .*oops/);
    write(folder, { "clscope.json": '{\n "device": "nvidia-sm1" }' });
    assert.match((await build(folder)).errors[0], /clscope\.json:2:12: .*nvidia-sm1/);
  });
}

test("esbuild's watch mode builds again when a header changes", async (t) => {
  const folder = write(join(project, "watch"), { ...FILES, "main.js": 'export { scale } from "./scale.cl";' });
  let ended;
  const built = () => new Promise((resolve) => (ended = resolve));
  const plugins = [clscope.esbuild(), { name: "end", setup: (build) => build.onEnd((result) => ended(result)) }];
  const settings = { absWorkingDir: folder, entryPoints: ["main.js"], bundle: true, write: false, logLevel: "silent" };
  const context = await esbuild.context({ ...settings, plugins });
  t.after(() => context.dispose());
  await Promise.all([built(), context.watch()]);
  write(folder, { "include/step.h": "#define STEP 4242" });
  assert.match((await built()).outputFiles[0].text, /4242/);
});

test("Vite's development server follows a header that is missing, made and changed, and the project file", async (t) => {
  const folder = write(join(project, "serve"), {
    ...FILES,
    "scale.cl": FILES["scale.cl"].replace("step.h", "later.h"),
    "index.html": `<script type="module">
      import { main } from "./main.js";
      document.title = (await main(await (await navigator.gpu.requestAdapter()).requestDevice()))[0];
    </script>`,
  });
  const settings = { root: folder, configFile: false, logLevel: "silent", server: { host: "127.0.0.1" } };
  const server = await vite.createServer({ ...settings, plugins: [clscope.vite()] });
  t.after(() => server.close());
  await server.listen();
  const { page } = await openPage(browser, server.resolvedUrls.local[0]);
  t.after(() => page.close());
  await page.locator("vite-error-overlay").getByText("later.h").first().waitFor();
  for (const [files, title] of [
    [{ "include/later.h": "#define STEP 1" }, "53"],
    [{ "include/later.h": "#define STEP 3" }, "54"],
    [{ "clscope.json": FILES["clscope.json"].replace("10", "20") }, "56.5"],
  ]) {
    write(folder, files);
    await page.waitForFunction((title) => document.title === title, title);
  }
});

function tsc(folder, ...flags) {
  try {
    return execute(folder, process.execPath, join(root, "node_modules/typescript/bin/tsc"), ...flags);
  } catch ({ stdout }) {
    return stdout;
  }
}

test("`clscope types` needs no bundler, and each wrong argument fails `tsc`", () => {
  const WRONG = [
    'scale(device, { x, k: "half" }, one)',
    "scale(device, { x: new Int32Array(2), k: 1 }, one)",
    "scale(device, { x: texture, k: 1 }, one)",
    "scale(device, { x: [1, 2], k: 1 }, one)",
    "scale(device, { x }, one)",
    "scale(device, { x, k: 1, y: 2 }, one)",
    "scale(device, { x, k: 1 }, { local: [2] })",
    "move(device, { ...all, body: { at: [1, 2], id: 1n } }, one)",
    "move(device, { ...all, body: { at: [1, 2, 3] } }, one)",
    "move(device, { ...all, map: buffer }, one)",
    "move(device, { ...all, tile: 64 }, one)",
  ];
  const start = `import { scale } from "./scale.cl"; import { move } from "./move.cl"; import wgsl from "./halve.wgsl";
    declare const device: GPUDevice, buffer: GPUBuffer, texture: GPUTexture;
    const [x, one] = [new Float32Array(2), { global: [2] }];
    const all = { body: { at: [1, 2, 3], id: 1n }, weights: [1, 2], map: texture, tile: { length: 8 } } as const;
    await scale(device, { x: { buffer, offset: 256 }, k: wgsl.length }, { grid: 1, block: [2] });
    await move(device, all, one); { using own = scale; }`;
  const compilerOptions = {
    strict: true,
    noEmit: true,
    target: "es2022",
    module: "nodenext",
    types: [],
    lib: ["es2022", "esnext.disposable"],
  };
  const folder = write(join(project, "typed"), {
    ...FILES,
    "move.cl": `typedef struct { float3 at; ulong id; } Body;
      kernel void move(Body body, constant float *weights, image2d_t map, local int *tile) {}`,
    "tsconfig.json": JSON.stringify({ compilerOptions: { ...compilerOptions, allowArbitraryExtensions: true } }),
    "use.ts": [start.replaceAll("\n", ""), ...WRONG].join("\n"),
  });
  const written = execute(folder, "npx", "--no-install", "clscope", "types", ".");
  assert.deepEqual(written.trim().split(/\r?\n/), [
    "add.d.cu.ts",
    "half.d.wesl.ts",
    "halve.d.wgsl.ts",
    "move.d.cl.ts",
    "scale.d.cl.ts",
  ]);
  const errors = tsc(folder).match(/^\S+?\(\d+/gm);
  assert.deepEqual(
    errors,
    WRONG.map((_, index) => `use.ts(${index + 2}`),
  );
});

test("the plugin's types fit each bundler's", () => {
  const from = (name) => JSON.stringify(join(root, "node_modules", name));
  const folder = write(join(project, "configs"), {
    "configs.ts": `import clscope from "clscope/plugin";
      clscope.vite() satisfies import(${from("vite/dist/node/index.js")}).PluginOption;
      clscope.rollup({ options: "-D N=1" }) satisfies import(${from("rollup/dist/rollup.js")}).Plugin;
      clscope.webpack() satisfies import(${from("webpack/types.js")}).WebpackPluginInstance;
      clscope.esbuild() satisfies import(${from("esbuild/lib/main.js")}).Plugin;`,
  });
  assert.equal(
    tsc(folder, "--noEmit", "--strict", "--skipLibCheck", "--module", "preserve", "--target", "es2022", "configs.ts"),
    "",
  );
});

test("the example blurs its photo in under ten lines, and ships at most 15 kB for it", async (t) => {
  const folder = join(project, "blur");
  cpSync(join(project, "node_modules/clscope/examples/blur"), folder, { recursive: true });
  for (const { file, text } of examples("app")) assert.equal(text, readFileSync(join(folder, file), "utf8").trimEnd());
  assert.ok(readFileSync(join(folder, "main.ts"), "utf8").trimEnd().split("\n").length < 10);
  await vite.build({ root: folder, logLevel: "error" });
  assert.equal(tsc(folder), "");
  const [script, ...others] = readdirSync(join(folder, "dist/assets")).filter((name) => !name.endsWith(".jpg"));
  const bytes = readFileSync(join(folder, "dist/assets", script));
  t.diagnostic(`${bytes.length} bytes, and ${gzipSync(bytes).length} with gzip`);
  assert.deepEqual(others, []);
  assert.ok(bytes.length <= 15_000, `${bytes.length} bytes, before any compression`);

  const server = await serve({ "/": join(folder, "dist") });
  t.after(server.close);
  const { page, errors } = await openPage(browser, server.url);
  t.after(() => page.close());
  // The same blur in JavaScript, along one row. The canvas shows the photo itself until the kernel has run.
  await page.waitForFunction(() => {
    const pixelsOf = (picture) => {
      const context = new OffscreenCanvas(384, 256).getContext("2d");
      context.drawImage(picture, 0, 0);
      return context.getImageData(0, 0, 384, 256).data;
    };
    const [sharp, soft] = [document.images[0], document.querySelector("canvas")].map(pixelsOf);
    let change = 0;
    for (let x = 6; x < 378; x++) {
      let sum = 0;
      for (let dy = -6; dy <= 6; dy++) {
        for (let dx = -6; dx <= 6; dx++) {
          sum += sharp[4 * (384 * (160 + dy) + x + dx)];
        }
      }
      const at = 4 * (384 * 160 + x);
      if (soft[at] !== Math.floor(sum / 169)) return false;
      change = Math.max(change, Math.abs(soft[at] - sharp[at]));
    }
    return change > 20;
  });
  assert.deepEqual(errors, []);
});
