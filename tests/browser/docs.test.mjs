// The HTML and CSS of the README and of docs/embed.md, as they are written.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, serve } from "./support/index.mjs";
import { button, editSource, eventually, useSite } from "./support/site.mjs";

const site = useSite();

function blocks(page, language) {
  const found = [...readFileSync(join(root, page), "utf8").matchAll(/^```(\w+)\n([^]*?)^```/gm)];
  return found.flatMap(([, name, text]) => (name === language ? text : []));
}

async function visit(t, body) {
  const server = await serve({
    "/": { body: `<!doctype html>${body}` },
    "/reduce.cl": { body: readFileSync(join(root, "www/gallery/reduce.cl")) },
    "/clscope/": join(root, "pkg/dist"),
    "/node_modules/clscope/": root,
  });
  t.after(server.close);
  return (await site.open(t, server.url)).page;
}

const [opening, exercise] = blocks("docs/embed.md", "html");

test("the README's embed", async (t) => {
  const page = await visit(t, blocks("README.md", "html")[0]);
  await page.getByText("8 sub-groups").waitFor();
});

test("the manual's embed, exercise and theme", async (t) => {
  const page = await visit(t, `<style>${blocks("docs/embed.md", "css")[0]}</style>${opening}${exercise}`);
  await page.getByText("8 sub-groups").waitFor();
  const embed = page.locator("clscope-kernel").last();
  await embed.scrollIntoViewIfNeeded();
  await editSource(embed, "// Square each element.", "data[get_global_id(0)] *= data[get_global_id(0)];");
  const colour = () => button(embed, "Run").evaluate((run) => getComputedStyle(run).backgroundColor);
  await eventually(colour, "rgb(11, 107, 79)");
  await button(embed, "Run").click();
  await embed.getByText("Correct.").waitFor();
});
