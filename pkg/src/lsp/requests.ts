// The requests about a place in a file.

import { posix } from "node:path";
import type { AnswerTo, Ask, Question } from "clscope";
import * as lsp from "vscode-languageserver";
import { toCompletionList, toHover, toLocation, toSignatureHelp, toSymbol } from "./answers.js";
import { workspaceEdit } from "./diagnostics.js";
import { pathOf } from "./files.js";
import type { Program, Programs } from "./programs.js";
import { unreached } from "./unreached.js";

type Params = { textDocument: lsp.TextDocumentIdentifier; position?: lsp.Position };

const START: lsp.Position = { line: 0, character: 0 };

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

/** How many files a warning names. */
const MAX_NAMED = 10;

const refused = (reason: string): lsp.ResponseError<void> =>
  new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, `Cannot rename: ${reason}.`);

export function answerRequests(connection: lsp.Connection, programs: Programs): void {
  const { files } = programs;

  /** The file's own program, and then the others that `reach` asks for. Empty for a file that is in none. */
  async function programsFor(
    { textDocument, position = START }: Params,
    reach?: "users" | "readers",
  ): Promise<Program[]> {
    const path = pathOf(textDocument.uri);
    const program = await programs.of(path);
    if (!program || !reach) return program ? [program] : [];
    const [place, word] = [files.toPlace(path, position), wordAt(path, position)];
    return [program, ...(await programs.othersFor(program, place, word, reach === "readers"))];
  }

  async function ask<Asked extends Ask>(
    params: Params,
    question: Question & { ask: Asked },
    searched?: Program[],
  ): Promise<AnswerTo<Asked> | null> {
    const [program, ...others] = searched ?? (await programsFor(params));
    const place = files.toPlace(pathOf(params.textDocument.uri), params.position ?? START);
    return program ? programs.ask(program, { ...place, ...question }, others) : null;
  }

  function warnOfUnreached(paths: string[], name: string): void {
    const names = paths.slice(0, MAX_NAMED).map((path) => posix.basename(path));
    const list = names.join(", ") + (paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "");
    const message = `'${name}' was not renamed in ${list}, where clscope cannot tell what it means.`;
    void connection.sendNotification(lsp.ShowMessageNotification.type, { type: lsp.MessageType.Warning, message });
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
    const references = await ask(params, { ask: "references" }, await programsFor(params, "users"));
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
    const searched = await programsFor(params, "readers");
    const renaming = await ask(params, { ask: "rename", newName: params.newName }, searched);
    if (!renaming) return null;
    if ("refusal" in renaming) throw refused(renaming.refusal);
    const { edits, name } = renaming;
    const left = await unreached(programs, searched, [...new Set(edits.map(({ place }) => place.file))], name);
    if (left.length) warnOfUnreached(left, name);
    return workspaceEdit(files, edits);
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
