// The built site, and the playground as a user handles it. Playwright's selectors see through shadow roots.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium, openPage, root, serve } from "./index.mjs";

/** Only ends a test that is stuck. */
const PATIENCE_MS = 60_000;
const BASE = "/some/base/";

export const siteFolder = join(root, "www/dist");

/** Serves the site below a base path, with a browser, for the tests of the calling file or suite. */
export function useSite({ webgpu = false, flags = [] } = {}) {
  const site = {
    /** Opens `path` in a fresh profile. The test fails if the page logs an error, unless it empties `errors`. */
    async open(t, path = "", options = {}) {
      const opened = await openPage(site.browser, new URL(path, site.url).href, {
        serviceWorkers: "block",
        ...options,
      });
      opened.page.setDefaultTimeout(PATIENCE_MS);
      t.after(async () => {
        await opened.page.close();
        assert.deepEqual(opened.errors, []);
      });
      return opened;
    },
    async playground(t, path, options) {
      const { page } = await site.open(t, path, options);
      await page.locator(".cm-content").waitFor();
      await page.getByText(/✓ \d+ kernel/).waitFor();
      return page;
    },
  };
  before(async () => {
    [site.server, site.browser] = await Promise.all([serve({ [BASE]: siteFolder }), launchChromium({ webgpu, flags })]);
    site.url = site.server.url + BASE;
  });
  after(() => Promise.all([site.browser?.close(), site.server?.close()]));
  return site;
}

/** Waits until `read` gives `expected`, or text that matches it. */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(40)) {
    const actual = await read();
    try {
      return expected instanceof RegExp ? assert.match(actual, expected) : assert.deepEqual(actual, expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Waits until `locator` holds that text, with its white space collapsed. */
export const shows = (locator, expected) =>
  eventually(async () => (await locator.allTextContents()).join(" ").replace(/\s+/g, " ").trim(), expected);

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const figure = (scope, name) => scope.locator(`[data-figure="${name}"]`);
export const cell = (scope, index) => scope.locator(`clscope-buffer td[data-index="${index}"]`);
export const openTab = (page, name) => page.getByRole("tab", { name }).click();
export const chooseDevice = (scope, id) => scope.getByRole("combobox", { name: "Device" }).selectOption(id);
export const editorText = async (scope) => (await scope.locator(".cm-line").allTextContents()).join("\n");

/** Presses Tab until `locator` has the focus. */
export async function tabTo(locator) {
  await locator.waitFor();
  for (let presses = 0; !(await locator.evaluate((element) => element.matches(":focus"))); presses++) {
    assert.ok(presses < 80, `Tab never reaches ${locator}`);
    await locator.page().keyboard.press("Tab");
  }
}

/** Whether the editor or the listing is scrolled to a line that has `text`. */
export const isInView = (scope, text) =>
  scope.locator(".cm-line, .line", { hasText: text }).evaluateAll((lines) =>
    lines.some((line) => {
      const [box, frame] = [line, line.closest(".cm-scroller, .listing")].map((it) => it.getBoundingClientRect());
      return box.top >= frame.top && box.bottom <= frame.bottom;
    }),
  );

/** Clicks `opener` and picks `files`: a folder's path, or contents by name. */
export async function pick(opener, files) {
  const [chooser] = await Promise.all([opener.page().waitForEvent("filechooser"), opener.click()]);
  const payload = ([name, content]) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
  await chooser.setFiles(typeof files === "string" ? files : Object.entries(files).map(payload));
}

export const upload = (page, files) => pick(button(page, "Open files"), files);

export async function replaceSource(scope, text) {
  const editor = scope.locator(".cm-content");
  await editor.press("ControlOrMeta+a");
  await editor.page().keyboard.insertText(text);
}

export async function editSource(scope, from, to) {
  await scope.locator(".cm-content").waitFor();
  const text = await editorText(scope);
  assert.ok(text.includes(from), `the source has no ${from}`);
  await replaceSource(scope, text.replace(from, to));
}

/** The text of one field of the Share dialog. */
export async function shared(page, name) {
  await button(page, "Share").click();
  const text = await page.getByRole("textbox", { name, exact: true }).inputValue();
  await button(page, "Close").click();
  return text;
}

export const SQUARES = `kernel void squares(global const int *in, global int *out) {
  local int spare[100];
  size_t i = get_global_id(0);
  spare[get_local_id(0) % 100] = 0;
  out[i] = in[i] * in[i];
}`;

/** Drops contents by name on the page, as from a file manager. */
export async function drop(page, files) {
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.locator("playground-app").dispatchEvent("drop", { dataTransfer });
  await page.locator("playground-app").evaluate(({ workspace }) => workspace.jobs);
}

export const chooseKernel = (scope, name) => scope.getByRole("combobox", { name: "Kernel" }).selectOption(name);

export async function renameFile(page, from, to) {
  await button(page, "Rename").click();
  await page.getByLabel(`New name of ${from}`).fill(to);
  await page.keyboard.press("Enter");
}

/** Runs the kernel, and waits until the buffer `name` starts with `values`. */
export async function assertResult(page, name, values) {
  await button(page, "Run the kernel").click();
  const outdated = page.locator("clscope-view-run").getByText("from before your last change");
  await page.getByRole("combobox", { name: "Buffer" }).selectOption(name);
  await outdated.waitFor({ state: "detached" });
  await button(page, "Table").click();
  const read = async () => (await page.locator("clscope-buffer td").allTextContents()).slice(0, values.length);
  await eventually(async () => (await read()).map(Number), values);
}
