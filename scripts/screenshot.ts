// `node scripts/run.js screenshot` remakes the pictures in docs/pictures, from the site that `npm run build` wrote.
// Each picture follows the steps of the guide that shows it.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { root } from "./lib/paths.js";
import { withPlayground } from "./lib/playground.js";
import { main } from "./lib/process.js";

/** At this quality WebP keeps small text sharp. */
const QUALITY = 0.7;

interface Picture {
  /** The window's size in CSS pixels. */
  size: [width: number, height: number];
  /** Starts in the playground. Gives the part of the page to show, or the page for all of the window. */
  arrange(page: Page): Promise<Page | Locator>;
}

const button = (page: Page, name: string): Locator => page.getByRole("button", { name, exact: true });

async function openExample(page: Page, title: string): Promise<void> {
  await button(page, "Examples").click();
  await page.getByRole("button", { name: title }).click();
  await page.locator(".tip", { hasText: title }).waitFor();
}

async function setLocalSize(page: Page, size: string): Promise<void> {
  await page.getByLabel("Local size").fill(size);
  await page.getByLabel("Local size").blur();
}

const PICTURES: Record<string, Picture> = {
  playground: {
    size: [1360, 820],
    async arrange(page) {
      await setLocalSize(page, "240");
      await page.getByText("16 work-groups").waitFor();
      await page.locator(".sub-group .idle").first().waitFor();
      await page
        .getByText(/bound by/i)
        .first()
        .waitFor();
      await page.getByText("Predicting").waitFor({ state: "detached" });
      await page.locator('[data-item="77"]').hover();
      return page;
    },
  },
  "cannot-launch": {
    size: [1100, 520],
    async arrange(page) {
      await setLocalSize(page, "512");
      await page.getByText("is over this kernel's limit").first().waitFor();
      return page;
    },
  },
  race: {
    size: [1240, 390],
    async arrange(page) {
      await openExample(page, "A data race");
      await button(page, "Check").click();
      await page.locator(".cm-lintRange-error").first().waitFor();
      return page;
    },
  },
  debugger: {
    size: [1280, 860],
    async arrange(page) {
      await page.locator(".cm-lineNumbers").getByText("13", { exact: true }).click();
      await page.getByRole("textbox", { name: "Work-item" }).fill("5");
      await page.getByRole("textbox", { name: "Expression to watch" }).fill("partial[me]");
      await page.keyboard.press("Enter");
      await button(page, "Start debugging").click();
      await page.getByRole("treeitem", { name: /^me / }).click();
      await page.getByRole("grid", { name: "me across the group" }).waitFor();
      return page;
    },
  },
  share: {
    size: [1100, 900],
    async arrange(page) {
      await button(page, "Share").click();
      await page.getByRole("textbox", { name: "Iframe", exact: true }).waitFor();
      return page.getByRole("dialog");
    },
  },
  embed: {
    size: [1100, 1200],
    async arrange(page) {
      await page.goto(new URL("lessons/sub-groups.html", page.url()).href);
      const embed = page.locator("clscope-kernel").first();
      await embed.locator(".cm-content").waitFor();
      await embed.getByText("2 sub-groups").waitFor();
      return embed;
    },
  },
};

/** Playwright writes only PNG and JPEG, so the browser encodes the picture again. */
async function toWebp(page: Page, png: Buffer): Promise<Uint8Array> {
  return page.evaluate(
    async ([bytes, quality]) => {
      const image = await createImageBitmap(new Blob([bytes]));
      const canvas = new OffscreenCanvas(image.width, image.height);
      canvas.getContext("2d")?.drawImage(image, 0, 0);
      const webp = await canvas.convertToBlob({ type: "image/webp", quality });
      return new Uint8Array(await webp.arrayBuffer());
    },
    [new Uint8Array(png), QUALITY] as const,
  );
}

await main(async () => {
  for (const [name, { size, arrange }] of Object.entries(PICTURES)) {
    const [width, height] = size;
    await withPlayground({ viewport: { width, height }, deviceScaleFactor: 1.25 }, async (page) => {
      const subject = await arrange(page);
      const png = await subject.screenshot({ animations: "disabled" });
      writeFileSync(join(root, `docs/pictures/${name}.webp`), await toWebp(page, png));
    });
  }
});
