// The API reference, from the declarations that the package ships.

import { escapeHtml } from "../playground/html.js";
import { GROUPS, packageExports, type Export } from "./exports.js";
import { bookBody, type Page } from "./layout.js";
import { renderMarkdown } from "./markdown.js";

/** Comments are set apart, and the names of other exports link to them. */
function linked({ name, declaration }: Export, names: Set<string>): string {
  return declaration.replace(/\/\*[^]*?\*\/|"[^"\n]*"|\w+|[^\w"/]+/g, (token) => {
    if (token.startsWith("/*")) return `<span class="comment">${escapeHtml(token)}</span>`;
    return token !== name && /^[A-Z]/.test(token) && names.has(token)
      ? `<a href="#${token}">${token}</a>`
      : escapeHtml(token);
  });
}

export function referencePage(): Page {
  const sections = packageExports()
    .flatMap(([entry, exports]) =>
      GROUPS.map(([group]) => ({
        title: `${group} of ${entry}`,
        members: exports.filter((member) => member.group === group),
      })),
    )
    .filter(({ members }) => members.length);

  const names = new Set(sections.flatMap(({ members }) => members.map(({ name }) => name)));
  const anchor = (title: string): string => title.toLowerCase().replace(/\W+/g, "-");
  const describe = (member: Export): string =>
    `<h3 id="${member.name}"><code>${member.name}</code></h3>${renderMarkdown(member.about)}<pre class="declaration" tabindex="0"><code>${linked(member, names)}</code></pre>`;
  const article = sections.map(({ title, members }) => {
    const index = members.map(({ name }) => `<a href="#${name}"><code>${name}</code></a>`).join(" ");
    return `<h2 id="${anchor(title)}">${title}</h2><p>${index}</p>${members.map(describe).join("\n")}`;
  });
  const links = sections.map(({ title }) => ({ href: `#${anchor(title)}`, text: title }));
  const opening =
    '<h1>API reference</h1><p>Every export of the package. The <a href="../manual/">manual</a> shows how they fit together.</p>';
  return {
    path: "api/index.html",
    title: "API reference",
    kind: "book",
    body: bookBody(links, "", opening + article.join("\n")),
  };
}
