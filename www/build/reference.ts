// The API reference. TypeDoc writes it as Markdown from the declarations that the package ships, and it then gets the
// same layout as the manual. TypeDoc's own HTML needs inline scripts, which the site's policy forbids.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Application, type PageDefinition, type ProjectReflection, type TypeDocOptions } from "typedoc";
import { ModuleRouter, type PluginOptions } from "typedoc-plugin-markdown";
import { root } from "../../scripts/lib/paths.js";
import type { Group } from "./contents.js";

/** The package's entry points, by the name that TypeDoc gives each and its page. */
const ENTRIES: Record<string, string> = {
  index: "clscope",
  element: "clscope/element",
  capture: "clscope/capture",
  plugin: "clscope/plugin",
  config: "clscope/config",
};

const OPTIONS: TypeDocOptions & PluginOptions = {
  plugin: ["typedoc-plugin-markdown"],
  entryPoints: Object.values(ENTRIES).map((entry) => `${entry.replace("clscope", "pkg/dist/types")}/index.d.ts`),
  tsconfig: join(root, "www/build/tsconfig.reference.json"),
  // The linters have checked the types.
  skipErrorChecking: true,
  logLevel: "Warn",
  readme: "none",
  disableSources: true,
  excludeExternals: true,
  excludeProtected: true,
  groupOrder: ["Functions", "Classes", "*"],
  router: "by-name",
  pageTitleTemplates: { module: ({ name }) => `API reference: \`${ENTRIES[name]}\`` },
  hidePageHeader: true,
  hideBreadcrumbs: true,
  useHTMLAnchors: true,
  expandObjects: true,
  parametersFormat: "table",
  interfacePropertiesFormat: "table",
  classPropertiesFormat: "table",
  typeAliasPropertiesFormat: "table",
  typeDeclarationFormat: "table",
  tableColumnSettings: { hideInherited: true, hideOverrides: true, hideModifiers: true },
};

/** Makes an export's anchor its name, as in `api/#Launch`. TypeDoc would put it in lower case and may number it. */
class RouterByName extends ModuleRouter {
  override buildPages(project: ProjectReflection): PageDefinition[] {
    const pages = super.buildPages(project);
    for (const module of project.children ?? []) {
      for (const exported of module.children ?? []) {
        this.anchors.set(exported, exported.name);
        this.fullUrls.set(exported, `${this.getFullUrl(module)}#${exported.name}`);
      }
    }
    return pages;
  }
}

export interface ReferencePage {
  file: string;
  markdown: string;
  contents: Group[];
}

export async function referencePages(): Promise<ReferencePage[]> {
  const out = mkdtempSync(join(tmpdir(), "clscope-reference-"));
  try {
    const typedoc = await Application.bootstrapWithPlugins({ ...OPTIONS, out });
    typedoc.renderer.defineRouter("by-name", RouterByName);
    const project = await typedoc.convert();
    if (!project) throw new Error("TypeDoc cannot read the package's types: build them first");
    await typedoc.generateOutputs(project);

    const entryLinks = Object.entries(ENTRIES).map(([name, text]) => ({ text, address: `api/${name}.html` }));
    return (project.children ?? []).map(({ name, groups = [] }) => {
      const exports = groups.map(({ title, children }) => ({
        heading: title,
        links: children.map((child) => ({ text: child.name, address: `api/${name}.html#${child.name}` })),
      }));
      const markdown = readFileSync(join(out, `${name}.md`), "utf8");
      return { file: `api/${name}.md`, markdown, contents: [{ links: entryLinks }, ...exports] };
    });
  } finally {
    rmSync(out, { recursive: true });
  }
}
