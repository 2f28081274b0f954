// A network that fails, a worker that dies, wasm that traps, and a site that changes under its visitor.

import assert from "node:assert/strict";
import { cp, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "./support/index.mjs";
import {
  assertResult,
  button,
  cell,
  drop,
  editorText,
  editSource,
  eventually,
  figure,
  replaceSource,
  shows,
  siteFolder,
  SQUARES,
  useSite,
} from "./support/site.mjs";

const site = useSite();
const diagnostics = (scope) => scope.getByRole("list", { name: "Diagnostics" });

/** The site, with its wasm answering 404 until `mend` is called. */
async function siteWithoutWasm() {
  let isMissing = true;
  const server = await serve({ "/": siteFolder }, { hides: (path) => isMissing && path.endsWith(".wasm") });
  return { url: server.url, mend: () => (isMissing = false) };
}

const forgive404s = (errors) => errors.splice(0, Infinity, ...errors.filter((error) => !error.includes("404")));

test("wasm that fails to download gets a message, and loads when the user tries again", async (t) => {
  const { url, mend } = await siteWithoutWasm();
  const { page, errors } = await site.open(t, url);
  await replaceSource(page, SQUARES);
  await shows(diagnostics(page), /cannot load clscope-small\.wasm.*404/);
  mend();
  // A download that was under way may still fail, or may succeed and take the button away.
  await eventually(async () => {
    await button(page, "Try again").evaluateAll((buttons) => buttons[0]?.click());
    return figure(page, "Local memory").allTextContents();
  }, ["400 B"]);
  await page.getByRole("option", { name: "gfx906" }).waitFor({ state: "attached" });
  assert.equal(await editorText(page), SQUARES);
  forgive404s(errors);
});

test("so it does in an embed", async (t) => {
  const { url, mend } = await siteWithoutWasm();
  const { page, errors } = await site.open(t, `${url}/lessons/sub-groups.html`);
  const embed = page.locator("clscope-kernel").first();
  await shows(diagnostics(embed), /cannot load clscope-small\.wasm/);
  mend();
  await button(embed, "Try again").click();
  await embed.getByText("2 sub-groups").waitFor();
  forgive404s(errors);
});

test("a killed worker fails the launch under way, and the next one works", async (t) => {
  const page = await site.playground(t);
  await replaceSource(page, "kernel void spin(volatile global int *p) { while (p[0] == 0) {} }");
  await page.locator("clscope-view-summary").getByText("spin").waitFor();
  await drop(page, { "p.csv": "0\n0" });
  // It dies without a word, as the launch arrives.
  await page.workers()[0].evaluate(() => addEventListener("message", ({ data }) => data.a?.[0] === "run" && close()));
  await button(page, "Run the kernel").click();
  await shows(page.locator("clscope-view-run [role=alert]"), /worker was ended/);
  await editSource(page, "while (p[0] == 0) {}", "p[1] = 42;");
  await button(page, "Run the kernel").click();
  await button(page, "Table").click();
  await shows(cell(page, 1), "42");
});

test("after a trap in one embed, it and the others go on", async (t) => {
  const { page } = await site.open(t, "lessons/");
  await page.evaluate(() => {
    document.body.innerHTML = `<clscope-kernel src="../gallery/matmul.cl" device="nvidia-sm86" views="memory"></clscope-kernel>
      <clscope-kernel launch="../gallery/nbody.json" device="amd-gfx1030" views="controls memory"></clscope-kernel>`;
  });
  const [first, second] = await page.locator("clscope-kernel").all();
  for (const embed of [second, first]) {
    await embed.scrollIntoViewIfNeeded();
    await embed.getByText("A work-group takes").waitFor();
  }
  await second.getByRole("option", { name: "gfx906" }).waitFor({ state: "attached" });
  await first.evaluate((embed) => {
    const { decode } = TextDecoder.prototype;
    TextDecoder.prototype.decode = () => {
      TextDecoder.prototype.decode = decode;
      throw new WebAssembly.RuntimeError("unreachable");
    };
    embed.options = "-DTILE=32";
  });
  await shows(diagnostics(first), /unreachable/);
  await second.getByLabel("Local size").fill("32");
  await second.getByText("512 B", { exact: true }).waitFor();
  await button(first, "Try again").click();
  await first.getByText("8 KiB", { exact: true }).waitFor();
});

test("#include fetches nothing for typed or inline source, and nothing from another origin", async (t) => {
  const header = { body: "kernel void leaked() {}" };
  const other = await serve({ "/secret.h": header });
  const embeds = `<clscope-kernel><script type="text/opencl">#include "secret.h"</script></clscope-kernel>
    <clscope-kernel src="far.cl"></clscope-kernel><script type="module" src="clscope/element.js"></script>`;
  const own = await serve({
    "/": siteFolder,
    "/secret.h": header,
    "/embeds.html": { body: `<!doctype html>${embeds}` },
    "/far.cl": { body: `#include "${other.url}/secret.h"` },
  });
  t.after(() => Promise.all([own.close(), other.close()]));
  const page = await site.playground(t, own.url);
  for (const name of ["secret.h", "/secret.h", `${own.url}/secret.h`]) {
    await replaceSource(page, `#include "${name}"`);
    await diagnostics(page).getByText(`'${name}'`).first().waitFor();
  }
  await page.goto(`${own.url}/embeds.html`);
  for (const embed of await page.locator("clscope-kernel").all()) {
    await embed.scrollIntoViewIfNeeded();
    await shows(diagnostics(embed), /secret\.h/);
  }
  assert.deepEqual(
    [...own.requests, ...other.requests].filter((path) => path.includes("secret")),
    [],
  );
});

test("a new version of the site replaces the cached one, and a page of the old one keeps working", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "clscope-"));
  t.after(() => rm(folder, { recursive: true }));
  await cp(siteFolder, folder, { recursive: true });
  const server = await serve({ "/": folder }, { headers: { "cache-control": "max-age=86400" } });
  const context = await site.browser.newContext();
  t.after(() => context.close());
  const [old, fresh] = [await context.newPage(), await context.newPage()];
  const cachedReleases = (page) =>
    page.evaluate(async () => {
      const requests = await (await caches.open((await caches.keys())[0])).keys();
      return [...new Set(requests.flatMap(({ url }) => /clscope\/(\w+)\//.exec(url)?.[1] ?? []))];
    });
  await old.goto(server.url);
  await eventually(() => old.evaluate(() => navigator.serviceWorker.controller?.state), "activated");
  await replaceSource(old, SQUARES);
  await shows(figure(old, "Local memory"), "400 B");

  const edit = async (name, from, to) =>
    writeFile(join(folder, name), (await readFile(join(folder, name), "utf8")).replaceAll(from, to));
  const [release] = (await readdir(join(folder, "clscope"))).filter((name) => !name.includes("."));
  const next = "0123456789abcdef";
  await rename(join(folder, "clscope", release), join(folder, "clscope", next));
  for (const name of ["playground.js", "worker.js", "offline.js"]) await edit(name, release, next);
  await edit("offline.js", /revision:"\w+"/g, `revision:"${next}"`);
  await edit("playground.js", "Open files", "Open newer files");

  await fresh.goto(server.url);
  await button(fresh, "Open newer files").waitFor();
  await eventually(() => fresh.evaluate(async () => (await navigator.serviceWorker.ready).waiting?.state), "installed");

  // Its views and the full wasm module are no longer on the server.
  await drop(old, { "in.csv": "9\n".repeat(32) });
  await assertResult(old, "out", [81]);

  // The new copy takes over once every tab has closed.
  await server.close();
  await Promise.all([old.goto("about:blank"), fresh.goto("about:blank")]);
  await eventually(async () => {
    await old.goto("about:blank");
    await old.goto(server.url);
    return cachedReleases(old);
  }, [next]);
  await button(old, "Open newer files").waitFor();
  await shows(figure(old, "Local memory"), "400 B");
});
