// The site's HTML, which Eleventy makes from the manual, the lessons and the templates in www/pages.
//
// Eleventy adds no script or style to a page and needs no base URL. That lets the site keep its Content-Security-Policy
// and move to any path without being built again.

import { posix } from "node:path";
import Eleventy, { type Config } from "@11ty/eleventy";
import { siteFolder } from "../../scripts/lib/paths.js";
import { NAMES } from "../pages/course/keys.js";
import { addressOf, lessonLinks, manualContents, titleOf } from "./contents.js";
import { inEachLanguage } from "./lessons.js";
import { markdown } from "./markdown.js";
import { withProgress } from "./progress.js";
import type { ReferencePage } from "./reference.js";

const TEMPLATES = "{README.md,docs/**/*.md,www/lessons/*.md,www/pages/*.njk}";

/** Files that are copied as they are, and their addresses. */
const COPIES = {
  "docs/*.json": "manual",
  "docs/pictures": "manual/pictures",
  "www/gallery": "gallery",
  "www/lessons/exercises": "lessons/exercises",
  "www/lessons/kernels": "lessons/kernels",
  "www/pages/icon.svg": "icon.svg",
  "node_modules/@fontsource-variable/inter/LICENSE": "fonts/inter-LICENSE.txt",
  "node_modules/@fontsource-variable/jetbrains-mono/LICENSE": "fonts/jetbrains-mono-LICENSE.txt",
};

/** What the layout `book.njk` shows around the Markdown page at `address`. */
function navigationOf(address: string): object {
  if (address.startsWith("manual/")) return { contents: manualContents() };
  if (!address.startsWith("lessons/")) return {};
  const links = lessonLinks();
  const next = links[links.findIndex((link) => link.address === address) + 1];
  return { contents: [{ links }], next, script: "clscope/element.js", languages: NAMES };
}

export async function writePages(reference: ReferencePage[]): Promise<void> {
  function configure(config: Config): void {
    config.setLayoutsDirectory("www/pages/layouts");
    config.setLibrary("md", markdown);
    config.addPassthroughCopy(COPIES);
    config.addGlobalData("layout", "book.njk");
    config.addFilter("pathToRoot", (address) => `${posix.relative(posix.dirname(address), ".") || "."}/`);
    config.addFilter("inEachLanguage", (html) => inEachLanguage(withProgress(String(html))));
    // The Markdown files have no front matter, which a repository would show as a table.
    config.addPreprocessor("front-matter", "md", (data, content) => {
      const permalink = addressOf(posix.normalize(data.page.inputPath)) ?? "";
      Object.assign(data, { permalink, title: titleOf(content) }, navigationOf(permalink));
      // Markdown goes through Liquid first, which would take the `{{` of an example for its own.
      return `{% raw %}${content}{% endraw %}`;
    });
    for (const { file, markdown, contents } of reference) {
      config.addTemplate(file, markdown, { contents, hasOwnAnchors: true });
    }
  }
  await new Eleventy(TEMPLATES, siteFolder, { config: configure, inputDir: ".", quietMode: true }).write();
}
