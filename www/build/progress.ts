// The course's table of exercises. The page's script fills in how the reader stands with each.

import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { slug } from "github-slugger";
import { root } from "../../scripts/lib/paths.js";
import { addressOf, lessonFiles, titleOf } from "./contents.js";

function rowOf(file: string): string {
  const markdown = readFileSync(join(root, file), "utf8");
  const page = posix.basename(addressOf(file) ?? "");
  const items = markdown.split(/^## /m).flatMap((section) => {
    const [, name] = /launch="exercises\/(.*?)\.json"/.exec(section) ?? [];
    const [heading = ""] = section.split(/\r?\n/);
    const title = heading.replace(/^Exercise:? ?/, "") || name;
    const status = `<span class="standing" data-exercise="${name}"></span>`;
    return name ? `<li><a href="${page}#${slug(heading)}">${title}</a> ${status}</li>` : [];
  });
  return items.length ? `<tr><th scope="row">${titleOf(markdown)}</th><td><ul>${items.join("")}</ul></td></tr>` : "";
}

/** The index's HTML, with the table in its place. */
export function withProgress(html: string): string {
  return html.replace(
    '<div id="progress"></div>',
    () => `<div id="progress">
<p><span id="score" role="status"></span> <button id="save" disabled>Save my answers</button></p>
<table tabindex="0" aria-label="Exercises">${lessonFiles().map(rowOf).join("")}</table>
</div>`,
  );
}
