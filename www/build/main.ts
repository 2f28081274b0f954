// Writes the static site to www/dist, from the built package. Every link in it is relative, so it works under any path.

import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { packageFolder, root, siteFolder } from "../../scripts/lib/paths.js";
import { lessonPages, manualPages } from "./books.js";
import { framePage, playgroundPage, render } from "./layout.js";
import { referencePage } from "./reference.js";

const isHosted = (name: string): boolean => /\.(js|wasm|txt)$/.test(name) && name !== "cli.js";

function digest(folder: string, paths: string[]): string {
  const hash = paths.reduce((sum, path) => sum.update(readFileSync(join(folder, path))), createHash("sha256"));
  return hash.digest("hex").slice(0, 16);
}

/** It is named after its contents, so that no cache can pair one build's scripts with another's wasm. */
const release = digest(packageFolder, readdirSync(packageFolder).filter(isHosted).sort());

/** The site loads the package as any page would, and so serves the copy that other sites' embeds use. */
const hostedPackage: Plugin = {
  name: "hosted-package",
  setup(build) {
    const files: Record<string, string> = { clscope: "index.js", "clscope/element": "element.js" };
    build.onResolve({ filter: /^clscope(\/element)?$/ }, ({ path }) => ({
      path: `./clscope/${release}/${files[path]}`,
      external: true,
    }));
  },
};

const COMMON: BuildOptions = {
  absWorkingDir: join(root, "www"),
  outdir: siteFolder,
  bundle: true,
  minify: true,
  target: "es2022",
};

function copy(from: string, to: string, wanted: (name: string) => boolean = () => true): void {
  cpSync(from, join(siteFolder, to), { recursive: true, filter: (path) => path === from || wanted(basename(path)) });
}

/** Written last, since it lists all other files. Its text changes with theirs, which makes browsers fetch them anew. */
async function writeServiceWorker(): Promise<void> {
  const paths = readdirSync(siteFolder, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(siteFolder, path)).isFile())
    .sort();
  const define = {
    SITE_FILES: JSON.stringify(paths.map((path) => path.replaceAll(sep, "/"))),
    SITE_VERSION: JSON.stringify(digest(siteFolder, paths)),
  };
  await build({ ...COMMON, entryPoints: { offline: "pages/offline.ts" }, define });
}

rmSync(siteFolder, { recursive: true, force: true });
copy(packageFolder, `clscope/${release}`, isHosted);
for (const entry of ["index.js", "element.js"])
  writeFileSync(join(siteFolder, "clscope", entry), `export * from "./${release}/${entry}";\n`);
copy(join(root, "www/gallery"), "gallery");
copy(join(root, "www/lessons/kernels"), "lessons/kernels");
copy(join(root, "www/pages/icon.svg"), "icon.svg");
copy(join(root, "docs"), "manual", (name) => /\.(png|svg|json)$/.test(name));
for (const font of ["inter", "jetbrains-mono"])
  copy(join(root, "node_modules/@fontsource-variable", font, "LICENSE"), `fonts/${font}-LICENSE.txt`);

await Promise.all([
  build({
    ...COMMON,
    entryPoints: { playground: "playground/main.ts", worker: "playground/worker.ts", frame: "playground/frame.ts" },
    format: "esm",
    plugins: [hostedPackage],
  }),
  build({
    ...COMMON,
    entryPoints: ["pages/site.ts", "pages/site.css"],
    loader: { ".woff2": "file" },
    assetNames: "fonts/[name]",
  }),
]);

for (const page of [playgroundPage, framePage, ...lessonPages(), ...manualPages(), referencePage()]) {
  const file = join(siteFolder, page.path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, render(page));
}
await writeServiceWorker();
