// Follows the steps of each guide in docs/guides. recipes.test.mjs builds the documentation sites.

import { test } from "node:test";
import { pages } from "../node/support/manual.mjs";
import { serve } from "./support/index.mjs";
import { button, chooseDevice, editSource, eventually, openTab, shows, useSite } from "./support/site.mjs";

const site = useSite();

/** The first code in a guide's text that starts with `start`. */
const codeIn = (guide, start) =>
  pages.get(`docs/guides/${guide}.md`).find(({ type, text }) => type === "codespan" && text.startsWith(start)).text;

async function visit(t, routes) {
  const server = await serve(routes);
  return (await site.open(t, server.url)).page;
}

test("a launch that fails is explained, and the guide's attribute mends it", async (t) => {
  const page = await site.playground(t);
  await chooseDevice(page, "amd-gfx1030");
  await page.getByLabel("Local size").fill("512");
  const refusal = page.getByText("is over this kernel's limit of 256").first();
  await refusal.waitFor();
  await editSource(page, "kernel void", `${codeIn("launch-failures", "__attribute__")} kernel void`);
  await refusal.waitFor({ state: "detached" });
  await openTab(page, "Devices");
  await page.getByText(/Cannot launch.* on apple-m1/).waitFor();

  // The example's 3,840 work-items do not make whole groups of 512.
  await openTab(page, "Run");
  await button(page, "Run").click();
  await page
    .getByText(/not a multiple of the local size/)
    .first()
    .waitFor();
});

test("a race is found, and the guide's barrier mends it", async (t) => {
  const page = await site.playground(t);
  const verdict = page.locator("clscope-view-check [role=status]");
  await button(page, "Examples").click();
  await page.getByRole("button", { name: "A data race" }).click();
  await button(page, "Check").click();
  await shows(verdict, /Data race.*line 7.*line 6/);
  await editSource(page, "  out[", `  ${codeIn("find-a-race", "barrier(")}\n  out[`);
  await button(page, "Check").click();
  await shows(verdict, /No errors/);
});

test("the embed from Share works in another site, with the view that was ticked", async (t) => {
  const playground = await site.playground(t);
  await button(playground, "Share").click();
  await playground.getByRole("checkbox", { name: "memory" }).check();
  const field = playground.getByRole("textbox", { name: "Embed", exact: true });
  await eventually(() => field.inputValue(), /views="[^"]*memory/);
  const page = await visit(t, { "/": { body: `<!doctype html>${await field.inputValue()}` } });
  await page.getByText("8 sub-groups").waitFor();
  await page.locator("clscope-view-memory table").waitFor();
});
