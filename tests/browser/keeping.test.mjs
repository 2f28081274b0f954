// Nothing that the user gives is lost on leaving: drafts, links, pins and edits in lessons.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  assertResult,
  button,
  drop,
  editorText,
  editSource,
  eventually,
  figure,
  replaceSource,
  shared,
  shows,
  SQUARES,
  useSite,
} from "./support/site.mjs";

const messages = (page) => page.locator("playground-app .frame > [role=alert]");
/** About 7 MB, which is more than localStorage takes. */
const LARGE_TABLE = `${"3".padEnd(700)}\n`.repeat(10_000);

function fillLocalStorage() {
  for (let size = 1 << 22, key = 0; size >= 1;) {
    try {
      localStorage.setItem(String(key++), "x".repeat(size));
    } catch {
      size >>= 1;
    }
  }
}

for (const webgpu of [true, false]) {
  describe(webgpu ? "with WebGPU" : "without WebGPU", () => {
    const site = useSite({ webgpu });

    /** Gives a function that opens tabs of one browser profile. With `quota`, IndexedDB has only that many bytes. */
    async function profile(t, quota) {
      const context = await site.browser.newContext({ serviceWorkers: "block" });
      t.after(() => context.close());
      return async (path = "") => {
        const page = await context.newPage();
        const devtools = quota && (await context.newCDPSession(page));
        await devtools?.send("Storage.overrideQuotaForOrigin", { origin: site.server.url, quotaSize: quota });
        await page.goto(new URL(path, site.url).href);
        await page.locator(".cm-content").first().waitFor();
        return page;
      };
    }

    test("a link's changed options and a pin are there after another example and a closed tab", async (t) => {
      const openTab = await profile(t);
      const link = await shared(await site.playground(t, "#example=matmul"), "Link");
      const page = await openTab(link);
      await button(page, "Pin").click();
      await page.getByLabel("Build options").fill("-DTILE=8");
      await button(page, "Examples").click();
      await page.getByRole("button", { name: "SAXPY" }).click();
      await button(page, "saxpy.cl").waitFor();
      await page.close();

      const later = await openTab();
      await button(later, "Examples").click();
      await button(later.getByRole("dialog"), "matmul.cl").click();
      await shows(figure(later, "Local memory"), "512 B");
      await later.getByText("▼ from 2 KiB").waitFor();
    });

    test("large data is kept, and so is an edit just before the tab closes", async (t) => {
      const openTab = await profile(t);
      const page = await openTab();
      await drop(page, { "squares.cl": SQUARES, "in.csv": LARGE_TABLE });
      await assertResult(page, "out", [9, 9]);
      await editSource(page, "in[i] * in[i]", "in[i] + 1");
      await page.close();
      await assertResult(await openTab(), "out", [4, 4]);
    });

    test("the source is saved when there is no room for its data", async (t) => {
      const page = await (await profile(t, 1 << 20))();
      // Unlike a table's padding, these digits do not compress.
      const noise = Array.from({ length: 400_000 }, (_, index) => (index * 2654435761) % 2 ** 31).join("\n");
      await drop(page, { "squares.cl": SQUARES, "in.csv": noise });
      await shows(messages(page), /Data not saved/);
      await editSource(page, "spare[100]", "spare[101]");
      await page.reload();
      await shows(figure(page, "Local memory"), "404 B");
      await shows(messages(page), /The data of in was not saved/);
    });

    test("a student's edit is there on the next visit and in another tab, until Reset", async (t) => {
      const openTab = await profile(t);
      async function exercise() {
        const page = await openTab("lessons/ndranges.html");
        const embed = page.locator('clscope-kernel[src="exercises/seats.cl"]');
        await embed.scrollIntoViewIfNeeded();
        await embed.locator(".cm-content").waitFor();
        return embed;
      }
      const [first, beside] = [await exercise(), await exercise()];
      const original = await editorText(first);
      const answer =
        "kernel void mine(global uint *all) { all[get_global_id(0)] = get_local_id(0) + 100 * get_group_id(0); }";
      await replaceSource(first, answer);
      await eventually(() => editorText(beside), answer);
      await Promise.all([first.page().close(), beside.page().close()]);

      const later = await exercise();
      await eventually(() => editorText(later), answer);
      await button(later, "Run").click();
      await later.getByText("Correct.").waitFor();
      await button(later, "Reset").click();
      await eventually(async () => editorText(await exercise()), original);
    });

    if (webgpu) return;

    test("with IndexedDB turned off the source is still saved, and with no storage nothing replaces it unasked", async (t) => {
      const page = await (await profile(t))();
      await page.addInitScript(() => delete globalThis.indexedDB);
      await page.reload();
      await replaceSource(page, SQUARES);
      await page.reload();
      await eventually(() => editorText(page), SQUARES);

      await page.evaluate(fillLocalStorage);
      const text = `${SQUARES}\n// ${"long ".repeat(400)}end`;
      await replaceSource(page, text);
      await shows(messages(page), /Not saved/);
      // Playwright answers the question with no.
      await drop(page, { "other.cl": "kernel void other(void) {}" });
      await shows(messages(page), /Nothing was opened/);
      assert.equal(await editorText(page), text);
    });

    test("two tabs on one draft do not overwrite each other", async (t) => {
      const openTab = await profile(t);
      const first = await openTab();
      await drop(first, { "squares.cl": SQUARES });
      await first.reload();
      const tabs = [first, await openTab()];
      for (const [index, tab] of tabs.entries()) await editSource(tab, "spare[100]", `spare[${index + 101}]`);
      for (const tab of tabs) await tab.reload();
      await shows(figure(tabs[0], "Local memory"), "404 B");
      await shows(figure(tabs[1], "Local memory"), "408 B");
      await button(first, "Examples").click();
      await shows(first.locator(".draft .link"), "squares.cl squares.cl");
    });
  });
}
