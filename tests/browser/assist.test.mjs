// The compiler's help in the editor of the playground and of an embed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { audit } from "./support/audit.mjs";
import { button, editorText, eventually, shows, upload, useSite } from "./support/site.mjs";

const site = useSite();

const HEADER = `typedef struct { char tag; float4 at; } Body;
// Gives <b>twice</b> its argument.
float twice(float x) { return 2 * x; }`;
const SOURCE = `#include "body.h"
kernel void k(global Body *bodies) {
  bodies[0].at.x = twice(1);
}`;

const token = (scope, text) => scope.locator(".cm-line span").getByText(text, { exact: true }).first();

test("the playground's editor explains, completes, finds and renames across files", async (t) => {
  const page = await site.playground(t);
  const [card, panel] = [page.locator(".assist-card"), page.locator(".assist-panel")];
  await upload(page, { "k.cl": SOURCE, "body.h": HEADER });
  await token(page, "twice").hover();
  await shows(card, /float twice\(float x\).*Gives <b>twice<\/b> its argument/s);
  await button(card, "Definition").click();
  await eventually(() => editorText(page), HEADER);

  await token(page, "twice").click();
  await page.keyboard.press("Shift+F12");
  await shows(panel.getByRole("status"), "2 references");
  await button(panel, "k.cl:3").click();
  await eventually(() => editorText(page), SOURCE);

  await token(page, "twice").click();
  await page.keyboard.press("F2");
  await panel.getByRole("textbox").fill("k");
  await page.keyboard.press("Enter");
  await shows(panel.getByRole("alert"), "Cannot rename: 'k' is already declared at k.cl:2.");
  await audit(page, "renaming");
  await panel.getByRole("textbox").fill("doubled");
  await page.keyboard.press("Enter");
  await shows(panel.getByRole("status"), "Also renamed in body.h.");

  await page.keyboard.press("End");
  await page.keyboard.type(" doubled(bodies->");
  await eventually(() => page.locator(".cm-completionLabel").allTextContents(), ["tag", "at"]);
  await shows(page.locator(".assist-card mark"), "float x");
  await page.getByRole("option", { name: "tag" }).click();
  assert.equal(await editorText(page), SOURCE.replace("twice(1);", "doubled(1); doubled(bodies->tag)"));
  await token(page, "doubled").click({ modifiers: ["ControlOrMeta"] });
  await eventually(() => editorText(page), HEADER.replace("twice(", "doubled("));
});
