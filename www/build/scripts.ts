// The site's scripts and styles: a copy of the package, the bundles of www/playground and www/pages, and the service
// worker.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { build, type BuildOptions, type Plugin } from "esbuild";
import { packageFolder, root, siteFolder } from "../../scripts/lib/paths.js";
import { digest, filesUnder } from "../../scripts/lib/stamp.js";

const PACKAGE_ENTRIES: Record<string, string> = { clscope: "index.js", "clscope/element": "element.js" };

const CAPTURE_SCRIPT = "capture-page.js";

const COMMON: BuildOptions = {
  absWorkingDir: join(root, "www"),
  outdir: siteFolder,
  bundle: true,
  minify: true,
  target: "es2022",
};

/**
 * Copies the package's files for browsers to `clscope/HASH/`, and gives that folder. A folder that is named after its
 * contents stops a cache from pairing one build's scripts with another's wasm. Other sites' embeds load
 * `clscope/element.js`, which leads there.
 */
function hostPackage(): string {
  const names = readdirSync(packageFolder).filter((name) => /\.(js|wasm|txt)$/.test(name) && name !== "cli.js");
  const hash = digest(names.sort().map((name) => join(packageFolder, name)));
  const folder = join(siteFolder, "clscope", hash);
  mkdirSync(folder, { recursive: true });
  for (const name of names) copyFileSync(join(packageFolder, name), join(folder, name));
  for (const entry of Object.values(PACKAGE_ENTRIES)) {
    writeFileSync(join(siteFolder, "clscope", entry), `export * from "./${hash}/${entry}";\n`);
  }
  // Loaded from this site, the capture's script opens dispatches in this playground.
  const pointHere = `if (document.currentScript) document.currentScript.dataset.playground ??= new URL("..", document.currentScript.src);\n`;
  writeFileSync(
    join(siteFolder, "clscope", CAPTURE_SCRIPT),
    pointHere + readFileSync(join(folder, CAPTURE_SCRIPT), "utf8"),
  );
  return `clscope/${hash}`;
}

/** Leaves the package out of a bundle, so that the playground loads the same copy as embeds do. */
function importPackageFrom(folder: string): Plugin {
  return {
    name: "hosted-package",
    setup(build) {
      build.onResolve({ filter: /^clscope(\/element)?$/ }, ({ path }) => ({
        path: `./${folder}/${PACKAGE_ENTRIES[path]}`,
        external: true,
      }));
    },
  };
}

export async function writeScripts(): Promise<void> {
  await Promise.all([
    build({
      ...COMMON,
      entryPoints: { playground: "playground/main.ts", worker: "playground/worker.ts", frame: "playground/frame.ts" },
      format: "esm",
      plugins: [importPackageFrom(hostPackage())],
    }),
    build({
      ...COMMON,
      entryPoints: ["pages/site.ts", "pages/site.css", "pages/course/course.ts", "pages/course/course.css"],
      entryNames: "[name]",
      loader: { ".woff2": "file" },
      assetNames: "fonts/[name]",
    }),
  ]);
}

/** Gives Workbox each file's hash, so that a browser downloads only the files that a deployment has changed. */
export async function writeServiceWorker(): Promise<void> {
  const files = filesUnder(siteFolder).map((file) => {
    const url = relative(siteFolder, file).replaceAll(sep, "/");
    const hasHashInUrl = /^clscope\/\w+\//.test(url);
    return { url, revision: hasHashInUrl ? null : digest([file]) };
  });
  await build({
    ...COMMON,
    entryPoints: { offline: "pages/offline.ts" },
    define: { SITE_FILES: JSON.stringify(files) },
  });
}
