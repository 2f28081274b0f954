// Where each Markdown file is published, and the list of contents beside it.
//
// A file is a path from the project's root, such as `docs/cli.md`. An address is a path from the site's root, such as
// `manual/cli.html`.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/lib/paths.js";

export interface Link {
  text: string;
  address: string;
}

/** A part of a list of contents. */
export interface Group {
  heading?: string;
  links: Link[];
}

/** The first pattern that matches a file gives its address. */
const ADDRESSES: [RegExp, string][] = [
  [/^README\.md$/, "manual/index.html"],
  // The manual has no folders on the site, so that a page keeps its address when it moves to another part.
  [/^docs\/(?:.*\/)?(.*)\.md$/, "manual/$1.html"],
  [/^docs\/(.*)$/, "manual/$1"],
  // A lesson's number gives only its order.
  [/^www\/lessons\/\d+-(.*)\.md$/, "lessons/$1.html"],
  // The generated reference, which has no file of its own.
  [/^api\/(.*)\.md$/, "api/$1.html"],
];

/** Gives `undefined` for a file that the site does not have, such as a test. */
export function addressOf(file: string): string | undefined {
  const rule = ADDRESSES.find(([pattern]) => pattern.test(file));
  return rule && file.replace(...rule);
}

export const titleOf = (markdown: string): string => /^# (.*)$/m.exec(markdown)?.[1]?.replaceAll("`", "") ?? "";

const read = (file: string): string => readFileSync(join(root, file), "utf8");
const linkTo = (file: string, text: string): Link => ({ text, address: addressOf(file) ?? file });

/** In the course's order. */
export function lessonFiles(): string[] {
  return readdirSync(join(root, "www/lessons"))
    .filter((name) => name.endsWith(".md"))
    .sort()
    .map((name) => `www/lessons/${name}`);
}

export const lessonLinks = (): Link[] => lessonFiles().map((file) => linkTo(file, titleOf(read(file))));

/** The README's tables of pages are the manual's contents: a group for each `###` heading, and a link for each row. */
export function manualContents(): Group[] {
  const [, ...sections] = read("README.md").split(/^### /m);
  const groups = sections.map((section) => ({
    heading: section.split(/\r?\n/)[0],
    links: [...section.matchAll(/^\| \[(.*?)\]\((.*?)\)/gm)].map(([, text = "", file = ""]) => linkTo(file, text)),
  }));
  return [{ links: [linkTo("README.md", "Overview")] }, ...groups];
}
