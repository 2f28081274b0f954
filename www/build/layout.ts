// The HTML around every page.

import { escapeHtml } from "../playground/html.js";

export interface Page {
  /** From the site's root, as are `scripts`. */
  path: string;
  title: string;
  /** The class of the body. A `bare` page has no header. */
  kind: "playground" | "book" | "bare";
  scripts?: string[];
  body: string;
}

const SECTIONS = [
  ["", "Playground"],
  ["lessons/", "Lessons"],
  ["manual/", "Manual"],
  ["api/", "API"],
] as const;

const DESCRIPTION = "See what a driver would report about an OpenCL C or WGSL kernel, and run it, in your browser.";

/** The browser itself keeps the promise that nothing is sent elsewhere. */
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'; form-action 'none'";

export const playgroundPage: Page = {
  path: "index.html",
  title: "OpenCL for the web",
  kind: "playground",
  scripts: ["playground.js"],
  body: `<main><p class="waiting">Loading the playground… <noscript>It needs JavaScript.</noscript></p></main>`,
};

export const framePage: Page = {
  path: "embed.html",
  title: "Kernel",
  kind: "bare",
  scripts: ["frame.js"],
  body: "<main></main>",
};

function header({ path, kind }: Page, top: string): string {
  const section = path.replace(/[^/]*$/, "");
  const links = SECTIONS.map(
    ([folder, name]) => `<a href="${top}${folder}"${folder === section ? ' aria-current="true"' : ""}>${name}</a>`,
  );
  const name = kind === "playground" ? "h1" : "div";
  return `<header>
<${name} class="brand"><a href="${top}"><img src="${top}icon.svg" alt="" width="22" height="22"><span>clscope</span></a></${name}>
<span class="tagline">${DESCRIPTION}</span>
<nav aria-label="Site">${links.join("")}</nav>
<button id="scheme" aria-label="Switch between light and dark"></button>
</header>`;
}

export function render(page: Page): string {
  const { path, title, kind, scripts = [], body } = page;
  const top = "../".repeat(path.split("/").length - 1) || "./";
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="description" content="${DESCRIPTION}">
<title>${escapeHtml(title)} · clscope</title>
<link rel="icon" href="${top}icon.svg">
<link rel="stylesheet" href="${top}site.css">
${kind === "bare" ? "" : `<script src="${top}site.js"></script>`}
${scripts.map((script) => `<script type="module" src="${top}${script}"></script>`).join("\n")}
</head>
<body class="${kind}">
${kind === "bare" ? "" : header(page, top)}
${body}
</body>
</html>
`;
}

export interface Link {
  href: string;
  text: string;
}

/** A page of text, with a list of links beside it. */
export function bookBody(links: Link[], current: string, article: string): string {
  const items = links.map(
    ({ href, text }) =>
      `<li><a href="${href}"${href === current ? ' aria-current="page"' : ""}>${escapeHtml(text)}</a></li>`,
  );
  return `<div class="spread"><main>${article}</main><nav aria-label="Contents"><ul>${items.join("")}</ul></nav></div>`;
}
