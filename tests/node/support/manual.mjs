// The README and the manual, with their examples sorted by the test that runs them.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";

const root = new URL("../../../", import.meta.url);
const topics = readdirSync(new URL("docs", root), { recursive: true })
  .filter((name) => name.endsWith(".md"))
  .map((name) => name.replaceAll("\\", "/"));

/** What tests ask of one of markdown-it's tokens. `before` is the token that opens the block of an inline one. */
function partsOf(token, before) {
  const { type, content: text } = token;
  if (type === "inline")
    return [{ type: before.type.replace("_open", ""), text }, ...token.children.flatMap((child) => partsOf(child))];
  if (type === "fence" || type === "code_block") return { type: "code", lang: token.info, text: text.trimEnd() };
  if (type === "code_inline") return { type: "codespan", text };
  if (type === "link_open") return { type: "link", href: token.attrGet("href") };
  return type === "image" ? { type, href: token.attrGet("src") } : [];
}

/** Each page's headings, paragraphs, code, links and images in reading order, by its path. */
export const pages = new Map(
  ["README.md", ...topics.map((name) => `docs/${name}`)].map((page) => {
    const tokens = new MarkdownIt({ html: true }).parse(readFileSync(new URL(page, root), "utf8"), {});
    return [page, tokens.flatMap((token, index) => partsOf(token, tokens[index - 1]))];
  }),
);

/** A block is of the first kind that fits. The named test runs every block of that kind. */
const KINDS = {
  // tests/browser/capture.test.mjs
  captureTag: ({ text }) => text.includes("capture-page.js"),
  // tests/icd/capture.test.mjs
  captureFolder: ({ text }) => text.includes("CLSCOPE_CAPTURE="),
  // tests/browser/recipes.test.mjs
  recipe: ({ file, page }) => file && page === "docs/guides/kernel-in-docs.md",
  // tests/install/plugin.test.mjs
  app: ({ file, page }) => file && page === "docs/guides/web-app.md",
  // tests/node/check-many.test.mjs
  workflow: ({ language }) => language === "yaml",
  // tests/node/lsp.test.mjs
  neovim: ({ language }) => language === "lua",
  // tests/node/project-file.test.mjs
  project: ({ page }) => page === "docs/project-file.md",
  // tests/node/docs.test.mjs, whose commands read these files
  input: ({ file }) => file,
  // tests/browser/docs.test.mjs
  embed: ({ language }) => language === "html",
  theme: ({ language }) => language === "css",
  policy: ({ text }) => text.startsWith("default-src"),
  // tests/icd/docs.test.mjs
  driver: ({ language, text }) => language === "sh" && text.includes("OCL_ICD_VENDORS"),
  // tests/node/profiles.test.mjs
  profile: ({ language, text }) => language === "json" && text.includes('"id"'),
  // tests/node/docs.test.mjs
  script: ({ language }) => language === "js",
  commands: ({ language }) => language === "sh",
  session: ({ language }) => language === "console",
  failure: ({ language, text }) => language === "json" && text.includes('"error"'),
  diagnostic: ({ text }) => /^kernel\.cl:\d+:\d+: error/.test(text),
  // There is nothing to run.
  diagram: ({ text }) => text.includes("─"),
};

/** `file` is the name that a paragraph such as "`conf.py`:" gives the block below it. */
export const blocks = [...pages].flatMap(([page, tokens]) => {
  let heading, file;
  return tokens.flatMap(({ type, lang: language, text }) => {
    if (type === "heading") heading = text;
    if (type === "paragraph") file = /^`(\S+)`:$/.exec(text)?.[1];
    if (type !== "code") return [];
    const block = { page, heading, file, language, text, name: `${page}, under "${heading}"` };
    file = undefined;
    return { ...block, kind: Object.keys(KINDS).find((kind) => KINDS[kind](block)) };
  });
});

export function examples(kind) {
  const found = blocks.filter((block) => block.kind === kind);
  assert.ok(found.length > 0, `the manual has no example of the kind ${kind}`);
  return found;
}

/** The files that blocks give, by name. */
export const filesOf = (blocks) => Object.fromEntries(blocks.map(({ file, text }) => [file, text]));

/** The lines of the shell examples, without their comments. */
export const commands = examples("commands").flatMap(({ page, text }) =>
  text
    .split("\n")
    .map((line) => ({ page, line: line.replace(/(^|\s+)#.*/, "") }))
    .filter(({ line }) => line),
);

/** The links within the project, each with the path and the heading that it leads to. */
export const links = [...pages].flatMap(([page, tokens]) =>
  tokens
    .filter(({ type, href }) => (type === "link" || type === "image") && !/^\w+:/.test(href))
    .map(({ href }) => {
      const { pathname, hash } = new URL(href, new URL(page, root));
      return { page, href, path: pathname.slice(root.pathname.length), anchor: hash.slice(1) };
    }),
);
