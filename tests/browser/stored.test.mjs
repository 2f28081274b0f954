// Links and drafts that earlier releases wrote still open.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inflateSync } from "node:zlib";
import { root } from "./support/index.mjs";
import { button, editorText, editSource, shared, shows, useSite } from "./support/site.mjs";

const site = useSite();
const stored = (name, version = 1) =>
  readFileSync(join(root, `tests/fixtures/stored/v${version}`, name), "utf8").trim();

async function assertRuns(page, label) {
  await button(page, label).click();
  await shows(page.locator("clscope-buffer td"), "1103 1106 1109 1112");
  assert.equal(await page.getByRole("combobox", { name: "Device" }).inputValue(), "amd-gfx906");
}

test("a share link of version 1, also as a mail program leaves it", async (t) => {
  for (const link of [stored("link.txt"), `${stored("link.txt").replace("=", "%3D")}).`])
    await assertRuns(await site.playground(t, link), "Run the kernel");
});

test("an iframe of version 1", async (t) => {
  await assertRuns((await site.open(t, stored("iframe.txt"))).page, "Run");
});

/** The options of a browser whose storage is as in the file `name`. */
function withStorage(name) {
  const localStorage = Object.entries(JSON.parse(stored(name))).map(([name, value]) => ({ name, value }));
  return { storageState: { cookies: [], origins: [{ origin: site.server.url, localStorage }] } };
}

test("a draft of version 1", async (t) => {
  await assertRuns(await site.playground(t, "", withStorage("local-storage.json")), "Run the kernel");
});

test("a link and a draft of version 2", async (t) => {
  await assertRuns(await site.playground(t, stored("link.txt", 2)), "Run the kernel");
  const storageState = JSON.parse(stored("storage.json", 2));
  storageState.origins[0].origin = site.server.url;
  await assertRuns(await site.playground(t, "", { storageState }), "Run the kernel");
});

const unpack = (link) => JSON.parse(inflateSync(Buffer.from(link.split(/#v\d=/)[1], "base64url")));

test("a link and a draft with every kind of argument lose nothing", async (t) => {
  const link = stored("many-choices-link.txt");
  const old = unpack(link);
  const names = ["data", "factor", "spare", "big", "reals", "extra", "tint", "picture", "sampler", "alias"];
  const args = Object.fromEntries(names.map((name, index) => [name, old.args[index]]));
  Object.assign(args, { spare: { local: 8, perItem: true }, alias: { sameAs: "reals" } });

  for (const [path, options] of [[link], ["", withStorage("many-choices-local-storage.json")]]) {
    const page = await site.playground(t, path, options);
    await button(page, "Run the kernel").click();
    await page.getByText("Correct.").waitFor();
    const {
      files,
      main,
      options: buildOptions,
      device,
      profiles,
      lanes,
      programs,
    } = unpack(await shared(page, "Link"));
    const { language, kernel, kernels } = programs[main];
    const { global, local, offset, repeat, registers, exercise, args: given } = kernels[kernel];
    const { [main]: source, ...includes } = files;
    const { expect, ...rest } = old;
    delete rest.args;
    delete rest.localArgs;
    assert.deepEqual(rest, {
      ...{ source, fileName: main, includes, options: buildOptions, language, kernel, global, local, offset, repeat },
      ...{ device: profiles[device], subGroupSize: lanes[device], registers: registers[device] },
    });
    assert.deepEqual(Object.fromEntries(Object.entries(given).map(([name, { value }]) => [name, value])), args);
    assert.deepEqual(exercise.expect, { ...expect, args: { data: expect.args[0] } });
  }
});

test("a draft of version 1 is listed once after an edit, and keeps its data", async (t) => {
  const page = await site.playground(t, "", withStorage("local-storage.json"));
  await editSource(page, "// é", "// edited");
  await page.reload();
  await assertRuns(page, "Run the kernel");
  assert.match(await editorText(page), /edited/);
  await button(page, "Examples").click();
  await shows(page.locator(".draft .link"), "scale.cl");
});

test("a draft with a number too large for JSON opens after a reload", async (t) => {
  const page = await site.playground(t, "#example=saxpy");
  await page.getByLabel("Value of a").fill("Infinity");
  await page.reload();
  await page.getByRole("tab", { name: "Run" }).click();
  assert.equal(await page.getByLabel("Value of a").inputValue(), "Infinity");
});
