// Bundles pkg/src and the wasm modules into pkg/dist, and writes the declarations.

import { chmodSync, copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type BuildOptions, type Plugin, build } from "esbuild";
import { packageFolder, root, wasmFolder } from "./paths.js";
import { executeNode, step } from "./process.js";
import { unlessCurrent } from "./stamp.js";
import { MODULE_NAMES, glueFile, wasmFile } from "./wasm.js";

const COMMON: BuildOptions = { absWorkingDir: root, bundle: true, format: "esm", target: "es2022", write: false };

/** Lit needs these two as it loads, but a site generator imports `clscope/element` in Node, which has neither. */
const litWithoutDom: Plugin = {
  name: "lit-without-dom",
  setup(build) {
    const standIns = "const { HTMLElement = class {}, document = { createTreeWalker() {} } } = globalThis;\n";
    build.onLoad({ filter: /[\\/](lit-html|reactive-element)\.js$/ }, ({ path }) => ({
      contents: standIns + readFileSync(path, "utf8"),
    }));
  },
};

// Chunks lie beside the entries, so that each of them finds the wasm modules beside itself.
const LIBRARY: BuildOptions = {
  ...COMMON,
  entryPoints: { index: "pkg/src/index.ts", element: "pkg/src/element/index.ts" },
  splitting: true,
  minify: true,
  keepNames: true,
  // Node prints the whole line on which an uncaught error was thrown.
  lineLimit: 160,
  alias: { generated: wasmFolder },
  plugins: [litWithoutDom],
};

/** esbuild does not copy the target of `new URL(…, import.meta.url)`, so its users get the wasm inside scripts. */
const inlineWasm: Plugin = {
  name: "inline-wasm",
  setup(build) {
    build.onResolve({ filter: /^\.\/wasm-files\.js$/ }, () => ({ path: join(root, "pkg/src/wasm/wasm-inline.ts") }));
  },
};

async function bundle(options: BuildOptions): Promise<void> {
  for (const { path, text } of (await build(options)).outputFiles ?? []) {
    mkdirSync(dirname(path), { recursive: true });
    // Users' bundlers must leave our run-time imports alone, and minifying has dropped the comments that say so.
    writeFileSync(
      path,
      text.replace(/\bimport\(\s*([\w$]+)\s*\)/g, "import(/* webpackIgnore: true */ /* @vite-ignore */ $1)"),
    );
  }
}

async function bundleAll(): Promise<void> {
  mkdirSync(packageFolder, { recursive: true });
  for (const name of readdirSync(packageFolder).filter((name) => name !== "types")) {
    rmSync(join(packageFolder, name), { recursive: true });
  }
  await Promise.all([
    bundle({ ...LIBRARY, outdir: packageFolder }),
    bundle({
      ...LIBRARY,
      outdir: join(packageFolder, "inline"),
      plugins: [litWithoutDom, inlineWasm],
      loader: { ".wasm": "binary" },
    }),
    bundle({
      ...COMMON,
      entryPoints: { cli: "pkg/src/cli/main.ts" },
      outdir: packageFolder,
      platform: "node",
      external: ["clscope"],
    }),
  ]);
  chmodSync(join(packageFolder, "cli.js"), 0o755);
  for (const file of MODULE_NAMES.map(wasmFile)) copyFileSync(file, join(packageFolder, basename(file)));
}

/** The source files that go into the library. */
export async function bundledFiles(): Promise<string[]> {
  const { metafile } = await build({ ...LIBRARY, outdir: packageFolder, minify: false, metafile: true });
  return Object.keys(metafile.inputs).map((file) => join(root, file));
}

export function buildBundles(): Promise<void> {
  const generated = MODULE_NAMES.flatMap((name) => [wasmFile(name), glueFile(name)]);
  const inputs = ["pkg/src", "package-lock.json", "scripts/lib/bundle.ts", ...generated];
  const outputs = [join(packageFolder, "index.js")];
  return unlessCurrent({ name: "bundles", inputs, outputs }, () => step("Bundling the package", bundleAll));
}

export function buildDeclarations(): Promise<void> {
  const project = "pkg/tsconfig.declarations.json";
  const types = join(packageFolder, "types");
  return unlessCurrent({ name: "types", inputs: ["pkg/src", "tsconfig.json", project], outputs: [types] }, () => {
    rmSync(types, { recursive: true, force: true });
    return step("Writing declarations", () => executeNode("typescript/bin/tsc", ["--project", project]));
  });
}
