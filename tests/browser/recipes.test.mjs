// Builds real documentation sites from the recipes in docs/embed.md, file for file.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cp, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { root, serve } from "./support/index.mjs";
import { editorText, editSource, eventually, figure, shows, useSite } from "./support/site.mjs";

const site = useSite();
const execute = promisify(execFile);
const cache = process.env.CLSCOPE_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "clscope");
const manual = await readFile(join(root, "docs/embed.md"), "utf8");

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

/** A new project with the files of the recipe under `heading`, and the package copied as the recipe says. */
async function project(t, heading) {
  const folder = await mkdtemp(join(tmpdir(), "clscope-"));
  t.after(() => rm(folder, { recursive: true }));
  const recipe = manual.split(/^##+ /m).find((section) => section.startsWith(heading));
  const files = [...recipe.matchAll(/^`(\S+)`:\n\n```\w+\n([^]*?)^```$/gm)];
  assert.ok(files.length >= 2);
  for (const [, path, text] of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  const [, copy] = /Copy the package to `(\S+)`/.exec(recipe);
  await cp(join(root, "pkg/dist"), join(folder, copy), {
    recursive: true,
    filter: (path) => !/[/\\](inline|types)$/.test(path),
  });
  return folder;
}

async function visit(t, folder) {
  const server = await serve({ "/": folder });
  t.after(server.close);
  const { page } = await site.open(t, server.url);
  await shows(figure(page, "Sub-groups"), "4");
  await editSource(page, "size_t i", "local int a[8]; a[(int)*x] = 1; *x = a[n]; size_t i");
  await shows(figure(page, "Local memory"), "32 B");
  // Generators have keyboard shortcuts, such as "s" and "/" for their search.
  await page.keyboard.type(" // s?n p");
  assert.match(await editorText(page), / \/\/ s\?n p$/);
  return page;
}

test("the MkDocs recipe builds a site with a working embed", async (t) => {
  const folder = await project(t, "MkDocs");
  const packages = await tool("mkdocs-1.6.1", (target) =>
    execute("python3", ["-m", "pip", "install", "--upgrade", "--target", target, "mkdocs==1.6.1"]),
  );
  await execute("python3", ["-m", "mkdocs", "build", "--strict"], {
    cwd: folder,
    env: { ...process.env, PYTHONPATH: packages },
  });
  await visit(t, join(folder, "site"));
});

test("the VitePress recipe builds a site whose embed follows its theme", async (t) => {
  const folder = await project(t, "VitePress");
  const prefix = await tool("vitepress-1.6.4", (target) =>
    execute("npm", ["install", "--prefix", target, "--ignore-scripts", "vitepress@1.6.4"]),
  );
  await symlink(join(prefix, "node_modules"), join(folder, "node_modules"));
  await execute(process.execPath, ["node_modules/vitepress/bin/vitepress.js", "build"], { cwd: folder });
  const page = await visit(t, join(folder, ".vitepress/dist"));
  await page.locator(".VPNavBarAppearance").getByRole("switch").click();
  await eventually(() => page.locator(".frame").evaluate((frame) => frame.style.colorScheme), "dark");
});
