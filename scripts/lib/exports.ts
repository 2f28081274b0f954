// What the package exports, read from the declarations that it ships. `pkg/api-report.txt` is made from this.

import { join } from "node:path";
import ts from "typescript";
import { packageFolder } from "./paths.js";

const ENTRIES = {
  clscope: "index.d.ts",
  "clscope/element": "element/index.d.ts",
  "clscope/capture": "capture/index.d.ts",
  "clscope/plugin": "plugin/index.d.ts",
  "clscope/function": "function/index.d.ts",
  "clscope/config": "config/index.d.ts",
};

export interface Export {
  name: string;
  /** The export's TypeScript declaration, without its private members. */
  declaration: string;
}

function declarationOf(exported: ts.Symbol, checker: ts.TypeChecker): string {
  const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
  const texts = (symbol.declarations ?? []).map((node) => node.getText().replace(/^(export )?(declare )?/, ""));
  // `keyof typeof TABLE` names a table that is not exported, so its keys are spelt out.
  const type = checker.getDeclaredTypeOfSymbol(symbol);
  if (texts[0]?.includes("= keyof typeof") && type.isUnion()) {
    const keys = type.types.map((key) => checker.typeToString(key)).sort();
    texts[0] = `type ${exported.name} = ${keys.join(" | ")};`;
  }
  return texts.join("\n").replace(/^ *(#private;|private .*)\n/gm, "");
}

function exportsOf(program: ts.Program, file: string): Export[] {
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(file);
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) throw new Error(`${file} is missing: build the package's types first`);
  return checker
    .getExportsOfModule(module)
    .map((exported) => ({ name: exported.name, declaration: declarationOf(exported, checker) }));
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
