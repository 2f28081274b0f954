// Markdown as the site shows it. The same files are read in a repository, so links name files, and are turned into the
// site's addresses here.

import { posix } from "node:path";
import GithubSlugger from "github-slugger";
import hljs from "highlight.js/lib/common";
import MarkdownIt from "markdown-it";
import type StateCore from "markdown-it/lib/rules_core/state_core.mjs";
import { addressOf } from "./contents.js";

/** What Eleventy passes to markdown-it as its `env`. */
interface PageData {
  page: { inputPath: string };
  permalink: string;
  hasOwnAnchors?: boolean;
}

/** Gives headings the ids that GitHub gives them, so that links to them work in both places. */
function addHeadingIds({ tokens, env }: StateCore): void {
  if ((env as PageData).hasOwnAnchors) return;
  const slugger = new GithubSlugger();
  for (const [index, token] of tokens.entries()) {
    if (token.type === "heading_open") token.attrSet("id", slugger.slug(tokens[index + 1]?.content ?? ""));
  }
}

/** Gives `undefined` if the site does not have the link's target. */
function linkOnSite(link: string, { page, permalink }: PageData): string | undefined {
  if (/^([a-z]+:|#)/.test(link)) return link;
  const [path = "", anchor] = link.split("#");
  const address = addressOf(posix.join(posix.dirname(page.inputPath), path));
  return address && posix.relative(posix.dirname(permalink), address) + (anchor ? `#${anchor}` : "");
}

/** A link to a file that the site does not have loses its `href`, and so shows as plain text. */
function rewriteLinks({ tokens, env }: StateCore): void {
  for (const token of tokens.flatMap(({ children }) => children ?? [])) {
    const attribute = token.type === "image" ? "src" : "href";
    const link = token.attrGet(attribute);
    if (link === null) continue;
    const target = linkOnSite(link, env as PageData);
    if (target) token.attrSet(attribute, target);
    else token.attrs = null;
  }
}

/** The Content-Security-Policy forbids the `style` attributes with which markdown-it aligns a table's columns. */
function alignByAttribute({ tokens }: StateCore): void {
  for (const token of tokens) {
    const side = token.attrGet("style")?.replace("text-align:", "");
    if (side) token.attrs = [["align", side]];
  }
}

/** Code and tables scroll sideways, so the keyboard must be able to focus them. */
function codeBlock(code: string, language: string): string {
  const known = hljs.getLanguage(language) ? language : "plaintext";
  return `<pre class="${known}" tabindex="0"><code>${hljs.highlight(code, { language: known }).value}</code></pre>`;
}

export const markdown = new MarkdownIt({ html: true, highlight: codeBlock });
markdown.renderer.rules.table_open = () => '<table tabindex="0">\n';
for (const rule of [addHeadingIds, rewriteLinks, alignByAttribute]) markdown.core.ruler.push(rule.name, rule);
