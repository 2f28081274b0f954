// axe-core, the keyboard, and a screen of 375 px.

import assert from "node:assert/strict";
import { test } from "node:test";
import { audit } from "./support/audit.mjs";
import {
  button,
  cell,
  drop,
  editSource,
  eventually,
  figure,
  openTab,
  shows,
  SQUARES,
  tabTo,
  useSite,
} from "./support/site.mjs";

const site = useSite();

/** What shows that each tab has drawn, and the button to press first. */
const TABS = {
  Overview: ["clscope-view-advice :is(p, li)"],
  Occupancy: ["clscope-view-memory table"],
  Time: ["clscope-view-time .roofline circle"],
  Tune: ["clscope-tuning table", "Search"],
  Run: ["clscope-buffer table", "Run"],
  Check: ["clscope-view-steps .cells", "Check"],
  Debug: ["clscope-debug-memory td", "Start debugging"],
  Queries: ["[data-query]"],
  Devices: ["clscope-view-devices tbody tr"],
  WGSL: ["clscope-view-wgsl .line"],
};

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 375],
]) {
  const options = { colorScheme, viewport: { width, height: 800 } };

  test(`the playground has no serious violation, ${colorScheme} at ${width} px`, async (t) => {
    const page = await site.playground(t, "", options);
    for (const [tab, [drawn, action]] of Object.entries(TABS)) {
      await openTab(page, tab);
      if (action) await button(page, action).click();
      await page.locator(drawn).first().waitFor();
      await audit(page, tab);
      const overflow = await page.getByRole("tabpanel").evaluate((panel) => panel.scrollWidth - panel.clientWidth);
      assert.equal(overflow, 0, `${tab} scrolls sideways`);
    }
    for (const dialog of ["Examples", "Share"]) {
      await button(page, dialog).click();
      await page.getByRole("dialog").waitFor();
      await audit(page, dialog);
      await page.keyboard.press("Escape");
    }
    await openTab(page, "Overview");
    await editSource(page, "live = kept", "live = KEPT");
    await page.getByText("Out of date.").waitFor();
    await audit(page, "An error");
  });

  test(`the other pages have none, ${colorScheme} at ${width} px`, async (t) => {
    const { page } = await site.open(t, "lessons/occupancy.html", options);
    await page.locator("clscope-chart .curve").first().waitFor({ state: "attached" });
    await audit(page, "A lesson");
    for (const path of ["lessons/", "manual/embed.html", "manual/web-app.html", "api/element.html"]) {
      await page.goto(site.url + path);
      await audit(page, path);
    }
  });
}

test("the keyboard alone edits, inspects, runs and opens an example", async (t) => {
  const page = await site.playground(t);
  const { keyboard } = page;

  await tabTo(page.locator(".cm-content"));
  await keyboard.type("// typed ");
  await tabTo(page.getByLabel("Local size"));
  await keyboard.type("64");
  await shows(figure(page, "Sub-groups"), "2");
  await tabTo(page.locator("clscope-view-subgroups .picture"));
  await keyboard.press("ArrowDown");
  await shows(page.locator('[data-id="get_sub_group_id"]'), "1");

  await tabTo(page.getByRole("tab", { name: "Overview" }));
  for (let step = 0; step < Object.keys(TABS).indexOf("Run"); step++) await keyboard.press("ArrowRight");
  await tabTo(page.getByLabel("Length of sums"));
  await keyboard.type("60");
  await tabTo(button(page, "Run"));
  await keyboard.press("Enter");
  await shows(cell(page, 0), String((63 * 64) / 2));

  await tabTo(button(page, "Examples"));
  await keyboard.press("Enter");
  await tabTo(page.getByRole("button", { name: "SAXPY" }));
  await keyboard.press("Enter");
  await eventually(() => button(page, "saxpy.cl").count(), 1);
});

test("the imports, the prompts and the renaming of a file have no serious violation", async (t) => {
  const page = await site.playground(t, "", { viewport: { width: 375, height: 800 } });
  const log = "ptxas info : Compiling entry function 'squares' for 'sm_86'\nptxas info : Used 40 registers";
  await drop(page, { "squares.cl": SQUARES, "build.log": log });
  await drop(page, { "squares.cl": SQUARES.replace("in[i] * in[i]", "OP(in[i], 2)") });
  await button(page, "Rename").click();
  for (const name of ["Remove build.log", "Undo", "Add to the build options"]) await button(page, name).waitFor();
  await audit(page, "A project");
});
