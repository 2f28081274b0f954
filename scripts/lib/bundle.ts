// Bundles pkg/src and the wasm modules into pkg/dist, and writes the declarations.
//
// `exports` in package.json chooses among the bundles:
//
//   pkg/dist          for browsers, Node and most bundlers, with the wasm modules as files
//   pkg/dist/inline   for esbuild's users, with the wasm modules inside scripts
//   pkg/dist/node     `clscope/element` for Node, where site generators import it

import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type BuildOptions, type Plugin, build, transformSync } from "esbuild";
import { groupChunks } from "./chunks.js";
import { packageFolder, root, wasmFolder } from "./paths.js";
import { executeNode, step } from "./process.js";
import { unlessCurrent } from "./stamp.js";
import { MODULE_NAMES, glueFile, wasmFile } from "./wasm.js";

const COMMON: BuildOptions = { absWorkingDir: root, bundle: true, format: "esm", target: "es2022" };

/** The one module that is neither bundled nor minified. Its head says why. */
const RUN_TIME_IMPORT = "run-time-import";

/** The components' styles are in template strings, which esbuild leaves as they are written. */
const minifyStyles: Plugin = {
  name: "minify-styles",
  setup(build) {
    const minify = (css: string): string => transformSync(css, { loader: "css", minify: true }).code.trim();
    build.onLoad({ filter: /pkg.src.(element|capture).*\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/(?<=\bcss`)[^`$\\]+(?=`[,;])/g, minify),
      loader: "ts",
    }));
  },
};

/** A console shows the class of an error or an object. esbuild's `keepNames` would keep every function's name too. */
const nameClasses: Plugin = {
  name: "name-classes",
  setup(build) {
    const named = '$& static { Object.defineProperty(this, "name", { value: "$1" }); }';
    build.onLoad({ filter: /pkg.src.(errors|objects|debug)\b.*\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/^export (?:abstract )?class (\w+).*\{$/gm, named),
      loader: "ts",
    }));
  },
};

// Chunks lie beside the entries, so that each of them finds the wasm modules beside itself.
const LIBRARY: BuildOptions = {
  ...COMMON,
  entryPoints: { index: "pkg/src/index.ts", element: "pkg/src/element/index.ts" },
  splitting: true,
  minify: true,
  // Node prints the whole line on which an uncaught error was thrown.
  lineLimit: 160,
  alias: { generated: wasmFolder },
  external: [`*/${RUN_TIME_IMPORT}.js`],
};

/** Bundled apart from the library, which it loads only when it needs it, so that it does not split an embed's chunks. */
const CAPTURE: BuildOptions = {
  ...LIBRARY,
  entryPoints: { capture: "pkg/src/capture/index.ts" },
  chunkNames: "capture-[hash]",
  keepNames: true,
  plugins: [
    minifyStyles,
    {
      name: "api-beside",
      setup: (build) =>
        build.onResolve({ filter: /^\.\.\/index\.js$/ }, () => ({ path: "./index.js", external: true })),
    },
  ],
};

/** The script tag that captures a page. */
const CAPTURE_PAGE: BuildOptions = {
  ...CAPTURE,
  entryPoints: { "capture-page": "pkg/src/capture/page.ts" },
  format: "iife",
  splitting: false,
};

/** What only Node runs: the command line and the tools' entry points. They import the API and each other by name. */
const TOOLS: BuildOptions = {
  ...COMMON,
  entryPoints: {
    cli: "pkg/src/cli/main.ts",
    config: "pkg/src/config/index.ts",
    plugin: "pkg/src/plugin/index.ts",
    "webpack-loader": "pkg/src/plugin/webpack-loader.ts",
  },
  platform: "node",
  // The `main` of jsonc-parser loads its parts in a way that no bundler follows.
  mainFields: ["module", "main"],
  external: ["clscope", "commander"],
};

/** `clscope lsp` loads this, so that no other command waits for its libraries. They `require` Node's modules. */
const LANGUAGE_SERVER: BuildOptions = {
  ...TOOLS,
  entryPoints: { lsp: "pkg/src/lsp/server.ts" },
  banner: { js: 'import { createRequire } from "node:module";\nconst require = createRequire(import.meta.url);' },
};

/** esbuild does not copy the target of `new URL(…, import.meta.url)`, so its users get the wasm inside scripts. */
const inlineWasm: Plugin = {
  name: "inline-wasm",
  setup(build) {
    build.onResolve({ filter: /^\.\/wasm-files\.js$/ }, () => ({ path: join(root, "pkg/src/wasm/wasm-inline.ts") }));
  },
};

/** Leaves the API out of a bundle, so that the bundle shares the wasm instance of the user's `import "clscope"`. */
const externalApi: Plugin = {
  name: "external-api",
  setup(build) {
    build.onResolve({ filter: /\/(index|first-report|launching)\.js$/ }, ({ resolveDir, path }) =>
      dirname(join(resolveDir, path)) === join(root, "pkg/src") ? { path: "clscope", external: true } : undefined,
    );
  },
};

async function bundleLibrary(outdir: string, options: BuildOptions = {}): Promise<void> {
  const plugins = [await groupChunks(LIBRARY), minifyStyles, nameClasses, ...(options.plugins ?? [])];
  await Promise.all([
    build({ ...LIBRARY, outdir, ...options, plugins }),
    build({ ...CAPTURE, outdir }),
    build({ ...COMMON, outdir, bundle: false, entryPoints: [`pkg/src/${RUN_TIME_IMPORT}.ts`] }),
  ]);
}

/** The limit on lines may break a string, and Vite takes the break in a file's address for a part of its name. */
function rejoinAddresses(folder: string): void {
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".js"))) {
    const text = readFileSync(join(folder, file), "utf8");
    const rejoined = text.replace(/new URL\(\s*"[^"]*"/g, (call) => call.replaceAll("\\\n", ""));
    if (rejoined !== text) writeFileSync(join(folder, file), rejoined);
  }
}

async function bundleAll(): Promise<void> {
  mkdirSync(packageFolder, { recursive: true });
  for (const name of readdirSync(packageFolder).filter((name) => name !== "types")) {
    rmSync(join(packageFolder, name), { recursive: true });
  }
  await Promise.all([
    bundleLibrary(packageFolder),
    bundleLibrary(join(packageFolder, "inline"), { plugins: [inlineWasm], loader: { ".wasm": "binary" } }),
    // Lit's build for browsers needs the DOM as it loads. Left as an import, Lit resolves to its build for Node.
    build({
      ...LIBRARY,
      entryPoints: { element: "pkg/src/element/index.ts" },
      outdir: join(packageFolder, "node"),
      external: ["lit"],
      plugins: [externalApi],
    }),
    build({ ...CAPTURE_PAGE, outdir: packageFolder }),
    build({ ...TOOLS, outdir: packageFolder }),
    // It is not minified and keeps no names, so that a user's bundler can drop each function that no kernel needs.
    build({ ...COMMON, entryPoints: { function: "pkg/src/function/index.ts" }, outdir: packageFolder }),
    build({ ...LANGUAGE_SERVER, outdir: packageFolder }),
  ]);
  rejoinAddresses(packageFolder);
  chmodSync(join(packageFolder, "cli.js"), 0o755);
  for (const file of MODULE_NAMES.map(wasmFile)) copyFileSync(file, join(packageFolder, basename(file)));
}

/** The source files that go into the bundles. */
export async function bundledFiles(): Promise<string[]> {
  const listing = { outdir: packageFolder, minify: false, write: false, metafile: true } as const;
  const results = await Promise.all(
    [LIBRARY, CAPTURE, TOOLS, LANGUAGE_SERVER].map((options) => build({ ...options, ...listing })),
  );
  return results.flatMap(({ metafile }) => Object.keys(metafile.inputs).map((file) => join(root, file)));
}

export function buildBundles(): Promise<void> {
  const generated = MODULE_NAMES.flatMap((name) => [wasmFile(name), glueFile(name)]);
  const inputs = ["pkg/src", "package-lock.json", "scripts/lib/bundle.ts", "scripts/lib/chunks.ts", ...generated];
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
