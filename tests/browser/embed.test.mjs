// <clscope-kernel> on someone else's page: another origin, with a strict Content-Security-Policy.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { serve } from "./support/index.mjs";
import {
  button,
  cell,
  editorText,
  editSource,
  eventually,
  figure,
  isInView,
  shows,
  SQUARES,
  useSite,
} from "./support/site.mjs";

const inline = (attributes = "", children = "") =>
  `<clscope-kernel ${attributes}><script type="text/opencl">${SQUARES}</script>${children}</clscope-kernel>`;

/** Opens a page of `body` whose policy adds only the package's origin and `wasm-unsafe-eval`. */
async function host(site, t, body, { css = "", files = {} } = {}) {
  const { url } = site.server;
  const policy = `default-src 'self'; script-src 'self' ${url} 'wasm-unsafe-eval'; connect-src 'self' ${url}`;
  const head = `<!doctype html><link rel="stylesheet" href="/page.css"><script type="module" src="${site.url}clscope/element.js"></script>`;
  const routes = Object.entries({ ...files, "/": head + body, "/page.css": css }).map(([path, body]) => [
    path,
    { body },
  ]);
  const server = await serve(Object.fromEntries(routes), { headers: { "content-security-policy": policy } });
  site.server.requests.length = 0;
  return site.open(t, server.url);
}

for (const webgpu of [true, false]) {
  describe(webgpu ? "with WebGPU" : "without WebGPU", () => {
    const site = useSite({ webgpu });
    const fetchedWasm = () => site.server.requests.filter((path) => path.endsWith(".wasm"));

    test("20 embeds fetch the wasm once, and not before one nears the screen", async (t) => {
      const embeds = Array.from({ length: 20 }, (_, index) =>
        inline(`device="amd-gfx1030" local="${8 * (index + 1)}" editable`),
      );
      const { page } = await host(site, t, `<p>Scroll down.</p>${embeds.join("")}`, {
        css: "body > p { height: 4000px }",
      });
      await page.waitForLoadState("networkidle");
      assert.equal(await page.getByText("Loading the kernel…").count(), 20);
      assert.deepEqual(fetchedWasm(), []);

      for (const [index, embed] of (await page.locator("clscope-kernel").all()).entries()) {
        await embed.scrollIntoViewIfNeeded();
        await shows(figure(embed, "Sub-groups"), String(Math.ceil((index + 1) / 4)));
      }
      const last = page.locator("clscope-kernel").last();
      await editSource(last, "spare[100]", "spare[101]");
      await shows(figure(last, "Local memory"), "404 B");
      await editSource(last, "out[i]", "oops[i]");
      await shows(last.locator(".cm-lintRange-error"), "oops");
      assert.equal(
        await last.locator(".cm-scroller").evaluate((scroller) => getComputedStyle(scroller).display),
        "flex",
      );
      assert.equal(fetchedWasm().length, 1);
    });

    test("an exercise runs only when asked, and is marked", async (t) => {
      const launch = {
        global: [4],
        local: [4],
        args: [{ buffer: "int", data: [1, 2, 3, 4] }],
        expect: { args: { 1: { data: [1, 8, 27, 64] } } },
      };
      const { page } = await host(
        site,
        t,
        inline('editable views="summary"', `<script type="application/json">${JSON.stringify(launch)}</script>`),
      );
      await button(page, "Run").waitFor();
      assert.equal(await page.locator("clscope-buffer").count(), 0);
      await button(page, "Run").click();
      await page.getByText("out[1] is 4, and should be 8.").waitFor();
      await editSource(page, "in[i] * in[i]", "in[i] * in[i] * in[i]");
      await button(page, "Run").click();
      await page.getByText("Correct.").waitFor();
      await shows(cell(page, 3), "64");
      await button(page, "Reset").click();
      await eventually(() => editorText(page), SQUARES);
    });
  });
}

describe("an editable embed", () => {
  const site = useSite();

  test("loads the editor's module at the first question, and leaves alone a header that it cannot show", async (t) => {
    const files = {
      "/k.cl": '#include "twice.h"\nkernel void k(global int *p) { *p = twice(*p); }',
      "/twice.h": "int twice(int x) { return 2 * x; }",
    };
    const { page } = await host(site, t, '<clscope-kernel src="k.cl" editable></clscope-kernel>', { files });
    const isLoaded = () => site.server.requests.some((path) => path.endsWith("editor.wasm"));
    const [name, panel] = [page.locator(".cm-line .function", { hasText: "twice" }), page.locator(".assist-panel")];
    await Promise.all([name.waitFor(), figure(page, "Sub-groups").waitFor()]);
    assert.ok(!isLoaded());
    await name.click({ modifiers: ["ControlOrMeta"] });
    await shows(panel.getByRole("listitem"), /twice\.h:1 int twice/);
    assert.ok(isLoaded());
    await page.keyboard.press("F2");
    await panel.getByRole("textbox").fill("doubled");
    await page.keyboard.press("Enter");
    await shows(panel.getByRole("alert"), /twice\.h, which cannot be edited here/);
  });
});

test("a site generator can import the element in Node", async () => {
  assert.equal(typeof (await import("clscope/element")).KernelElement, "function");
  assert.equal(globalThis.HTMLElement, undefined);
});

describe("the element", () => {
  const site = useSite();

  test("has a report, and announces the next when an attribute changes", async (t) => {
    const { page } = await host(site, t, inline('device="amd-gfx906" local="256"'));
    await shows(figure(page, "Sub-groups"), "4");
    const counts = await page.locator("clscope-kernel").evaluate(async (embed) => {
      const count = (report) => report.kernels[0].info.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE.value;
      const before = count(embed.report);
      const announced = new Promise((resolve) => document.addEventListener("clscope-report", resolve));
      embed.setAttribute("device", "nvidia-sm86");
      return [before, count((await announced).detail), count(embed.report)];
    });
    assert.deepEqual(counts, [4, 8, 8]);
  });

  test("fetches its source, with the headers beside it", async (t) => {
    const files = {
      "/k/a.cl": '#include "inc/a.h"\nkernel void a(global int *p) { local int x[N]; x[p[0]] = 1; p[1] = x[p[2]]; }',
      "/k/inc/a.h": '#include "b.h"',
      "/k/inc/b.h": "#define N (M + 1)",
    };
    const { page } = await host(site, t, '<clscope-kernel src="k/a.cl" options="-DM=6"></clscope-kernel>', { files });
    await shows(figure(page, "Local memory"), "28 B");
  });

  test("looks in -I folders, past a server's front page, with cookies only beside the source", async (t) => {
    const files = {
      "/k/a.cl": '#include "n"\nkernel void a(global int *p) { local int x[N]; x[p[0]] = 1; p[1] = x[p[2]]; }',
      "/k/n": "<!doctype html><title>Home</title>",
      "/include/n": "#define N 5",
    };
    const { page } = await host(site, t, "", { files });
    const cookies = {};
    page.on("request", (request) => (cookies[new URL(request.url()).pathname] = request.headerValue("cookie")));
    await page.evaluate(() => {
      document.cookie = "reader=1";
      document.body.innerHTML = '<clscope-kernel src="k/a.cl" options="-I ../include"></clscope-kernel>';
    });
    await shows(figure(page, "Local memory"), "20 B");
    assert.deepEqual([await cookies["/k/n"], await cookies["/include/n"]], ["reader=1", null]);
  });

  for (const [editable, scroller] of [
    ["editable", ".cm-scroller"],
    ["", ".listing"],
  ]) {
    test(`opens ${editable ? "an editor" : "a listing"} at the kernel, and leaves the page where it is`, async (t) => {
      const files = { "/a.cl": "// Licence\n".repeat(200) + SQUARES + "\n".repeat(50) + "// End" };
      const body = `<p></p><clscope-kernel src="a.cl" ${editable}></clscope-kernel>`;
      const { page } = await host(site, t, body, { files, css: "body > p { height: calc(100vh + 100px) }" });
      await shows(figure(page, "Local memory"), "400 B");
      await page.locator(scroller).waitFor();
      await eventually(() => isInView(page, "kernel void squares"), true);
      assert.equal(await page.evaluate(() => scrollY), 0);
    });
  }

  test("follows the page's theme, takes its properties and ignores its other styles", async (t) => {
    const css = `.dark { color: #eee; background: #111 } .brand { --clscope-background: rgb(1, 2, 3) } div, dl { display: none }`;
    const { page } = await host(site, t, inline(), { css });
    const background = () => page.locator(".frame").evaluate((frame) => getComputedStyle(frame).backgroundColor);
    await figure(page, "Sub-groups").waitFor();
    assert.equal(await background(), "rgb(255, 255, 255)");
    await page.evaluate(() => document.body.classList.add("dark"));
    await eventually(background, "rgb(20, 22, 29)");
    await page.evaluate(() => document.body.classList.add("brand"));
    await eventually(background, "rgb(1, 2, 3)");
  });

  test("says what is wrong with its attributes and children", async (t) => {
    const cases = [
      ['<clscope-kernel src="gone.cl"></clscope-kernel>', "the server answered 404"],
      ["<clscope-kernel></clscope-kernel>", "There is no source."],
      [inline('local="many"'), 'local="many" must be one to three whole numbers'],
      [inline('device="voodoo"'), "voodoo"],
      [inline('views="summary tarot"'), '"tarot" is not one of'],
      [inline("", '<script type="application/json">{"global":</script>'), "The launch cannot be read"],
      [inline("", '<script type="application/json">{"global":64}</script>'), '"global" must be an array'],
    ];
    const { page, errors } = await host(site, t, cases.map(([markup]) => markup).join(""));
    for (const [index, [, message]] of cases.entries()) {
      const embed = page.locator("clscope-kernel").nth(index);
      await embed.scrollIntoViewIfNeeded();
      await embed.locator(".notice.error", { hasText: message }).waitFor();
    }
    assert.match(errors.splice(0).join("\n"), /^Failed to load resource.*404[^\n]*$/);
  });
});
