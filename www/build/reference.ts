// The API reference, from the declarations that the package ships.

import { join } from "node:path";
import ts from "typescript";
import { packageFolder } from "../../scripts/lib/paths.js";
import { bookBody, escapeHtml, type Page } from "./layout.js";
import { renderMarkdown } from "./markdown.js";

const ENTRIES = { clscope: "index.d.ts", "clscope/element": "element/index.d.ts" };

const GROUPS: [string, ts.SymbolFlags][] = [
  ["Functions", ts.SymbolFlags.Function],
  ["Classes", ts.SymbolFlags.Class],
  ["Constants", ts.SymbolFlags.Variable],
  ["Types", ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias],
];

interface Export {
  name: string;
  group: string;
  about: string;
  declaration: string;
}

function exportsOf(program: ts.Program, file: string): Export[] {
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(file);
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) throw new Error(`${file} is missing: build the package's types first`);
  return checker.getExportsOfModule(module).map((exported) => {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const texts = (symbol.declarations ?? []).map((node) => node.getText().replace(/^(export )?(declare )?/, ""));
    return {
      name: exported.name,
      group: GROUPS.find(([, flags]) => symbol.flags & flags)?.[0] ?? "Types",
      about: ts
        .displayPartsToString(symbol.getDocumentationComment(checker))
        .replace(/\{@link (\w+)[^}]*\}/g, "[`$1`](#$1)"),
      declaration: texts.join("\n").replace(/^ *(#private;|private .*)\n/gm, ""),
    };
  });
}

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
  const files = Object.values(ENTRIES).map((file) => join(packageFolder, "types", file));
  const program = ts.createProgram(files, { noLib: true, types: [], module: ts.ModuleKind.NodeNext });
  const sections = Object.keys(ENTRIES)
    .flatMap((entry, index) => {
      const exports = exportsOf(program, files[index] ?? "").sort((a, b) => a.name.localeCompare(b.name));
      return GROUPS.map(([group]) => ({
        title: `${group} of ${entry}`,
        members: exports.filter((member) => member.group === group),
      }));
    })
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
