// The lessons, from www/lessons, and the manual, from the README and docs.

import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { root } from "../../scripts/lib/paths.js";
import { escapeHtml } from "../playground/html.js";
import { bookBody, type Link, type Page } from "./layout.js";
import { renderMarkdown, titleOf } from "./markdown.js";

interface Chapter extends Link {
  /** From the project's root. */
  file: string;
  markdown: string;
}

function chapter(file: string, href: string): Chapter {
  const markdown = readFileSync(join(root, file), "utf8");
  return { file, href, markdown, text: titleOf(markdown) };
}

const markdownIn = (folder: string): string[] =>
  readdirSync(join(root, folder))
    .filter((name) => name.endsWith(".md"))
    .sort();

/** Files are numbered for their order. The first is the section's index. */
export function lessonPages(): Page[] {
  const lessons = markdownIn("www/lessons").map((name) =>
    chapter(`www/lessons/${name}`, name.replace(/^\d+-(.*)md$/, "$1html")),
  );
  return lessons.map(({ href, text, markdown }, index) => {
    const next = lessons[index + 1];
    const onward = next ? `<p class="onward"><a href="${next.href}">Next: ${escapeHtml(next.text)}</a></p>` : "";
    const body = bookBody(lessons, href, renderMarkdown(markdown) + onward);
    return { path: `lessons/${href}`, title: text, kind: "book", scripts: ["clscope/element.js"], body };
  });
}

/** The pages are in the order in which the README links to them. */
export function manualPages(): Page[] {
  const readme = { ...chapter("README.md", "index.html"), text: "Overview" };
  const place = ({ file }: Chapter): number => readme.markdown.lastIndexOf(`(${file})`) >>> 0;
  const topics = markdownIn("docs").map((name) => chapter(`docs/${name}`, name.replace(/md$/, "html")));
  const chapters = [readme, ...topics.sort((a, b) => place(a) - place(b))];
  return chapters.map(({ file, href, text, markdown }) => {
    const locate = (link: string): string | undefined => {
      const [, path = "", fragment = ""] = /^([^#]*)(.*)$/.exec(link) ?? [];
      const target = posix.join(posix.dirname(file), path);
      const page = chapters.find((other) => other.file === target);
      return page ? page.href + fragment : /^docs\/([^/]+\.(?:png|svg|json))$/.exec(target)?.[1];
    };
    return {
      path: `manual/${href}`,
      title: text,
      kind: "book",
      body: bookBody(chapters, href, renderMarkdown(markdown, locate)),
    };
  });
}
