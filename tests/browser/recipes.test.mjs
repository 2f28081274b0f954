// Builds real documentation sites from the recipes in docs/guides/kernel-in-docs.md, file for file.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { tsImport } from "tsx/esm/api";
import { folderOf } from "../node/support/cli.mjs";
import { examples, filesOf, pages } from "../node/support/manual.mjs";
import { root, serve } from "./support/index.mjs";
import { editorText, editSource, eventually, figure, shows, useSite } from "./support/site.mjs";

const { cache } = await tsImport("../../scripts/lib/paths.ts", import.meta.url);
const { condaCreate, findConda } = await tsImport("../../scripts/lib/conda.ts", import.meta.url);

const site = useSite();
const execute = promisify(execFile);
const recipes = examples("recipe");

/** A folder in the cache, which `install` fills once. */
async function tool(name, install) {
  const folder = join(cache, "site-generators", name);
  if (!existsSync(join(folder, "complete"))) {
    await mkdir(folder, { recursive: true });
    await install(folder);
    await writeFile(join(folder, "complete"), "");
  }
  return folder;
}

async function runPython(name, version, cwd, ...args) {
  const packages = await tool(`${name}-${version}`, (target) =>
    execute("python3", ["-m", "pip", "install", "--upgrade", "--target", target, `${name}==${version}`]),
  );
  await execute("python3", ["-m", name, ...args], { cwd, env: { ...process.env, PYTHONPATH: packages } });
}

const recipeOf = (generator) => filesOf(recipes.filter(({ heading }) => heading === generator));

/** A new project with the files of a generator's recipe, and the package copied as the recipe says. */
async function project(generator, otherFiles = {}) {
  const folder = folderOf({ ...recipeOf(generator), ...otherFiles });
  const tokens = pages.get("docs/guides/kernel-in-docs.md");
  const section = tokens.slice(tokens.findIndex(({ type, text }) => type === "heading" && text === generator));
  const [, copy] = /^Copy the package to `(\S+)`/.exec(section.find(({ type }) => type === "paragraph").text);
  await cp(join(root, "pkg/dist"), join(folder, copy), {
    recursive: true,
    filter: (path) => !/[/\\](inline|types)$/.test(path),
  });
  return folder;
}

async function visit(t, folder) {
  const server = await serve({ "/": folder });
  const { page } = await site.open(t, server.url);
  await shows(figure(page, "Sub-groups"), "4");
  await editSource(page, "size_t i", "local int a[8]; a[(int)*x] = 1; *x = a[n]; size_t i");
  await shows(figure(page, "Local memory"), "32 B");
  // Generators have keyboard shortcuts, such as "s" and "/" for their search.
  await page.keyboard.type(" // s?n p");
  assert.match(await editorText(page), / \/\/ s\?n p$/);
  return page;
}

test("every recipe has its test here", () => {
  assert.deepEqual([...new Set(recipes.map(({ heading }) => heading))], ["MkDocs", "VitePress", "mdBook", "Sphinx"]);
});

test("the MkDocs recipe builds a site with a working embed", async (t) => {
  const folder = await project("MkDocs");
  await runPython("mkdocs", "1.6.1", folder, "build", "--strict");
  await visit(t, join(folder, "site"));
});

test("the VitePress recipe builds a site whose embed follows its theme", async (t) => {
  const folder = await project("VitePress");
  const prefix = await tool("vitepress-1.6.4", (target) =>
    execute("npm", ["install", "--prefix", target, "--ignore-scripts", "vitepress@1.6.4"]),
  );
  await symlink(join(prefix, "node_modules"), join(folder, "node_modules"));
  await execute(process.execPath, ["node_modules/vitepress/bin/vitepress.js", "build"], { cwd: folder });
  const page = await visit(t, join(folder, ".vitepress/dist"));
  await page.locator(".VPNavBarAppearance").getByRole("switch").click();
  await eventually(() => page.locator(".frame").evaluate((frame) => frame.style.colorScheme), "dark");
});

test(
  "the mdBook recipe builds a book with a working embed",
  { skip: !findConda() && "mdBook comes from conda-forge" },
  async (t) => {
    const chapters = { "src/SUMMARY.md": "[Scaling](index.md)", "src/index.md": recipeOf("VitePress")["index.md"] };
    const folder = await project("mdBook", chapters);
    const tools = await tool("mdbook-0.5.2", async (target) =>
      assert.ok(await condaCreate(join(target, "conda"), ["mdbook=0.5.2"])),
    );
    await execute(join(tools, "conda/bin/mdbook"), ["build"], { cwd: folder });
    await visit(t, join(folder, "book"));
  },
);

test("the Sphinx recipe builds a site with a working embed", async (t) => {
  const folder = await project("Sphinx", { "_static/scale.cl": recipeOf("MkDocs")["docs/scale.cl"] });
  await runPython("sphinx", "7.4.7", folder, "--fail-on-warning", ".", "_build");
  await visit(t, join(folder, "_build"));
});
