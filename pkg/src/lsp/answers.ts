// The package's answers, in the protocol's terms.

import type { Completions, Hover, Position, Signatures, SourceSymbol, SymbolKind } from "clscope";
import * as lsp from "vscode-languageserver";
import type { Files } from "./files.js";

const { CompletionItemKind: Item, SymbolKind: Outline } = lsp;

const KINDS: Record<SymbolKind, [lsp.CompletionItemKind, lsp.SymbolKind]> = {
  variable: [Item.Variable, Outline.Variable],
  parameter: [Item.Variable, Outline.Variable],
  constant: [Item.Constant, Outline.Constant],
  field: [Item.Field, Outline.Field],
  function: [Item.Function, Outline.Function],
  kernel: [Item.Function, Outline.Function],
  method: [Item.Method, Outline.Method],
  struct: [Item.Struct, Outline.Struct],
  enumeration: [Item.Enum, Outline.Enum],
  enumerator: [Item.EnumMember, Outline.EnumMember],
  type: [Item.Class, Outline.Class],
  namespace: [Item.Module, Outline.Namespace],
  "template-parameter": [Item.TypeParameter, Outline.TypeParameter],
  label: [Item.Reference, Outline.Key],
  macro: [Item.Constant, Outline.Constant],
  keyword: [Item.Keyword, Outline.Key],
  attribute: [Item.Property, Outline.Property],
};

/** The names by which editors know the languages of code blocks. */
const FENCES = { opencl: "c", cuda: "cpp", wgsl: "wgsl" };

/** A user's comment stays text, with no links, pictures or HTML. Only its backquotes mean something. */
const escaped = (text: string): string =>
  text.replace(/(`[^`\n]+`)|[\\`*_[\]<>#&|~]/g, (sign, code?: string) => code ?? `\\${sign}`);

const markdown = (value: string): lsp.MarkupContent => ({ kind: lsp.MarkupKind.Markdown, value });

const documentation = (text: string): lsp.MarkupContent | undefined => (text ? markdown(escaped(text)) : undefined);

export const toLocation = (files: Files, place: Position): lsp.Location => ({
  uri: files.uriOf(place.file),
  range: files.toRange(place),
});

export function toHover(files: Files, { place, language, code, paragraphs }: Hover): lsp.Hover {
  const fence = "`".repeat(Math.max(2, ...[...code.matchAll(/`+/g)].map(([run]) => run.length)) + 1);
  const block = `${fence}${FENCES[language]}\n${code}\n${fence}`;
  return { range: files.toRange(place), contents: markdown([block, ...paragraphs.map(escaped)].join("\n\n")) };
}

export function toCompletionList({ items }: Completions): lsp.CompletionList {
  return {
    // More swizzles and rarer built-ins are offered as letters are typed.
    isIncomplete: true,
    items: items.map(({ name, kind, detail, documentation: text }, index) => ({
      label: name,
      kind: KINDS[kind][0],
      detail: detail || undefined,
      documentation: documentation(text),
      sortText: String(index).padStart(6, "0"),
    })),
  };
}

export function toSignatureHelp({ signatures, active, argument }: Signatures): lsp.SignatureHelp {
  const information = signatures.map(({ text, parameters, documentation: about }) => ({
    label: text,
    parameters: parameters.map((label) => ({ label })),
    documentation: documentation(about),
  }));
  return { signatures: information, activeSignature: active, activeParameter: argument };
}

export function toSymbol(
  files: Files,
  { name, kind, detail, place, extent, children }: SourceSymbol,
): lsp.DocumentSymbol {
  const [range, selectionRange] = [files.toRange(extent), files.toRange(place)];
  return {
    name,
    kind: KINDS[kind][1],
    detail,
    range,
    selectionRange,
    children: children.map((child) => toSymbol(files, child)),
  };
}
