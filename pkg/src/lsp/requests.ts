// The requests about a place in a file.

import type { AnswerTo, Ask, Question } from "clscope";
import * as lsp from "vscode-languageserver";
import { toCompletionList, toHover, toLocation, toSignatureHelp, toSymbol } from "./answers.js";
import { workspaceEdit } from "./diagnostics.js";
import { pathOf } from "./files.js";
import type { Programs } from "./programs.js";

type Params = { textDocument: lsp.TextDocumentIdentifier; position?: lsp.Position };

export const CAPABILITIES: lsp.ServerCapabilities = {
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
  documentSymbolProvider: true,
  renameProvider: { prepareProvider: true },
  completionProvider: { triggerCharacters: [".", ">", ":", "@", "#"] },
  signatureHelpProvider: { triggerCharacters: ["(", ",", "<"] },
};

const refused = (reason: string): lsp.ResponseError<void> =>
  new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, `Cannot rename: ${reason}.`);

export function answerRequests(connection: lsp.Connection, programs: Programs): void {
  const { files } = programs;

  /** `reach` says which other programs are searched too. */
  async function ask<Asked extends Ask>(
    { textDocument, position = { line: 0, character: 0 } }: Params,
    question: Question & { ask: Asked },
    reach?: "users" | "readers",
  ): Promise<AnswerTo<Asked> | null> {
    const path = pathOf(textDocument.uri);
    const [program, place] = [await programs.of(path), files.toPlace(path, position)];
    if (!program) return null;
    const others = reach && (await programs.othersFor(program, place, wordAt(path, position), reach === "readers"));
    return programs.ask(program, { ...place, ...question }, others);
  }

  function lineAround(path: string, { line, character }: lsp.Position): [before: string, after: string] {
    const text =
      files.open.get(path)?.getText({ start: { line, character: 0 }, end: { line: line + 1, character: 0 } }) ?? "";
    return [text.slice(0, character), text.slice(character)];
  }

  function wordAt(path: string, position: lsp.Position): string {
    const [before, after] = lineAround(path, position);
    return before.split(/[^\p{L}\p{N}_]/u).at(-1)! + /^[\p{L}\p{N}_]*/u.exec(after)![0];
  }

  connection.onHover(async (params) => {
    const hover = await ask(params, { ask: "hover" });
    return hover && toHover(files, hover);
  });

  connection.onDefinition(async (params) =>
    (await ask(params, { ask: "definition" }))?.map((place) => toLocation(files, place)),
  );

  connection.onReferences(async (params) => {
    const references = await ask(params, { ask: "references" }, "users");
    const wanted = references?.filter(({ isDeclaration }) => params.context?.includeDeclaration || !isDeclaration);
    return wanted?.map(({ place }) => toLocation(files, place));
  });

  connection.onDocumentHighlight(async (params) => {
    const here = (await ask(params, { ask: "references" }))?.filter(
      ({ place }) => place.file === pathOf(params.textDocument.uri),
    );
    return here?.map(({ place }) => ({ range: files.toRange(place) }));
  });

  connection.onDocumentSymbol(async (params) =>
    (await ask(params, { ask: "symbols" }))?.map((symbol) => toSymbol(files, symbol)),
  );

  connection.onPrepareRename(async (params) => {
    const renaming = await ask(params, { ask: "rename" });
    if (renaming && "refusal" in renaming) throw refused(renaming.refusal);
    return renaming && { range: files.toRange(renaming.place), placeholder: renaming.name };
  });

  connection.onRenameRequest(async (params) => {
    files.forgetListings();
    const renaming = await ask(params, { ask: "rename", newName: params.newName }, "readers");
    if (renaming && "refusal" in renaming) throw refused(renaming.refusal);
    return renaming && workspaceEdit(files, renaming.edits);
  });

  connection.onCompletion(async (params) => {
    const [before] = lineAround(pathOf(params.textDocument.uri), params.position);
    // `>` and `:` are triggers only for the sake of `->` and `::`.
    const isFalseTrigger = /^[>:]$/.test(params.context?.triggerCharacter ?? "") && !/(->|::)$/.test(before);
    const completions = isFalseTrigger ? null : await ask(params, { ask: "completions" });
    return completions && toCompletionList(completions);
  });

  connection.onSignatureHelp(async (params) => {
    const signatures = await ask(params, { ask: "signatures" });
    return signatures && toSignatureHelp(signatures);
  });
}
