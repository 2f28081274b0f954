// What the package exports, read from the declarations that it ships.

import { join } from "node:path";
import ts from "typescript";
import { packageFolder } from "../../scripts/lib/paths.js";

const ENTRIES = { clscope: "index.d.ts", "clscope/element": "element/index.d.ts" };

export const GROUPS: [string, ts.SymbolFlags][] = [
  ["Functions", ts.SymbolFlags.Function],
  ["Classes", ts.SymbolFlags.Class],
  ["Constants", ts.SymbolFlags.Variable],
  ["Types", ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias],
];

export interface Export {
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
    // The words of a `keyof` are in a table that is not exported.
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    if (texts[0]?.includes("= keyof typeof") && type.isUnion())
      texts[0] = `type ${exported.name} = ${type.types
        .map((word) => checker.typeToString(word))
        .sort()
        .join(" | ")};`;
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

/** Each entry point, with its exports in order of name. */
export function packageExports(): [string, Export[]][] {
  const path = (file: string): string => join(packageFolder, "types", file);
  const options = { noLib: true, types: [], module: ts.ModuleKind.NodeNext };
  const program = ts.createProgram(Object.values(ENTRIES).map(path), options);
  return Object.entries(ENTRIES).map(([entry, file]) => [
    entry,
    exportsOf(program, path(file)).sort((a, b) => a.name.localeCompare(b.name, "en")),
  ]);
}
