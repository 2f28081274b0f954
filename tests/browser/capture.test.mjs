// The capture's script tag in Chromium: on three.js and TensorFlow.js as published, and its panel with the playground.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { check, run } from "clscope";
import { tsImport } from "tsx/esm/api";
import { examples } from "../node/support/manual.mjs";
import { audit } from "./support/audit.mjs";
import { root, serve } from "./support/index.mjs";
import { assertResult, button, editSource, eventually, openTab, shows, upload, useSite } from "./support/site.mjs";

const { unpack } = await tsImport("../../scripts/lib/corpus.ts", import.meta.url);
const fromNpm = (name, version) => unpack({ source: "npm", name, version });
const ROUTES = {
  "/node_modules/clscope/": root,
  "/apps/": join(root, "tests/browser/apps"),
  "/three/": await fromNpm("three", "0.188.0"),
  "/tfjs-core/": await fromNpm("@tensorflow/tfjs-core", "4.22.0"),
  "/tfjs-webgpu/": await fromNpm("@tensorflow/tfjs-backend-webgpu", "4.22.0"),
};

const site = useSite({ webgpu: true });
const [{ text: TAG }] = examples("captureTag");
const script = (path, type = "module") => `<script type="${type}" src="${path}"></script>`;

async function visit(t, body, { headers, ...options } = {}) {
  const html = `<!doctype html><html lang="en"><title>An app</title>${body}`;
  const server = await serve({ ...ROUTES, "/": { body: html } }, { headers });
  const { page } = await site.open(t, server.url, options);
  await page.waitForFunction(() => globalThis.jobs ?? globalThis.dispatch);
  return { page, requests: server.requests };
}

/** What one of the app's jobs gave it, and the launches and outputs that were captured meanwhile. */
async function runJob(name) {
  const { jobs, clscopeRecording: recording } = globalThis;
  recording.clear();
  const own = new Uint8Array((await jobs[name]()).buffer).toBase64();
  const outputs = await Promise.all((await recording.dispatches()).map((dispatch) => dispatch.outputs()));
  return JSON.stringify({ own, outputs, launches: await recording.launches(), dropped: recording.dropped });
}

const LIBRARIES = {
  "three.js": [script("/apps/three.js"), "reverse"],
  "TensorFlow.js": [
    script("/tfjs-core/dist/tf-core.min.js", "") +
      script("/tfjs-webgpu/dist/tf-backend-webgpu.min.js", "") +
      script("/apps/tensorflow.js"),
    "sum",
  ],
};

for (const [library, [scripts, jobWithBarrier]] of Object.entries(LIBRARIES)) {
  test(`${library}: each dispatch replays with the app's own results, and a removed barrier is found`, async (t) => {
    const { page } = await visit(t, TAG + scripts);
    for (const name of await page.evaluate(() => Object.keys(globalThis.jobs))) {
      const { own, outputs, launches, dropped } = JSON.parse(await page.evaluate(runJob, name));
      assert.deepEqual([dropped, launches.length > 0], [[], true], name);
      for (const [index, launch] of launches.entries()) {
        const { verdict } = await run(launch, { device: "simulator", expect: { ...outputs[index], tolerance: 1e-4 } });
        assert.deepEqual(verdict.failures, [], name);
      }
      // So the outputs that the replays gave are those that the app read back.
      const lastOutputs = Object.values(outputs.at(-1).args).map(({ data }) => data.base64);
      assert.ok(lastOutputs.includes(own) && /[^A=]/.test(own), name);

      if (name !== jobWithBarrier) continue;
      const [launch] = launches;
      const hasRace = async (source) =>
        (await check({ ...launch, source })).findings.some(({ kind }) => kind === "data-race");
      const broken = launch.source.replace("workgroupBarrier();", "");
      assert.deepEqual([await hasRace(launch.source), await hasRace(broken)], [false, true]);
    }
  });
}

test("the panel works by keyboard under a strict policy, and hands a large dispatch to the playground", async (t) => {
  const { origin } = new URL(site.url);
  const policy = `default-src 'none'; script-src 'self' ${origin} 'wasm-unsafe-eval'; connect-src ${origin}; img-src 'self'`;
  const body = `<script src="${site.url}clscope/capture-page.js" data-label="kept"></script>${script("/apps/plain.js")}`;
  const { page } = await visit(t, body, {
    headers: { "content-security-policy": policy },
    viewport: { width: 375, height: 700 },
  });
  const requested = [];
  page.context().on("request", (request) => requested.push(request.url()));
  await page.evaluate(async () => {
    for (const [label, length] of [
      ["kept <b>small</b>", 128],
      ["other", 128],
      ["kept large", 13 << 18],
    ]) {
      await new Promise(requestAnimationFrame);
      globalThis.dispatch(label, length);
    }
    addEventListener("keydown", () => (globalThis.hasHeardKey = true));
  });
  const rows = page.locator("clscope-capture tbody tr");
  await shows(rows, /^1 kept <b>small<\/b> 0 2 × 1 × 1 .* timestamps 2 kept large 2 2 × 1 × 1 .* timestamps$/);
  assert.deepEqual(requested, []);
  await audit(page, "the panel");

  await rows.first().getByRole("radio").press("ArrowDown");
  const [playground] = await Promise.all([
    page.waitForEvent("popup"),
    button(page, "Open in playground").press("Enter"),
  ]);
  assert.equal(await page.evaluate(() => globalThis.hasHeardKey), undefined);
  await playground.setViewportSize({ width: 1280, height: 800 });
  await playground.getByText("Opened kept_large.wgsl").waitFor();
  await editSource(playground, "workgroupBarrier();", "");
  await openTab(playground, "Check");
  await button(playground, "Check").click();
  await shows(playground.getByRole("list", { name: "Findings" }), /element \d+ of tile/);
  await editSource(playground, "= numbers[id.x];", "= numbers[id.x]; workgroupBarrier();");
  await assertResult(playground, "numbers", [133, 131, 129]);
  await playground.getByText("13,631,488 bytes").waitFor();
  assert.equal(await playground.getByRole("textbox", { name: "settings.scale" }).inputValue(), "2");
  assert.deepEqual(
    requested.filter((url) => !url.startsWith(origin)),
    [],
  );

  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save launch").click()]);
  assert.equal(download.suggestedFilename(), "kept_large.json");
  await upload(playground, {
    "again.json": readFileSync(await download.path(), "utf8").replace("* settings.scale", "* 10"),
  });
  await playground.getByText("Updated kept_large.wgsl").waitFor();
  await assertResult(playground, "numbers", [637, 627, 617]);

  await page.getByRole("searchbox").fill("small");
  await button(page, "Time by replay").click();
  await shows(rows, /^1 kept <b>small<\/b> .*s replay$/);
  await button(page, "Record again").click();
  await eventually(() => rows.count(), 0);
});
