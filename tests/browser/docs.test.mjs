// The manual's HTML, CSS and Content-Security-Policy, as they are written.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { examples } from "../node/support/manual.mjs";
import { root, serve } from "./support/index.mjs";
import { button, editSource, eventually, useSite } from "./support/site.mjs";

const site = useSite();
const SCRIPT = '<script type="module" src="/clscope/element.js"></script>';

async function visit(t, body, headers) {
  const routes = {
    "/": { body: `<!doctype html>${body}` },
    "/reduce.cl": { body: readFileSync(join(root, "www/gallery/reduce.cl")) },
    "/reduce.json": { body: readFileSync(join(root, "www/gallery/reduce.json")) },
    "/clscope/": join(root, "pkg/dist"),
    "/node_modules/clscope/": root,
  };
  const server = await serve(routes, { headers });
  return (await site.open(t, server.url)).page;
}

const embeds = examples("embed");
const exercise = embeds.find(({ text }) => text.includes('"expect"') && text.includes('"args"'));
const programExercise = embeds.find(({ text }) => text.includes('"stdout"'));

for (const { name, text } of embeds.filter((embed) => embed !== exercise && embed !== programExercise)) {
  test(`${name}: the embed shows its report`, async (t) => {
    const page = await visit(t, text.includes("element.js") ? text : SCRIPT + text);
    await (text.includes('views="debug"') ? button(page, "Start debugging") : page.getByText("8 sub-groups")).waitFor();
    assert.equal(await page.locator(".notice.error").count(), 0);
  });
}

test(`${exercise.name}: the exercise can be solved, and takes the theme`, async (t) => {
  const styles = examples("theme").map(({ text }) => `<style>${text}</style>`);
  const page = await visit(t, styles.join("") + SCRIPT + exercise.text);
  const colour = () => button(page, "Run").evaluate((run) => getComputedStyle(run).backgroundColor);
  await eventually(colour, "rgb(11, 107, 79)");
  await editSource(page, "// Square each element.", "data[get_global_id(0)] *= data[get_global_id(0)];");
  await button(page, "Run").click();
  await page.getByText("Correct.").waitFor();
});

test(`${programExercise.name}: the program can be solved`, async (t) => {
  const page = await visit(t, SCRIPT + programExercise.text);
  await button(page, "Run program").click();
  await page.getByText("Not yet.").waitFor();
  await editSource(page, "// Store the square of each thread's index.", "x[threadIdx.x] = threadIdx.x * threadIdx.x;");
  await button(page, "Run program").click();
  await page.getByText("Correct.").waitFor();
});

for (const { name, text } of examples("policy")) {
  test(`${name}: the policy lets an embed load from another origin and run`, async (t) => {
    const headers = { "content-security-policy": text.replaceAll("https://cdn.example", site.server.url) };
    const page = await visit(t, SCRIPT.replace('"/', `"${site.url}`) + exercise.text, headers);
    await button(page, "Run").click();
    await page.getByText("Not yet.").waitFor();
  });
}
