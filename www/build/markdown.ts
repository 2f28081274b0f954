// Markdown as the site shows it.

import { Marked } from "marked";
import { escapeHtml } from "../playground/html.js";

/** As GitHub makes them, so that links to headings work in both places. */
export const slug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\w\- ]/g, "")
    .replaceAll(" ", "-");

/** `locate` gives the site's address for a relative link, or nothing if the site has no such file. */
export function renderMarkdown(text: string, locate: (path: string) => string | undefined = (path) => path): string {
  const resolve = (href: string): string | undefined => (/^([a-z]+:|#)/.test(href) ? href : locate(href));
  const marked = new Marked({
    renderer: {
      heading({ tokens, depth, text }) {
        return `<h${depth} id="${slug(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
      link({ href, tokens }) {
        const [target, content] = [resolve(href), this.parser.parseInline(tokens)];
        return target ? `<a href="${escapeHtml(target)}">${content}</a>` : content;
      },
      image({ href, text }) {
        const target = resolve(href);
        return target ? `<img src="${escapeHtml(target)}" alt="${escapeHtml(text)}">` : escapeHtml(text);
      },
    },
  });
  // What scrolls must be reachable by keyboard.
  return marked
    .parse(text, { async: false })
    .replace(/<pre>(?=<code)|<table>/g, (tag) => tag.replace(">", ' tabindex="0">'));
}

export function titleOf(text: string): string {
  return /^# (.*)$/m.exec(text)?.[1]?.replaceAll("`", "") ?? "Untitled";
}
